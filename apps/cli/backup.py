"""Commands: backup, restore and snapshots."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from apps.cli.options import WorkspaceFolder, say
from geocore.errors import InputError
from geocore.formats import write_rows

commands = typer.Typer()


@commands.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The .zip file to write, or a folder for a dated one.")] = Path(),
    workspace: WorkspaceFolder = None,
) -> None:
    """Save a whole workspace in one file, while people carry on working."""
    from geocore.backup.archive import is_backup
    from geocore.backup.taking import back_up
    from geocore.workspace import Workspace

    opened = Workspace(workspace)
    if file.is_dir():
        file /= f"geoanno-backup-{datetime.now():%Y%m%d-%H%M%S}.zip"
    if file.resolve().is_relative_to(opened.folder):
        raise InputError(f"{file} is inside the workspace, and would be lost with it. Choose a place outside.")
    if file.exists():
        if not is_backup(file):
            raise InputError(f"{file} exists and is not a backup, so it is not replaced. Choose another name.")
        file.chmod(0o600)  # its successor takes this mode
    elif file.suffix.lower() != ".zip":
        raise InputError(f"There is no folder {file}. Make it first, or give a file's name that ends in .zip.")
    if not back_up(opened, file):
        say("Label Studio's accounts, drafts and uploads are not in this workspace, so they are not in the backup.")
    say("The backup holds all texts and passwords, unencrypted. Keep it private, and on another disk.")
    write_rows([{"file": str(file.resolve()), "bytes": file.stat().st_size}])


@commands.command()
def restore(
    source: Annotated[Path, typer.Argument(help="A file from `geoanno backup`, or a path from `geoanno snapshots`.")],
    workspace: WorkspaceFolder = None,
) -> None:
    """Restore a backup or a snapshot into a new folder, or over a stopped workspace. What was there is kept."""
    from geocore.backup import restoring
    from geocore.workspace import workspace_folder

    folder = workspace_folder(workspace)
    if aside := restoring.restore(source, folder):
        say(f"What was there is now in {aside}. To go back to it, restore that path.")
        say("Accounts, passwords and roles are as they were in the backup. Remove again anyone who has left since.")
    say(f"Restored into {folder}. Start it with `geoanno up`.")


@commands.command()
def snapshots(workspace: WorkspaceFolder = None) -> None:
    """List the daily snapshots, and what restores have set aside, the newest first."""
    from geocore.backup.snapshots import DAILY, SET_ASIDE, last_failure, list_snapshots
    from geocore.workspace import Workspace, workspace_folder

    folder = workspace_folder(workspace)
    found = [(snapshot, kind) for kind in (DAILY, SET_ASIDE) for snapshot in list_snapshots(folder, kind)]
    if not found:  # only then must the workspace open: a damaged one is when snapshots are needed
        Workspace(folder)
        say("There is no snapshot yet. One is taken on each day that GeoAnno runs, two minutes after it starts.")
    if failure := last_failure(folder):
        say(f"The last snapshot was not taken. {failure}")
    write_rows(
        {"taken": one.taken.isoformat(timespec="seconds"), "kind": kind, "bytes": one.size, "path": str(one.path)}
        for one, kind in sorted(found, reverse=True)
    )
