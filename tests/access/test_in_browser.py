"""A manager and an analyst use a shared dashboard in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.stack import region
from geocore.workspace import Workspace
from ml_backend.running import Servers
from tests.labelling.conftest import new_project  # noqa: F401

expect.set_options(timeout=60_000)


@pytest.fixture
def new_page(browser):
    """Each has cookies of its own."""
    contexts = []

    def opened(**options):
        contexts.append(browser.new_context(viewport={"width": 1366, "height": 900}, **options))
        contexts[-1].set_default_timeout(60_000)
        return contexts[-1].new_page()

    yield opened
    for context in contexts:
        context.close()


def sign_in(page, member):
    page.fill("[name=email]", member.secrets["email"])
    page.fill("[name=password]", member.secrets["password"])
    page.keyboard.press("Enter")


def test_a_manager_names_an_analyst_who_works_until_removed(stack, board, join, new_page):
    member, manager, analyst = join(), new_page(), new_page(locale="zh-CN")
    email = member.secrets["email"]
    analyst.goto(board)
    sign_in(analyst, member)
    expect(analyst.get_by_text("此账号不是管理人员或分析人员")).to_be_visible()

    manager.goto(f"{board}/access")
    sign_in(manager, stack)
    manager.get_by_role("combobox").fill(email)
    manager.get_by_role("option", name=email).click()
    manager.get_by_role("button", name="Make analyst").click()
    row = manager.get_by_test_id("stHorizontalBlock").filter(has_text=email).filter(has=manager.get_by_role("switch"))
    expect(row.get_by_label("Analyst")).to_be_checked()
    assert "signup" not in manager.content()
    manager.get_by_role("button", name="Show the invitation link").click()
    expect(manager.get_by_test_id("stCode")).to_have_text(stack.url + stack.api("GET", "/invite")["invite_url"])

    analyst.get_by_label("English").check()
    sign_in(analyst, member)
    expect(analyst.get_by_role("heading", name="Epidemic sites")).to_be_visible()
    menu = analyst.get_by_test_id("stSidebarNavLink")
    expect(menu).to_have_text(["Epidemic sites", "Spatial relations", "Resolve addresses"])
    menu.last.click()
    expect(analyst.get_by_role("heading", name="Resolve addresses")).to_be_visible()
    upload = {"name": "a.csv", "mimeType": "text/csv", "buffer": "地址\n深圳市南山区\n".encode()}
    analyst.get_by_test_id("stFileUploader").filter(has_text="A spreadsheet").locator("input").set_input_files(upload)
    with analyst.expect_download() as download:
        analyst.get_by_role("button", name="Download CSV").click()
    assert "广东省" in download.value.path().read_text("utf-8")
    assert new_page().request.get(download.value.url).status == 401

    row.get_by_text("Analyst").click()
    expect(analyst.get_by_role("button", name="Sign in")).to_be_visible()
    manager.get_by_role("button", name="Sign out").click()
    expect(manager.get_by_role("button", name="Sign in")).to_be_visible()


def test_a_link_survives_the_sign_in_and_a_ruling_is_the_managers(stack, board, join, new_project, new_page):  # noqa: F811
    project, manager, page = new_project(), join("--manager"), new_page()
    (task,) = stack.add_tasks(project, ["甲某从武汉返回深圳。"])  # invented
    for member, span in (stack, (3, 5, "PLACE")), (manager, (7, 9, "PLACE")):
        member.api("POST", f"/tasks/{task}/annotations/", {"result": [region(*span)]})
    Servers.find(Workspace(stack.workspace)).synchronise(project)

    page.goto(f"{board}/adjudication?project={stack.api('GET', f'/projects/{project}/')['title']}")
    sign_in(page, manager)
    expect(page.get_by_text(f"Task {task}")).to_be_visible()
    page.reload()
    expect(page).to_have_url(re.compile(r"/adjudication\?project=test_a_link"))
    page.get_by_role("button", name="Choose this").first.click()
    expect(page.get_by_text("No task has annotations that differ")).to_be_visible()
    (ruling,) = (one for one in stack.api("GET", f"/tasks/{task}/annotations/") if one["ground_truth"])
    assert ruling["completed_by"] == manager.api("GET", "/current-user/whoami")["id"]
