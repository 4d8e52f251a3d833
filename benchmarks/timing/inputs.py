"""Inputs of any size, made afresh from the corpora, so that nothing was tuned to them."""

import gzip
import json
import random
import re
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchmarks.sites import NARRATIVE_COLUMNS
from benchmarks.timing import Setting
from geocore.formats import read_records, write_records, write_rows

GROUP_ROWS = 100_000


def lines(*paths: Path) -> list[str]:
    return [record.text for path in paths for record in read_records(path)]


def communities(corpora: Path) -> list[Path]:
    return sorted((corpora / "communities").glob("*.txt"))


def addresses(corpora: Path, rows: int, path: Path) -> None:
    """A real address up to its first figure, and then a random number or, one time in four, an estate and a door."""
    real = lines(corpora / "address_elements" / "unlabelled.txt", corpora / "address_elements" / "train.jsonl")
    heads = pa.array(sorted({head for text in real if len(head := re.split(r"[\dA-Za-z]", text)[0]) > 3}))
    rng, estates = np.random.default_rng(0), lines(*communities(corpora))
    doors = [f"{estate}{rng.integers(1, 40)}-{rng.integers(101, 2500)}" for estate in estates]
    tails = pa.array([*doors, *(f"{n % 9999 + 1}号" for n in range(3 * len(doors)))])
    with pq.ParquetWriter(path, pa.schema({"id": pa.int64(), "address": pa.string()})) as writer:
        for first in range(0, rows, GROUP_ROWS):
            ids = np.arange(first, min(first + GROUP_ROWS, rows))
            drawn = (pool.take(rng.integers(len(pool), size=len(ids))) for pool in (heads, tails))
            writer.write_table(pa.table({"id": ids, "address": pc.binary_join_element_wise(*drawn, "")}))


def reports(corpora: Path, rows: int, path: Path) -> None:
    """Real narratives, each with a random visit of its own, so that sites and hospitals grow in number."""
    real = list(read_records(corpora / "outbreak" / "narratives.csv", NARRATIVE_COLUMNS))
    rng, estates = random.Random(0), lines(*communities(corpora))

    def made() -> Iterator[dict[str, object]]:
        for number, record in enumerate(rng.choices(real, k=rows)):
            site = rng.choice(estates) + rng.choice(["", "", "医院", "分院"])
            text = f"{record.text}。2月{rng.randint(1, 28)}日到{site}。"
            yield {"id": number, "province": record.extra["province"], "city": record.extra["city"], "text": text}

    write_rows(made(), path)


def sentences(corpora: Path, rows: int, path: Path) -> None:
    """Wikipedia's, on all subjects, in turn with the geographical encyclopedia's."""
    folder = corpora / "encyclopedia"
    articles = map(json.loads, gzip.decompress((folder / "wikipedia.jsonl.gz").read_bytes()).splitlines())
    general = [sentence for article in articles for sentence in re.findall("[^。]+。", article["text"])]
    mixed = (text for pair in zip(cycle(lines(folder / "unlabelled.txt")), cycle(general)) for text in pair)
    write_rows(({"text": text} for text in islice(mixed, rows)), path)


def labelled(corpora: Path, rows: int, path: Path) -> None:
    """The labelled addresses of dev, over and over."""
    write_records(islice(cycle(read_records(corpora / "address_elements" / "dev.jsonl")), rows), path)


def texts(make: Callable[[Path, int, Path], None], setting: Setting, rows: int) -> list[str]:
    make(setting.corpora, rows, path := setting.scratch / "texts.parquet")
    return lines(path)
