"""Puts a backup in a workspace's place, and keeps what was there.

All is unpacked and tried before anything changes. From then until the end, the folder RESTORING keeps the workspace
from being opened, so a kill never leaves a mixture that could be started.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from geocore.backup import archive
from geocore.backup.databases import DATABASES, Database, note_in_use, noted_in_use
from geocore.backup.snapshots import SET_ASIDE, new_path
from geocore.backup.taking import LOCK, PASSING, STAYING, matches
from geocore.errors import InputError
from geocore.workspace import RESTORING, Workspace

SIGNS_OF_A_WORKSPACE = {"workspace.json", "secrets.json", "geoanno.sqlite3", "label-studio"}


def restore(source: Path, folder: Path) -> Path | None:
    """`source` is a backup, or what an earlier restore set aside. Returns where this one set things aside, if any."""
    if not _is_set_aside(source):
        archive.read_manifest(source)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        _check_folder(folder)
        with _stopped(folder), _scratch(folder) as scratch:
            _unpack(source, new := scratch / "new")
            on_postgresql = _check_databases(source, new)
            for database in on_postgresql:
                _check_ours(database, folder)
                database.load(new, rehearsal=True)
            if on_postgresql:  # the backup's own note names the databases that it came from
                note_in_use(new, on_postgresql)
            aside = _clear(folder, scratch, on_postgresql)
            for database in on_postgresql:
                database.load(new)
                (new / database.script).unlink()
            _move_contents(new, folder)
            shutil.rmtree(folder / RESTORING)
        workspace = Workspace(folder)
        for part in workspace.label_studio, workspace.logs, workspace.models:
            part.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot be written ({error.strerror}). Mend that, and restore again.") from error
    return aside


def _is_set_aside(source: Path) -> bool:
    return source.is_dir() and source.name.startswith(SET_ASIDE)


def _check_folder(folder: Path) -> None:
    """Two signs will do, since a workspace that needs restoring may have lost some."""
    names = {path.name for path in _contents(folder)}
    if names and len(names & SIGNS_OF_A_WORKSPACE) < 2 and not (folder / RESTORING).exists():
        raise InputError(f"{folder} is not a workspace, and not empty. Choose a new folder with --workspace.")
    if mounted := next(filter(os.path.ismount, _contents(folder)), None):
        raise InputError(f"{mounted} is a mount point, so it cannot be set aside. Restore to a new --workspace.")


def _contents(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if not matches(path, (*STAYING, RESTORING))]


def _move_contents(folder: Path, target: Path) -> None:
    for path in _contents(folder):
        path.rename(target / path.name)


@contextmanager
def _stopped(folder: Path) -> Iterator[None]:
    """Tries every lock there is, and holds those at the top, so that nothing starts meanwhile either."""
    at_top = {folder / "up.lock", folder / LOCK, *folder.glob("*.lock")}
    with ExitStack() as held:
        try:
            for lock in folder.glob("*/**/*.lock"):
                with FileLock(lock, timeout=0):
                    pass
            for lock in at_top:
                held.enter_context(FileLock(lock, timeout=0))
        except Timeout:
            raise InputError(
                f"GeoAnno is running in {folder}. Stop it first, or restore to another --workspace."
            ) from None
        yield


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """Under one name, so that what a killed restore left is cleared by the next."""
    shutil.rmtree(scratch := folder / ".draft-restore", ignore_errors=True)
    scratch.mkdir(mode=0o700)
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch)


def _unpack(source: Path, folder: Path) -> None:
    if _is_set_aside(source):
        shutil.copytree(source, folder, ignore=shutil.ignore_patterns(*STAYING, *PASSING))
    else:
        archive.unpack(source, folder)
    _secure(folder)


def _secure(folder: Path) -> None:
    """Private, and on the disk before the power can fail."""
    for path in folder.rglob("*"):
        path.chmod(0o700 if path.is_dir() else 0o600)
        if path.is_file():
            with path.open("rb+") as file:
                os.fsync(file)


def _check_databases(source: Path, unpacked: Path) -> list[Database]:
    """Those that go to PostgreSQL. Each goes back to the kind of database that it came from."""
    for database in DATABASES:
        is_script = (unpacked / database.script).exists()
        if database.is_in(unpacked) and is_script != bool(database.url):
            remedy = f"Set {database.variable} to an empty database" if is_script else f"Unset {database.variable}"
            kind = "PostgreSQL" if is_script else "SQLite"
            raise InputError(f"In {source}, {database.owner}'s database is {kind}. {remedy}, and restore again.")
    return [database for database in DATABASES if (unpacked / database.script).exists()]


def _check_ours(database: Database, folder: Path) -> None:
    if database.has_clients():
        raise InputError(f"The database at {database.variable} is in use. Stop what uses it, or name an empty one.")
    ours = [(noted_in_use(place) or {}).get(database.variable) for place in (folder, folder / RESTORING)]
    if database.address not in ours and database.has_tables():
        raise InputError(f"The database at {database.variable} has tables that are not {folder}'s. Name an empty one.")


def _clear(folder: Path, scratch: Path, on_postgresql: Sequence[Database]) -> Path | None:
    """Marks the folder, and sets its contents aside. After a kill, it carries on from where it was."""
    mark, old = folder / RESTORING, folder / RESTORING / "old"
    if not mark.exists():
        (dumps := scratch / RESTORING / old.name).mkdir(mode=0o700, parents=True)
        for database in filter(Database.has_tables, on_postgresql):
            database.dump(dumps)
        (scratch / RESTORING).rename(mark)
    if on_postgresql:  # for the next run, if this one is killed
        note_in_use(mark, on_postgresql)
    if not old.exists():  # all was set aside before the kill, so this is part of a backup
        _move_contents(folder, scratch)
        return None
    _move_contents(folder, old)
    if not _contents(old):
        old.rmdir()
        return None
    return Path(shutil.move(old, new_path(folder, SET_ASIDE)))  # snapshots may be linked to another disk
