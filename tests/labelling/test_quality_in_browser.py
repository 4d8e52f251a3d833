"""Three real accounts disagree in known ways, and a manager reads the figures and acts on them in Chromium."""

import re

import pytest
from openpyxl import load_workbook
from playwright.sync_api import expect
from sklearn.metrics import cohen_kappa_score

from benchmarks.pages import click_cell, sign_in
from benchmarks.stack import spans_of, wait_for

expect.set_options(timeout=60_000)
# Invented. Each has ten characters, and none is drawn blind.
TEXTS = [f"{name}从武汉返回深圳。" for name in ("甲某", "丙某", "丁某", "戊某", "己某", "庚某")]
WUHAN, SHENZHEN = (3, 5, "PLACE"), (7, 9, "PLACE")
BOTH = [WUHAN, SHENZHEN]
WORK = {
    "an@example.org": [BOTH] * 6,
    "bo@example.org": [[WUHAN], [(2, 5, "PLACE"), SHENZHEN], *[BOTH] * 4],
    "cai@example.org": [[WUHAN, (7, 9, "FIRM")], BOTH, *[[WUHAN, (7, 10, "PLACE")]] * 4],
}


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1366, "height": 900}) as context:
        yield context.new_page()


def metric(page, name):
    return page.get_by_test_id("stMetric").filter(has_text=name).get_by_test_id("stMetricValue")


def characters(annotations):
    return [next((label for a, b, label in spans if a <= i < b), "O") for spans in annotations for i in range(10)]


def test_a_manager_sees_the_known_figures_adjudicates_and_sends_back(stack, new_project, page, tmp_path):
    project = new_project("FIRM")
    name = stack.api("GET", f"/projects/{project}/")["title"]
    stack.api("PATCH", f"/projects/{project}/", {"maximum_annotations": 3})
    tasks, members = stack.add_tasks(project, TEXTS), {email: stack.join(email) for email in WORK}
    wait_for(lambda: all([spans_of(p) for p in task["predictions"]] == [BOTH] for task in stack.tasks(project)))
    stack.rows("export", project)
    for email, annotations in WORK.items():
        for task, spans in zip(tasks, annotations, strict=True):
            members[email].submit(task, spans, lead_time=0.5)
    gate = stack.run("quality", project, "--gate")
    assert gate.returncode == 1 and "Punctuation or space at an edge: 4 (22.2%)" in gate.stderr

    # an, bo and cai have 12, 11 and 12 spans. Equal: an-bo 10, an-cai 7, bo-cai 6. Tolerantly 11, 11 and 11.
    page.goto(f"{stack.dashboard}/agreement?project={name}")
    expect(metric(page, "F1, exact")).to_have_text(f"{2 * 23 / 70:.1%}")
    expect(metric(page, "F1, tolerant")).to_have_text(f"{2 * 33 / 70:.1%}")
    an, bo, cai = map(characters, WORK.values())
    kappa = (cohen_kappa_score(an, bo) + cohen_kappa_score(an, cai) + cohen_kappa_score(bo, cai)) / 3
    expect(metric(page, "Cohen")).to_have_text(f"{kappa:.3f}")
    # 180 ratings: 105 O, 73 PLACE and 2 FIRM. Two characters are rated three ways, and five 2 against 1.
    expect(metric(page, "Krippendorff")).to_have_text(
        f"{1 - 179 * (2 * 3 + 5 * 2) / (180**2 - 105**2 - 73**2 - 4):.3f}"
    )
    expect(page.get_by_text("Too few tasks were labelled by several people")).to_be_visible()

    page.get_by_role("link", name="Adjudication").click()
    expect(metric(page, "Disputed tasks")).to_have_text("6")
    expect(metric(page, "With no majority")).to_have_text("1")
    page.get_by_role("button", name="Choose this").first.click()
    expect(metric(page, "Disputed tasks")).to_have_text("5")
    page.get_by_role("button", name="Choose the majority").first.click()
    expect(metric(page, "With a ground truth")).to_have_text("2")
    for number, task in enumerate(stack.tasks(project)[:2]):
        *theirs, ruling = sorted(task["annotations"], key=lambda annotation: annotation["id"])
        assert [(spans_of(a), a["ground_truth"]) for a in theirs] == [(work[number], False) for work in WORK.values()]
        assert (spans_of(ruling), ruling["ground_truth"]) == (BOTH, True)

    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_text("it fails the gate, which keeps its annotations (14) out of training")).to_be_visible()
    page.get_by_test_id("stMain").get_by_role("link", name="Gate and coverage").first.click()
    expect(metric(page, "Tasks fit for training")).to_have_text("0")
    with page.expect_download() as download:
        page.get_by_role("button", name="Excel").click()
    download.value.save_as(tmp_path / "report.xlsx")
    accuracy = load_workbook(tmp_path / "report.xlsx")["Accuracy on ground truth"]
    assert [list(row[:4]) for row in accuracy.values][1:] == [
        ["an@example.org", 2, 100, 100],
        ["bo@example.org", 2, 0, pytest.approx(400 / 7, abs=0.01)],
        ["cai@example.org", 2, 50, 75],
    ]
    page.get_by_role("button", name="Accept it anyway").click()
    expect(metric(page, "Tasks fit for training")).to_have_text("6")
    expect(page.get_by_role("button", name=re.compile("Hold .* back again"))).to_be_visible()

    click_cell(page.get_by_test_id("stDataFrame").first, 30, 0, until=page.get_by_text("annotations: 4"))
    listed = page.get_by_test_id("stDataFrame").nth(1)
    expect(listed.get_by_role("gridcell", include_hidden=True).filter(has_text=f"?task={tasks[2]}")).to_be_attached()
    click_cell(listed, 16, 0, until=(comment := page.get_by_label("Comment for the annotator")))
    comment.fill("<b>No full stop</b>, please")
    page.get_by_role("button", name="Send back").click()
    expect(metric(page, "Tasks fit for training")).to_have_text("5")

    page.get_by_role("link", name="Suspect labels").click()
    page.get_by_role("button", name="Find suspect labels").click()
    expect(page.get_by_text("Left to review: 3.")).to_be_visible()
    page.get_by_role("button", name="Use the fix").first.click()
    expect(page.get_by_text("Left to review: 2.")).to_be_visible()
    page.get_by_role("link", name="People and progress").click()
    expect(metric(page, "Open")).to_have_text("1")

    sign_in(page, members["cai@example.org"])
    page.goto(f"{stack.url}/projects/{project}/data?labeling=1")
    expect(page.get_by_text("Sent back: <b>No full stop</b>, please")).to_be_visible()
    expect(page.locator(".htx-highlight")).to_have_text(["武汉", "深圳。"])
