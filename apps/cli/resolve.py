"""geoanno resolve"""

import re
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer
from more_itertools import spy

from apps.cli.options import Columns, Output, Scheduler, WorkspaceFolder, say
from geocore.batch.jobs import Resolve, counted
from geocore.batch.running import run
from geocore.errors import InputError
from geocore.formats import Source, encode_rows, read_records, write_blocks
from geocore.records import Record

Addresses = Annotated[
    str,
    typer.Argument(
        metavar="INPUT", help="A .jsonl, .txt, .csv, .tsv, .xlsx or .parquet file, - for standard input, or an address."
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
HEADER_ROWS = 5000  # JSON Lines has no header, so its columns are those that any of the first rows has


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
    scheduler: Scheduler = None,
) -> None:
    """Add the province, city, district and township of each address."""
    from geocore.places.additions import resolver_with
    from geocore.places.rows import as_given, own_names

    encode_rows([], output)  # refuses a format that holds no table
    records = iter([Record(source)]) if _is_address(source) else read_records(source, column or ())
    head, records = spy(records, HEADER_ROWS if within_column else 0)
    within_columns = own_names([*map(as_given, head)], within_column or (), source)
    resolver, statuses = resolver_with(units, accepted_places(workspace)), Counter[str]()
    job = Resolve(resolver, resolver.place(within) if within else None, within_columns, parts, explain, output)
    with run(job, records, say, scheduler, output) as results:
        write_blocks(counted(results, statuses), output, like=source)
    if output:
        counts = "".join(f", {count:,} {status}" for status, count in statuses.most_common())
        say(f"Wrote {statuses.total():,} rows to {output}{counts}.")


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
