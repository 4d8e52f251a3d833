"""Reads the cells of an Excel workbook."""

import io
from datetime import datetime, time
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from geocore.errors import InputError


def read_sheets(data: bytes, name: str) -> dict[str, list[list[Any]]]:
    """Every sheet's cells from A1, with whole numbers and dates as people see them."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            title: book.get_sheet_by_name(title, load_merged_cells=False).to_python(skip_empty_area=False)
            for title in book.sheet_names
        }
    except CalamineError as error:
        raise InputError(f"{name}: this is not an Excel workbook ({error}). Save it as .xlsx again.") from error
    return {title: [[_shown(cell) for cell in cells] for cells in rows] for title, rows in sheets.items()}


def _shown(cell: Any) -> Any:
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return cell if isinstance(cell, str | int | float) else str(cell)
