"""The map file and the analysts' page, in Chromium."""

import openpyxl
import pytest
from playwright.sync_api import expect

from benchmarks.pages import click_cell, dashboard, settle
from geocore.sites.maps import Look, whole_map
from geocore.sites.points import Point
from geocore.workspace import Workspace
from geocore.workspace.investigations import list_investigations

MARKUP = "<img src=x onerror=alert(1)></script>{{7*7}}"
REPORTS = [
    f"男，46岁，{MARKUP}现住深圳市南山区听涛花园。1月18日前往武汉，25日发热。",
    "女，38岁，现住深圳市福田区青杉苑。1月20日前往武汉，28日发热。",
    "女，50岁，现住深圳市。",
    "男，61岁，现住珠海市香洲区。",
    "男，20岁，现住加格达奇区。",
]


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 1440, "height": 2000}, locale="en")
    opened, mishaps = context.new_page(), []
    opened.set_default_timeout(60_000)
    expect.set_options(timeout=30_000)
    opened.on("pageerror", mishaps.append)
    opened.on("dialog", mishaps.append)
    opened.on(
        "request",
        lambda request: (
            request.url.startswith(("file:", "data:", "blob:", "http://127.0.0.1:")) or mishaps.append(request.url)
        ),
    )
    yield opened
    context.close()
    assert mishaps == []


def test_the_map_file_drills_slides_and_shows_clauses_as_text(page, ledger_of, tmp_path):
    ledger = ledger_of(*REPORTS, year=2020, points=[Point("听涛花园", 113.93, 22.53)])
    (tmp_path / "map.html").write_text(whole_map(ledger.mentions, Look()))
    page.goto((tmp_path / "map.html").as_uri())
    legend, frame = page.locator("footer"), page.locator(".folium-map").bounding_box()
    expect(legend).to_contain_text("Cases who live here")
    expect(legend).to_contain_text("Total: Cases 5 · Sites 2")
    for whole in ("台湾省", "海南省", "黑龙江省", "新疆维吾尔自治区"):  # Hainan holds the South China Sea islands
        box = page.get_by_label(whole).bounding_box()
        assert frame["y"] <= box["y"] < box["y"] + box["height"] <= frame["y"] + frame["height"]
    assert page.get_by_label("湖北省").get_attribute("fill") == page.get_by_label("台湾省").get_attribute("fill")

    page.get_by_label("Places visited").check()
    assert page.get_by_label("湖北省").get_attribute("fill") != page.get_by_label("台湾省").get_attribute("fill")
    page.get_by_role("slider").fill("0")
    expect(legend).to_contain_text("Total: Cases 1 ")
    page.get_by_role("slider").press("End")
    page.get_by_label("Residences").check()

    for area in ("黑龙江省", "大兴安岭地区"):
        page.get_by_role("button", name=area).click()
    expect(legend).to_contain_text("No boundary, so within the dashed outline: 加格达奇区")
    page.get_by_role("button", name="China").click()
    for area in ("广东省", "深圳市"):
        page.get_by_label(area).dispatch_event("click")
    expect(page.locator("aside tr")).to_have_text(["AreaCasesSites", "福田区11", "南山区11", "Unknown10", "Total32"])
    page.locator(".pin").click()
    expect(page.locator(".leaflet-popup")).to_contain_text(f"{MARKUP}现住深圳市南山区听涛花园")


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()
    settle(page)


def click_first_row(page, table, until):
    click_cell(page.get_by_test_id("stDataFrame").nth(table), 60, 0, until)
    settle(page)


def upload(page, path, rows):
    path.write_text("\n".join(["id,city,text", *rows]), "gb18030")
    page.locator("input[type=file]").set_input_files(path)
    expect(page.get_by_text("columns of text")).to_be_visible()


