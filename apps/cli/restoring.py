"""Commands: undoing a deletion in Label Studio."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated

import typer

from apps.cli.options import WorkspaceFolder, say
from geocore.errors import InputError
from geocore.formats import write_rows

commands = typer.Typer()


@commands.command()
def deletions(
    confirm: Annotated[
        str | None, typer.Option(metavar="PROJECT", help="This deletion was meant. Let retraining go on.")
    ] = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """List the deleted projects and mass deletions that await a decision, or confirm one."""
    from geocore.workspace import Workspace, deletions
    from geocore.workspace.projects import list_projects
    from ml_backend.running import NotRunningError, Servers

    opened = Workspace(workspace)
    with suppress(NotRunningError):
        (servers := Servers.find(opened)).backend("/connect", {})
        with opened.sessions() as session:
            projects = list_projects(session)
        for project in projects:
            servers.synchronise(project.id)
    with opened.sessions.begin() as session:
        if confirm is not None:
            if not (meant := deletions.deletion_in(session, deletions.find_damaged(session, confirm))):
                raise InputError(
                    f"No deletion in {confirm} awaits a decision. `geoanno deletions` lists those that do."
                )
            deletions.confirm(session, meant)
            say(f"{meant.project.name}: the deletion is confirmed.")
        waiting = deletions.waiting_deletions(session)
    write_rows(
        {"project": project.name, "id": project.id, "whole_project": bool(project.deleted_at)}
        | {"tasks": tasks, "annotations": annotations, "at": f"{at:%FT%TZ}", "retraining_paused": project.paused}
        for project, tasks, annotations, at in waiting
    )
    say(
        "Bring one back with `geoanno undelete PROJECT`, or accept it with `geoanno deletions --confirm PROJECT`."
        if waiting
        else "No deletion awaits a decision."
    )


@commands.command()
def undelete(
    project: Annotated[str, typer.Argument(help="The title or id that it has or had in Label Studio.")],
    since: Annotated[
        datetime | None,
        typer.Option(
            formats=["%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S%z"],
            help="Also small and confirmed deletions from this local time on.",
        ),
    ] = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Bring back a deleted project, or its mass-deleted tasks and annotations. Running it again adds nothing twice."""
    from geocore.workspace import Workspace
    from geocore.workspace.deletions import find_damaged
    from ml_backend import undeleting
    from ml_backend.running import Servers

    servers = Servers.find(Workspace(workspace))
    servers.backend("/connect", {})
    with servers.workspace.sessions() as session:
        found = find_damaged(session, project)
    restored = undeleting.undelete(servers, found.id, since and since.astimezone(UTC).replace(tzinfo=None), say)
    write_rows([restored._asdict()])
    if not (restored.tasks or restored.annotations or since):
        say("Nothing was waiting to be restored. For small or confirmed deletions, give --since.")
