"""Whole commands, from their start to a written file, on some rows and on ten times as many."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks.stack import COMMAND
from benchmarks.timing import Row, Setting, inputs, shown


class Job(NamedTuple):
    line: str  # {given} is the input, and {lists} the dictionaries
    make: Callable[[Path, int, Path], None]
    rows: int
    output: str = "out.jsonl"


RESOLVE = Job("resolve {given}", inputs.addresses, 100_000, "out.parquet")
TAG = Job("tag {given} --model address", inputs.addresses, 50_000)
JOBS = [
    RESOLVE,
    TAG,
    Job("tag {given} --model geography", inputs.sentences, 2_000),
    Job("autolabel {given} {lists}", inputs.addresses, 100_000),
    Job("self-annotate {given}", inputs.sentences, 2_000),
    Job("convert {given} out.csv", inputs.addresses, 100_000, ""),
    Job("workbooks {given}", inputs.labelled, 1_000, "books-{rows}"),
    Job("evaluate {given} {given}", inputs.labelled, 10_000, ""),
    Job("quality {given} --json", inputs.labelled, 3_000, ""),
    Job("sites {given} --year 2020", inputs.reports, 2_000, "sites-{rows}.jsonl"),
    Job("map sites-{rows}.jsonl", inputs.reports, 2_000, "map.html"),
]


class Cost(NamedTuple):
    rows: int
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.rows:,}: {shown(self.seconds)}, {self.megabytes:.0f} MB"


def cost(job: Job, rows: int, setting: Setting) -> Cost:
    folder = setting.scratch
    with ProcessPoolExecutor(1) as maker:  # a child's peak memory starts at its parent's
        maker.submit(job.make, setting.corpora, rows, folder / "in.parquet").result()
    lists = [f"--dictionary={path}" for path in inputs.communities(setting.corpora)] if "{lists}" in job.line else []
    line = f"{job.line} -o {job.output}" if job.output else job.line
    words = line.format(given="in.parquet", lists="", rows=rows).split()
    began = time.perf_counter()
    with subprocess.Popen([*COMMAND, *words, *lists], cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise ChildProcessError(f"geoanno {' '.join(words)} failed")
    return Cost(rows, time.perf_counter() - began, usage.ru_maxrss / 1024)


def _name(job: Job) -> str:
    return f"`{job.line.split()[0]}{job.line[job.line.index(' --model') :] if '--model' in job.line else ''}`"


def measure(setting: Setting) -> Iterator[Row]:
    for job in RESOLVE, TAG:
        yield Row(
            f"{_name(job)}, from a cold start", str(min(cost(job._replace(output=""), 1, setting) for _ in range(3)))
        )
    for job in JOBS:
        small, large = cost(job, job.rows, setting), cost(job, 10 * job.rows, setting)
        growth = f"{large.seconds / small.seconds:.1f}× the time, {large.megabytes / small.megabytes:.2f}× the memory"
        yield Row(_name(job), str(small), str(large), growth)


def ten_million(setting: Setting) -> Iterator[Row]:
    for job in RESOLVE, TAG:
        yield Row(_name(job), large=str(cost(job, 10_000_000, setting)))
