"""Time and peak memory of tag, resolve, autolabel and sites as their input grows.

    python -m benchmarks.scale CORPORA                  # each command at 100,000 and at a million rows
    python -m benchmarks.scale CORPORA --ten-million    # resolve and tag, once

The inputs are made from the corpora in a temporary folder.
"""

import os
import random
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from benchmarks.stack import COMMAND
from geocore.formats import read_records, write_rows

COMMANDS = "resolve", "tag", "autolabel", "sites"
ADDRESSES_A_REPORT = 50  # `sites` is given so many times fewer rows
GROUP_ROWS = 100_000


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float


def lines(*paths: Path) -> list[str]:
    return [record.text for path in paths for record in read_records(path)]


def communities(corpora: Path) -> list[Path]:
    return sorted((corpora / "communities").glob("*.txt"))


def make_addresses(corpora: Path, rows: int, path: Path) -> str:
    """A real address up to its first figure, and then a random number or, one time in four, an estate and a door."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    real = lines(corpora / "address_elements" / "unlabelled.txt", corpora / "address_elements" / "train.jsonl")
    heads = pa.array(sorted({head for text in real if len(head := re.split(r"[\dA-Za-z]", text)[0]) > 3}))
    rng, estates = np.random.default_rng(0), lines(*communities(corpora))
    doors = [f"{estate}{rng.integers(1, 40)}-{rng.integers(101, 2500)}" for estate in estates]
    tails, characters = pa.array([*doors, *(f"{n % 9999 + 1}号" for n in range(3 * len(doors)))]), 0
    with pq.ParquetWriter(path, pa.schema({"id": pa.int64(), "address": pa.string()})) as writer:
        for first in range(0, rows, GROUP_ROWS):
            ids = np.arange(first, min(first + GROUP_ROWS, rows))
            drawn = (pool.take(rng.integers(len(pool), size=len(ids))) for pool in (heads, tails))
            texts = pc.binary_join_element_wise(*drawn, "")
            characters += pc.sum(pc.utf8_length(texts)).as_py()
            writer.write_table(pa.table({"id": ids, "address": texts}))
    return f"{characters / rows:.1f} characters a row"


def make_reports(corpora: Path, rows: int, path: Path) -> str:
    """Real narratives, each with a random visit of its own, so that sites and hospitals grow in number."""
    real = list(read_records(corpora / "outbreak" / "narratives.csv", ["base_info", "detail_info"]))
    rng, estates, lengths = random.Random(0), lines(*communities(corpora)), list[int]()

    def reports() -> Iterator[dict[str, object]]:
        for number, record in enumerate(rng.choices(real, k=rows)):
            site = rng.choice(estates) + rng.choice(["", "", "医院", "分院"])
            lengths.append(len(text := f"{record.text}。2月{rng.randint(1, 28)}日到{site}。"))
            yield {"id": number, "province": record.extra["province"], "city": record.extra["city"], "text": text}

    write_rows(reports(), path)
    return f"{sum(lengths) / rows:.1f} characters a row"


def cost_of(*arguments: object) -> Cost:
    began = time.perf_counter()
    with subprocess.Popen([*COMMAND, *map(str, arguments)]) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise ChildProcessError(f"geoanno {arguments} failed")
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def measure(command: str, rows: int, corpora: Path, extension: str, more: list[str]) -> Cost:
    options = {
        "tag": ["--model", "address"],
        "autolabel": [f"--dictionary={path}" for path in communities(corpora)],
        "sites": ["--year", "2020"],
    }
    make, rows = (make_reports, rows // ADDRESSES_A_REPORT) if command == "sites" else (make_addresses, rows)
    with tempfile.TemporaryDirectory() as folder:
        given, output = Path(folder, "input.parquet"), Path(folder, f"output.{extension}")
        with ProcessPoolExecutor(1) as maker:  # a child's peak memory starts at its parent's
            about = maker.submit(make, corpora, rows, given).result()
        cost = cost_of(command, given, *options.get(command, []), "-o", output, *more)
        print(
            f"{command}, {rows:,} rows, {about}: {cost.seconds:.1f} s ({rows / cost.seconds:,.0f} rows/s), "
            f"{cost.processor_seconds:.1f} s of processor, {cost.megabytes:.0f} MB; "
            f"{output.stat().st_size / 2**20:,.0f} MB of .{extension}",
            flush=True,
        )
    return cost


def main(
    corpora: Path,
    command: Annotated[list[str] | None, typer.Option(help=f"Any of {', '.join(COMMANDS)}. Repeat it.")] = None,
    rows: Annotated[int, typer.Option(help="Then ten times as many.")] = 100_000,
    ten_million: Annotated[bool, typer.Option("--ten-million", help="One run each, of resolve and tag.")] = False,
    to: Annotated[str | None, typer.Option(help="The output's format. Default: parquet for resolve, or jsonl.")] = None,
    scheduler: Annotated[str | None, typer.Option(help="Processor time and memory are then the client's.")] = None,
) -> None:
    more = ["--scheduler", scheduler] if scheduler else []
    for name in command or (COMMANDS[:2] if ten_million else COMMANDS):
        extension = to or ("parquet" if name == "resolve" else "jsonl")
        sizes = [10_000_000] if ten_million else [rows, 10 * rows]
        costs = [measure(name, size, corpora, extension, more) for size in sizes]
        if not ten_million:
            ratios = Cost(*(large / small for small, large in zip(*costs, strict=True)))
            print("  ten times the rows: {:.1f}x the time, {:.1f}x the processor, {:.2f}x the memory".format(*ratios))


if __name__ == "__main__":
    typer.run(main)
