"""The labelling loop through real Label Studio: starting, pre-annotating, learning a new label and importing."""

import json
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import typer

from benchmarks.stack import Stack, spans_of, wait_for
from geocore.records import Record, Span

SUBMITTED, OPEN = 120, 100


def dated_reports(corpora: Path) -> list[Record]:
    """The dev reports with their places and their dates, without the few where the two overlap."""
    places, events = (
        (corpora / "case_reports" / name).read_bytes().splitlines() for name in ("dev.jsonl", "events_dev.jsonl")
    )
    entities = {row["text"]: row["entities"] for row in map(json.loads, events)}
    records = []
    for record in (Record.from_dict(json.loads(line)) for line in places):
        record.spans += [Span(start, end, "DATE") for start, end, kind in entities[record.text] if kind == "Date"]
        covered = [position for span in record.spans for position in range(span.start, span.end)]
        if len(covered) == len(set(covered)):
            records.append(record)
    return records


def timed(action: Callable[[], Any]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def percentiles(seconds: list[float]) -> str:
    cuts = statistics.quantiles(seconds, n=20)
    return f"median {1000 * cuts[9]:.1f} ms, 95th percentile {1000 * cuts[18]:.1f} ms ({len(seconds)} requests)"


def predictions(stack: Stack, project: int, texts: list[str]) -> Iterator[float]:
    for text in cycle(texts):
        body = {"project": f"{project}.0", "tasks": [{"id": 0, "data": {"text": text}}]}
        began = time.perf_counter()
        stack.backend.post("/predict", json=body).raise_for_status()
        yield time.perf_counter() - began
        time.sleep(0.02)


def learn_dates(stack: Stack, project: int, reports: list[Record]) -> None:
    config = stack.api("GET", f"/projects/{project}/")["label_config"].replace(
        "</Labels>", '<Label value="DATE"/></Labels>'
    )
    stack.api("PATCH", f"/projects/{project}/", {"label_config": config})
    ids = stack.add_tasks(project, (record.text for record in reports[: SUBMITTED + OPEN]))
    waits = []
    for task, record in zip(ids[:SUBMITTED], reports, strict=False):
        stack.submit(task, (span.key for span in record.spans))
        waits.append(timed(lambda: stack.api("GET", f"/projects/{project}/next/")))
    began, gold = time.perf_counter(), dict(zip(ids[SUBMITTED:], reports[SUBMITTED:], strict=False))
    print(f"the next task after a submission: {percentiles(waits)}")

    def is_training() -> bool:
        return bool(stack.backend.get("/health").json()["training"])

    wait_for(is_training)
    busy, requests = [], predictions(stack, project, [record.text for record in reports])
    while is_training():
        busy.append(next(requests))
    print(f"a pre-annotation while training runs: {percentiles(busy)}")

    def refreshed() -> dict[int, Any] | None:
        shown = {task["id"]: task["predictions"] for task in stack.tasks(project) if task["id"] in gold}
        version = stack.version(project)
        done = version != "geoanno-v0" and all(
            [p["model_version"] for p in found] == [version] for found in shown.values()
        )
        return shown if done else None

    shown = wait_for(refreshed, 180)
    print(f"{len(shown)} open tasks show the new model {time.perf_counter() - began:.1f} s after the last submission")
    gold = {task: record for task, record in gold.items() if shown[task][0]["result"]}  # the others are blind
    for label in "DATE", "PLACE":
        hits = [
            span.key in spans_of(shown[task][0]) for task, r in gold.items() for span in r.spans if span.label == label
        ]
        print(f"  recall of {label}: {100 * statistics.mean(hits):.1f}% of {len(hits)}")


def main(corpora: Path, addresses: int = 10_000) -> None:
    reports = dated_reports(corpora)
    lines = (corpora / "address_elements" / "unlabelled.txt").read_text(encoding="utf-8").splitlines()
    with tempfile.TemporaryDirectory() as scratch:
        stack, file = Stack(Path(scratch, "workspace")), Path(scratch, "addresses.txt")
        print(f"first start of a workspace: {timed(stack.start):.1f} s")
        try:
            stack.stop()
            print(f"second start: {timed(stack.start):.1f} s")
            projects = {name: project["id"] for name, project in stack.status()["projects"].items()}
            for name, texts in ("outbreak", [record.text for record in reports]), ("address", lines):
                seconds = list(islice(predictions(stack, projects[name], texts), 200))
                print(f"a pre-annotation in {name}: {percentiles(seconds)}")
            learn_dates(stack, projects["outbreak"], reports)
            file.write_text("\n".join(islice(cycle(lines), addresses)), encoding="utf-8")
            print(f"importing {addresses:,} addresses: {timed(lambda: stack.rows('import', 'address', file)):.1f} s")
            totals = stack.api("GET", "/tasks/", project=projects["address"], page_size=1)
            print(f"  {totals['total']:,} tasks hold {totals['total_predictions']:,} predictions")
            print(f"  mirrored after {timed(lambda: stack.rows('export', 'address')):.1f} s more")
        finally:
            stack.stop()


if __name__ == "__main__":
    typer.run(main)
