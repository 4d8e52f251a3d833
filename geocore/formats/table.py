"""Reads CSV, TSV, Excel and Parquet tables as people save them: any separator, a title above the header, empty rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from geocore.errors import InputError
from geocore.formats.columns import TEXT_NAMES, fold, text_columns, to_record
from geocore.formats.limits import LINE_CHARACTERS
from geocore.formats.source import Source
from geocore.records import Record

EXCEL = (".xlsx", ".xls")
EXTENSIONS = (".csv", ".tsv", *EXCEL, ".parquet")
HEAD_ROWS = 50
# What `spreadsheet.write_delimited` put before text that a spreadsheet would run as a formula.
_FORMULA_GUARD = re.compile(r"^'(?='*[=+\-@\t\r])")
_READS_LIKE_TEXT = re.compile(r"[一-鿿]{9}|[一-鿿]{2}[省市县].*[市区县镇路街]|\d.*[号栋室，。]")
# What no column is called: a number (but for a year), a date, or an address.
_VALUE = re.compile(r"(?!(19|20)\d\d$)-?\d[\d\-/:. ]*$|[一-鿿]{2,9}[省市县][一-鿿]{2,9}[市区县镇路街]")

Line = tuple[int, list[Any]]
Row = tuple[int, dict[str, Any]]


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[dict[str, Any]]
    lines: list[int]


def read(source: Source, columns: Sequence[str]) -> Iterator[Record]:
    header, rows = stream_table(source, columns)
    if header:
        if not columns:
            check_has_header(header, source.name)
        chosen = text_columns(columns, header, source.name)
        for line, row in rows:
            yield to_record(row, chosen, source.at(line))


def check_has_header(header: Sequence[str], name: str) -> None:
    """A bare list of addresses would lose its first."""
    if len(header) == 1 and _READS_LIKE_TEXT.search(header[0]):
        raise InputError(
            f"{name}: the first row, {header[0]!r:.40}, reads like a record and not a header. "
            "Put a header such as 地址 or text above the records."
        )


def read_table(source: Source, expected: Sequence[str] = (), empty: Any = "") -> Table:
    """The whole table, with every column in every row. `empty` stands for Parquet's null."""
    source.check_size()
    header, numbered = stream_table(source, expected)
    lines, rows = map(list, zip(*found, strict=True)) if (found := list(numbered)) else ([], [])
    header = list(dict.fromkeys(chain(header, *rows)))
    for row in rows:
        if len(row) < len(header) or None in row.values():
            row |= {name: empty for name in header if row.get(name) is None}
    return Table(header, rows, lines)


def stream_table(source: Source, expected: Sequence[str] = ()) -> tuple[list[str], Iterator[Row]]:
    """The header, and each row after its line. `expected` names columns that tell the header from a title."""
    if source.extension == ".parquet":
        from geocore.formats import parquet

        header = _distinct(parquet.read_schema(source).names)
        return header, enumerate((dict(zip(header, cells, strict=True)) for cells in parquet.read_cells(source)), 1)
    names = {fold(name) for name in expected or TEXT_NAMES}
    lines = iter(_sheet(source, names) if source.extension in EXCEL else _delimited(source, names))
    head: list[Line] = []
    filled: list[int] = []
    for line in lines:
        if _width(line[1]):
            filled.append(len(head))
        if filled and line[1]:
            head.append(line)
        if len(filled) == HEAD_ROWS:
            break
    if not filled:
        return [], iter(())
    candidates = [head[index] for index in filled]
    chosen = _header_index([cells for _, cells in candidates], names)
    _check_is_header(source, candidates, chosen)
    top = filled[chosen]
    titles, first = head[top][1], head[top + 1 :]
    if "spans" in map(fold, titles):  # labelled records, whatever the case of their header
        titles = [fold(title) if fold(title) in ("text", "spans", "relations") else title for title in titles]
    columns = _distinct([str(title).strip() or f"column_{i + 1}" for i, title in enumerate(titles)])
    # A column with no title is left out for as long as it is empty.
    unused = [
        columns[i] for i, title in enumerate(titles) if title == "" and not any(_width(c[i : i + 1]) for _, c in first)
    ]
    return [name for name in columns if name not in unused], _rows(source, chain(first, lines), columns, unused)


