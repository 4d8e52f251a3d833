"""`geoanno quality`: the dashboard's figures, for a project or a file."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from apps.cli.options import Columns, WorkspaceFolder, say
from geocore.errors import InputError
from geocore.formats import READERS, write_rows
from geocore.formats.output import open_output
from geocore.formats.source import STANDARD_STREAM

if TYPE_CHECKING:
    from geocore.quality.report import Report

commands = typer.Typer()
TERMINAL_ROWS, TERMINAL_COLUMNS = 10, 9


class Language(StrEnum):
    EN = "en"
    ZH = "zh"


@commands.command()
def quality(
    source: Annotated[str, typer.Argument(metavar="INPUT_OR_PROJECT", help="Labelled records, or a project's name.")],
    as_json: Annotated[bool, typer.Option("--json", help="Every figure, as one JSON object.")] = False,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A report: .xlsx, .html or .json.")] = None,
    gate: Annotated[bool, typer.Option("--gate", help="Exit with 1 if a batch fails.")] = False,
    key: Annotated[list[str] | None, typer.Option(help="A key label and its least coverage: PLT=0.9.")] = None,
    limit: Annotated[list[str] | None, typer.Option(help="A problem and its greatest share: edge=0.02.")] = None,
    suspects: Annotated[
        bool | None, typer.Option(help="Rank suspect labels.", show_default="yes, unless only --gate is asked")
    ] = None,
    cross_validate: Annotated[
        bool, typer.Option("--cross-validate", help="Judge labels by models of your other records, not a shipped one.")
    ] = False,
    curve: Annotated[bool, typer.Option("--curve", help="Draw a project's learning curve anew.")] = False,
    language: Annotated[Language, typer.Option(help="Of the tables and reports.")] = Language.EN,
    column: Columns = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Check labels: the gate, coverage, agreement, suspect labels, people and models."""
    from geocore.quality import documents
    from geocore.quality.policy import parse_choices
    from geocore.quality.report import file_report
    from geocore.quality.wording import Wording

    writers = {".xlsx": documents.to_excel, ".html": documents.to_html, ".json": documents.to_json}
    if output and output.suffix.lower() not in writers:
        raise InputError(f"{output}: the name must end in one of {', '.join(writers)}.")
    if output and output.resolve() == Path(source).resolve():
        raise InputError(f"{output} is the input. Write the report to another file.")
    chosen = parse_choices(key or (), limit or ())
    search = bool(as_json or output or not gate) if suspects is None else suspects
    suffix = Path(source).suffix.lower()
    if source == STANDARD_STREAM or suffix in READERS or (suffix and Path(source).is_file()):
        if curve:
            raise InputError("--curve is for projects. For a file, use `geoanno compare --curve`.")
        report = file_report(source, column or [], chosen, search, cross_validate, say)
    else:
        report = _of_project(source, workspace, chosen, search, cross_validate, curve)
    wording = Wording(language.value)
    if search and not report["judge"] and report["annotations"]:
        say("There are too few labelled records to look for suspect labels among them.")
    if output:
        with open_output(output) as file:
            file.write(writers[output.suffix.lower()](report, wording))
    if as_json:
        write_rows([report])
    elif not output:
        _print(report, language.value)
    if gate and not report["passed"]:
        for row in (row for row in report["gate"] if row["verdict"] == "failed"):
            reasons = "; ".join(map(wording.reason, row["reasons"]))
            say(f"{wording.batch(row['batch'])}: {wording.term('failed')}. {reasons}")
        raise typer.Exit(1)


def _of_project(
    name: str, folder: Path | None, chosen: dict[str, Any], search: bool, cross_validate: bool, curve: bool
) -> "Report":
    from geocore.quality.policy import Policy, check_keys
    from geocore.workspace import Workspace
    from geocore.workspace.audits import current_audit
    from geocore.workspace.projects import find_project
    from geocore.workspace.studies import Studies
    from ml_backend.reviewing import answering, project_url

    workspace = Workspace(folder)
    if servers := answering(workspace):
        servers.backend("/connect", {})
    else:
        say("GeoAnno is not running, so these are the labels as it last saw them.")
    with workspace.sessions() as session:
        project = find_project(session, name)
    if servers:
        servers.synchronise(project.id)
    check_keys(chosen, project.labels)
    # For this run only: the project is no longer in a session.
    standing = asdict(Policy.of(project.labels, project.policy))
    project.policy = project.policy | {part: standing[part] | chosen[part] for part in chosen}
    studies = Studies(workspace, project, current_audit(workspace, project))
    if curve:
        studies.draw_curve(say)
    ranking = studies.find_suspects(say, cross_validate) if search else studies.suspects()
    return studies.report(ranking, project_url(workspace, project.id))


def _print(report: "Report", language: str) -> None:
    """The head of each table that fits a terminal."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from geocore.quality.documents import readable, sections, summary
    from geocore.quality.wording import Wording

    console, wording = Console(markup=False, highlight=False, emoji=False), Wording(language)
    for section in sections(report, wording):
        columns = [column for column in section.grid if column[0] not in ("link", "where", "text")]
        if len(columns) > TERMINAL_COLUMNS or any(part for _, part in columns):
            continue
        rows = list(section.rows)
        shown = rows[:TERMINAL_ROWS] if "text" in (key for key, _ in section.grid) else rows
        console.print(section.title + (f" ({len(shown)} / {len(rows):,})" if shown != rows else ""), style="bold")
        if section.note:
            console.print(section.note)
        table = Table(
            *(Column(wording.heading(column), overflow="fold") for column in columns),
            box=box.SIMPLE_HEAD,
            show_edge=False,
        )
        for row in shown:
            table.add_row(*(Text(readable(column, row[column])) for column in columns))
        console.print(table, "")
    console.print(summary(report, wording))
