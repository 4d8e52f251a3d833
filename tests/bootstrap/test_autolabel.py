import http.server
import threading
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geocore import InputError, Record
from geocore.bootstrap.autolabel import Outcome, autolabel
from geocore.bootstrap.dictionary import Dictionary, read_names
from geocore.bootstrap.name_lists import crawl_names
from geocore.formats import Source, read_records
from geocore.sites.crawl import Crawler, Limits
from tests.bootstrap.invented import LISTED, deliveries, labels

DIRTY = ["文三路", "教工路95号", "转塘镇", "西湖区", "三墩", "中心", "小区", "超市", "门口", "苑", "12", "3号楼"]
DICTIONARY = Dictionary.of(
    [*LISTED, *DIRTY, "绿地", "新区", "锦园", "桃花源", "凯恩·西湖金座", "明珠公寓（临安）", "首座国际"]
)


def label(text):
    [(outcome, record)] = autolabel([Record(text)], DICTIONARY)
    return " ".join(f"{name}/{label}" for name, label in labels(record)) or outcome


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "韩@@~138****7139~159****8976~~商城路未来路交叉口东北角首座国际*号楼*单元**层**号",
            "韩@@/PER 138****7139/TEL 159****8976/TEL 商城路未来路交叉口东北角/LOC 首座国际/PLT *号楼*单元**层**号/INF",
        ),
        (
            "收件人：陆景川，电话：0571-80000116，地址：浙江省 杭州市 文三路8号 锦园 3-2-501，请放门口",
            "陆景川/PER 0571-80000116/TEL 浙江省/LOC 杭州市/LOC 文三路8号/LOC 锦园/PLT 3-2-501/INF",
        ),
        (
            "１３６０００００１０６欧阳明澈新疆乌鲁木齐市聽荷雅苑二期Ｂ座",
            "１３６０００００１０６/TEL 欧阳明澈/PER 新疆乌鲁木齐市/LOC 聽荷雅苑二期/PLT Ｂ座/INF",
        ),
        ("翠柳湾11幢1005室钟灵秀13100000117", "翠柳湾/PLT 11幢1005室/INF 钟灵秀/PER 13100000117/TEL"),
        ("郑州市绿地首府新区", "郑州市/LOC 绿地首府新区/PLT"),
        ("😀文三路8号万科青杉家园", "文三路8号/LOC 万科青杉家园/PLT"),
        ("凯恩西湖金座1幢", "凯恩西湖金座/PLT 1幢/INF"),
        ("明珠公寓1幢", "明珠公寓/PLT 1幢/INF"),
        ("桃花源3幢", "桃花源/PLT 3幢/INF"),
    ],
)
def test_a_record_is_labelled_around_its_community(text, expected):
    assert label(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "西湖区文三路3幢",
        "教工路95号",
        "转塘镇3号楼",
        "杭州市三墩",
        "市民中心12号",
        "幸福小区超市",
        "浦东新区3号楼",
        "锦园北路8号",
        "超市门口",
    ],
)
def test_a_road_a_division_or_a_common_word_does_not_fire(text):
    assert label(text) == Outcome.NO_COMMUNITY


@pytest.mark.parametrize("between", ["对面", "和", "到", "，", "2幢"])
def test_two_communities_stay_two(between):
    assert label(f"锦澜花园{between}锦园") == Outcome.SEVERAL


@given(
    st.lists(
        st.sampled_from([*"13800000000 ，-#*路市王幢室收😀\n", "锦园", "绿地", "新区", "收件人", "杭州", "13800000000"])
    )
)
def test_any_text_gets_sound_spans(pieces):
    [(outcome, record)] = autolabel([Record("".join(pieces) + "翠柳湾" + "".join(pieces[::-1]))], DICTIONARY)
    Record.from_dict(record.to_dict()).check_no_overlap()
    assert [span.label for span in record.spans].count("PLT") == (outcome == Outcome.KEPT)


def test_the_command_accounts_for_every_record(geoanno, pile, tmp_path):
    texts = ["锦澜花园1幢", "锦澜花园 １幢", "——", "锦澜花园\ufffd", "人民路1号", "锦澜花园对面翠柳湾"]
    (tmp_path / "raw.csv").write_text("id,地址\n" + "".join(f"{n},{text}\n" for n, text in enumerate(texts)), "utf-8")
    options = "--dictionary", pile[1], "--set-aside", tmp_path / "aside.csv"
    code, [row], said = geoanno("autolabel", tmp_path / "raw.csv", *options)
    assert (code, row["id"], row["suggested_by"]) == (0, "0", "dictionary") and "Kept 1 of 6" in said
    reasons = [record.extra["reason"] for record in read_records(tmp_path / "aside.csv")]
    assert reasons == ["duplicate", "empty", "garbled", "no community", "several communities"]


def test_invented_deliveries_get_their_own_labels():
    records = deliveries(100)
    outcomes = zip(records, autolabel([Record(r.text) for r in records], DICTIONARY), strict=True)
    kept = [(given.spans, found.spans) for given, (outcome, found) in outcomes if outcome == Outcome.KEPT]
    assert len(kept) > 50 and all(given == found for given, found in kept)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\ufeff1. 锦澜花园 \r\n\r\n翠柳湾（西湖）\r\n锦澜花园"),
        ("a.txt", "小区名称\t均价\n锦澜花园\t1\n翠柳湾\t2"),
        ("a.csv", "锦澜花园\n翠柳湾\n"),
        ("a.csv", "杭州楼盘\n\n序号;小区名称;地址\n1;锦澜花园;文三路\n2;翠柳湾;\n"),
        ("a.jsonl", '{"name": "锦澜花园", "price": 1}\n{"name": "翠柳湾", "price": 2}\n'),
    ],
)
def test_a_list_reads_as_its_clean_form(name, content):
    assert Dictionary.of(read_names(Source(name, content.encode()))).names == ["锦澜花园", "翠柳湾"]


@pytest.fixture
def site(tmp_path):
    for number, names in enumerate(["<a>锦澜花园</a><a>文三路</a>", '<a title="听荷雅苑">听荷…</a>'], 1):
        links = '<a class="page" href="1.html">1</a><a class="page" href="2.html">2</a>'
        (tmp_path / f"{number}.html").write_text(f'<meta charset="gbk"><p class="list">{names}</p>{links}', "gbk")
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_dictionary_is_crawled_page_by_page(geoanno, site, tmp_path):
    code, rows, said = geoanno("dictionary", f"{site}/1.html", "--selector", ".list a", "--next", ".page")
    assert (code, [row["text"] for row in rows]) == (0, ["锦澜花园", "听荷雅苑"]) and "road 1" in said
    assert geoanno("dictionary", tmp_path / "2.html", "--selector", ".list a")[1] == rows[1:]


@pytest.mark.parametrize(
    ("path", "selector", "complaint"),
    [("1", "li", "nothing matches"), ("1", "a[", "not a CSS"), ("3", "a", "answered 404"), ("1", "a", "limit of 1")],
)
def test_a_crawl_that_falls_short_says_so(site, path, selector, complaint):
    with pytest.raises(InputError, match=complaint):
        list(crawl_names(f"{site}/{path}.html", selector, ".page", Crawler(Limits(pages=1, delay=0))))
