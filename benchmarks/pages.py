"""What a person does in the pages, for the browser tests and the screenshots."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import httpx
from playwright.sync_api import Locator, Page
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from apps.launcher.supervisor import STREAMLIT
from benchmarks.stack import Stack, free_ports, wait_for
from geocore.workspace import Workspace
from ml_backend.tether import spawn

_BOX = """index => {
    const text = document.querySelector('.record .lsf-htx-richtext');
    const walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
    while (walker.nextNode() && index >= walker.currentNode.length) index -= walker.currentNode.length;
    const range = new Range();
    range.setStart(walker.currentNode, index);
    range.setEnd(walker.currentNode, index + 1);
    return range.getBoundingClientRect().toJSON();
}"""


@contextmanager
def dashboard(workspace: Workspace) -> Iterator[str]:
    """The address of a dashboard that runs without Label Studio."""
    url = f"http://127.0.0.1:{(port := free_ports(1))}"
    settings = STREAMLIT | {"server.address": "127.0.0.1", "server.port": str(port)}
    options = [f"--{name}={value}" for name, value in settings.items()]

    def is_up() -> bool:
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/_stcore/health", trust_env=False).is_success
        return False

    with spawn("apps.dashboard", options, os.environ | {"GEOANNO_WORKSPACE": str(workspace.folder)}) as server:
        try:
            wait_for(is_up, what="the dashboard")
            yield url
        finally:
            server.kill()


def settle(page: Page, pause: int = 400) -> None:
    """Waits until Streamlit has run the page."""
    page.wait_for_timeout(pause)
    page.wait_for_selector("[data-test-script-state=notRunning]")


def sign_in(page: Page, stack: Stack) -> None:
    page.goto(f"{stack.url}/user/login/")
    page.fill("#email", stack.secrets["email"])
    page.fill("#password", stack.secrets["password"])
    page.get_by_role("button", name="Log in").click()
    page.wait_for_url(lambda url: "/user/login" not in url)


def select_characters(page: Page, start: int, end: int) -> None:
    """Drags the mouse over a stretch of the task's text."""
    first, last = (page.evaluate(_BOX, index) for index in (start, end - 1))
    page.mouse.move(first["left"] + 1, first["top"] + first["height"] / 2)
    page.mouse.down()
    page.mouse.move(last["right"] - 1, last["top"] + last["height"] / 2, steps=5)
    page.mouse.up()


def click_cell(table: Locator, x: int, row: int, until: Locator) -> None:
    """The grid is a canvas, with rows of 35 pixels. It ignores a click while it is drawn again, and shows no sign."""

    def answered() -> bool:
        settle(table.page, 0)
        if not until.is_visible():
            table.locator(".dvn-scroller").click(position={"x": x, "y": 35 * row + 52}, delay=50)
        with suppress(PlaywrightTimeout):
            until.wait_for(timeout=5000)
        return until.is_visible()

    wait_for(answered, what=f"{until} after a click")
