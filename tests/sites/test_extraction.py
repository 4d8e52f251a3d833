import pytest
from hypothesis import given
from hypothesis import strategies as st

from geocore.sites.shapes import Form, Report
from geocore.sites.tables import sites_only


def division(row):
    return "/".join(row[level] for level in ("province", "city", "district") if row[level])


@pytest.mark.parametrize(
    ("publisher", "text", "mention", "expected"),
    [
        ("中山市", "2月3日发病，目前在市二院隔离治疗。", "市二院", "广东省/中山市"),
        ("深圳市", "男，40岁，现住南山区。", "南山区", "广东省/深圳市/南山区"),
        ("鹤岗市", "男，40岁，现住南山区。", "南山区", "黑龙江省/鹤岗市/南山区"),
        ("", "男，40岁，在鹤岗市工作。现住南山区。", "南山区", "黑龙江省/鹤岗市/南山区"),
        ("深圳市", "1月18日前往武汉探亲。", "武汉", "湖北省/武汉市"),
        ("信阳市", "男，50岁，家住固始县。2月1日到县人民医院就诊。", "县人民医院", "河南省/信阳市/固始县"),
        ("", "男，50岁，家住固始县。2月1日到县人民医院就诊。", "县人民医院", "河南省/信阳市/固始县"),
        ("信阳市", "2月1日到县人民医院就诊。", "县人民医院", "河南省/信阳市"),
        ("新乡市", "2月1日转至省人民医院治疗。", "省人民医院", "河南省/郑州市"),
        ("深圳市", "1月22日返深，25日发热。", "深", "广东省/深圳市"),
        ("", "1月22日来莞探亲。", "莞", "广东省/东莞市"),
        ("", "1月22日抵蓉，次日发热。", "蓉", "四川省/成都市"),
        ("淮北市", "1月22日返淮后未外出。", "淮", "安徽省/淮北市"),
        ("广州市", "1月20日从天河机场乘飞机返回广州。", "天河机场", "湖北省/武汉市/黄陂区"),
        ("长沙市", "1月20日在汉口火车站乘车。", "汉口火车站", "湖北省/武汉市"),
        ("大连市", "女，30岁，现住中山区。", "中山区", "辽宁省/大连市/中山区"),
        ("深圳市", "1月20日到中山探亲。", "中山", "广东省/中山市"),
        ("长春市", "1月20日到吉林市出差。", "吉林市", "吉林省/吉林市"),
        ("长春市", "1月20日从吉林到长春。", "吉林", "吉林省/吉林市"),
        ("深圳市", "1月20日从吉林到深圳。", "吉林", "吉林省"),
        ("哈尔滨市", "女，30岁，现住保健路。", "保健路", "黑龙江省/哈尔滨市"),
        ("深圳市", "1月18日到达武汉，19日在同济医院就诊，22日返回深圳。", "同济医院", "湖北省/武汉市"),
        ("深圳市", "1月18日到达武汉，22日返回深圳，23日到益田假日广场购物。", "益田假日广场", "广东省/深圳市"),
        ("", "现住南山区。2月1日到鹤岗市人民医院就诊。", "南山区", "黑龙江省/鹤岗市/南山区"),
        ("大庆市", "2月1日到龙南医院就诊。", "龙南医院", "黑龙江省/大庆市"),
    ],
)
def test_the_whole_report_settles_a_name(read, publisher, text, mention, expected):
    assert division(read(text, publisher=publisher)[mention]) == expected


def test_a_name_that_nothing_settles_has_no_division_and_no_position(read):
    found = read("男，40岁，现住南山区。2月1日到市二院就诊。")
    assert found["南山区"]["status"] == "ambiguous"
    assert len(found["南山区"]["candidates"]) == 2
    assert [(row["province"], row["lon"], row["precision"]) for row in found.values()] == [(None, None, None)] * 2


def test_nameless_places_agencies_and_time_zones_are_not_sites(ledger_of):
    text = "东京时间3月2日在家中发热，到附近诊所就诊，经深圳市疾控中心检测，广州海关复核，送往定点医院。"
    assert sites_only(ledger_of(text, publisher="深圳市").mentions).empty


def test_foreign_places_are_kept_apart(ledger_of):
    mentions = ledger_of("3月15日从英国伦敦出发，16日抵达广州白云机场。").mentions
    assert list(mentions["country"]) == ["英国", None]
    assert list(sites_only(mentions)["mention"]) == ["广州白云机场"]


def test_parts_out_of_order_are_put_in_order(read):
    (row,) = read("患者现住白鹿洞街道十里湾苏仙区。").values()
    assert (division(row), row["township"], row["site"]) == (
        "湖南省/郴州市/苏仙区",
        "白鹿洞街道",
        "苏仙区白鹿洞街道十里湾",
    )


