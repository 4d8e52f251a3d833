import pytest

from geocore.errors import InputError
from geocore.formats import Source
from geocore.places.boundaries import load_boundaries
from geocore.places.coordinates import Datum, to_wgs84
from geocore.places.gazetteer import load_gazetteer
from geocore.places.naming import Level
from geocore.sites.masking import mask
from geocore.sites.points import Point, read_points
from geocore.sites.shapes import Form, Report
from geocore.sites.tables import (
    Filters,
    division_table,
    route_of,
    select,
    shared_sites,
    shared_vehicles,
    site_table,
    total,
)

STORY = "男，46岁，现住深圳市南山区听涛花园。1月18日前往武汉，22日返回深圳，25日发热，26日确诊。"


def site_ids(ledger_of, *texts, **fields):
    return list(ledger_of(*texts, **fields).mentions["site_id"])


@pytest.mark.parametrize(
    "names",
    [
        ["深圳市第三人民医院", "市三院", "市第三人民医院", "深圳市第三人民医院发热门诊"],
        ["南山区听涛花园", "听涛花园小区", "深圳市南山区粤海街道听涛花园"],
        ["深圳北站", "深圳北高铁站"],
        ["北京首都国际机场", "首都机场", "北京首都机场"],
    ],
)
def test_spellings_of_one_site_share_an_id(ledger_of, names):
    ids = site_ids(ledger_of, *(f"2月1日到{name}，随后回家。" for name in names), publisher="深圳市")
    assert len(ids) == len(names)
    assert len(set(ids)) == 1


def test_a_hospitals_short_name_joins_its_full_one(ledger_of):
    full, short = site_ids(ledger_of, "转入中山大学附属第五医院治疗。", "转入中大五院治疗。", publisher="珠海市")
    assert full == short


def test_namesakes_never_merge(ledger_of):
    places = ["深圳市万达广场", "广州市万达广场", "南山区人民医院", "宝安区人民医院", "深圳市人民医院"]
    assert len(set(site_ids(ledger_of, *(f"2月1日到{place}。" for place in places), publisher="深圳市"))) == 5


def test_some_estate_is_no_shared_site(ledger_of):
    mentions = ledger_of("现住南山区某小区。", "现住南山区某小区。", publisher="深圳市").mentions
    assert (total(mentions).sites, total(mentions).cases, shared_sites(mentions)) == (0, 2, [])


def test_an_id_does_not_depend_on_the_other_reports(ledger_of):
    assert site_ids(ledger_of, STORY)[0] == site_ids(ledger_of, "现住深圳市听涛花园。", STORY)[1]


def test_a_repost_counts_once_and_is_listed(ledger_of):
    first = Report("a.html", f"深圳市疫情通报\n病例1：{STORY}", form=Form.PAGE, publisher="深圳市")
    repost = Report("b.html", f"转发扩散\n病例1： {STORY}\n责任编辑：小编", form=Form.PAGE)
    ledger = ledger_of(first, repost, Report("7", STORY), Report("8", STORY))
    assert list(ledger.reports["merged_into"]) == [None, "a.html", None, "7"]
    assert set(ledger.mentions["report"]) == {"a.html", "7"}


@pytest.mark.parametrize(
    "text", ["武汉来蓉人员", "系确诊病例亲属，2月6日被隔离观察，2月11日转入成都市第二人民医院治疗，2月14日确诊。"]
)
def test_two_cases_with_the_same_wording_stay_two(ledger_of, text):
    assert total(ledger_of(text, text, publisher="成都市").mentions).cases == 2


def test_the_same_list_on_another_day_is_no_repost(ledger_of):
    notice = "南山区\n4月{}日，南山区新增3例确诊病例，分别居住于：\n听涛花园，\n青杉苑。\n已落实消毒措施。"
    assert not ledger_of(notice.format(1), notice.format(2), form=Form.PAGE, publisher="深圳市").reposts


def test_the_table_has_unknown_rows_and_adds_up(ledger_of):
    homes = ["南山区听涛花园", "南山区听涛花园", "南山区", "深圳市枫林大厦", "深圳市，现住福田区", "东莞市", "广东省"]
    chosen = select(ledger_of(*(f"现住{home}。" for home in homes), publisher="深圳市").mentions, Filters())
    assert [list(row.values()) for row in division_table(chosen)] == [
        ["广东省", "深圳市", "南山区", 1, 3],
        ["广东省", "深圳市", "福田区", 0, 1],
        ["广东省", "深圳市", "Unknown", 1, 1],
        ["广东省", "东莞市", "", 0, 1],
        ["广东省", "Unknown", "Unknown", 0, 1],
        ["Total", "", "", 2, 7],
    ]


def test_a_count_of_cases_is_never_invented(ledger_of):
    notice = Report("n", "新增5例，分别居住于：南山区听涛花园、南山区青杉苑。", publisher="深圳市")
    rows = site_table(select(ledger_of(notice, STORY).mentions, Filters(["residence"])))
    assert [row["cases"] for row in rows] == ["1+", "unknown"]


