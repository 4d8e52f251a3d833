import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geocore.errors import InputError
from geocore.formats import Source
from geocore.places.additions import resolver_with
from geocore.places.folding import FoldedTexts
from geocore.places.gazetteer import load_gazetteer
from geocore.places.lexicon import Lexicon
from geocore.places.naming import Level, spellings
from geocore.places.parts import Parts, split_detail


def test_units_by_code_know_their_parents_and_children():
    gazetteer = load_gazetteer()
    assert [unit.name for unit in gazetteer["440305"].chain] == ["广东省", "深圳市", "南山区"]
    assert gazetteer["110105"].at(Level.CITY) == gazetteer["110000"]
    assert gazetteer["429004"].at(Level.CITY) is None
    assert gazetteer["440305"] in gazetteer.children(gazetteer["440300"])
    assert len(gazetteer.units(Level.PROVINCE)) == 34
    assert [unit.name for unit in gazetteer.abbreviations["莞"]] == ["东莞市"]
    with pytest.raises(KeyError):
        gazetteer[""]


def test_stems_drop_the_suffix_and_then_the_peoples():
    assert spellings("双江拉祜族佤族布朗族傣族自治县")[-1] == ("双江", "自治县")
    assert spellings("内蒙古自治区") == [("内蒙古", "自治区")]
    assert spellings("沙县") == [("沙县", "")]


WORDS = st.text("山水东西", min_size=2, max_size=5)


@settings(max_examples=50, deadline=None, derandomize=True, database=None)
@given(st.sets(WORDS, min_size=1), st.text("山水东西路", max_size=40))
def test_the_lexicon_finds_what_a_plain_search_does(distinct, text):
    words = sorted(distinct)
    found = np.transpose(Lexicon(words).scan(FoldedTexts([text]).codes)).tolist()
    expected = [[i, i + len(w), n] for n, w in enumerate(words) for i in range(len(text)) if text.startswith(w, i)]
    assert sorted(found) == sorted(expected)


@pytest.mark.parametrize(
    ("detail", "parts"),
    [
        ("柳浪路90号青禾花园3幢2单元201室", Parts(None, "柳浪路", "90号", "青禾花园", "3幢", "2单元201室")),
        ("东桥村柳浪北路12弄5号 13800000000 李四", Parts("东桥村", "柳浪北路", "12弄5号")),
        ("江干区柳浪街7青禾公寓5-7-2503", Parts(None, "柳浪街", "7", "青禾公寓", "5", "7-2503")),
        ("经济开发区柳浪大道青禾新村8号楼", Parts(road="柳浪大道", estate="青禾新村", building="8号楼")),
        ("", Parts()),
    ],
)
def test_the_detail_splits_into_parts(detail, parts):
    assert split_detail(detail) == parts


def with_rows(*rows):
    return resolver_with(Source("mine.csv", "\n".join(["name,kind,place,code", *rows]).encode()))


def test_users_add_units_and_names():
    resolver = with_rows(
        "青禾区,unit,杭州,330199",
        "柳浪街道,unit,青禾区,",
        "魔都,alias,310000,",
        "云栖小镇,zone,杭州市西湖区,",
        "青禾县,former,330199,",
    )
    columns = resolver.resolve(["杭州柳浪街道", "魔都徐汇", "云栖小镇3号楼", "青禾县"]).columns()
    assert list(columns["code"]) == ["330199", "310104", "330106", "330199"]
    assert (columns["township"][0], columns["detail"][2]) == ("柳浪街道", "云栖小镇3号楼")
    assert columns["former"][3] == "青禾县→青禾区"
    assert "330199" not in load_gazetteer()


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("青禾区,town,杭州,", "not one of unit, alias"),
        ("青禾街道,unit,朝阳区,", "could be 北京市朝阳区"),
        ("青禾区,unit,,", "not one place"),
        ("青禾区,unit,杭州,330106", "330106 is taken"),
        ("西湖区,unit,杭州,", "already has"),
        ("青禾村,unit,虎门镇,", "lowest level"),
        ("--,alias,杭州,", "name is empty"),
    ],
)
def test_a_bad_row_is_named_by_its_line(row, message):
    with pytest.raises(InputError, match=f"mine.csv, line 2: .*{message}"):
        with_rows(row)
