"""Rows on their way to a table, whose header and types are known only after the last of them."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import chain, islice
from types import NoneType
from typing import IO, Any, NamedTuple, TypeVar

from geocore.formats.source import temporary_space
from geocore.formats.values import plain

Row = Mapping[str, Any]
Rows = Iterable[Row]
Item = TypeVar("Item")

BATCH_ROWS = 2048
_PLAIN = {NoneType, str, bool, int, float, Decimal, bytes, date, datetime, time, timedelta, list, tuple, dict}


class Batch(NamedTuple):
    size: int
    columns: dict[str, Any]


def batched(items: Iterable[Item], size: int = BATCH_ROWS) -> Iterator[list[Item]]:
    items = iter(items)
    return iter(lambda: list(islice(items, size)), [])


def to_batch(rows: Sequence[Row], encode: Callable[[list[Any]], Any] = list) -> Batch:
    """`encode` turns the values of a column into what its format keeps."""
    names = dict.fromkeys(chain.from_iterable(rows))
    return Batch(len(rows), {str(name): encode(_plain([row.get(name) for row in rows])) for name in names})


def _plain(values: list[Any]) -> list[Any]:
    if _PLAIN.issuperset(map(type, values)):
        return values
    # pandas' Timestamp is a datetime that may have nanoseconds; its NaT is one that differs from itself.
    return [v if type(v) in _PLAIN or (isinstance(v, datetime | timedelta) and v == v) else plain(v) for v in values]


@dataclass
class Spool:
    """Gives its batches back as often as asked, each as a list with a column for every name in `header`."""

    file: IO[bytes]
    header: list[str]
    count: int

    def __iter__(self) -> Iterator[list[Any]]:
        self.file.seek(0)
        for _ in range(self.count):
            size, columns = pickle.load(self.file)
            yield [columns[name] if name in columns else [None] * size for name in self.header]


@contextmanager
def spooled(batches: Iterable[Batch]) -> Iterator[Spool]:
    """The file has no name, so nobody else can read it, and it goes with the process."""
    header, count = dict[str, None](), 0
    with tempfile.TemporaryFile(buffering=0) as file:
        for batch in (batch for batch in batches if batch.size):
            header, count = header | dict.fromkeys(batch.columns), count + 1
            with temporary_space(), open(file.fileno(), "wb", closefd=False) as writer:
                pickle.dump(batch, writer, pickle.HIGHEST_PROTOCOL)
        yield Spool(file, list(header), count)
