"""Plain text: a record a line."""

from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO

from geocore.errors import InputError
from geocore.formats.source import Source
from geocore.records import Record


def read(source: Source, columns: Sequence[str]) -> Iterator[Record]:
    if columns:
        raise InputError(f"{source.name}: plain text has no columns. Leave out --column, or save it as .csv.")
    lines = enumerate(source.each_line(), 1)
    return (Record(line, [], [], {}, source.at(number)) for number, line in lines if line.strip())


def write(records: Iterable[Record], file: BinaryIO) -> None:
    for record in records:
        if "\n" in record.text or "\r" in record.text:
            raise InputError(f"{record.origin}: the text has a line break, which .txt cannot hold. Write .jsonl.")
        file.write(f"{record.text}\n".encode())
