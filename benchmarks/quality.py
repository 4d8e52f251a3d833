"""The figures in docs/quality.md: `python -m benchmarks.quality {suspects,gate,pages} CORPORA`."""

import json
import os
import random
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import httpx
import psutil
import typer
from playwright.sync_api import Page, sync_playwright
from sqlalchemy import insert, update

from apps.launcher.supervisor import STREAMLIT
from benchmarks.stack import COMMAND, free_ports, wait_for
from geocore import Record, load_model
from geocore.formats import read_records, write_records
from geocore.quality.audit import Audit
from geocore.quality.policy import Policy
from geocore.quality.submissions import Submission, by_task
from geocore.workspace import Workspace
from geocore.workspace.tables import Annotation, Project, Task, now
from ml_backend.tether import spawn

app = typer.Typer()
# Each page's address, and the last thing that it draws.
PAGES = {
    "": "Shipped model",
    "coverage": "Problems are counts",
    "agreement": "Change the overlap",
    "adjudication": "Neither: send it back",
    "suspects": "Find suspect labels",
    "people": "By label, for version",
    "models": "Draw the learning curve",
}


def spoil(record: Record, labels: Sequence[str], rng: random.Random) -> Record:
    """A wrong label, or a boundary off by one. The neighbour takes the character over, or a gap would give it away."""
    spans, place = list(record.spans), rng.randrange(len(record.spans))
    span, after = spans[place], spans[place + 1] if place + 1 < len(spans) else None
    end = span.end + rng.choice([-1, 1])
    if rng.random() < 0.5 or not span.start < end < (after.end if after else span.end):
        spans[place] = span._replace(label=rng.choice([label for label in labels if label != span.label]))
    else:
        spans[place] = span._replace(end=end)
        if after and after.start == span.end:
            spans[place + 1] = after._replace(start=end)
    return replace(record, spans=spans)


