"""What `python -m benchmarks` times: a module for each interface, which yields rows of the one table."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple


class Setting(NamedTuple):
    corpora: Path
    scratch: Path
    taggers: Path | None  # a file with `textbook` and `crfsuite`: each takes records and epochs, and gives a tagger
    resolvers: str | None  # a Python that has cpca


class Row(NamedTuple):
    feature: str
    small: str = ""
    large: str = ""
    ratio: str = ""


def timed(action: Callable[[], Any]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def shown(seconds: float) -> str:
    if seconds < 1:
        return f"{1000 * seconds:.{seconds < 0.01:d}f} ms"
    return f"{seconds:.{seconds < 100:d}f} s"
