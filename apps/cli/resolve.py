"""geoanno resolve"""

import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from apps.cli.options import Columns, Output, WorkspaceFolder, say
from geocore.errors import InputError
from geocore.formats import Source, read_records, write_rows
from geocore.records import Record

Addresses = Annotated[
    str,
    typer.Argument(
        metavar="INPUT", help="A .jsonl, .txt, .csv, .tsv or .xlsx file, - for standard input, or an address."
    ),
]
Within = Annotated[
    str | None, typer.Option(help="A place, such as 广东省, that settles namesakes. It never overrides an address.")
]
WithinColumns = Annotated[
    list[str] | None,
    typer.Option("--within-column", help="The same for each row, from this column. Repeat it to join."),
]
Units = Annotated[Path | None, typer.Option(help="A table of your own units and aliases: name, kind, place, code.")]
WithParts = Annotated[bool, typer.Option("--parts", help="Add village, road, number, estate, building and room.")]
Explain = Annotated[bool, typer.Option("--explain", help="Add why: which characters gave which level.")]


def resolve(
    source: Addresses,
    column: Columns = None,
    within: Within = None,
    within_column: WithinColumns = None,
    units: Units = None,
    parts: WithParts = False,
    explain: Explain = False,
    output: Output = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Add the province, city, district and township of each address."""
    from geocore.places.additions import resolver_with
    from geocore.places.rows import beside, cells

    records = [Record(source)] if _is_address(source) else list(read_records(source, column or ()))
    resolver, rows = resolver_with(units, accepted_places(workspace)), _as_given(records)
    default = resolver.place(within) if within else None
    contexts = [cell or default for cell in cells(rows, within_column, source)] if within_column else default
    columns = resolver.resolve([record.text for record in records], contexts).columns(parts, explain)
    write_rows(beside(rows, columns), output)
    if output:
        counts = "".join(f", {count:,} {status}" for status, count in Counter(columns["status"]).most_common())
        say(f"Wrote {len(rows):,} rows to {output}{counts}.")


def accepted_places(folder: Path | None) -> Source | None:
    """What people have accepted in the workspace. Without a workspace, the gazetteer stands alone."""
    from geocore.places.review import reviewed_places
    from geocore.workspace import Workspace

    try:
        workspace = Workspace(folder)
    except InputError as error:
        if folder:
            say(f"No accepted places are added. {error}")
        return None
    return reviewed_places(workspace.folder)


def _is_address(source: str) -> bool:
    """Chinese, and without the extension that every input file has."""
    return bool(re.search("[一-鿿]", source)) and not re.search(r"\.[A-Za-z]\w*$", source)


def _as_given(records: list[Record]) -> list[dict[str, Any]]:
    """The input's rows, with `text` only where no column of theirs holds it."""
    for name in records[0].extra if records else ():
        if all(str(record.extra.get(name) or "") == record.text for record in records) and any(r.text for r in records):
            return [record.extra for record in records]
    return [record.to_dict() if record.spans else record.extra | {"text": record.text} for record in records]
