"""Retakes docs/images/ from a fresh `geoanno up`, with the invented samples and simulated annotators.

python -m scripts.screenshots    # needs chromium on the PATH, and a Chinese font
"""

import shutil
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.pages import click_cell, settle, sign_in
from benchmarks.stack import Stack, spans_of

IMAGES = Path(__file__).parents[1] / "docs" / "images"
WIDTH, HEIGHT = 1366, 768
ADDRESSES = """订单,地址
1,杭州西湖区文三路88号听荷雅苑3幢
2,朝阳区前进大街70号松风里13栋
3,苏州工业园区星湖街328号澄湖创意园
4,深圳南山科苑路15号海岚大厦
"""  # invented


@dataclass(frozen=True)
class Reader:
    page: Page
    language: str

    def t(self, english: str, chinese: str) -> str:
        return chinese if self.language == "zh" else english

    def click(self, english: str, chinese: str) -> None:
        self.page.get_by_text(self.t(english, chinese), exact=True).first.click()
        settle(self.page, 1500)

    def photograph(self, name: str, height: int = HEIGHT) -> None:
        self.page.set_viewport_size({"width": WIDTH, "height": height})
        self.page.evaluate("document.querySelector('.stMain')?.scrollTo(0, 0)")
        self.page.mouse.move(WIDTH / 2, 0)
        self.page.wait_for_timeout(3000)  # maps and grids are drawn again, and give no sign
        path = IMAGES / self.t("", "zh") / f"{name}.png"
        path.parent.mkdir(exist_ok=True)
        picture = Image.open(BytesIO(self.page.screenshot())).convert("RGB")
        picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3).save(path, optimize=True)


def new_reader(browser: Browser, language: str = "en") -> Reader:
    page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT}, locale=language)
    page.set_default_timeout(90_000)
    return Reader(page, language)


def at_dashboard(browser: Browser, member: Stack, language: str) -> Reader:
    reader = new_reader(browser, language)
    reader.page.goto(member.dashboard)
    reader.page.fill("[name=email]", member.secrets["email"])
    reader.page.fill("[name=password]", member.secrets["password"])
    reader.page.keyboard.press("Enter")
    reader.page.get_by_test_id("stSidebarNavLink").first.wait_for()
    settle(reader.page, 1500)
    return reader


def open_task(reader: Reader, stack: Stack, project: int, query: str = "labeling=1") -> None:
    reader.page.goto(f"{stack.url}/projects/{project}/data?{query}")
    reader.page.locator(".htx-highlight").first.wait_for()


def annotator_pictures(reader: Reader, stack: Stack, projects: dict[str, int]) -> None:
    open_task(reader, stack, projects["delivery"])
    reader.photograph("labelling", 480)
    open_task(reader, stack, projects["geography"])
    reader.page.set_viewport_size({"width": WIDTH, "height": 600})
    reader.page.locator("#Relations-draggable").click()
    arrow = reader.page.locator(".lsf-relations__item").first
    arrow.hover()
    arrow.get_by_label("Show Relation Labels").click()
    arrow.locator(".lsf-relation-meta").scroll_into_view_if_needed()
    reader.photograph("arrows", 600)


def simulate_work(stack: Stack, annotators: list[Stack], projects: dict[str, int]) -> None:
    """Everyone accepts the suggestions, except that the last annotator takes in the separator after a name."""
    for name in ("delivery", "outbreak"):
        for number, task in enumerate(stack.tasks(projects[name])[:14]):
            text, spans = task["data"]["text"], spans_of(task["predictions"][0])
            sloppy = [(a, b + (label == "PER" and text[b : b + 1] in set("，,；/ ")), label) for a, b, label in spans]
            for member in annotators if name == "delivery" and number % 3 == 1 else [annotators[number % 3]]:
                member.submit(task["id"], sloppy if member is annotators[-1] else spans, lead_time=12)
        stack.rows("export", name)  # waits for the mirror


def manager_pictures(reader: Reader) -> None:
    page = reader.page
    reader.photograph("overview")
    page.get_by_test_id("stMain").get_by_role("link", name=reader.t("Adjudication", "裁定分歧")).click()
    page.get_by_role("button", name=reader.t("Choose the majority", "采用多数")).first.wait_for()
    reader.photograph("adjudication")
    reader.click("Gate and coverage", "验收与覆盖率")
    reader.click("Show the tasks to fix", "查看需要修改的任务")
    comment = page.get_by_label(reader.t("Comment for the annotator", "给标注员的留言"))
    click_cell(page.get_by_test_id("stDataFrame").first, 16, 0, until=comment)
    comment.fill(reader.t("Leave the comma out of the name", "姓名不要带上后面的标点"))
    comment.blur()
    reader.photograph("gate", 1000)


def analyst_pictures(reader: Reader) -> None:
    page = reader.page
    atlas = page.frame_locator("iframe[title=Map]")
    atlas.get_by_label("广东省").dispatch_event("click")
    atlas.get_by_label("深圳市").wait_for()
    reader.photograph("sites", 1040)
    reader.click("Review", "核对")
    division = page.get_by_role("combobox", name=reader.t("The right division", "正确的区划"))
    click_cell(page.get_by_test_id("stDataFrame").first, 60, 0, until=division)
    reader.photograph("review", 1020)
    reader.click("Resolve addresses", "地址解析")
    page.locator("input[type=file]").set_input_files(
        {"name": "invented.csv", "mimeType": "text/csv", "buffer": ADDRESSES.encode()}
    )
    page.get_by_role("heading", name=reader.t("Result", "结果")).wait_for()
    reader.photograph("resolve", 1020)


def take_all(browser: Browser, stack: Stack) -> None:
    projects = {name: project["id"] for name, project in stack.status()["projects"].items()}
    annotators = [stack.join(f"annotator{number}@example.org") for number in (1, 2, 3)]
    manager, analyst = (stack.join(f"{role}@example.org") for role in ("manager", "analyst"))
    for role in ("manager", "analyst"):
        stack.run("people", "add", f"{role}@example.org", f"--{role}").check_returncode()

    annotator = new_reader(browser)  # Label Studio is in English only
    sign_in(annotator.page, annotators[0])
    annotator_pictures(annotator, stack, projects)
    simulate_work(stack, annotators, projects)
    for language in ("en", "zh"):
        manager_pictures(reader := at_dashboard(browser, manager, language))
    reader.click("Send back", "退回")
    reader.page.get_by_test_id("stToast").wait_for()
    copy = max(task["id"] for task in stack.tasks(projects["delivery"]))
    open_task(annotator, stack, projects["delivery"], f"task={copy}")
    annotator.photograph("sent-back", 480)

    for language in ("en", "zh"):
        reader = at_dashboard(browser, analyst, language)
        if language == "en":
            reader.click("Try the invented samples", "试用虚构样例")
        analyst_pictures(reader)


def main() -> None:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        # A public name brings the sign-in that a team sees. The servers still listen on loopback only.
        stack = Stack(Path(folder) / "workspace", "--dashboard-url", "http://geoanno.example.org").start()
        try:
            take_all(playwright.chromium.launch(executable_path=shutil.which("chromium")), stack)
        finally:
            stack.stop()


if __name__ == "__main__":
    main()
