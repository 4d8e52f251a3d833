"""Every file that GeoAnno reads or writes, chosen by its extension. One module a format."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from geocore.errors import InputError
from geocore.formats import jsonl, label_studio, mediawiki, paper, plain, spreadsheet, table, tags, workbook
from geocore.formats.output import open_output
from geocore.formats.source import STANDARD_STREAM, Source
from geocore.records import Record

__all__ = ["Source", "read_records", "rows_as_bytes", "write_records", "write_rows"]

Rows = Iterable[Mapping[str, Any]]

READERS: dict[str, Callable[[Source, Sequence[str]], Iterator[Record]]] = {
    ".jsonl": jsonl.read,
    ".txt": plain.read,
    ".csv": table.read,
    ".tsv": table.read,
    ".xlsx": workbook.read,
    ".json": label_studio.read,
    paper.EXTENSION: paper.read,
    ".xml": mediawiki.read,
    **dict.fromkeys(tags.EXTENSIONS, tags.read),
}
ROW_WRITERS: dict[str, Callable[[Rows, BinaryIO], None]] = {
    ".jsonl": jsonl.write_rows,
    ".csv": partial(spreadsheet.write_delimited, separator=","),
    ".tsv": partial(spreadsheet.write_delimited, separator="\t"),
    ".xlsx": lambda rows, file: spreadsheet.write_excel({"Results": rows}, file),
}
RECORD_WRITERS: dict[str, Callable[[Iterable[Record], BinaryIO], None]] = {
    ".txt": plain.write,
    ".json": label_studio.write,
    paper.EXTENSION: paper.write,
    **{extension: partial(tags.write, scheme=scheme) for extension, scheme in tags.EXTENSIONS.items()},
}


def read_records(source: Source | str | Path, columns: Sequence[str] = ()) -> Iterator[Record]:
    """Records from a path, an upload or `-`. `columns` name the text; several are joined by a line break."""
    if not isinstance(source, Source):
        piped, source = str(source) == STANDARD_STREAM, Source.open(source)
        if piped:
            is_json = source.text().lstrip().startswith("{")
            return (jsonl.read if is_json else table.read if columns else plain.read)(source, columns)
    extension = _extension(source.name, READERS)
    is_paper = extension in (".json", ".jsonl") and paper.is_in(source)
    return READERS[paper.EXTENSION if is_paper else extension](source, columns)


def write_rows(rows: Rows, path: str | Path | None = None) -> None:
    """A command's result table, to `path` or as JSON Lines to standard output."""
    write = ROW_WRITERS[_extension(path, ROW_WRITERS)]
    with open_output(path) as file:
        write(rows, file)


def write_records(records: Iterable[Record], path: str | Path | None = None, as_workbook: bool = False) -> None:
    """An Excel file is a table with a row a record or, with `as_workbook`, a labelling workbook."""
    writers = RECORD_WRITERS | {".xlsx": workbook.write} if as_workbook else RECORD_WRITERS
    write = writers.get(_extension(path, ROW_WRITERS | writers))
    if write is None:
        write_rows((record.to_dict() for record in records), path)
    else:
        with open_output(path) as file:
            write(records, file)


def rows_as_bytes(rows: Rows, extension: str) -> bytes:
    """For a download button."""
    file = io.BytesIO()
    ROW_WRITERS[extension](rows, file)
    return file.getvalue()


def _extension(path: str | Path | None, known: Mapping[str, object]) -> str:
    extension = ".jsonl" if path is None or str(path) == STANDARD_STREAM else Path(path).suffix.lower()
    if str(path).lower().endswith(paper.EXTENSION):
        extension = paper.EXTENSION
    if extension not in known:
        raise InputError(f"{path}: the name must end in one of {', '.join(known)}.")
    return extension