def test_filters(ledger_of):
    trips = "1月10日到长沙，23日到南昌，25日发热，2月20日到合肥。"
    mentions = ledger_of(Report("a", trips, "x", year=2020), Report("b", "1月24日到南京。", "y", year=2020)).mentions

    def passing(**filters):
        return list(select(mentions, Filters(**filters))["mention"])

    assert passing(while_infectious=True) == ["南昌"]
    assert passing(days=("2020-01-23", "2020-01-24")) == ["南昌", "南京"]
    assert passing(sources=["y"]) == ["南京"]
    assert passing(area="430000") == ["长沙"]
    assert passing(roles=["residence"]) == []


def test_what_cases_share_and_a_route_in_order_of_time(ledger_of):
    ledger = ledger_of(
        "1月25日到南山区惠邻超市购物。1月20日乘G1015次列车返回深圳。",
        "1月20日乘G1015次列车返回深圳，26日到南山区惠邻超市购物。",
        "1月21日乘G1015次列车返回深圳。",
        publisher="深圳市",
    )
    assert shared_vehicles(ledger.cases) == [{"vehicle": "G1015", "date": "--01-20", "cases": 2, "case_ids": "0; 1"}]
    (site,) = shared_sites(ledger.mentions)
    assert (site["site"], site["first_date"], site["last_date"]) == ("南山区惠邻超市", "--01-25", "--01-26")
    assert list(route_of(ledger.mentions, "0")["mention"]) == ["深圳", "南山区惠邻超市"]


@pytest.mark.parametrize(
    ("points", "precision"),
    [
        ([Point("听涛花园小区", 113.93, 22.53)], "point"),
        ([Point("听涛花园", 113.93, 22.53), Point("听涛花园", 113.3, 23.1)], "point"),
        ([Point("听涛花园", 114.06, 22.54)], "district"),  # in the next district
        ([Point("听涛花园", 113.93, 22.53), Point("听涛花园", 113.96, 22.58)], "district"),
        ([Point("别的花园", 113.93, 22.53)], "district"),
    ],
)
def test_a_site_is_pinned_only_at_its_one_point_inside_its_division(ledger_of, points, precision):
    home = ledger_of(STORY, points=points).mentions.iloc[0]
    assert home["precision"] == precision
    assert ((home["lon"], home["lat"]) == (113.93, 22.53)) == (precision == "point")


@pytest.mark.parametrize(
    ("datum", "written"), [(Datum.GCJ02, (116.397499, 39.908722)), (Datum.BD09, (116.403872, 39.915095))]
)
def test_shifted_coordinates_come_back_to_within_metres(datum, written):
    assert to_wgs84(*written, datum) == pytest.approx((116.391255, 39.907319), abs=5e-5)


def test_a_table_of_points_names_its_bad_rows():
    table = "名称,纬度,经度\n听涛花园,22.53,113.93\n青杉苑,113.9,22.5\n枫林苑,,\n".encode("gbk")
    points, problems = read_points(Source("p.csv", table), Datum.WGS84)
    assert points == [Point("听涛花园", 113.93, 22.53)]
    assert [problem.partition(":")[0] for problem in problems] == ["p.csv, line 3", "p.csv, line 4"]
    with pytest.raises(InputError, match="name, lon and lat"):
        read_points(Source("p.csv", b"a,b\n1,2\n"), Datum.WGS84)


def test_every_unit_is_drawn_as_itself_or_a_parent():
    boundaries, gazetteer = load_boundaries(), load_gazetteer()
    units = [unit for level in (Level.PROVINCE, Level.CITY, Level.DISTRICT) for unit in gazetteer.units(level)]
    assert all(boundaries.contains(unit, *boundaries.inner_point(unit)) for unit in units)
    mainland = [unit for unit in units if unit.code < "7"]
    assert sum(boundaries.drawn_as(unit) != unit for unit in mainland) < 20
    assert boundaries.drawn_as(gazetteer["232761"]).name == "大兴安岭地区"


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("患者王小明，男，40岁。王小明1月2日发热。", "患者***，男，40岁。***1月2日发热。"),
        ("病例3：欧阳娜（女），与丈夫陈刚一起用餐。", "病例3：***（女），与丈夫**一起用餐。"),
        ("患者张某某于1月2日发热。", "患者***于1月2日发热。"),
        ("电话13800001111，座机0755-12345678。", "电话***********，座机*************。"),
        ("身份证44030519800101123X。", "身份证******************。"),
        ("驾驶粤B12345返回。", "驾驶*******返回。"),
        ("现住凤阳路120号3栋502室，后回到凤阳路120号。", "现住凤阳路***号*栋***室，后回到凤阳路***号。"),
        ("家住听涛花园5-2-301。", "家住听涛花园*******。"),
        ("患者高热，于1月2日乘G1234次列车到中山路8号就餐，做CT室检查。", None),
        ("家在龙岗区（莲花巷48号）。", "家在龙岗区（莲花巷**号）。"),
        ("患者曾到武汉，患者常住三门县。", None),
    ],
)
def test_masking(text, masked):
    assert mask(text) == (masked or text)


def test_a_homes_door_is_in_neither_its_name_nor_its_id(ledger_of):
    homes = ledger_of("现住深圳市南山区听涛花园3栋502室。", "现住深圳市南山区听涛花园7栋101室。").mentions
    assert set(zip(homes["site"], homes["site_id"], strict=True)) == {
        ("深圳市南山区听涛花园", site_ids(ledger_of, STORY)[0])
    }
