"""How soon the sites page answers a filter, in Chromium: python -m benchmarks.sites_page CORPORA [COPIES]"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path

import httpx
from playwright.sync_api import Page, sync_playwright

from apps.launcher.supervisor import STREAMLIT
from benchmarks.sites import NARRATIVE_COLUMNS, narratives
from benchmarks.stack import free_ports, wait_for
from geocore.sites.intake import Intake
from geocore.workspace import Workspace
from geocore.workspace.investigations import create_investigation


@contextmanager
def dashboard(workspace: Workspace) -> Iterator[str]:
    """The address of the sites page, on a dashboard that runs without Label Studio."""
    port = free_ports(1)
    settings = STREAMLIT | {"server.address": "127.0.0.1", "server.port": str(port)}
    command = [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        str(files("apps.dashboard") / "app.py"),
        *(f"--{name}={value}" for name, value in settings.items()),
    ]

    def is_up() -> bool:
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/_stcore/health", trust_env=False).is_success
        return False

    with subprocess.Popen(
        command, env=os.environ | {"GEOANNO_WORKSPACE": str(workspace.folder)}, stdout=subprocess.DEVNULL
    ) as server:
        try:
            wait_for(is_up, what="the dashboard")
            yield f"http://127.0.0.1:{port}/sites"
        finally:
            server.kill()


def settle(page: Page, pause: int = 400) -> None:
    """Waits until Streamlit has run the page."""
    page.wait_for_timeout(pause)
    page.wait_for_selector("[data-test-script-state=notRunning]")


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


def measure(page: Page) -> list[float]:
    atlas = page.frame_locator("iframe[title=Map]")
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
    return seconds


def main(corpora: Path, copies: int) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        workspace, intake = Workspace(Path(folder, "workspace"), create=True), Intake(NARRATIVE_COLUMNS, year=2020)
        intake.add(str(narratives(corpora, copies, Path(folder))))
        create_investigation(workspace, "narratives").add_reports(intake.reports)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
            locale="en", viewport={"width": 1440, "height": 1000}
        )
        page.set_default_timeout(120_000)
        with dashboard(workspace) as url:
            started = time.perf_counter()
            page.goto(url)
            page.frame_locator("iframe[title=Map]").locator("#total").wait_for()
            opening, seconds = time.perf_counter() - started, measure(page)
    print(f"{len(intake.reports):,} reports: opens after a restart in {opening:.1f} s")
    print(f"a filter: median {statistics.median(seconds):.2f} s; each: {' '.join(f'{one:.2f}' for one in seconds)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1)
