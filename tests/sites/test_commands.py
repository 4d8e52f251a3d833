import io
import json
import sys

import geopandas
import openpyxl
import pytest

from geocore.formats import Source
from geocore.formats.page import read_page
from geocore.sites.intake import Intake
from geocore.sites.tables import total

PRIVATE = ("王小明", "13800001111", "粤B12345", "502室")
STORY = (
    "患者王小明，男，46岁，现住南山区听涛花园3栋502室。"
    "1月18日王小明驾驶粤B12345前往武汉(电话13800001111)，否认黄冈旅居史。"
)
PAGE = """<html><head><meta charset="{}"><title>疫情通报</title><script>var a = "北京市";</script></head><body>
<nav>广州 佛山</nav><ul><li><a href="/x">珠海市新增病例</a></li></ul><p style="display: none">上海市</p>
<p>来源：深圳市卫生健康委员会 发布时间：2020-01-05</p>
<p>病例1：男，40岁，现住<span>南山区</span><b>听涛</b>花园。<br>12月30日到
武汉出差。</p></body></html>"""


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "cases.csv"
    rows = [
        "id,province,city,base_info,detail_info,who",
        f"7,广东省,深圳市,{STORY},25日到市三院就诊,A",
        "8,广东省,深圳市,,26日到福田区,A",
    ]
    path.write_text("\n".join(rows), "gb18030")
    return path, "--column", "base_info", "--column", "detail_info", "--year", "2020"


def test_a_table_with_joined_columns_and_a_publisher(geoanno, table):
    code, rows, _ = geoanno("sites", *table)
    assert code == 0
    assert [(row["report"], row["case"], row["city"], row["role"], row["date"]) for row in rows] == [
        ("7", "7", "深圳市", "residence", None),
        ("7", "7", "武汉市", "visit", "2020-01-18"),
        ("7", "7", "深圳市", "care", "2020-01-25"),
        ("8", "8", "深圳市", "visit", None),
    ]
    assert "黄冈" in [row["mention"] for row in geoanno("sites", *table, "--all")[1]]
    assert {row["case"] for row in geoanno("sites", *table, "--case-column", "who")[1]} == {"A"}


@pytest.mark.parametrize("encoding", ["utf-8", "gb2312", "utf-16"])
def test_a_saved_page_keeps_its_source_title_and_date(geoanno, tmp_path, encoding):
    (path := tmp_path / "notice.html").write_text(PAGE.format(encoding), encoding)
    _, rows, _ = geoanno("sites", path)
    assert [(row["mention"], row["city"], row["date"]) for row in rows] == [
        ("南山区听涛花园", "深圳市", None),
        ("武汉", "武汉市", "2019-12-30"),
    ]
    assert {(row["source"], row["title"], row["published"], row["case"]) for row in rows} == {
        (str(path), "疫情通报", "2020-01-05", "深圳市病例1")
    }


def test_pages_in_big5_and_pages_that_misname_their_encoding():
    assert read_page(Source("a.html", '<meta charset="big5"><p>臺北市</p>'.encode("big5"))).text == "臺北市"
    assert read_page(Source("a.html", '<meta charset="gb2312"><p>臺北市</p>'.encode("gbk"))).text == "臺北市"
    assert read_page(Source("a.html", '<meta charset="gbk"><p>台北市</p>'.encode())).text == "台北市"


def test_a_notice_in_a_text_file_is_cited_by_line(geoanno, tmp_path):
    lines = ["宝山区", "新增2例，分别居住于：", "", "听涛路8弄，青杉苑。"]
    (path := tmp_path / "notice.txt").write_text("\r\n".join(lines))
    _, rows, _ = geoanno("sites", path, "--publisher", "上海")
    assert [(row["report"], row["start"], row["end"], row["district"]) for row in rows] == [
        (f"{path}, line 4", 0, 5, "宝山区"),
        (f"{path}, line 4", 6, 9, "宝山区"),
    ]


@pytest.mark.parametrize(
    ("lines", "cases"),
    [
        (["男，40岁，现住南山区。", "1月20日到武汉。", "1月22日到长沙。"], 1),
        (["男，40岁，现住南山区。", "女，38岁，现住福田区。"], 2),
        (["病例1", "男，40岁，现住南山区。", "女，38岁，现住福田区。", "1月20日到武汉。"], 2),
        (["有病例到过南山区。", "也到过福田区。"], "unknown"),
    ],
)
def test_the_paragraphs_of_pasted_text_are_not_counted_as_cases(ledger_of, lines, cases):
    intake = Intake(publisher="深圳市")
    intake.add_text("pasted", "\n".join(lines))
    assert total(ledger_of(*intake.reports).mentions).shown_cases == cases


