"""Writes rows as CSV, TSV or Excel, such that text is never run as a formula."""

import csv
import io
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time
from decimal import Decimal
from types import NoneType
from typing import Any, BinaryIO

from geocore.errors import InputError
from geocore.formats.spool import Batch, Row, Rows, batched, spooled, to_batch
from geocore.formats.values import as_text

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CELL, EXCEL_DIGITS = 1_048_576, 16_384, 32_767, 15
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_MAY_BE_FORMULA = re.compile(r"\n['=+\-@\t\r]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")
_DATE_FORMATS = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss", time: "hh:mm:ss"}


def encode_delimited(rows: Sequence[Row]) -> Batch:
    return to_batch(rows, _guarded_column)


def write_delimited(batches: Iterable[Batch], file: BinaryIO, separator: str) -> None:
    with spooled(batches) as spool:
        if spool.header:
            # Excel reads a file as UTF-8 only if it has the byte order mark.
            file.write(_delimited([map(_guarded, spool.header)], separator).encode("utf-8-sig"))
            file.writelines(_delimited(zip(*columns, strict=True), separator).encode() for columns in spool)


def _delimited(rows: Iterable[Iterable[Any]], separator: str) -> str:
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def _guarded_column(values: list[Any]) -> list[Any]:
    """Most columns need no change, which one search of the whole batch shows."""
    kinds = set(map(type, values)) - {NoneType}
    if kinds <= {int, bool} or (kinds == {str} and not _MAY_BE_FORMULA.search("\n" + "\n".join(filter(None, values)))):
        return values
    return [_guarded(value) if type(value) is str else as_text(value) for value in values]


def _guarded(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


@contextmanager
def new_workbook(file: BinaryIO) -> Iterator[Any]:
    """Rows must be written in order. They wait in temporary files, which go even if the writing fails."""
    import xlsxwriter

    with tempfile.TemporaryDirectory(prefix="geoanno-", ignore_cleanup_errors=True) as scratch:
        yield (book := xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True, "tmpdir": scratch}))
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError that it wraps


def write_excel(sheets: Mapping[str, Rows], file: BinaryIO) -> None:
    write_sheets({name: map(to_batch, batched(rows)) for name, rows in sheets.items()}, file)


def write_sheets(sheets: Mapping[str, Iterable[Batch]], file: BinaryIO) -> None:
    with new_workbook(file) as book:
        dates = {kind: book.add_format({"num_format": shown}) for kind, shown in _DATE_FORMATS.items()}
        for name, batches in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            with spooled(_that_fit(batches)) as spool:
                if len(spool.header) > EXCEL_COLUMNS:
                    raise InputError(f"Excel holds {EXCEL_COLUMNS:,} columns, and there are more. Write .csv.")
                _write_cells(sheet, 0, spool.header, dates)
                for row, cells in enumerate((cells for columns in spool for cells in zip(*columns, strict=True)), 1):
                    _write_cells(sheet, row, cells, dates)


def _that_fit(batches: Iterable[Batch]) -> Iterator[Batch]:
    rows = 1
    for batch in batches:
        if (rows := rows + batch.size) > EXCEL_ROWS:
            raise InputError(f"Excel holds {EXCEL_ROWS:,} rows, and there are more. Write .csv, .parquet or .jsonl.")
        yield batch


def _write_cells(sheet: Any, row: int, cells: Any, dates: Mapping[type, Any]) -> None:
    """What Excel would round, or has no type for, is written as text."""
    for column, cell in enumerate(cells):
        if _is_number(cell):
            sheet.write(row, column, cell)
        elif type(cell) in dates and getattr(cell, "tzinfo", None) is None and getattr(cell, "year", 1901) > 1900:
            sheet.set_column(column, column, 19 if type(cell) is datetime else 11)  # or it shows as ####
            sheet.write_datetime(row, column, cell, dates[type(cell)])
        elif text := as_text(cell):
            if len(text) > EXCEL_CELL:
                raise InputError(f"Row {row + 1} has a cell longer than Excel allows. Write .csv or .jsonl.")
            sheet.write_string(row, column, text)


def _is_number(cell: Any) -> bool:
    if isinstance(cell, Decimal):
        return cell.is_finite() and len(cell.as_tuple().digits) <= EXCEL_DIGITS
    return isinstance(cell, int | float) and abs(cell) < 10**EXCEL_DIGITS
