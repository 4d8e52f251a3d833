"""Times each feature through each interface, and prints the table of docs/figures.md."""

import tempfile
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated

import typer

from benchmarks.timing import Setting

# The commands come first, while this process is small: a child's peak memory starts at its parent's.
PARTS = {
    "commands": "commands:measure",
    "ten-million": "commands:ten_million",
    "python": "library:measure",
    "backend": "backend:measure",
    "dashboard": "dashboard:measure",
}


def main(
    corpora: Path,
    part: Annotated[list[str] | None, typer.Option(help=f"{', '.join(PARTS)}. Default: all but ten-million.")] = None,
    taggers: Annotated[Path | None, typer.Option(help="A Python file of peers: `textbook` and `crfsuite`.")] = None,
    resolvers: Annotated[str | None, typer.Option(help="A Python that has cpca.")] = None,
) -> None:
    if unknown := set(part or ()).difference(PARTS):
        raise typer.BadParameter(f"There is no part {', '.join(unknown)}.")
    print("| Through | Feature | Small | Large | Growth, or speed beside a peer |\n|---|---|---|---|---|")
    for name in (name for name in PARTS if (name in part if part else name != "ten-million")):
        with tempfile.TemporaryDirectory() as scratch:
            setting = Setting(corpora.resolve(), Path(scratch), taggers, resolvers)
            for row in resolve_name(f"benchmarks.timing.{PARTS[name]}")(setting):
                print(f"| {name} | {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
