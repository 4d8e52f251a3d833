"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Input = Annotated[
    str, typer.Argument(help="A .jsonl, .txt, .csv, .tsv, .xlsx or .parquet file, or - for standard input.")
]
Columns = Annotated[
    list[str] | None, typer.Option("--column", help="The column that holds the text. Repeat it to join columns.")
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write here, in the format of the extension. Default: JSON Lines.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster. With -o, a stopped run resumes.")
]
WorkspaceFolder = Annotated[
    Path | None,
    typer.Option("--workspace", envvar="GEOANNO_WORKSPACE", help="The workspace. Default: in your user data folder."),
]


def say(message: str) -> None:
    """Progress and messages go to standard error, so that results can be piped."""
    typer.echo(message, err=True)
