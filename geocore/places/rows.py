"""The resolver's columns beside the user's own, for the command and the page."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from geocore.formats.columns import find_column
from geocore.records import add_columns

Row = Mapping[str, Any]


def cells(rows: Sequence[Row], columns: Sequence[str], origin: str) -> list[str]:
    """For each row, what some of its columns say, joined. A row may lack a column that others have."""
    header = list(dict.fromkeys(name for row in rows for name in row))
    names = [find_column(column, header, origin) for column in columns] if rows else []
    return [" ".join(str(row[name]) for name in names if row.get(name) not in (None, "")) for row in rows]


def beside(rows: Sequence[Row], columns: Mapping[str, np.ndarray]) -> Iterator[dict[str, Any]]:
    for row, *values in zip(rows, *columns.values(), strict=True):
        yield add_columns(row, dict(zip(columns, values, strict=True)))
