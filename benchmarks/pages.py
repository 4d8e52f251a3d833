"""What a person does in Label Studio's pages, for the browser tests and the screenshots."""

from playwright.sync_api import Page

from benchmarks.stack import Stack

_BOX = """index => {
    const text = document.querySelector('.record .lsf-htx-richtext');
    const walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
    while (walker.nextNode() && index >= walker.currentNode.length) index -= walker.currentNode.length;
    const range = new Range();
    range.setStart(walker.currentNode, index);
    range.setEnd(walker.currentNode, index + 1);
    return range.getBoundingClientRect().toJSON();
}"""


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
