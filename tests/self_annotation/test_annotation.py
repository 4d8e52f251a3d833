"""The sentences are invented; the divisions are real."""

import pytest

from geocore.bootstrap.self_annotation.annotation import Annotator
from geocore.bootstrap.self_annotation.divisions import from_gazetteer
from geocore.places.gazetteer import load_gazetteer
from geocore.records import Record


@pytest.fixture(scope="module")
def annotate():
    annotator = Annotator(from_gazetteer(load_gazetteer()))
    return lambda text: annotator.annotate(Record(text))


def names(record):
    return [record.text[span.start : span.end] for span in record.spans]


def links(record):
    return {f"{names(record)[head]} {label} {names(record)[tail]}" for head, tail, label, *_ in record.relations}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "他住在浙江省杭州市富阳区新登镇。",
            {"浙江省 province-city 杭州市", "杭州市 city-district 富阳区", "富阳区 district-township 新登镇"},
        ),
        ("富阳位于杭州西南部。", {"杭州 city-district 富阳"}),
        ("湖州市辖安吉、德清两县。", {"湖州市 city-district 安吉", "湖州市 city-district 德清"}),
        ("绍兴市是浙江省的历史文化名城。", {"浙江省 province-city 绍兴市"}),
        ("杭州市富阳县", {"杭州市 city-district 富阳县"}),
        ("廣東省深圳市", {"廣東省 province-city 深圳市"}),
        ("北京市海淀区", {"北京市 city-district 海淀区"}),
        ("湖北省天门市", {"湖北省 province-district 天门市"}),
    ],
)
def test_a_stated_pair_gets_its_levels_with_the_parent_as_head(annotate, text, expected):
    assert links(annotate(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "杭州至富阳的公路已经通车。",
        "富阳位于杭州以西。",
        "杭州与富阳相距不远。",
        "杭州很热。富阳也很热。",
        "宁波市富阳区",  # stated, but denied
        "临安县临安多山。",
    ],
)
def test_other_pairs_get_nothing(annotate, text):
    record = annotate(text)
    assert len(record.spans) == 2
    assert record.relations == []


def test_namesakes_are_told_apart_by_the_other_places(annotate):
    def place(text):
        return annotate(text).spans[-1].extra

    assert place("长春市朝阳区") == {"place": "220104", "within": ["220000", "220100"]}
    assert place("他从北京来，家在朝阳区。")["place"] == "110105"
    assert place("江苏省的鼓楼区") == {"place": None, "within": ["320000"]}


def test_words_and_longer_names_are_not_places(annotate):
    assert names(annotate("黄河北岸和成都平原都有南京路，武汉大学主张和平合作，三明治也大同小异。")) == []


def test_every_member_of_a_long_list_is_related(annotate):
    assert len(annotate("湖州市辖" + "、".join(["安吉县", "德清县"] * 250) + "。").relations) == 500


def test_the_command_keeps_every_record_and_its_keys(geoanno, tmp_path):
    (tmp_path / "in.csv").write_text("id,text\n1,今天下雨。\n2,广东深圳\n", "gb18030")
    code, rows, message = geoanno("self-annotate", tmp_path / "in.csv", "--workspace", tmp_path / "none")
    assert (code, [row["id"] for row in rows], rows[0]["spans"]) == (0, ["1", "2"], [])
    assert rows[1]["relations"] == [{"head": 0, "tail": 1, "label": "province-city"}]
    assert "1 province-city" in message
