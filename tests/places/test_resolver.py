"""Each kind of fault, on invented addresses. An answer is written province/city/district, empty where unknown."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import geocore
from geocore.errors import InputError
from geocore.places import resolver as resolver_module
from geocore.places.naming import Level
from geocore.places.resolver import load_resolver

KINDS = {
    "short forms": {
        "四川绵阳涪城长虹大道": "四川省/绵阳市/涪城区",
        "新疆巴州库尔勒": "新疆维吾尔自治区/巴音郭楞蒙古自治州/库尔勒市",
        "巴州区": "四川省/巴中市/巴州区",
        "湘西州": "湖南省/湘西土家族苗族自治州/",
        "长阳县": "湖北省/宜昌市/长阳土家族自治县",
        "科左中旗": "内蒙古自治区/通辽市/科尔沁左翼中旗",
        "广西省南宁": "广西壮族自治区/南宁市/",
        "粤": "广东省//",
    },
    "names inside and across names": {
        "济南京沪物流园": "山东省/济南市/",
        "枣庄市中区": "山东省/枣庄市/市中区",
        "台州路桥": "浙江省/台州市/路桥区",
        "宁波镇海区": "浙江省/宁波市/镇海区",
        "大兴安岭": "黑龙江省/大兴安岭地区/",
        "珠海城市职业学院": "广东省/珠海市/",
        "张三 明光市": "安徽省/滁州市/明光市",
    },
    "namesakes of different levels": {
        "吉林": "吉林省//",
        "吉林市": "吉林省/吉林市/",
        "吉林船营区": "吉林省/吉林市/船营区",
        "海南": "海南省//",
        "青海海南共和县": "青海省/海南藏族自治州/共和县",
        "长沙": "湖南省/长沙市/",
        "长沙县": "湖南省/长沙市/长沙县",
        "南昌市南昌大学": "江西省/南昌市/",
        "大连中山": "辽宁省/大连市/中山区",
    },
    "roads, estates and firms": {
        "青岛市南京路8号": "山东省/青岛市/",
        "上海市南京东路1号": "上海市/上海市/",
        "杭州市西湖大道2号": "浙江省/杭州市/",
        "廊坊市上海花园": "河北省/廊坊市/",
        "广州市新华书店": "广东省/广州市/",
        "平顶山市叶县东大街": "河南省/平顶山市/叶县",
        "北京师范大学珠海分校": "广东省/珠海市/",
        "合肥市蜀山区北京某某公司": "安徽省/合肥市/蜀山区",
    },
    "townships": {
        "金华横店影视城": "浙江省/金华市/东阳市",
        "朝阳区三里屯街道": "北京市/北京市/朝阳区",
        "宁波经济开发区小港江南路": "浙江省/宁波市/北仑区",
        "绍兴市马山镇": "浙江省/绍兴市/越城区",
        "苏州工业园区斜塘街道": "江苏省/苏州市/",
    },
    "old names": {
        "襄樊市": "湖北省/襄阳市/",
        "北京市宣武区": "北京市/北京市/西城区",
        "巢湖市": "安徽省/合肥市/巢湖市",
        "巢湖市和县": "安徽省/马鞍山市/和县",
        "资阳市简阳市": "四川省/成都市/简阳市",
        "江干区下沙街道": "浙江省/杭州市/钱塘区",
        "江干区九堡镇": "浙江省/杭州市/上城区",
        "余杭区南苑街道": "浙江省/杭州市/临平区",
        "渝北区统景镇": "重庆市/重庆市/北碚区",
        "苍南县龙港镇": "浙江省/温州市/龙港市",
    },
    "missing levels and zones": {
        "重庆市市辖区渝中区": "重庆市/重庆市/渝中区",
        "河南济源": "河南省//济源市",
        "阿克苏地区阿拉尔市": "新疆维吾尔自治区//阿拉尔市",
        "东莞市东城区": "广东省/东莞市/",
        "加格达奇": "黑龙江省/大兴安岭地区/加格达奇区",
        "西安市高新区": "陕西省/西安市/",
        "绍兴滨海新区": "浙江省/绍兴市/",
        "江北新区": "江苏省/南京市/",
        "河北雄安新区容城县": "河北省/保定市/容城县",
        "香港九龙观塘": "香港特别行政区//观塘区",
        "臺北市大安區": "台湾省/台北市/大安区",
    },
    "noise": {
        "江西省上饶市江西省上饶市": "江西省/上饶市/",
        "浙江省嘉兴市浙江海宁尖山": "浙江省/嘉兴市/海宁市",
        "浙 江 省 杭 州 市 西 湖 区": "浙江省/杭州市/西湖区",
        "李宁波 13800000000 广州天河区": "广东省/广州市/天河区",
        "中山路5号，鼓楼区，南京市": "江苏省/南京市/鼓楼区",
        "陝西省咸陽市乾縣": "陕西省/咸阳市/乾县",
        "\u2ed8岛市\u2ee9岛区": "山东省/青岛市/黄岛区",
        "\u2f34州市": "广东省/广州市/",
    },
    "typos": {
        "安徽毫州": "安徽省/亳州市/",
        "北京市海定区": "北京市/北京市/海淀区",
        "抗州市西湖区": "浙江省/杭州市/西湖区",
        "南平市蒲城县": "福建省/南平市/浦城县",
    },
}


def answer(row) -> str:
    return "/".join(row[level] or "" for level in ("province", "city", "district"))


def one(text, **options) -> pd.Series:
    return geocore.resolve([text], **options).iloc[0]


@pytest.mark.parametrize("cases", KINDS.values(), ids=KINDS)
def test_resolves(cases):
    table = geocore.resolve(list(cases))
    assert {text: answer(row) for text, (_, row) in zip(cases, table.iterrows(), strict=True)} == cases
    assert set(table.status) == {"resolved"}


def test_words_numbers_and_empty_cells_have_no_place_and_keep_their_rows():
    words = ["和平共处", "大同小异", "沙县小吃", "中山路", "巴黎春天", "蓝山公馆", "钱江西溪苑", "深蓝大厦", "北区3层"]
    cells = pd.Series(
        [*words, "", " ", None, float("nan"), 330106, "\0", "\ud800"], index=range(100, 116), dtype=object
    )
    table = geocore.resolve(cells)
    assert table.index.equals(cells.index)
    assert set(table.status) == {"none"}
    assert table.province.isna().all()
    assert list(geocore.resolve([]).columns) == list(table.columns)


def test_an_ambiguity_keeps_only_the_levels_that_all_candidates_share():
    row = one("江苏省鼓楼区中山北路")
    assert (row.status, answer(row), row.code) == ("ambiguous", "江苏省//", "320000")
    assert row.candidates == ("江苏省南京市鼓楼区", "江苏省徐州市鼓楼区")
    assert row.detail == "鼓楼区中山北路"
    assert answer(one("杭州市江干区")) == "浙江省/杭州市/"


@pytest.mark.parametrize(
    ("text", "within", "expected"),
    [
        ("南山区", "广东省", "广东省/深圳市/南山区"),
        ("南山区", "230000", "黑龙江省/鹤岗市/南山区"),
        ("南山科技园", "深圳市福田区", "广东省/深圳市/南山区"),
        ("中山", "大连", "辽宁省/大连市/中山区"),
        ("吉林", "吉林市", "吉林省/吉林市/"),
        ("朝阳", "北京", "北京市/北京市/朝阳区"),
        ("武汉", "深圳市", "湖北省/武汉市/"),
        ("河北", "天津市", "河北省//"),
        ("朝阳区", "广东省", "//"),
        ("人民医院", "深圳市", "//"),
        ("大营盘", "深圳市", "//"),
    ],
)
def test_a_context_settles_namesakes_but_overrides_nothing(text, within, expected):
    assert answer(one(text, within=within)) == expected


def test_each_row_may_have_its_own_context():
    table = geocore.resolve(["朝阳区"] * 4, within=pd.Series(["长春", 110000.0, None, "总部"]))
    assert list(table.city) == ["长春市", "北京市", None, None]
    with pytest.raises(InputError, match="2 texts but 1 contexts"):
        geocore.resolve(["朝阳区", "南山区"], within=["长春"])
    with pytest.raises(InputError, match="could be 北京市朝阳区, 吉林省长春市朝阳区"):
        geocore.resolve(["建国路"], within="朝阳区")


@pytest.mark.parametrize(
    ("text", "expected", "dissent"),
    [
        ("湖南省武汉市洪山区", "湖北省/武汉市/洪山区", "湖南省"),
        ("湖南武汉市洪山区", "湖北省/武汉市/洪山区", "湖南"),
        ("深圳市朝阳区", "广东省/深圳市/", "朝阳区"),
        ("浙江省杭州市义乌市", "浙江省/金华市/义乌市", "杭州市"),
        ("杭州市西湖区五常街道", "浙江省/杭州市/西湖区", "五常街道"),
        ("浙江省杭州市西湖区中国浙江省杭州市余杭区", "浙江省/杭州市/余杭区", "西湖区"),
    ],
)
def test_a_contradiction_follows_what_agrees_and_names_the_rest(text, expected, dissent):
    row = one(text)
    assert (row.status, answer(row), row.conflict) == ("conflict", expected, dissent)


def test_old_and_misspelt_names_stand_beside_what_they_mean():
    assert one("上海闸北区").former == "闸北区→静安区 (2015)"
    assert one("六安市寿县").former == "六安市→淮南市"
    assert one("山东荷泽").typo == "荷泽→菏泽市"
    assert one("上海市静安区")[["former", "typo", "conflict"]].isna().all()


def test_why_gives_offsets_into_the_original_and_the_levels_filled_in():
    assert one("😀 廣州 天河區", explain=True).why == [
        {"level": "city", "name": "广州市", "text": "廣州", "start": 2, "end": 4, "as": "official"},
        {"level": "district", "name": "天河区", "text": "天河區", "start": 5, "end": 8, "as": "official"},
        {"level": "province", "name": "广东省", "text": None, "as": "filled"},
    ]


def test_the_detail_is_what_no_column_shows():
    details = {
        "浙江-杭州-西湖区 三墩镇，紫金港路1号": "紫金港路1号",
        "上海上海市徐汇区上海市徐汇区漕溪路": "漕溪路",
        "杭州市西湖区杭州市第一医院": "杭州市第一医院",
        "武汉大学": "武汉大学",
        "武汉市东湖高新区": "东湖高新区",
        "北京市北京市": None,
    }
    assert list(geocore.resolve(list(details)).detail) == list(details.values())


def test_codes_and_countries():
    assert list(one("东莞虎门")[["code", "township", "township_code"]]) == ["441900", "虎门镇", "441900121"]
    assert one("香港湾仔区").code == "810000"
    for text, country in {"美国纽约": "美国", "从泰国回来": "泰国", "多伦多北京饭店": "加拿大"}.items():
        row = one(text)
        assert (row.status, row.country, answer(row), row.code) == ("abroad", country, "//", None)


@pytest.mark.parametrize("level", Level)
def test_every_unit_is_found_by_its_full_path(level):
    resolver = load_resolver()
    units = resolver.gazetteer.units(level)
    found = resolver.resolve([unit.path for unit in units])
    assert [unit.path for unit, f in zip(units, found, strict=True) if unit not in (f.candidates or [f.unit])] == []


def test_a_persons_choice_settles_a_row():
    resolver = load_resolver()
    choices = {0: resolver.place("长春市朝阳区"), 1: resolver.place("湖南省")}
    columns = resolver.settle(["朝阳区红旗街道1号", "湖南省武汉市", "南山区"], [None] * 3, choices).columns()
    assert list(columns["status"]) == ["resolved", "resolved", "ambiguous"]
    assert list(columns["code"]) == ["220104", "430000", None]
    assert [len(candidates) for candidates in columns["candidates"]] == [0, 0, 2]


PIECES = [text[cut:] for cases in KINDS.values() for text in cases for cut in (0, 2)] + [*"市区路 ,国中1\n😀"]


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=4).map("".join), max_size=8))
def test_an_answer_does_not_depend_on_the_rest_of_the_batch(texts):
    resolver = load_resolver()
    together = list(resolver.resolve(texts))
    assert together == [resolver.resolve([text])[0] for text in texts]
    for found in together:
        assert all(0 <= evidence.start < evidence.end <= len(found.text) for evidence in found.evidence)


@pytest.mark.parametrize("limit", ["BATCH_CHARACTERS", "BATCH_READINGS"])
def test_batches_join_up(monkeypatch, limit):
    texts = [*PIECES, "朝阳区", "北京" * 5000]
    whole = geocore.resolve(texts, within=texts[::-1], explain=True)
    monkeypatch.setattr(resolver_module, limit, 50)
    pd.testing.assert_frame_equal(geocore.resolve(texts, within=texts[::-1], explain=True), whole)
