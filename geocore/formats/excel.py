"""Reads the cells of an Excel workbook."""

import io
import re
import zipfile
import zlib
from datetime import timedelta
from decimal import Decimal
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, PasswordError

from geocore.errors import InputError
from geocore.formats import limits

_FILLED_CELL = re.compile(rb"""[<:]c(?: [^<>]*?)? r=["']([A-Z]+)(\d+)[^<>]*(?<!/)>(?!</)""")


def read_sheets(data: bytes, name: str) -> dict[str, list[list[Any]]]:
    """Every sheet's cells from A1, with whole numbers as people see them."""
    try:
        if data.startswith(b"PK"):
            _check_size(zipfile.ZipFile(io.BytesIO(data)), name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            title: book.get_sheet_by_name(title, load_merged_cells=False).to_python(skip_empty_area=False)
            for title in book.sheet_names
        }
    except InputError:
        raise
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError) as error:
        if isinstance(error, PasswordError) or "EncryptedPackage".encode("utf-16-le") in data:
            raise InputError(f"{name}: the workbook has a password. Save a copy without it.") from error
        raise InputError(
            f"{name}: this is not an Excel workbook ({error}). Open it in a spreadsheet, and save it as .xlsx."
        ) from error
    for rows in sheets.values():
        for cells in rows:
            cells[:] = [cell if type(cell) is str else _shown(cell) for cell in cells]
    return sheets


def _check_size(archive: zipfile.ZipFile, name: str) -> None:
    """Calamine makes room for every cell up to the furthest, and ends the process if there is none."""
    archive.getinfo("xl/workbook.xml")
    limits.check_size(sum(part.file_size for part in archive.infolist()), f"{name}: unpacked, the workbook")
    cells = 0
    for part in archive.infolist():
        with archive.open(part) as file:
            column, row = _furthest(file)
        cells += row * sum(26**place * (letter - ord("@")) for place, letter in enumerate(reversed(column)))
        if cells > limits.SHEET_CELLS:
            raise InputError(
                f"{name}: a sheet reaches to {column.decode()}{row}, which makes over {limits.SHEET_CELLS:,} cells. "
                "Delete any stray cell far from the table, or save the table as .csv."
            )


def _furthest(sheet: IO[bytes]) -> tuple[bytes, int]:
    columns, last_row, block = {b""}, 0, b""
    while more := sheet.read(limits.MEGABYTE):
        block = block[-500:] + more
        if found := _FILLED_CELL.findall(block):
            letters, rows = map(set, zip(*found, strict=True))
            columns, last_row = columns | letters, max(last_row, *(int(row[:12]) for row in rows))
    return max(columns, key=lambda letters: (len(letters), letters))[-12:], last_row


def _shown(cell: Any) -> Any:
    if isinstance(cell, float) and cell.is_integer():
        return int(Decimal(repr(cell)))  # int() alone would make up the last digits of a long number
    return str(cell) if isinstance(cell, timedelta) else cell