@pytest.mark.parametrize(
    ("text", "mention", "role"),
    [
        ("常住深圳市福田区。", "深圳市福田区", "residence"),
        ("1月22日回到宝安区西乡街道家中。", "宝安区西乡街道", "residence"),
        ("1月20日到长沙出差。", "长沙", "visit"),
        ("1月20日自驾途经长沙。", "长沙", "transit"),
        ("1月20日到达长沙，随后转乘大巴回家。", "长沙", "transit"),
        ("男，40岁，宝安区西乡街道，2月1日发病。", "宝安区西乡街道", "residence"),
        ("1月20日抵达深圳北站。", "深圳北站", "transit"),
        ("1月25日到深圳市人民医院就诊。", "深圳市人民医院", "care"),
        ("1月25日到深圳市人民医院探望亲属。", "深圳市人民医院", "visit"),
        ("因症状未改善到深圳市人民医院就诊。", "深圳市人民医院", "care"),
        ("否认武汉旅居史。", "武汉", "other"),
        ("近期未去过武汉、黄冈。", "黄冈", "other"),
        ("1月20日从无锡到南京出差。", "南京", "visit"),
        ("男，40岁，湖北孝感人，常住深圳。", "湖北孝感", "other"),
        ("籍贯河南信阳。", "河南信阳", "other"),
        ("男，40岁，宝安区人。", "宝安区", "residence"),
        ("男，40岁，宝安区人，现住龙岗区。", "宝安区", "other"),
        ("其妻子1月20日从武汉返回。", "武汉", "other"),
        ("1月20日与妻子从武汉返回。", "武汉", "visit"),
        ("1月24日与来自武汉的亲属同住。", "武汉", "other"),
    ],
)
def test_roles(read, text, mention, role):
    assert read(text, publisher="深圳市")[mention]["role"] == role


TRIP = "12月28日前往武汉，29日到黄冈，次日到孝感，1月2日至4日在长沙出差。目前在深圳市第三人民医院治疗。"


@pytest.mark.parametrize("given", [{"published": "2020-01-10"}, {"year": 2020}])
def test_dates_carry_along_and_into_january(read, given):
    found = read(TRIP, **given)
    assert [row["date"] for row in found.values()] == ["2019-12-28", "2019-12-29", "2019-12-30", "2020-01-02", None]
    assert found["长沙"]["until"] == "2020-01-04"


@pytest.mark.parametrize("left", ["2019年3月", "2019年2月5日"])
def test_an_old_departure_does_not_date_the_return(read, left):
    assert read(f"{left}赴英国留学，3月13日抵达广州。", year=2020)["广州"]["date"] == "2020-03-13"


def test_no_year_is_invented(read):
    assert [row["date"] for row in read(TRIP).values()] == ["--12-28", "--12-29", "--12-30", "--01-02", None]


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("2019年12月30日发热，1月3日到武汉。", "2020-01-03"),
        ("12月30日到武汉，2020年1月3日发热。", "2019-12-30"),
        ("2020年1月30日发热，2日到武汉。", "2020-02-02"),
        ("2020年2月28日发热，次日到武汉。", "2020-02-29"),
        ("2020-01-05到武汉。", "2020-01-05"),
        ("二〇二〇年一月二十三日到武汉。", "2020-01-23"),
        ("2020年1月20日发热，25号到武汉。", "2020-01-25"),
        ("2020年1月9日发热，去过武汉（1月5日）。", "2020-01-05"),
        ("2020年1月9日与病例3（1月20日确诊）一起到武汉。", "2020-01-09"),
        ("2020年2月30日到武汉。", None),
        ("2020年1月初到武汉。", None),
        ("2020年1月9日发热。曾到武汉。", None),
        ("1981年5月3日出生，在武汉工作。", None),
        ("发病前14日内到过武汉。", None),
    ],
)
def test_dates(read, text, date):
    assert read(text)["武汉"]["date"] == date


def test_any_event_has_a_date_a_place_and_a_position(read):
    row = read("7月22日，在武汉龙王庙发生了爆炸", year=2019)["武汉龙王庙"]
    assert (row["date"], division(row), row["precision"]) == ("2019-07-22", "湖北省/武汉市", "city")
    assert (row["lon"], row["lat"]) == pytest.approx((114.3, 30.6), abs=0.3)


