"""geoanno sites and geoanno map"""

from datetime import datetime
from enum import StrEnum
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from apps.cli.options import Columns, Scheduler, say
from apps.cli.resolve import accepted_places
from geocore.batch.running import run
from geocore.errors import InputError
from geocore.places.coordinates import Datum
from geocore.sites.shapes import Sheet

if TYPE_CHECKING:
    from geocore.sites.ledger import Ledger
    from geocore.tagging.model import Model

MOST_MESSAGES = 20


class Language(StrEnum):
    EN = "en"
    ZH = "zh"


Inputs = Annotated[
    list[str],
    typer.Argument(
        metavar="INPUT...",
        help="Text, tables, saved pages, images, folders, URLs, a .txt of URLs, or - for standard input.",
    ),
]
Result = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        help="A .jsonl, .csv, .tsv, .xlsx, .parquet, .geojson, .gpkg or .html file. Default: JSON Lines.",
    ),
]
Unmasked = Annotated[
    bool, typer.Option("--unmasked", help="Keep patients' names, numbers and doors. JSON Lines always does.")
]
Tiles = Annotated[bool, typer.Option("--tiles", help="Draw OpenStreetMap under the map. It needs the network.")]
MapLanguage = Annotated[Language, typer.Option(help="The language of the map's legend and controls.")]


def sites(
    inputs: Inputs,
    column: Columns = None,
    case_column: Annotated[str | None, typer.Option(help="The column that says which case a row is about.")] = None,
    publisher: Annotated[str, typer.Option(help="A place, such as 深圳市, for reports that name no publisher.")] = "",
    date: Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="For reports that have no date.")] = None,
    year: Annotated[int | None, typer.Option(min=1900, max=2200, help="For reports that have no date or year.")] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Keep foreign mentions, and those whose role is other.")
    ] = False,
    table: Annotated[
        Sheet | None, typer.Option(help="Write this table instead of the mentions. counts is for publication.")
    ] = None,
    points: Annotated[Path | None, typer.Option(help="A table of real points: name, lon, lat.")] = None,
    datum: Annotated[
        Datum | None, typer.Option(help="Of the points: wgs84 (GPS), gcj02 (Amap, Tencent), bd09 (Baidu).")
    ] = None,
    crawl: Annotated[int, typer.Option(min=0, help="Follow this many links from each URL, on the same site.")] = 0,
    max_pages: Annotated[int, typer.Option(min=1, help="The most pages to reach by following links.")] = 100,
    resume: Annotated[
        Path | None, typer.Option(help="Keep fetched pages in this folder, and do not fetch them again.")
    ] = None,
    model: Annotated[str | None, typer.Option(help="A model's name or folder. Default: outbreak.")] = None,
    workspace: Annotated[
        Path | None,
        typer.Option(envvar="GEOANNO_WORKSPACE", help="Use this workspace's outbreak model and accepted places."),
    ] = None,
    unmasked: Unmasked = False,
    language: MapLanguage = Language.EN,
    output: Result = None,
    scheduler: Scheduler = None,
) -> None:
    """Find the sites in case reports and notices: where, when, in what role, and on what evidence."""
    from geocore import load_model
    from geocore.formats import Source
    from geocore.places.additions import resolver_with
    from geocore.sites.crawl import Crawler, Limits
    from geocore.sites.exports import check_extension, write_export
    from geocore.sites.extraction import extract
    from geocore.sites.intake import Intake
    from geocore.sites.ledger import build_ledger
    from geocore.sites.maps import Look
    from geocore.sites.points import read_points

    extension = check_extension(output, table)
    if points and not datum:
        raise InputError(
            f"{points}: say which coordinates it holds, with --datum wgs84, gcj02 or bd09. They differ by up to 1 km."
        )
    known_points, skipped = read_points(Source.open(points), datum) if points and datum else ([], [])
    tagger = load_model(model) if model else _workspace_model(workspace)
    intake = Intake(column or (), case_column, publisher, date.date().isoformat() if date else None, year)
    for given in inputs:
        intake.add(given)
    if intake.urls:
        Crawler(Limits(depth=crawl, pages=max_pages), resume).fetch_into(intake, lambda url: say(f"Fetching {url}"))
    if not intake.reports:
        raise InputError("\n".join(intake.problems))
    job = partial(extract, model=tagger, resolver=resolver_with(accepted_places(workspace)))
    with run(job, intake.reports, say, scheduler, output) as findings:
        ledger = build_ledger(intake.reports, [*chain.from_iterable(findings)], points=known_points)
        write_export(ledger, output, Look(language, masked=not unmasked and extension != ".jsonl"), table, everything)
    _say_some([f"Warning: {problem}" for problem in (*intake.problems, *skipped)])
    _summarise(ledger)


def map_sites(
    source: Annotated[
        str, typer.Argument(metavar="SITES", help="Mentions that `geoanno sites` wrote, or - for standard input.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The .html file to write.")],
    tiles: Tiles = False,
    unmasked: Unmasked = False,
    language: MapLanguage = Language.EN,
) -> None:
    """Draw the sites as one HTML file that opens offline."""
    from geocore.formats import Source
    from geocore.formats.output import open_output
    from geocore.sites.maps import Look, whole_map
    from geocore.sites.mention_files import read_mentions

    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{output}: the name must end in .html.")
    mentions = read_mentions(Source.open(source))
    page = whole_map(mentions, Look(language, tiles, masked=not unmasked))
    with open_output(output) as file:
        file.write(page.encode())
    say(f"Wrote {output}, from {len(mentions):,} mentions.")


def _workspace_model(folder: Path | None) -> "Model":
    """The shipped model, unless a workspace is named."""
    from geocore import load_model

    if folder is None:
        return load_model("outbreak")
    from geocore.workspace import Workspace
    from geocore.workspace.investigations import outbreak_model

    return outbreak_model(Workspace(folder))


def _summarise(ledger: "Ledger") -> None:
    from geocore.sites.tables import sites_only, total

    merged, mentions = ledger.reports[ledger.reports["merged_into"].notna()], sites_only(ledger.mentions)
    _say_some(
        [
            f"Merged: {report} repeats {first}."
            for report, first in zip(merged["report"], merged["merged_into"], strict=True)
        ]
    )
    count = total(mentions)
    say(
        f"Reports: {len(ledger.reports) - len(merged):,}. Mentions: {len(mentions):,}. "
        f"Named sites: {count.sites:,}. Cases: {count.shown_cases}."
    )
    if yearless := sum(day.startswith("--") for day in mentions["date"].dropna()):
        say(f"Dates with no year: {yearless:,}, written as --MM-DD. Give --year or --date to complete them.")


def _say_some(messages: list[str]) -> None:
    for message in messages[:MOST_MESSAGES]:
        say(message)
    if len(messages) > MOST_MESSAGES:
        say(f"... and {len(messages) - MOST_MESSAGES:,} more like these.")
