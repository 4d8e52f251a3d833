"""The resolver's columns beside the user's own, for the command and the page."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from geocore.formats.columns import find_column
from geocore.records import Record, add_columns

Row = Mapping[str, Any]


def as_given(record: Record) -> Row:
    """The input's row, with `text` only where no column of theirs holds it."""
    if record.text_is_a_column:
        return record.extra
    return record.to_dict() if record.spans else record.extra | {"text": record.text}


def own_names(rows: Sequence[Row], columns: Sequence[str], origin: str) -> list[str]:
    """The rows' spelling of these columns. A row may lack a column that others have."""
    header = list(dict.fromkeys(name for row in rows for name in row))
    return [find_column(column, header, origin) for column in columns] if rows else []


def joined(row: Row, names: Sequence[str]) -> str:
    return " ".join(str(row[name]) for name in names if row.get(name) not in (None, ""))


def cells(rows: Sequence[Row], columns: Sequence[str], origin: str) -> list[str]:
    """For each row, what some of its columns say, joined."""
    names = own_names(rows, columns, origin)
    return [joined(row, names) for row in rows]


def beside(rows: Sequence[Row], columns: Mapping[str, np.ndarray]) -> Iterator[dict[str, Any]]:
    for row, *values in zip(rows, *columns.values(), strict=True):
        yield add_columns(row, dict(zip(columns, values, strict=True)))
