"""Which columns, or JSON keys, hold the text."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from geocore.errors import InputError
from geocore.records import Record, move_aside

TEXT_NAMES = ("text", "address", "content", "文本", "地址", "详细地址", "收货地址", "内容", "正文")
JOINER = "\n"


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
    obvious = [column for column in header if fold(column) in TEXT_NAMES or len(header) == 1]
    if len(obvious) != 1:
        raise InputError(f"{origin}: choose the text with --column. The columns are: {', '.join(header)}.")
    return obvious


def to_record(row: Mapping[str, Any], columns: Sequence[str], origin: str) -> Record:
    """A row as a record. Its `spans` and `relations` are labels only if they are about the text that was chosen."""
    cells = [row[column] for column in columns]
    if any(isinstance(cell, list | dict) for cell in cells):
        raise InputError(f"{origin}: {', '.join(columns)} must hold text, not a list or an object.")
    text = JOINER.join(str(cell) for cell in cells if cell not in (None, ""))
    if list(columns) != ["text"]:
        return Record(text, extra=move_aside(row, ("text", "spans", "relations")), origin=origin)
    labelled = {**row, "text": text}
    for name in ("spans", "relations"):
        if isinstance(cell := labelled.get(name), str) and cell:
            if cell.startswith("["):  # a table's cell holds the list as JSON
                labelled[name] = parse_json(cell, f"{origin}, column {name}")
            else:
                labelled = move_aside(labelled, [name])
    return Record.from_dict(labelled, origin)


def parse_json(text: str, origin: str) -> Any:
    try:
        value = json.loads(text)
        if "\\ud" in text or "\\uD" in text:
            json.dumps(value, ensure_ascii=False).encode()  # half a surrogate pair could never be written out again
    except (ValueError, RecursionError) as error:
        raise InputError(f"{origin}: this is not valid JSON ({error}). Fix it or remove it.") from error
    return value