@app.command()
def suspects(corpora: Path, seeds: int = 3) -> None:
    """Plants an error in one dev address in twenty, and counts those in the top tenth of the list."""
    records, labels = list(read_records(corpora / "address_elements/dev.jsonl")), load_model("address").labels
    for options, seed in [*(([], seed) for seed in range(seeds)), (["--cross-validate"], 0)]:
        rng = random.Random(seed)
        planted = set(rng.sample(range(len(records)), len(records) // 20))
        spoiled = [
            replace(spoil(r, labels, rng) if i in planted else r, extra={"id": i}) for i, r in enumerate(records)
        ]
        with tempfile.TemporaryDirectory() as folder:
            write_records(spoiled, file := Path(folder, "spoiled.jsonl"))
            began = time.perf_counter()
            done = subprocess.run([*COMMAND, "quality", str(file), "--json", *options], capture_output=True, check=True)
        report, seconds = json.loads(done.stdout), time.perf_counter() - began
        found = [row for row in report["suspects"][: len(records) // 10] if row["id"] in planted]
        fixed = sum(
            {tuple(s.values()) for s in row["add"]} <= {s.key for s in records[row["id"]].spans} for row in found
        )
        print(
            f"{report['judge']}, seed {seed}: {len(found)} of {len(planted)} ({len(found) / len(planted):.1%}) "
            f"in the top tenth, {fixed} with the right fix, {seconds:.1f} s"
        )


@app.command()
def gate(corpora: Path) -> None:
    """How often the default thresholds fail batches cut from the training splits as they are."""
    for corpus in "address_elements", "case_reports", "spatial_relations":
        records = list(read_records(corpora / corpus / "train.jsonl"))
        labels = sorted({span.label for record in records for span in record.spans})
        for size in 10, 100:
            tasks = by_task(Submission(i, "", record, str(i // size)) for i, record in enumerate(records))
            audit = Audit(tasks, labels, Policy.of(labels, {}))
            print(f"{corpus}, batches of {size}: {len(audit.failed)} of {len(audit.batches)} fail")


def fill(workspace: Workspace, corpora: Path, count: int, shared: float) -> None:
    """A mirror in which ten simulated people have labelled addresses for 30 days. A `shared` task has three of them."""
    rng, model = random.Random(0), load_model("address")
    texts = (corpora / "address_elements/unlabelled.txt").read_text(encoding="utf-8").splitlines()[:count]
    tasks, annotations = [], list[dict]()
    for number, record in enumerate(model.tag(texts), 1):
        at = now() - timedelta(days=30 * (1 - len(annotations) / count))
        row = {"key": number, "id": number, "project_id": 1, "created_at": at, "is_open": len(annotations) >= count}
        empty = {"data": {}, "stamp": [], "prediction_ids": [], "suggestions": [], "staleness": 0}
        tasks.append(row | empty | {"text": record.text, "batch": f"batch {number // 1000}"})
        if row.pop("is_open") or not record.spans:
            continue
        blind = rng.random() < 0.1
        shown = (
            {"mode": "blind", "spans": []} if blind else {"mode": "assisted", "spans": [s.key for s in record.spans]}
        )
        for person in rng.sample(range(10), 3 if rng.random() < shared else 1):
            labelled = spoil(record, model.labels, rng) if rng.random() < (0.3 if blind else 0.01 * person) else record
            annotations.append(
                row
                | {"key": len(annotations) + 1, "id": len(annotations) + 1, "task_key": number, "updated_at": at}
                | {"annotator": f"person{person}@example.org", "seconds": rng.uniform(3, 20), "result": []}
                | {"skipped": rng.random() < 0.01, "ground_truth": False, "relations": []}
                | {"spans": [span.key for span in labelled.spans]}
                | {"suggestion": shown | {"version": f"geoanno-v{number // 2000}", "relations": []}}
            )
    with workspace.sessions.begin() as session:
        project = Project(id=1, name="address", label_config="", labels=model.labels, base_model="address")
        project.served_version = 0
        session.add(project)
        session.flush()
        session.execute(insert(Task), tasks)
        session.execute(insert(Annotation), annotations[:count])


@contextmanager
def dashboard(workspace: Workspace) -> Iterator[tuple[str, psutil.Process]]:
    """By itself: the pages read only the mirror."""
    url = f"http://127.0.0.1:{(port := free_ports(1))}"
    settings = STREAMLIT | {"server.address": "127.0.0.1", "server.port": str(port)}
    options = [f"--{name}={value}" for name, value in settings.items()]
    environment = os.environ | {"GEOANNO_WORKSPACE": str(workspace.folder)}
    with (workspace.logs / "dashboard.log").open("w") as log:
        server = spawn("apps.dashboard", options, environment, log)
    try:
        with httpx.Client(transport=httpx.HTTPTransport(retries=8)) as client:
            wait_for(lambda: client.get(f"{url}/_stcore/health").is_success)
        process = psutil.Process(server.pid)
        wait_for(lambda: process.cpu_percent(0.5) < 5)  # it reads the mirror while Label Studio would be starting
        yield url, process
    finally:
        server.terminate()
        server.wait()


def _open(page: Page, url: str, path: str, first: bool = False) -> float:
    began = time.perf_counter()
    if first:
        page.goto(url)
    else:
        page.get_by_test_id("stSidebarNavLink").and_(page.locator(f'[href="{url}/{path}"]')).click()
    page.get_by_text(PAGES[path]).first.wait_for(state="attached", timeout=120_000)
    page.locator('[data-test-script-state="notRunning"]').wait_for()
    page.wait_for_function("!document.querySelector('[data-testid=stSkeleton]')")
    return time.perf_counter() - began


@app.command()
def pages(corpora: Path, shared: float = 0.1, sizes: list[int] | None = None) -> None:
    """Times each page in Chromium: its first opening since the dashboard started, and then after new annotations."""
    for count in sizes or (5_000, 50_000):
        with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
            fill(workspace := Workspace(Path(folder), create=True), corpora, count, shared)
            with dashboard(workspace) as (url, server):
                page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
                first, later = {path: _open(page, url, path, first=not path) for path in PAGES}, {}
                for number, path in enumerate(PAGES):
                    with workspace.sessions.begin() as session:
                        session.execute(update(Annotation).where(Annotation.key % 500 == number).values(seconds=5))
                    later[path] = _open(page, url, path)
                print(f"{count:,} annotations; the dashboard holds {server.memory_info().rss / 1e6:.0f} MB")
                for path in PAGES:
                    print(f"  {path or 'overview':14}first {first[path]:.2f} s, after changes {later[path]:.2f} s")


if __name__ == "__main__":
    app()
