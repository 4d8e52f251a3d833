"""Every file that GeoAnno reads or writes, chosen by its extension. One module a format."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from importlib import import_module
from itertools import chain
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO, NamedTuple

from geocore.errors import InputError
from geocore.formats import jsonl, label_studio, mediawiki, paper, plain, spreadsheet, table, tags, workbook
from geocore.formats.output import open_output
from geocore.formats.source import STANDARD_INPUT, STANDARD_STREAM, Source
from geocore.formats.spool import Row, Rows, batched, to_batch
from geocore.records import Record

__all__ = [
    "Source",
    "encode_records",
    "encode_rows",
    "read_records",
    "rows_as_bytes",
    "write_blocks",
    "write_records",
    "write_rows",
]

Given = Source | str | Path
Target = str | Path | None
Block = Any

READERS: dict[str, Callable[[Source, Sequence[str]], Iterator[Record]]] = {
    ".jsonl": jsonl.read,
    ".txt": plain.read,
    ".csv": table.read,
    ".tsv": table.read,
    **dict.fromkeys(table.EXCEL, workbook.read),
    ".parquet": table.read,
    ".json": label_studio.read,
    paper.EXTENSION: paper.read,
    ".xml": mediawiki.read,
    **dict.fromkeys(tags.EXTENSIONS, tags.read),
}


class RowWriter(NamedTuple):
    """In two steps, so that the first can run on other machines."""

    encode: Callable[[Sequence[Row]], Block]
    write: Callable[..., None]  # blocks, and a file


def _parquet() -> ModuleType:
    return import_module("geocore.formats.parquet")  # Arrow is slow to load


ROW_WRITERS = {
    ".jsonl": RowWriter(jsonl.encode, jsonl.write),
    ".csv": RowWriter(spreadsheet.encode_delimited, partial(spreadsheet.write_delimited, separator=",")),
    ".tsv": RowWriter(spreadsheet.encode_delimited, partial(spreadsheet.write_delimited, separator="\t")),
    ".xlsx": RowWriter(to_batch, lambda batches, file: spreadsheet.write_sheets({"Results": batches}, file)),
    ".parquet": RowWriter(lambda rows: _parquet().encode(rows), lambda *arguments: _parquet().write(*arguments)),
}
RECORD_WRITERS: dict[str, Callable[[Iterable[Record], BinaryIO], None]] = {
    ".txt": plain.write,
    ".json": label_studio.write,
    paper.EXTENSION: paper.write,
    **{extension: partial(tags.write, scheme=scheme) for extension, scheme in tags.EXTENSIONS.items()},
}
WRITERS = ROW_WRITERS | RECORD_WRITERS


def read_records(source: Given, columns: Sequence[str] = ()) -> Iterator[Record]:
    """Records from a path, an upload or `-`. `columns` name the text; several are joined by a line break."""
    if not isinstance(source, Source):
        source = Source.open(source)
    if source.name == STANDARD_INPUT:
        is_json = source.head().lstrip().startswith("{")
        return (jsonl.read if is_json else table.read if columns else plain.read)(source, columns)
    extension = _extension(source.name, READERS)
    is_paper = extension in (".json", ".jsonl") and paper.is_in(source)
    return READERS[paper.EXTENSION if is_paper else extension](source, columns)


def write_rows(rows: Rows, path: Target = None, like: Given | None = None) -> None:
    """A command's result table, to `path` or as JSON Lines to standard output."""
    write_blocks(map(ROW_WRITERS[_extension(path, ROW_WRITERS)].encode, batched(rows)), path, like)


def write_records(
    records: Iterable[Record], path: Target = None, as_workbook: bool = False, like: Given | None = None
) -> None:
    """An Excel file is a table with a row a record or, with `as_workbook`, a labelling workbook."""
    if as_workbook and _extension(path, WRITERS) == ".xlsx":
        with open_output(path) as file:
            workbook.write(records, file)
    else:
        write_blocks((encode_records(batch, path) for batch in batched(records)), path, like)


def encode_rows(rows: Rows, path: Target) -> Block:
    """Some of the rows, ready for `write_blocks`. A block can be pickled."""
    return ROW_WRITERS[_extension(path, ROW_WRITERS)].encode(list(rows))


def encode_records(records: Iterable[Record], path: Target) -> Block:
    if _extension(path, WRITERS) in RECORD_WRITERS:
        return list(records)
    return encode_rows(map(Record.to_dict, records), path)


def write_blocks(blocks: Iterable[Block], path: Target, like: Given | None = None) -> None:
    """`like` is the input whose columns the rows carry. From Parquet to Parquet, they keep their exact types."""
    extension = _extension(path, WRITERS)
    with open_output(path) as file:
        _write(blocks, file, extension, like)


def rows_as_bytes(rows: Rows, extension: str, like: Given | None = None) -> bytes:
    """For a download button."""
    _write(map(ROW_WRITERS[extension].encode, batched(rows)), file := io.BytesIO(), extension, like)
    return file.getvalue()


def _write(blocks: Iterable[Block], file: BinaryIO, extension: str, like: Given | None) -> None:
    if extension in RECORD_WRITERS:
        RECORD_WRITERS[extension](chain.from_iterable(blocks), file)
    elif extension == ".parquet" == Path(getattr(like, "name", str(like))).suffix.lower():
        _parquet().write(blocks, file, like if isinstance(like, Source) else Source.open(str(like)))
    else:
        ROW_WRITERS[extension].write(blocks, file)


def _extension(path: Target, known: Mapping[str, object]) -> str:
    extension = ".jsonl" if path is None or str(path) == STANDARD_STREAM else Path(path).suffix.lower()
    if str(path).lower().endswith(paper.EXTENSION):
        extension = paper.EXTENSION
    if extension not in known:
        raise InputError(f"{path}: the name must end in one of {', '.join(known)}.")
    return extension