def test_bad_inputs_are_named_and_the_rest_goes_on(geoanno, tmp_path, website):
    dead = f"{website({}).url}/gone"
    files = {
        "good.txt": "现住深圳市南山区",
        "empty.html": "<p> </p>",
        "torn.png": "no image",
        "a.docx": "?",
        "links.txt": dead,
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    code, rows, said = geoanno("sites", tmp_path, tmp_path / "missing.txt")
    assert (code, [row["district"] for row in rows]) == (0, ["南山区"])
    assert all(name in said for name in ("empty.html", "torn.png", "a.docx", dead, "missing.txt"))


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ([], "--column"),
        (["--column", "base_info", "--case-column", "nope"], "no column 'nope'"),
        (["--column", "base_info", "--publisher", "南山区"], "could be"),
        (["--column", "base_info", "--points", "p.csv"], "--datum"),
    ],
)
def test_a_mistake_exits_with_2_and_writes_nothing(geoanno, table, tmp_path, options, remedy):
    code, _, said = geoanno("sites", table[0], *options, "-o", tmp_path / "out.csv")
    assert (code, remedy in said, (tmp_path / "out.csv").exists()) == (2, True, False)


def test_standard_input(geoanno, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("7月22日，在武汉龙王庙发生了爆炸".encode())))
    assert [(row["mention"], row["date"]) for row in geoanno("sites", "-")[1]] == [("武汉龙王庙", "--07-22")]


def test_a_screenshot_whose_lines_wrap(geoanno, browser, tmp_path):
    pytest.importorskip("rapidocr")
    page = browser.new_page(viewport={"width": 540, "height": 200})
    page.set_content(
        "<p style='font-size:26px'>病例1：男，46岁，于1月20日来到深圳市南山区听涛花园，"
        "1月25日到深圳市第三人民医院就诊。"
    )
    page.screenshot(path=tmp_path / "notice.png")
    page.close()
    _, rows, _ = geoanno("sites", tmp_path / "notice.png")
    assert [(row["mention"], row["date"]) for row in rows] == [
        ("深圳市南山区听涛花园", "--01-20"),
        ("深圳市第三人民医院", "--01-25"),
    ]


def text_of(path):
    if path.suffix == ".xlsx":
        return str([list(sheet.values) for sheet in openpyxl.load_workbook(path)])
    return geopandas.read_file(path, layer="sites").to_csv() if path.suffix == ".gpkg" else path.read_text()


@pytest.mark.parametrize("extension", [".csv", ".xlsx", ".geojson", ".gpkg", ".html"])
def test_shared_exports_are_masked(geoanno, table, tmp_path, extension):
    geoanno("sites", *table, "-o", path := tmp_path / f"out{extension}")
    content = text_of(path)
    assert "听涛花园" in content
    assert not any(secret in content for secret in PRIVATE)


@pytest.mark.parametrize("extension", [".jsonl", ".csv", ".xlsx"])
def test_the_map_masks_whatever_it_is_given_unless_asked(geoanno, table, tmp_path, extension):
    geoanno("sites", *table, "--unmasked", "-o", mentions := tmp_path / f"sites{extension}")
    geoanno("map", mentions, "-o", path := tmp_path / "map.html")
    assert "听涛花园" in path.read_text()
    assert not any(secret in path.read_text() for secret in PRIVATE)
    geoanno("map", mentions, "--unmasked", "-o", path)
    assert all(secret in path.read_text() for secret in PRIVATE)


def test_the_counts_name_no_site_and_no_case(geoanno, table):
    _, rows, _ = geoanno("sites", *table, "--table", "counts")
    assert rows[0] == {
        "role": "residence",
        "province": "广东省",
        "city": "深圳市",
        "district": "南山区",
        "sites": 1,
        "cases": 1,
    }
    assert {tuple(row) for row in rows} == {tuple(rows[0])}


def test_only_pinned_sites_have_a_geometry(geoanno, table, tmp_path):
    (points := tmp_path / "points.csv").write_text("name,lon,lat\n听涛花园,113.935,22.527\n")
    geoanno("sites", *table, "--points", points, "--datum", "gcj02", "-o", path := tmp_path / "out.geojson")
    home, *others = json.loads(path.read_text())["features"]
    assert home["geometry"]["coordinates"] == pytest.approx([113.9301, 22.5300], abs=2e-4)
    assert [feature["geometry"] for feature in others] == [None] * 3


def test_a_formula_stays_text_in_a_workbook(geoanno, tmp_path):
    (path := tmp_path / "a.txt").write_text("=1+1 现住深圳市南山区")
    geoanno("sites", path, "-o", tmp_path / "out.xlsx")
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "out.xlsx")["Mentions"] for cell in row]
    assert [cell.data_type for cell in cells if str(cell.value).startswith("=")] == ["s"]


@pytest.mark.parametrize("extension", [".csv", ".xlsx", ".geojson", ".gpkg", ".html"])
def test_a_report_with_no_site_exports_nothing_without_failing(geoanno, tmp_path, extension):
    (path := tmp_path / "a.txt").write_text("今日无新增病例。")
    code, _, said = geoanno("sites", path, "-o", tmp_path / f"out{extension}")
    assert (code, "Mentions: 0" in said) == (0, True)


def test_the_map_names_what_is_wrong_with_its_input(geoanno, tmp_path):
    (path := tmp_path / "a.jsonl").write_text('{"text": "武汉"}\n')
    code, _, said = geoanno("map", path, "-o", tmp_path / "map.html")
    assert (code, "a.jsonl, line 1" in said, "geoanno sites" in said) == (2, True, True)
