"""Writes rows as CSV, TSV or Excel, such that text is never run as a formula."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, BinaryIO

from geocore.errors import InputError

EXCEL_ROWS, EXCEL_CELL = 1_048_576, 32_767
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")

Rows = Iterable[Mapping[str, Any]]


def write_delimited(rows: Rows, file: BinaryIO, separator: str) -> None:
    # Excel reads a file as UTF-8 only if it has the byte order mark.
    text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
    csv.writer(text, delimiter=separator).writerows(map(_guarded, cells) for cells in _grid(rows))
    text.detach()


def write_excel(sheets: Mapping[str, Rows], file: BinaryIO) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        for name, rows in sheets.items():
            sheet, grid = book.add_worksheet(name), _grid(rows)
            if len(grid) > EXCEL_ROWS:
                raise InputError(f"{len(grid):,} rows are more than Excel holds. Write .csv or .jsonl.")
            sheet.freeze_panes(1, 0)
            for row, cells in enumerate(grid):
                for column, cell in enumerate(cells):
                    if isinstance(cell, float) or (isinstance(cell, int) and abs(cell) < 10**15):
                        sheet.write(row, column, cell)
                    elif len(cell := str(cell)) > EXCEL_CELL:
                        raise InputError(f"Row {row + 1} has a cell longer than Excel allows. Write .csv or .jsonl.")
                    elif cell:
                        sheet.write_string(row, column, cell)


def _grid(rows: Rows) -> list[list[Any]]:
    rows = list(rows)
    header = list(dict.fromkeys(name for row in rows for name in row))
    return [header, *([_cell(row.get(name)) for name in header] for row in rows)] if header else []


def _cell(value: Any) -> Any:
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None or value != value else value  # only NaN differs from itself


def _guarded(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
