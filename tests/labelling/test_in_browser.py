"""The whole loop in Chromium, and the managers' pages."""

import re
from contextlib import suppress

import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

from benchmarks.pages import select_characters, sign_in
from benchmarks.stack import spans_of, wait_for
from geocore.formats import write_records
from tests.invented import reports

expect.set_options(timeout=60_000)


@pytest.fixture
def page(browser, stack):
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        outside = []
        context.on(
            "request", lambda request: outside.append(request.url) if "//127.0.0.1:" not in request.url else None
        )
        yield context.new_page()
    assert not [url for url in outside if url.startswith("http")]


def metric(page, name):
    return page.get_by_test_id("stMetric").filter(has_text=name).get_by_test_id("stMetricValue")


def choose(page, box, option):
    """A list that is opened while the page is still moving closes again, so open it until it stays."""

    def chosen():
        page.keyboard.press("Escape")
        page.get_by_role("combobox", name=box).click()
        with suppress(PlaywrightTimeout):
            page.get_by_role("option", name=option).click(timeout=3000)
            return True

    wait_for(chosen)
    page.wait_for_timeout(1000)  # Streamlit draws the page again


def test_a_correction_in_label_studio_ends_in_a_new_model_and_changed_dashboards(stack, page):
    project = stack.status()["projects"]["outbreak"]["id"]
    config = stack.api("GET", f"/projects/{project}/")["label_config"]
    config = config.replace("</Labels>", '<Label value="DATE" hotkey="2"/></Labels>')
    stack.api("PATCH", f"/projects/{project}/", {"label_config": config})
    page.goto(f"{stack.dashboard}/coverage?project=outbreak")
    expect(page.get_by_text("Nothing has been submitted in this project yet")).to_be_visible()

    sign_in(page, stack)
    page.goto(f"{stack.url}/projects/{project}/data")
    page.get_by_role("button", name="Label All Tasks").click()
    suggested = page.locator(".htx-highlight")
    expect(suggested.filter(has_text="深圳市第三人民医院")).to_be_visible()
    first, *others = stack.tasks(project)[:32]
    date = re.search("1月18日", first["data"]["text"]).span()
    page.keyboard.press("2")
    select_characters(page, *date)
    expect(suggested.filter(has_text="1月18日")).to_be_visible()
    page.get_by_role("button", name=re.compile("^submit", re.I)).first.click()
    expect(suggested.filter(has_text="广州市第八人民医院")).to_be_visible()
    [submitted] = stack.rows("export", "outbreak")
    expected = sorted([*spans_of(first["predictions"][0]), (*date, "DATE")])
    assert [(span["start"], span["end"], span["label"]) for span in submitted["spans"]] == expected

    # The other samples are labelled the same way, through the API.
    [waiting] = stack.add_tasks(project, ["病例33：男，40岁。1月9日从郑州返回洛阳。"])
    for task in others:
        dates = [(*match.span(), "DATE") for match in re.finditer(r"(\d+月)?\d+日", task["data"]["text"])]
        stack.submit(task["id"], [span for span in spans_of(task["predictions"][0]) if span[2] == "PLACE"] + dates)
    wait_for(lambda: stack.status()["projects"]["outbreak"]["model_version"] == "geoanno-v1")
    page.goto(f"{stack.url}/projects/{project}/data?labeling=1")
    expect(suggested).to_have_text(["1月9日", "郑州", "洛阳"])
    assert stack.api("GET", f"/tasks/{waiting}/")["predictions"][0]["model_version"] == "geoanno-v1"

    page.goto(f"{stack.dashboard}/coverage?project=outbreak")
    expect(metric(page, "Annotations")).to_have_text("32")
    expect(page.get_by_role("gridcell", name=stack.secrets["email"], include_hidden=True)).to_be_attached()
    page.get_by_role("link", name="Model versions").click()
    expect(metric(page, "Serving")).to_have_text("geoanno-v1")
    choose(page, "Version", "v0")
    page.get_by_role("button", name="Serve and pin").click()
    expect(page.get_by_text("This version is pinned")).to_be_visible()
    wait_for(lambda: stack.version(project) == "geoanno-v0")


def test_a_manager_compares_methods_on_a_project_and_adopts_the_winner(stack, page, new_project, tmp_path):
    project, records = new_project("DATE"), reports(60, dates=True)
    for record in records:
        record.text += "<img src=x>"
    write_records(records, tmp_path / "labelled.jsonl")
    stack.rows("versions", project, "--pin", 0)
    stack.rows("import", project, tmp_path / "labelled.jsonl", "--annotations")
    stack.rows("export", project)
    page.goto(f"{stack.dashboard}/comparison")
    expect(page.get_by_text(re.compile("scores best"))).to_be_visible()

    page.get_by_text("Compare on your own annotations").click()
    choose(page, "A project's annotations", "test_a_manager")
    page.get_by_text("Learning curves (takes").click()
    page.wait_for_timeout(1000)
    page.get_by_role("combobox", name="Methods").click()
    page.keyboard.press("Backspace")
    page.keyboard.press("Escape")
    page.wait_for_timeout(1000)
    page.get_by_role("button", name="Start").click()
    page.get_by_role("button", name=re.compile(r"^Retrain .* with crf\+agg")).click(timeout=120_000)
    expect(page.get_by_text("retrains with the winner, crf+agg")).to_be_visible()

    stack.rows("versions", project, "--unpin")
    wait_for(lambda: stack.version(project) == "geoanno-v1")
    assert (stack.workspace / "models" / f"project-{project}" / "v1" / "crf.bin").exists()
