"""A file's name and bytes, whether it came from a path, standard input or an upload."""

import sys
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer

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
        match = charset_normalizer.from_bytes(self.data, cp_isolation=["utf_8", "utf_16", "gb18030"], threshold=9).best()
        if match is None:
            raise InputError(f"{self.name}: this is not UTF-8, UTF-16 or GBK text. Save it as UTF-8.")
        return str(match).removeprefix("\ufeff")

    def lines(self) -> list[str]:
        """Only CR and LF end a line: `str.splitlines` would also cut at characters that a text may hold."""
        return self.text().replace("\r\n", "\n").replace("\r", "\n").split("\n")

    def at(self, line: int) -> str:
        return f"{self.name}, line {line}"
