"""The pages in Chromium, from a click until they are drawn. They need no Label Studio."""

import random
import shutil
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial

import psutil
from playwright.sync_api import Page, sync_playwright
from sqlalchemy import insert, update

from benchmarks.pages import dashboard, settle
from benchmarks.quality import spoil
from benchmarks.stack import wait_for
from benchmarks.timing import Row, Setting, inputs, shown, timed
from geocore import load_model
from geocore.formats import read_records, write_records
from geocore.sites.intake import Intake
from geocore.workspace import Workspace
from geocore.workspace.investigations import create_investigation
from geocore.workspace.tables import Annotation, Project, Task, now

# Each page's link, and the last thing that it draws.
PAGES = {
    "Overview": "Shipped model",
    "Gate and coverage": "Problems are counts",
    "Agreement": "Change the overlap",
    "Adjudication": "Neither: send it back",
    "Suspect labels": "Find suspect labels",
    "People and progress": "By label, for version",
    "Model versions": "Draw the learning curve",
    "Model comparison": "scores best",
}
SHARED = 0.1
Cells = Iterator[tuple[str, str]]


def fill(workspace: Workspace, setting: Setting, count: int) -> None:
    """A mirror in which ten simulated people have labelled addresses for 30 days. A SHARED task has three of them."""
    rng, model = random.Random(0), load_model("address")
    texts = inputs.texts(inputs.addresses, setting, count)
    tasks, annotations = [], list[dict]()
    for number, record in enumerate(model.tag(texts), 1):
        at = now() - timedelta(days=30 * (1 - len(annotations) / count))
        row = {"key": number, "id": number, "project_id": 1, "created_at": at, "is_open": len(annotations) >= count}
        empty = {"data": {}, "stamp": [], "prediction_ids": [], "suggestions": [], "staleness": 0}
        tasks.append(row | empty | {"text": record.text, "batch": f"batch {number // 1000}"})
        if row.pop("is_open") or not record.spans:
            continue
        blind = rng.random() < 0.1
        served = (
            {"mode": "blind", "spans": []} if blind else {"mode": "assisted", "spans": [s.key for s in record.spans]}
        )
        for person in rng.sample(range(10), 3 if rng.random() < SHARED else 1):
            labelled = spoil(record, model.labels, rng) if rng.random() < (0.3 if blind else 0.01 * person) else record
            annotations.append(
                row
                | {"key": len(annotations) + 1, "id": len(annotations) + 1, "task_key": number, "updated_at": at}
                | {"annotator": f"person{person}@example.org", "seconds": rng.uniform(3, 20), "result": []}
                | {"skipped": rng.random() < 0.01, "ground_truth": False, "relations": []}
                | {"spans": [span.key for span in labelled.spans]}
                | {"suggestion": served | {"version": f"geoanno-v{number // 2000}", "relations": []}}
            )
    with workspace.sessions.begin() as session:
        project = Project(id=1, name="address", label_config="", labels=model.labels, base_model="address")
        project.served_version = 0
        session.add(project)
        session.flush()
        session.execute(insert(Task), tasks)
        session.execute(insert(Annotation), annotations[:count])


def until(page: Page, text: str, act: Callable[[], object]) -> float:
    began = time.perf_counter()
    act()
    page.get_by_text(text).first.wait_for(state="attached")
    settle(page, 0)
    page.wait_for_function("!document.querySelector('[data-testid=stSkeleton]')")
    return time.perf_counter() - began


def link(page: Page, title: str) -> Callable[[], None]:
    return page.get_by_test_id("stSidebarNavLink").filter(has_text=title).click


def quality_pages(page: Page, url: str, workspace: Workspace, count: int) -> Cells:
    opening = {title: link(page, title) for title in PAGES}
    first = {
        title: until(page, PAGES[title], act)
        for title, act in (opening | {"Overview": partial(page.goto, url)}).items()
    }
    for number, (title, act) in enumerate(opening.items()):
        with workspace.sessions.begin() as session:
            session.execute(update(Annotation).where(Annotation.key % 500 == number).values(seconds=5))
        yield (
            f"{title}: first; after changes",
            f"{count:,}: {shown(first[title])}; {shown(until(page, PAGES[title], act))}",
        )


