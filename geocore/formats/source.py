"""A file's name and bytes, whether it came from a path, standard input or an upload."""

import io
import sys
from dataclasses import dataclass
from datetime import datetime, time
from functools import cached_property
from pathlib import Path
from typing import Any

import charset_normalizer
from python_calamine import CalamineError, CalamineWorkbook

from geocore.errors import InputError

STANDARD_STREAM = "-"


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes

    @classmethod
    def open(cls, path: str | Path) -> "Source":
        if str(path) == STANDARD_STREAM:
            return cls("standard input", sys.stdin.buffer.read())
        try:
            return cls(str(path), Path(path).read_bytes())
        except OSError as error:
            raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error

    @property
    def extension(self) -> str:
        return Path(self.name).suffix.lower()

    def text(self) -> str:
        match = charset_normalizer.from_bytes(
            self.data, cp_isolation=["utf_8", "utf_16", "gb18030"], threshold=9
        ).best()
        if match is None:
            raise InputError(f"{self.name}: this is not UTF-8, UTF-16 or GBK text. Save it as UTF-8.")
        return str(match).removeprefix("\ufeff")

    def lines(self) -> list[str]:
        """Only CR and LF end a line: `str.splitlines` would also cut at characters that a text may hold."""
        return self.text().replace("\r\n", "\n").replace("\r", "\n").split("\n")

    @cached_property
    def sheets(self) -> dict[str, list[list[Any]]]:
        """Every sheet's cells from A1, with whole numbers and dates as people see them."""
        try:
            book = CalamineWorkbook.from_filelike(io.BytesIO(self.data))
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                for name in book.sheet_names
            }
        except CalamineError as error:
            raise InputError(
                f"{self.name}: this is not an Excel workbook ({error}). Save it as .xlsx again."
            ) from error
        return {name: [[_shown(cell) for cell in cells] for cells in rows] for name, rows in sheets.items()}

    def at(self, line: int) -> str:
        return f"{self.name}, line {line}"


def _shown(cell: Any) -> Any:
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return cell if isinstance(cell, str | int | float) else str(cell)
