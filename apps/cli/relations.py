"""geoanno self-annotate, propose and triples"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from apps.cli.options import Columns, Input, Output, WorkspaceFolder, say
from apps.cli.resolve import accepted_places
from geocore.formats import Source, read_records, write_records, write_rows
from geocore.records import Record

commands = typer.Typer()

Gazetteer = Annotated[
    Path | None,
    typer.Option(
        help="A GeoNames dump (.txt, .zip), a table of places or a MediaWiki export (.xml). "
        "Default: China's divisions or, if INPUT is an export, its own infoboxes."
    ),
]


@commands.command("self-annotate")
def self_annotate(
    input: Input,
    gazetteer: Gazetteer = None,
    column: Columns = None,
    output: Output = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Label raw text from a gazetteer: its places, and which of them it says lie in which."""
    from geocore.bootstrap.self_annotation.annotation import Annotator
    from geocore.bootstrap.self_annotation.divisions import from_gazetteer
    from geocore.bootstrap.self_annotation.sources import read_hierarchy
    from geocore.places.additions import resolver_with

    records, counts = read_records(input, column or ()), Counter[str]()
    if gazetteer or input.lower().endswith(".xml"):
        annotator = Annotator(read_hierarchy(Source.open(gazetteer or input)))
    else:
        annotator = Annotator(from_gazetteer(resolver_with(accepted_places(workspace)).gazetteer))

    def annotated() -> Iterator[Record]:
        for record in map(annotator.annotate, records):
            counts.update(relation.label for relation in record.relations)
            yield record

    write_records(annotated(), output)
    say(f"Relations: {', '.join(f'{count:,} {label}' for label, count in counts.most_common()) or 'none'}.")


@commands.command()
def propose(
    input: Input,
    model: Annotated[str, typer.Option(help="What relates the places: a maxent model's folder, say.")] = "geography",
    column: Columns = None,
    output: Output = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Find places that the gazetteer lacks, and offer them for review on the dashboard's Relations page."""
    from geocore.bootstrap.self_annotation.proposals import find_relations, propose
    from geocore.places.additions import resolver_with
    from geocore.places.review import Review, reviewed_places
    from geocore.tagging.model import load_model
    from geocore.workspace import Workspace

    records = find_relations(list(read_records(input, column or ())), load_model(model))
    folder = Workspace(workspace, create=True).folder
    new = Review(folder).offer(propose(records, resolver_with(reviewed_places(folder))))
    write_rows(map(asdict, new), output)
    say(f"{len(new):,} new places await review on the dashboard's Relations page.")


@commands.command()
def triples(
    input: Annotated[str, typer.Argument(help="Records with relations, as tag, export and self-annotate write them.")],
    output: Output = None,
) -> None:
    """List relations as a table: head, relation and tail, each with its sentence."""
    from geocore.relations.triples import triples

    rows = list(triples(read_records(input)))
    write_rows(rows, output)
    if not rows:
        say(f"{input} has no relations. Find some with: geoanno tag {input} --model geography")
