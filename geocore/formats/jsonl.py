"""JSON Lines: an object a line."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, BinaryIO

from geocore.errors import InputError
from geocore.formats.columns import parse_json, text_columns, to_record
from geocore.formats.source import Source
from geocore.records import Record


def read_rows(source: Source) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object, after where it stands."""
    for number, line in enumerate(source.lines(), 1):
        if line.strip():
            origin = source.at(number)
            row = parse_json(line, origin)
            if not isinstance(row, dict):
                raise InputError(f'{origin}: each line must be an object, such as {{"text": "杭州市西湖区"}}.')
            yield origin, row


def read(source: Source, columns: Sequence[str]) -> Iterator[Record]:
    for origin, row in read_rows(source):
        yield to_record(row, text_columns(columns, list(row), origin), origin)


def write_rows(rows: Iterable[Mapping[str, Any]], file: BinaryIO) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    file.writelines(f"{encode(row)}\n".encode() for row in rows)