def test_a_case_has_its_kind_dates_and_journeys(ledger_of):
    text = (
        "病例一：男，40岁，1月20日乘G1015次列车（座位号5A）返深，22日出现发热，24日诊断为疑似病例，25日确诊。\n"
        "病例2：女，38岁，系确诊病例1的妻子，1月26日诊断为无症状感染者。\n"
        "境外输入病例1：男，20岁，3月1日乘坐CZ304航班入境，3月3日确诊。\n"
        "第3例：女，60岁，其丈夫1月21日确诊。1月27日诊断为疑似病例。"
    )
    cases = ledger_of(text, form=Form.PAGE, publisher="深圳市", year=2020).cases.drop(columns="publisher")
    assert cases.to_numpy().tolist() == [
        ["深圳市病例1", "confirmed", "2020-01-22", "2020-01-25", [("G1015", "2020-01-20")]],
        ["深圳市病例2", "asymptomatic", None, "2020-01-26", []],
        ["深圳市境外输入病例1", "imported", None, "2020-03-03", [("CZ304", "2020-03-01")]],
        ["深圳市病例3", "suspected", None, None, []],
    ]


def test_on_a_page_each_person_introduced_is_a_case(ledger_of):
    text = "新增2例。\n张某，男，40岁，现住南山区。\n1月20日到福田区，发病时间1月22日。\n"
    text += "李某，女，38岁，与丈夫（1月22日确诊）同住罗湖区，1月25日确诊。"
    ledger = ledger_of(Report("p", text, form=Form.PAGE, publisher="深圳市"))
    assert list(ledger.mentions["case"]) == ["p", "p", "p (2)"]
    assert list(ledger.cases["diagnosed"]) == [None, "--01-25"]
    assert list(ledger.cases["onset"]) == ["--01-22", None]


def test_a_numbered_case_is_one_under_one_publisher_unless_it_is_someone_else(ledger_of):
    ledger = ledger_of(
        Report("a", "病例1：男，40岁，现住南山区。", publisher="深圳市"),
        Report("b", "病例1：1月20日到过福田区。", publisher="深圳市"),
        Report("c", "病例1：男，40岁，现住香洲区。", publisher="珠海市"),
        Report("d", "病例1：女，8岁，现住罗湖区。", publisher="深圳市"),
    )
    assert list(ledger.mentions["case"]) == ["深圳市病例1", "深圳市病例1", "珠海市病例1", "深圳市病例1 (2)"]


NOTICE = """各区信息如下：
宝山区
2022年4月2日，宝山区新增3例本土确诊病例，分别居住于：
（滑动查看更多↓）
南京路12弄，
苏州新村、
集中隔离
听涛路88号3号楼。
已对相关居住地落实终末消毒措施。
普陀区
2022年4月2日，新增2例，分别居住于：青杉苑、枫林路7弄。
崇明区无新增病例。"""


def test_a_list_takes_its_district_from_the_heading_and_ties_no_case(ledger_of):
    sites = sites_only(ledger_of(NOTICE, form=Form.PAGE, publisher="上海市").mentions)
    assert sites[["masked_mention", "district"]].to_numpy().tolist() == [
        ["南京路12弄", "宝山区"],
        ["苏州新村", "宝山区"],
        ["听涛路88号3号楼", "宝山区"],
        ["青杉苑", "普陀区"],
        ["枫林路7弄", "普陀区"],
    ]
    assert set(zip(sites["city"], sites["role"], sites["date"], sites["case"], strict=True)) == {
        ("上海市", "residence", "2022-04-02", None)
    }


@pytest.mark.parametrize(
    "text",
    [
        "南山区：听涛花园、青杉苑；福田区：枫林大厦",
        "一、南山区（2个）\n1.听涛花园\n2.青杉苑\n二、福田区（1个）\n1.枫林大厦",
        "确诊病例活动过的场所如下：\n序号 区 场所 日期\n1 南山区 听涛花园 2月1日\n2 南山区 青杉苑\n3 福田区 枫林大厦",
        "南山区听涛花园、南山区青杉苑、福田区枫林大厦",
    ],
)
def test_bare_lists_are_split(ledger_of, text):
    sites = sites_only(ledger_of(text, publisher="深圳市").mentions)
    assert sites[["detail", "district", "case"]].to_numpy().tolist() == [
        ["听涛花园", "南山区", None],
        ["青杉苑", "南山区", None],
        ["枫林大厦", "福田区", None],
    ]


PIECES = [
    *"，。\n：、（）“ 0*某",
    "病例1",
    "1月",
    "31日",
    "次日",
    "2020年",
    "武汉",
    "南山区",
    "现住",
    "分别居住于：",
    "医院",
    "返深",
    "3栋",
    "😀",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_offsets_hold_whatever_the_text(ledger_of, text):
    for row in ledger_of(text, publisher="深圳市").mentions.to_dict("records"):
        assert row["mention"] == text[row["start"] : row["end"]] != ""
        assert len(row["masked_clause"]) == len(row["clause"])
