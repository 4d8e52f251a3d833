"""Which columns, or JSON keys, hold the text."""

from collections.abc import Sequence
from typing import Any

from geocore.errors import InputError
from geocore.formats.values import as_text, parse_json
from geocore.records import Record, move_aside

TEXT_NAMES = ("text", "address", "content", "文本", "地址", "详细地址", "收货地址", "内容", "正文")
JOINER = "\n"
_RECORD_KEYS = frozenset(("text", "spans", "relations"))


def fold(name: Any) -> str:
    return str(name).strip().casefold()


def find_column(name: str, header: Sequence[str], origin: str) -> str:
    """The header's own spelling of `name`."""
    if name in header:
        return name
    for column in header:
        if fold(column) == fold(name):
            return column
    raise InputError(f"{origin}: there is no column {name!r}. The columns are: {', '.join(header)}.")


def text_columns(wanted: Sequence[str], header: Sequence[str], origin: str) -> list[str]:
    if wanted:
        return [find_column(name, header, origin) for name in wanted]
    if "text" in header:
        return ["text"]
    named = [column for column in header if not column.startswith("__index_level_")]  # pandas' row numbers
    obvious = [column for column in named if fold(column) in TEXT_NAMES or len(named) == 1]
    if len(obvious) != 1:
        raise InputError(f"{origin}: choose the text with --column. The columns are: {', '.join(header)}.")
    return obvious


def to_record(row: dict[str, Any], columns: Sequence[str], origin: str) -> Record:
    """A row as a record. Its `spans` and `relations` are labels only if they are about the text that was chosen."""
    if len(columns) > 1 or type(text := row[columns[0]]) is not str:
        cells = [row[column] for column in columns]
        if any(isinstance(cell, list | dict | bytes) for cell in cells):
            raise InputError(f"{origin}: {', '.join(columns)} must hold text, not a list, an object or bytes.")
        text = JOINER.join(filter(None, map(as_text, cells)))
    if len(columns) > 1 or columns[0] != "text":
        extra = row if _RECORD_KEYS.isdisjoint(row) else move_aside(row, _RECORD_KEYS)
        return Record(text, [], [], extra, origin, len(columns) == 1)
    if "spans" not in row and "relations" not in row:
        del (extra := row.copy())["text"]
        return Record(text, [], [], extra, origin)
    labelled = {**row, "text": text}
    for name in ("spans", "relations"):
        if isinstance(cell := labelled.get(name), str) and cell:
            if cell.startswith("["):  # a table's cell holds the list as JSON
                labelled[name] = parse_json(cell, f"{origin}, column {name}")
            else:
                labelled = move_aside(labelled, [name])
    return Record.from_dict(labelled, origin)
