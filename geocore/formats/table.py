"""Reads CSV, TSV and Excel tables as people save them: any separator, a title above the header, empty rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from geocore.errors import InputError
from geocore.formats.columns import TEXT_NAMES, fold, text_columns, to_record
from geocore.formats.source import Source
from geocore.records import Record

EXTENSIONS = (".csv", ".tsv", ".xlsx")
HEAD_ROWS = 50
# What `spreadsheet.write_delimited` put before text that a spreadsheet would run as a formula.
_FORMULA_GUARD = re.compile(r"^'(?='*[=+\-@\t\r])")

Line = tuple[int, list[Any]]


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[dict[str, Any]]
    lines: list[int]


def read(source: Source, columns: Sequence[str]) -> Iterator[Record]:
    table = read_table(source, columns)
    if table.header:
        chosen = text_columns(columns, table.header, source.name)
        for line, row in zip(table.lines, table.rows, strict=True):
            yield to_record(row, chosen, source.at(line))


def read_table(source: Source, expected: Sequence[str] = ()) -> Table:
    """`expected` names columns that the header should have, which tells it from a title."""
    names = {fold(name) for name in expected or TEXT_NAMES}
    lines = _sheet(source, names) if source.extension == ".xlsx" else _delimited(source, names)
    filled = [index for index, (_, cells) in enumerate(lines) if _width(cells)]
    if not filled:
        return Table([], [], [])
    top = filled[_header_index([lines[index][1] for index in filled[:HEAD_ROWS]], names)]
    titles, body = lines[top][1], lines[top + 1 : filled[-1] + 1]
    for number, cells in body:
        if len(cells) > len(titles) and _width(cells[len(titles) :]):
            raise InputError(
                f"{source.at(number)}: there are {len(cells)} cells under a header of {len(titles)}. "
                "Put quotes round a cell that holds the separator."
            )
    used = [i for i, title in enumerate(titles) if title != "" or any(_width(cells[i : i + 1]) for _, cells in body)]
    if "spans" in map(fold, titles):  # labelled records, whatever the case of their header
        titles = [fold(title) if fold(title) in ("text", "spans", "relations") else title for title in titles]
    header = _distinct([str(titles[i]).strip() or f"column_{i + 1}" for i in used])
    # In a table of one column an empty row is an empty cell, and keeps its place.
    body = [(number, cells) for number, cells in body if _width(cells) or (cells and len(used) == 1)]
    rows = [
        {name: cells[i] if i < len(cells) else "" for name, i in zip(header, used, strict=True)} for _, cells in body
    ]
    return Table(header, rows, [number for number, _ in body])


def _width(cells: Sequence[Any]) -> int:
    return sum(bool(str(cell).strip()) for cell in cells)


def _names_a_column(cells: Sequence[Any], names: set[str]) -> bool:
    return any(fold(cell) in names for cell in cells)


def _header_index(head: list[list[Any]], names: set[str]) -> int:
    """The first row that names a known column, or else the first that is about as wide as the table."""
    widest = max(map(_width, head))
    wide = next(index for index, cells in enumerate(head) if 2 * _width(cells) > widest)
    last = len(head) if widest == 1 else wide + 3
    return next((index for index, cells in enumerate(head[:last]) if _names_a_column(cells, names)), wide)


def _distinct(header: list[str]) -> list[str]:
    names: list[str] = []
    for name in header:
        copy, number = name, 1
        while copy in names or (number > 1 and copy in header):
            number += 1
            copy = f"{name}_{number}"
        names.append(copy)
    return names


def _delimited(source: Source, names: set[str]) -> list[Line]:
    text = source.text()
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))

    def evidence(separator: str) -> tuple[bool, int, int]:
        rows = csv.reader(io.StringIO(text[:200_000], newline=""), delimiter=separator)
        head = list(islice(filter(_width, rows), HEAD_ROWS))
        width, count = next(iter(Counter(map(len, head)).most_common(1)), (1, 0))
        named = next((cells for cells in head if _names_a_column(cells, names)), None)
        return named is not None, count if len(named or [0] * width) > 1 else 0, width

    separator = max("\t,;|" if source.extension == ".tsv" else ",\t;|", key=lambda s: evidence(s)[:2])
    # Typed by hand, every separator has a space after it. Otherwise a leading space is part of the text.
    first = next((line for line in text[:200_000].split("\n") if separator in line), "")
    spaced = 0 < first.count(separator) == first.count(f"{separator} ")
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True, skipinitialspace=spaced)
    lines, number = [], 1
    try:
        for cells in reader:
            lines.append((number, [_FORMULA_GUARD.sub("", cell) if cell[:1] == "'" else cell for cell in cells]))
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{source.at(number)}: a quote is not closed properly ({error}). Fix the cell.") from error
    return lines


def _sheet(source: Source, names: set[str]) -> list[Line]:
    sheets = {name: rows for name, rows in source.sheets.items() if any(map(_width, rows))}
    if len(sheets) > 1:
        named = {
            name: rows for name, rows in sheets.items() if any(_names_a_column(c, names) for c in rows[:HEAD_ROWS])
        }
        if len(named) != 1:
            raise InputError(
                f"{source.name}: the sheets {', '.join(named or sheets)} could each be the table. "
                "Save the one that you mean in a workbook of its own."
            )
        sheets = named
    return list(enumerate(next(iter(sheets.values()), []), 1))
