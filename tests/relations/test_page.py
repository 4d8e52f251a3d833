"""The Relations page, in Chromium. 白鹭滩村 and the sentences are invented."""

import base64
import csv
from xml.etree import ElementTree

from playwright.sync_api import expect

from benchmarks.pages import dashboard, settle
from geocore.records import Record, Relation, Span
from geocore.relations.drawing import arrows_svg, graph_dot
from geocore.workspace import Workspace

MARKUP = "<img src=x onerror=alert(1)>"


def test_pasted_text_is_drawn_exported_and_reviewed(browser, geoanno, tmp_path):
    workspace, mishaps = Workspace(tmp_path / "team", create=True), []
    with dashboard(workspace) as url, browser.new_context(viewport={"width": 1400, "height": 1800}) as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        page.on("dialog", mishaps.append)
        page.goto(f"{url}/relations")
        page.get_by_role("textbox").fill(f"白鹭滩村位于安吉县南部。{MARKUP}安吉县东邻德清县。")
        page.get_by_role("button", name="Find relations").click()

        picture = page.get_by_alt_text("白鹭滩村位于安吉县南部。").get_attribute("src")
        assert "contains" in base64.b64decode(picture.partition(",")[2]).decode()
        expect(page.get_by_test_id("stGraphVizChart")).to_contain_text("白鹭滩村")
        expect(page.get_by_test_id("stVegaLiteChart")).to_contain_text("德清县")
        settle(page)
        with page.expect_download() as download:
            page.get_by_role("button", name="Download CSV").click()
        rows = csv.reader(download.value.path().read_text("utf-8-sig").splitlines())
        assert ["安吉县", "contains", "白鹭滩村"] in [row[:3] for row in rows]

        page.get_by_role("button", name="Offer new places for review (1)").click()
        settle(page)
        page.get_by_text("Review new places", exact=True).click()
        expect(page.get_by_text("lies in 浙江省湖州市安吉县")).to_be_visible()
        page.get_by_role("button", name="Accept", exact=True).click()
        expect(page.get_by_text("0 of 1 places")).to_be_visible()
    assert geoanno("resolve", "湖州白鹭滩村8号", "--workspace", workspace.folder)[1][0]["district"] == "安吉县"
    assert mishaps == []


def test_names_stay_text_in_the_pictures():
    record = Record('<b>"\\\x00&甲', [Span(0, 7, "ADM"), Span(7, 8, "ADM")], [Relation(0, 1, "<i>")])
    style = {"ADM": "white"}, lambda relation: relation.label
    texts = [node.text or "" for node in ElementTree.fromstring(arrows_svg(record, *style)) if "text" in node.tag]
    assert "".join(texts) == 'ADMADM<b>"\\&甲<i>'
    assert r'"&lt;b&gt;\"\\&amp;" -> "甲" [label="&lt;i&gt;"' in graph_dot(record, *style, 10)
