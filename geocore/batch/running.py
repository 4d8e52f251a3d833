"""The one loop behind `tag`, `resolve`, `autolabel` and `sites`.

A job is a function from a partition to its result. It can be pickled, and keeps nothing between partitions.
"""

import gc
import time
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol, TypeVar

from more_itertools import constrained_batches

from geocore.formats.source import STANDARD_STREAM

PARTITION_ROWS, PARTITION_CHARACTERS = 5000, 200_000
PROGRESS_SECONDS = 5


class HasText(Protocol):
    @property
    def text(self) -> str: ...


Row = TypeVar("Row", bound=HasText)
Result = TypeVar("Result")
Say = Callable[[str], None]


@contextmanager
def run(
    job: Callable[[Sequence[Row]], Result],
    rows: Iterable[Row],
    say: Say,
    scheduler: str | None = None,
    output: Path | None = None,
) -> Iterator[Iterator[Result]]:
    """Each partition's result, in order. A cluster's are kept beside `output` until the block has succeeded."""
    partitions = constrained_batches(rows, PARTITION_CHARACTERS, PARTITION_ROWS, lambda r: len(r.text), strict=False)
    with _collecting_seldom():
        if scheduler:
            yield from _on_cluster(job, partitions, say, scheduler, output)
        else:
            yield _with_progress(((len(partition), job(partition)) for partition in partitions), say)


def _on_cluster(
    job: object, partitions: Iterable[Sized], say: Say, scheduler: str, output: Path | None
) -> Iterator[Iterator[Any]]:
    from geocore.batch.cluster import connect
    from geocore.batch.finished import Finished

    if output is None or str(output) == STANDARD_STREAM:
        with connect(scheduler, job) as cluster:
            yield _with_progress(cluster.results(partitions), say)
        return
    with Finished(output, say) as finished:
        with connect(scheduler, job) as cluster:
            keys = list(_with_progress(cluster.complete(partitions, finished), say))
        # The output is begun only now, so that a client that is killed leaves no draft of it.
        yield map(finished.read, keys)


def _with_progress(counted: Iterable[tuple[int, Result]], say: Say) -> Iterator[Result]:
    done, began = 0, time.monotonic()
    said = began
    for rows, result in counted:
        done += rows
        yield result
        if (now := time.monotonic()) - said >= PROGRESS_SECONDS:
            say(f"{done:,} rows so far, {done / (now - began):,.0f} a second.")
            said = now


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Rows hold no cycles, yet looking for some after every few hundred objects takes up to a third of the time."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
