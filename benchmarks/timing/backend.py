"""The labelling loop through real Label Studio: starting, pre-annotating, learning a new label, importing, saving."""

import statistics
import time
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice
from typing import Any

from benchmarks.retraining import dated_reports
from benchmarks.stack import Stack, spans_of, wait_for
from benchmarks.timing import Row, Setting, inputs, shown, timed
from geocore.records import Record

SUBMITTED, OPEN, REQUESTS = 120, 100, 200


def percentiles(seconds: list[float]) -> str:
    cuts = statistics.quantiles(seconds, n=20)
    return f"{shown(cuts[9])}; {shown(cuts[18])}"


def predictions(stack: Stack, project: int, texts: list[str]) -> Iterator[float]:
    for text in cycle(texts):
        body = {"project": f"{project}.0", "tasks": [{"id": 0, "data": {"text": text}}]}
        began = time.perf_counter()
        stack.backend.post("/predict", json=body).raise_for_status()
        yield time.perf_counter() - began
        time.sleep(0.02)


def learn_dates(stack: Stack, project: int, reports: list[Record]) -> Iterator[Row]:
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
    yield Row("The next task after a submission: median; 95th percentile", percentiles(waits))

    def is_training() -> bool:
        return bool(stack.backend.get("/health").json()["training"])

    wait_for(is_training)
    busy, requests = [], predictions(stack, project, [record.text for record in reports])
    while is_training():
        busy.append(next(requests))
    yield Row("A pre-annotation while training runs", percentiles(busy))

    def refreshed() -> dict[int, Any] | None:
        served = {task["id"]: task["predictions"] for task in stack.tasks(project) if task["id"] in gold}
        version = stack.version(project)
        done = version != "geoanno-v0" and all(
            [p["model_version"] for p in found] == [version] for found in served.values()
        )
        return served if done else None

    served, seconds = wait_for(refreshed, 180), time.perf_counter() - began
    assisted = {task: spans_of(served[task][0]) for task in gold if served[task][0]["result"]}  # the others are blind
    dates = [span.key in found for task, found in assisted.items() for span in gold[task].spans if span.label == "DATE"]
    feature = f"From the last of {SUBMITTED} reports with a new label, until {OPEN} open tasks show the new model"
    yield Row(feature, f"{shown(seconds)}; it finds {statistics.mean(dates):.0%} of that label")


def measure(setting: Setting) -> Iterator[Row]:
    stack = Stack(setting.scratch / "workspace")
    first = timed(stack.start)
    try:
        stack.stop()
        yield Row("`up`: a new workspace; a second start", f"{shown(first)}; {shown(timed(stack.start))}")
        projects = {name: project["id"] for name, project in stack.status()["projects"].items()}
        for name, make in ("address", inputs.addresses), ("outbreak", inputs.reports), ("geography", inputs.sentences):
            texts = inputs.texts(make, setting, 2 * REQUESTS)
            long = ["".join(texts[at : at + 10]) for at in range(REQUESTS)]
            small, large = (list(islice(predictions(stack, projects[name], t), REQUESTS)) for t in (texts, long))
            yield Row(
                f"A pre-annotation in `{name}`: median; 95th percentile",
                percentiles(small),
                f"ten texts as one: {percentiles(large)}",
            )
        yield from learn_dates(stack, projects["outbreak"], dated_reports(setting.corpora))
        cells: dict[str, list[str]] = {"import": [], "export": [], "backup": []}
        for rows in 1_000, 10_000:
            inputs.addresses(setting.corpora, rows, file := setting.scratch / f"{rows}.parquet")
            lines = {"import": ["address", str(file)], "export": ["address"], "backup": [str(setting.scratch)]}
            for command, arguments in lines.items():
                cells[command].append(f"{rows:,}: {shown(timed(partial(stack.rows, command, *arguments)))}")
        yield Row("`import`, with pre-annotations", *cells["import"])
        yield Row("`export` straight after, which waits for the mirror", *cells["export"])
        yield Row("`backup`", *cells["backup"])
    finally:
        stack.stop()