def test_an_analyst_uploads_drills_fixes_comes_back_and_exports(page, tmp_path, website):
    workspace, private = Workspace(tmp_path / "workspace", create=True), website({})
    atlas = page.frame_locator("iframe[title=Map]")
    with dashboard(workspace) as url:
        page.goto(f"{url}/sites")
        expect(page.get_by_text("Add case reports or notices below")).to_be_visible()
        rows = [
            "1,深圳市,患者王小明，男，46岁，现住枫林花园3栋502室。",
            "2,深圳市,女，38岁，现住福田区。",
            "3,长沙市,女，9岁，现住岳麓区。",
        ]
        upload(page, tmp_path / "monday.csv", rows)
        page.get_by_label("Or paste text or links").fill(f"{private.url}/notice")
        page.get_by_label("Or paste text or links").press("Control+Enter")
        settle(page)
        click(page, "Read the reports")
        expect(page.get_by_text("is a private address")).to_be_visible()
        assert private.requests == []
        expect(atlas.locator("#total")).to_have_text("Total: Cases 3 · Sites 1")
        for area in ("广东省", "深圳市"):
            atlas.get_by_label(area).dispatch_event("click")
            expect(atlas.locator("header")).to_contain_text(area)
        expect(atlas.locator("footer")).to_contain_text("Not placed in any part: Cases 1 · Sites 1")
        expect(page.get_by_test_id("stMetricValue")).to_have_text(["2", "1"])

        click(page, "Review", "radio")
        click_first_row(page, 0, until=(division := page.get_by_role("combobox", name="The right division")))
        assert "502" not in page.locator("body").text_content()
        division.fill("广东省深圳市南山区")
        page.keyboard.press("Enter")
        settle(page)
        click(page, "Save the division")
        expect(page.get_by_text("No site is in doubt")).to_be_visible()

    with dashboard(workspace) as url:
        page.goto(f"{url}/sites")
        click(page, "Add reports", "radio")
        upload(page, tmp_path / "tuesday.csv", ["4,深圳市,女，44岁，现住枫林花园。"])
        click(page, "Read the reports")
        expect(atlas.locator("#total")).to_have_text("Total: Cases 4 · Sites 1")
        click_first_row(page, 1, until=(point := page.get_by_role("radiogroup").get_by_text("Point", exact=True)))
        point.click()
        placing = page.frame_locator("iframe[title=Map] >> nth=1")
        placing.locator(".label").wait_for()
        placing.locator(".label").click(force=True)  # it is at a point inside the district
        expect(page.get_by_text("Saved.")).to_be_visible()
        for view, sign in [("Cases", "Sites that cases share"), ("Reports", "What is new"), ("Export", "审图号")]:
            click(page, view, "radio")
            expect(page.get_by_text(sign)).to_be_visible()
        with page.expect_download() as download:
            page.get_by_role("button", name="Excel").click()
        download.value.save_as(tmp_path / "out.xlsx")
    header, *rows = openpyxl.load_workbook(tmp_path / "out.xlsx")["Mentions"].values
    homes = [dict(zip(header, row, strict=True)) for row in rows if "枫林花园" in row]
    assert [(home["report"], home["district"]) for home in homes] == [("1", "南山区"), ("4", "南山区")]
    assert {home["precision"] for home in homes} == {"point"}
    assert "502室" not in str(rows)


def test_doubtful_reports_reach_label_studio_masked(page, stack):
    page.goto(f"{stack.dashboard}/sites?investigation=new")
    page.get_by_label("Or paste text or links").fill("患者王小明，男，46岁，电话13800001111，现住朝阳区。")
    page.get_by_label("Or paste text or links").press("Control+Enter")
    settle(page)
    click(page, "Read the reports")
    click(page, "Review", "radio")
    click(page, "Send doubtful reports to Label Studio (1)")
    expect(page.get_by_text("Sent to the outbreak project: 1")).to_be_visible()
    project = stack.status()["projects"]["outbreak"]["id"]
    (task,) = [task for task in stack.tasks(project) if "report" in task["data"]]
    list_investigations(Workspace(stack.workspace))[0].delete()
    stack.api("DELETE", f"/tasks/{task['id']}/")
    assert task["data"]["text"] == "患者***，男，46岁，电话***********，现住朝阳区。"
