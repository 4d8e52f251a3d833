"""A file's name and content, whether it came from a path, standard input or an upload."""

import codecs
import io
import re
import shutil
import sys
import tempfile
import weakref
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, BinaryIO

import charset_normalizer

from geocore.errors import InputError
from geocore.formats import excel, limits

STANDARD_STREAM, STANDARD_INPUT = "-", "standard input"
_SAMPLE_BYTES = 2**16


@dataclass(frozen=True)
class Source:
    name: str
    content: bytes | Path

    @classmethod
    def open(cls, path: str | Path) -> "Source":
        """Nothing is read until it is asked for."""
        if str(path) == STANDARD_STREAM:
            return cls._copy_of(STANDARD_INPUT, sys.stdin.buffer)
        if Path(path).is_dir():
            raise InputError(f"{path}: this is a folder. Name a file in it.")
        with (source := cls(str(path), Path(path).absolute())).stream() as file:
            return source if file.seekable() else cls._copy_of(str(path), file)

    @classmethod
    def _copy_of(cls, name: str, pipe: BinaryIO) -> "Source":
        """A pipe can be read only once, and its encoding may show only at its end."""
        head = pipe.read(limits.MEGABYTE)
        if len(head) < limits.MEGABYTE:
            return cls(name, head)
        with temporary_space(), tempfile.NamedTemporaryFile(prefix="geoanno-", delete=False) as copy:
            source = cls(name, Path(copy.name))
            weakref.finalize(source, Path(copy.name).unlink, missing_ok=True)
            copy.write(head)
            shutil.copyfileobj(pipe, copy)
        return source

    @property
    def extension(self) -> str:
        return Path(self.name).suffix.lower()

    def at(self, line: int) -> str:
        return f"{self._before_line}{line}"

    @cached_property
    def _before_line(self) -> str:
        return f"{self.name}, {'row' if self.extension == '.parquet' else 'line'} "

    @contextmanager
    def stream(self) -> Iterator[BinaryIO]:
        try:
            with io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content.open("rb") as file:
                yield file
        except OSError as error:
            raise InputError(f"{self.name}: cannot be read ({error.strerror}). Check the path.") from error

    @property
    def data(self) -> bytes:
        self.check_size()
        with self.stream() as file:
            return file.read()

    def text(self) -> str:
        self.check_size()
        return self.head(-1)

    def head(self, characters: int = 200_000) -> str:
        with self._text() as text:
            try:
                return text.read(characters)
            except UnicodeDecodeError as error:
                deque(self.lines_with_ends(), maxlen=0)  # fails too, and knows the line
                raise InputError(f"{self.name}: {error}") from error

    def lines(self) -> list[str]:
        self.check_size()
        return list(self.each_line())

    def each_line(self) -> Iterator[str]:
        """Only CR and LF end a line: `str.splitlines` would also cut at characters that a text may hold."""
        return (line.rstrip("\r\n") for line in self.lines_with_ends())

    def lines_with_ends(self) -> Iterator[str]:
        number, most = 0, limits.LINE_CHARACTERS
        with self._text() as text:
            try:
                for number, line in enumerate(iter(partial(text.readline, most + 1), ""), 1):
                    if len(line) > most:
                        raise InputError(f"{self.at(number)}: the line is over {most:,} characters long. Split it.")
                    yield line
            except UnicodeDecodeError as error:
                number += error.object.count(b"\n", 0, error.start) + 1
                raise InputError(
                    f"{self.at(number)}: this is not {self.encoding.upper()}, as other lines are. "
                    "The file is damaged, or joins files of two encodings. Save all of it as UTF-8."
                ) from error

    @cached_property
    def sheets(self) -> dict[str, list[list[Any]]]:
        return excel.read_sheets(self.data, self.name)

    @cached_property
    def encoding(self) -> str:
        """Judged by the first lines that are not ASCII, however far in they are. The rest must then agree."""
        with self.stream() as file:
            start = file.read(1024)
            if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and start[2:4] != b"\0\0":
                return "utf-16"
            if start.count(0) > 2:  # a stray one may be in a text
                raise InputError(
                    f"{self.name}: this is not text. Give it the extension of what it is, such as .xlsx, "
                    "or unpack it, or save it as UTF-8."
                )
            file.seek(0)
            sample = _not_ascii(file)
        # Chinese in UTF-8 also passes for GBK, so a file that joins the two would be read as nonsense.
        ends = [line.decode(errors="replace") for line in sample.splitlines()[:1] + sample.splitlines()[-1:]]
        if any("\ufffd" not in line and re.search("[一-鿿]", line) for line in ends):
            return "utf-8"
        # Western text and Big5 also pass for GBK. A few characters are too few to tell Big5 by.
        rivals = ["utf_8", "gb18030", "cp1252", *["big5"] * (len(sample) > 200)]
        matches = charset_normalizer.from_bytes(sample, cp_isolation=rivals, threshold=9, preemptive_behaviour=False)
        if any("utf_8" in match.could_be_from_charset for match in matches):
            return "utf-8"
        if (best := matches.best()) and best.encoding == "gb18030":
            return best.encoding
        raise InputError(f"{self.name}: this is not UTF-8, UTF-16 or GBK text. Save it as UTF-8.")

    @contextmanager
    def _text(self) -> Iterator[io.TextIOWrapper]:
        with self.stream() as file:
            mark = "\ufeff".encode(self.encoding)  # UTF-16 reads its own
            file.seek(len(mark) if file.read(len(mark)) == mark and self.encoding != "utf-16" else 0)
            with io.TextIOWrapper(file, self.encoding, newline="") as text:
                yield text

    def check_size(self, most: int | None = None) -> None:
        with self.stream() as file:
            limits.check_size(file.seek(0, io.SEEK_END), f"{self.name}: the file", most)


def _not_ascii(file: BinaryIO) -> bytes:
    sample = b""
    while len(sample) < _SAMPLE_BYTES and (block := file.read(_SAMPLE_BYTES)):
        block += file.readline(4 * limits.LINE_CHARACTERS)
        if not block.isascii():
            sample += b"".join(line for line in block.splitlines(keepends=True) if not line.isascii())
    return sample


@contextmanager
def temporary_space() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{tempfile.gettempdir()}: a temporary file cannot be written ({error.strerror}). "
            "Free some space, or set TMPDIR to another folder."
        ) from error