def _rows(source: Source, lines: Iterator[Line], columns: list[str], unused: list[str]) -> Iterator[Row]:
    width, waiting = len(columns), list[Row]()
    for number, cells in lines:
        is_filled = cells and (str(cells[0]).strip() or _width(cells))
        # In a table of one column an empty row is an empty cell, and keeps its place unless no other follows.
        if not is_filled and not (cells and width - len(unused) == 1):
            continue
        if len(cells) != width:
            if _width(cells[width:]):
                raise InputError(
                    f"{source.at(number)}: there are {len(cells)} cells under a header of {width}. "
                    "Put quotes round a cell that holds the separator."
                )
            cells = cells + [""] * (width - len(cells))
        row = dict(zip(columns, cells))  # noqa: B905  (a keyword would double the time)
        for name in unused:
            if not _width([row[name]]):
                del row[name]
        if not is_filled:
            waiting.append((number, row))
            continue
        if waiting:
            yield from waiting
            waiting.clear()
        yield number, row


def _width(cells: Sequence[Any]) -> int:
    return sum(bool(str(cell).strip()) for cell in cells)


def _is_as_wide(cells: Sequence[Any], other: Sequence[Any]) -> bool:
    return 1 + _width(cells[1:]) >= _width(other) > 1  # pandas leaves its first column untitled


def _names_a_column(cells: Sequence[Any], names: set[str]) -> bool:
    return any(fold(cell) in names for cell in cells)


def _header_index(head: list[list[Any]], names: set[str]) -> int:
    """The first row that names a known column, or else the first that is about as wide as the table."""
    widest = max(map(_width, head))
    wide = next(index for index, cells in enumerate(head) if 2 * _width(cells) > widest)
    last = len(head) if widest == 1 else wide + 3
    return next((index for index, cells in enumerate(head[:last]) if _names_a_column(cells, names)), wide)


def _check_is_header(source: Source, head: list[Line], chosen: int) -> None:
    """A record may hold a column's name, such as 内容. Taking it for the header would lose the rows above it."""
    line, titles = head[chosen]
    rival = next((number for number, cells in head[:chosen] if _is_as_wide(cells, titles)), None)
    suspects = titles
    if all(_width(cells) == 1 for _, cells in head) and chosen:  # only the rows above can tell
        rival, suspects = head[0][0], [cell for _, cells in head[1:chosen] for cell in cells]
    if rival is None:
        return
    below = (cells for _, cells in head[chosen + 1 :] if cells != titles)
    recurs = any(title == cell != "" for cells in below for title, cell in zip(titles, cells, strict=False))
    if recurs or any(_VALUE.match(str(cell).strip()) for cell in suspects):
        raise InputError(
            f"{source.name}: line {rival} and line {line} could each be the header. If it is line {rival}, name its "
            f"column with --column, or retitle it. If it is line {line}, delete the lines above it."
        )


def _distinct(header: list[str]) -> list[str]:
    names: list[str] = []
    for name in header:
        copy, number = name, 1
        while copy in names or (number > 1 and copy in header):
            number += 1
            copy = f"{name}_{number}"
        names.append(copy)
    return names


def _delimited(source: Source, names: set[str]) -> Iterator[Line]:
    text = source.head()
    csv.field_size_limit(LINE_CHARACTERS)

    def evidence(separator: str) -> tuple[bool, int, int]:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
        head = list(islice(filter(_width, rows), HEAD_ROWS))
        width, count = next(iter(Counter(map(len, head)).most_common(1)), (1, 0))
        named = next((cells for cells in head if _names_a_column(cells, names)), None)
        return named is not None, count if len(named or [0] * width) > 1 else 0, width

    separator = max("\t,;|" if source.extension == ".tsv" else ",\t;|", key=lambda s: evidence(s)[:2])
    # Typed by hand, every separator has a space after it. Otherwise a leading space is part of the text.
    first = next((line for line in text.split("\n") if separator in line), "")
    spaced = 0 < first.count(separator) == first.count(f"{separator} ")
    reader = csv.reader(source.lines_with_ends(), delimiter=separator, strict=True, skipinitialspace=spaced)
    number = 1
    try:
        for cells in reader:
            yield number, [_FORMULA_GUARD.sub("", cell) for cell in cells] if "'" in "".join(cells) else cells
            number = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise InputError(
                f"{source.at(number)}: a cell is over {LINE_CHARACTERS:,} characters long. Is its quote closed?"
            ) from error
        raise InputError(f"{source.at(number)}: a quote is not closed properly ({error}). Fix the cell.") from error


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