def answer_seconds(page: Page, act: Callable[[], object]) -> float:
    """From the click until the map's legend has changed and the page has finished."""
    legend = page.frame_locator("iframe[title=Map]").locator("footer")
    before, started = legend.text_content(), time.perf_counter()
    act()
    while legend.text_content() in (before, ""):
        if time.perf_counter() > started + 20:
            raise TimeoutError("The map did not change.")
        page.wait_for_timeout(20)
    settle(page, 0)
    return time.perf_counter() - started


def sites_page(page: Page, count: int) -> Cells:
    atlas = page.frame_locator("iframe[title=Map]")
    opening = timed(link(page, "Epidemic sites")) + timed(atlas.locator("#total").wait_for)
    yield "Epidemic sites: first opening", f"{count:,}: {shown(opening)}"
    infectious, visit = page.get_by_text("While infectious"), page.get_by_role("button", name="Visit")
    actions: list[Callable[[], object]] = [
        visit.click,
        infectious.click,
        infectious.click,
        lambda: page.get_by_role("slider").first.press("PageUp"),
        visit.click,
        lambda: atlas.get_by_label("广东省").dispatch_event("click"),
        lambda: atlas.get_by_label("深圳市").dispatch_event("click"),
        lambda: atlas.get_by_role("button", name="China").dispatch_event("click"),
    ]
    seconds = []
    for act in actions:
        settle(page, 700)
        seconds.append(answer_seconds(page, act))
    yield (
        "A filter or a drill: median; slowest",
        f"{count:,}: {shown(statistics.median(seconds))}; {shown(max(seconds))}",
    )


def analysts_pages(page: Page, setting: Setting, scale: int) -> Cells:
    inputs.addresses(setting.corpora, rows := 10_000 * scale, made := setting.scratch / "addresses.parquet")
    write_records(read_records(made), table := made.with_suffix(".csv"))
    until(page, "Each row gets its province", link(page, "Resolve addresses"))
    seconds = until(page, "The first 1,000 of", lambda: page.locator("input[type=file]").set_input_files(table))
    yield "Resolve addresses: a CSV upload", f"{rows:,}: {shown(seconds)}"
    until(page, "Find relations", link(page, "Spatial relations"))
    page.get_by_role("textbox").fill("".join(inputs.texts(inputs.sentences, setting, rows := 20 * scale)))
    seconds = until(page, "Download CSV", page.get_by_role("button", name="Find relations").click)
    yield "Spatial relations: pasted sentences", f"{rows:,}: {shown(seconds)}"


def session_of(page: Page, setting: Setting, scale: int) -> Cells:
    workspace, intake = Workspace(setting.scratch / f"pages-{scale}", create=True), Intake((), year=2020)
    fill(workspace, setting, annotations := 5_000 * scale)
    inputs.reports(setting.corpora, reports := 2_000 * scale, path := setting.scratch / "reports.parquet")
    intake.add(str(path))
    create_investigation(workspace, "reports").add_reports(intake.reports)
    with dashboard(workspace) as url:
        # It reads the mirror while Label Studio would be starting.
        [server] = (child for child in psutil.Process().children() if "apps.dashboard" in child.cmdline())
        wait_for(lambda: server.cpu_percent(0.5) < 5)
        yield from quality_pages(page, url, workspace, annotations)
        yield from sites_page(page, reports)
        yield from analysts_pages(page, setting, scale)
        yield "Memory after all that", f"{server.memory_info().rss / 2**20:,.0f} MB"


def measure(setting: Setting) -> Iterator[Row]:
    cells = defaultdict(list)
    with sync_playwright() as playwright:
        for scale in 1, 10:
            with playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser:
                page = browser.new_page(locale="en", viewport={"width": 1440, "height": 1000})
                page.set_default_timeout(120_000)
                for feature, cell in session_of(page, setting, scale):
                    cells[feature].append(cell)
    return (Row(feature, *own) for feature, own in cells.items())
