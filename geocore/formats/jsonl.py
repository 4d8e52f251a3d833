"""JSON Lines: an object a line."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, BinaryIO

from geocore.errors import InputError
from geocore.formats.columns import text_columns, to_record
from geocore.formats.source import Source
from geocore.formats.values import ENCODER, parse_json
from geocore.records import Record


def read_rows(source: Source) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object, after where it stands."""
    for number, line in enumerate(source.lines_with_ends(), 1):
        if not line.isspace():
            origin = source.at(number)
            if number == 1 and line.strip() == "[":
                raise InputError(f"{source.name}: this is one JSON list, not an object a line. Name it .json.")
            row = parse_json(line, origin)
            if not isinstance(row, dict):
                raise InputError(f'{origin}: each line must be an object, such as {{"text": "杭州市西湖区"}}.')
            yield origin, row


def read(source: Source, columns: Sequence[str]) -> Iterator[Record]:
    keys, chosen = None, columns
    for origin, row in read_rows(source):
        if row.keys() != keys:
            keys, chosen = set(row), text_columns(columns, list(row), origin)
        yield to_record(row, chosen, origin)


def encode(rows: Sequence[Mapping[str, Any]]) -> bytes:
    return ENCODER.encode_lines(rows)


def write(blocks: Iterable[bytes], file: BinaryIO) -> None:
    for block in blocks:
        file.write(block)
        file.flush()
