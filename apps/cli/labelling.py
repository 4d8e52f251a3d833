"""Commands on a workspace: status, import, export and versions."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from apps.cli.options import Columns, Output, WorkspaceFolder, say
from geocore.bootstrap.provenance import is_suggested
from geocore.errors import InputError
from geocore.formats import read_records, write_records, write_rows

if TYPE_CHECKING:
    from geocore.workspace.tables import Project

ProjectName = Annotated[str, typer.Argument(help="Its title in Label Studio, or its id.")]


def status(
    as_json: Annotated[bool, typer.Option("--json", help="For scripts.")] = False,
    show_token: Annotated[bool, typer.Option("--show-token", help="Add Label Studio's Authorization header.")] = False,
    workspace: WorkspaceFolder = None,
) -> None:
    """Show the addresses and projects. Exits with 0 once all is ready, and with 1 until then."""
    from geocore.workspace import Workspace
    from geocore.workspace.projects import list_projects, project_keys
    from geocore.workspace.versions import version_name
    from ml_backend.running import NotRunningError, Servers

    try:
        servers = Servers.find(opened := Workspace(workspace))
        if not servers.are_up():
            raise NotRunningError(opened)
    except InputError as error:
        say(str(error))
        raise typer.Exit(1) from error
    with opened.sessions() as session:
        known = project_keys(list_projects(session))
    projects = {
        name: {
            "id": p.id,
            "model_version": None if p.served_version is None else version_name(p.served_version),
            "retraining_paused": p.paused,
        }
        for name, p in known.items()
        if opened.follows(p.id)
    }
    _tell_of_pauses(known.values())
    token = {"authorization": servers.label_studio.authorization()} if show_token else {}
    servers_json: dict[str, Any] = {
        "label_studio": {"url": servers.addresses.public_label_studio, **token},
        "dashboard": {"url": servers.addresses.public_dashboard},
        "backend": {"url": servers.addresses.backend},
    }
    if as_json:
        typer.echo(json.dumps(servers_json | {"projects": projects}, ensure_ascii=False))
        return
    for name, server in servers_json.items():
        typer.echo(f"{name.replace('_', ' ').title():14}{'  '.join(server.values())}")
    for name, project in projects.items():
        typer.echo(f"Project {project['id']:<6}{name}: {project['model_version'] or 'not served by GeoAnno'}")


def import_files(
    project: ProjectName,
    files: Annotated[list[str], typer.Argument(help="Files of texts, or - for standard input.")],
    column: Columns = None,
    annotations: Annotated[bool, typer.Option("--annotations", help="Take the files' spans as submitted.")] = False,
    workspace: WorkspaceFolder = None,
) -> None:
    """Add texts to a project as pre-annotated tasks. Importing a file again adds nothing twice."""
    from geocore.workspace import Workspace
    from ml_backend.importing import import_records

    opened = Workspace(workspace)
    batches = [(file, list(read_records(file, column or ()))) for file in files]  # a bad file stops all, up front
    for file, records in batches:
        if not any(record.text.strip() for record in records):
            raise InputError(f"{file}: there is no text in it. Check the file and --column.")
        if annotations and not any(record.spans for record in records):
            raise InputError(f"{file}: there are no spans in it. Leave out --annotations.")
    for file, records in batches:
        added = import_records(opened, project, records, Path(file).name, annotations, say)
        empty = sum(not record.text.strip() for record in records)
        write_rows([{"file": file, "added": added, "already_there": len(records) - empty - added, "empty": empty}])
        if not annotations and any(record.spans and not is_suggested(record) for record in records):
            say(f"{file} has spans, which were not imported. With --annotations they count as submitted labels.")


def export(
    project: ProjectName,
    output: Output = None,
    every: Annotated[bool, typer.Option("--all", help="Every annotation, even if disputed or set aside.")] = False,
    workspace: WorkspaceFolder = None,
) -> None:
    """Write a project's submitted labels, a record a task."""
    from geocore.quality.submissions import settled
    from geocore.workspace import Workspace
    from geocore.workspace.projects import exported, find_project, submissions
    from ml_backend.running import NotRunningError, Servers

    opened = Workspace(workspace)
    try:
        servers = Servers.find(opened)
        servers.backend("/connect", {})
        with opened.sessions() as session:
            servers.synchronise(find_project(session, project).id)
    except NotRunningError:
        say("GeoAnno is not running, so these are the labels as it last saw them.")
    with opened.sessions() as session:
        project_id = find_project(session, project).id
        submitted = submissions(session, project_id)
        chosen = submitted if every else list(settled(submitted).values())
        write_records(exported(session, project_id, chosen), output)
    if left_out := sorted({s.task_id for s in submitted} - {s.task_id for s in chosen}):
        shown = ", ".join(map(str, left_out[:20])) + ("…" if len(left_out) > 20 else "")
        say(f"Left out as disputed, malformed or sent back: task {shown}. --all writes every annotation.")


def versions(
    project: ProjectName,
    pin: Annotated[int | None, typer.Option(help="Roll back to this version, and stay. 0 is the shipped one.")] = None,
    unpin: Annotated[bool, typer.Option("--unpin", help="Let retraining go on.")] = False,
    workspace: WorkspaceFolder = None,
) -> None:
    """List a project's model versions with their scores, or roll back."""
    from geocore.workspace import Workspace, versions
    from geocore.workspace.projects import find_project
    from ml_backend.running import NotRunningError, Servers

    if pin is not None and unpin:
        raise InputError("Give --pin or --unpin, not both.")
    opened = Workspace(workspace)
    with opened.sessions.begin() as session:
        found = find_project(session, project)
        if pin is not None:
            versions.pin(session, found, pin)
        elif unpin:
            versions.unpin(found)
        rows = versions.history(opened, session, found)
    with suppress(NotRunningError):
        Servers.find(opened).synchronise(found.id)
    _tell_of_pauses([found])
    write_rows(rows)


def _tell_of_pauses(projects: "Iterable[Project]") -> None:
    from geocore.workspace.deletions import PAUSED

    for project in projects:
        if project.paused:
            say(f"{project.name}: {PAUSED}")
