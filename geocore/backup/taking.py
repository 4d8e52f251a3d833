"""Takes a backup without stopping anyone.

GeoAnno's database is copied first, then Label Studio's, then the files. Whatever a row names was written before the
row, so it is in the backup too.
"""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from fnmatch import fnmatch
from pathlib import Path

from filelock import FileLock

from geocore.backup import archive
from geocore.backup.databases import DATABASES, LABEL_STUDIO, copy_sqlite, on_postgresql
from geocore.errors import InputError
from geocore.formats.output import replacing
from geocore.workspace import Workspace
from geocore.workspace.locks import lock

SNAPSHOTS, LOCK = "snapshots", "backup.lock"
# What belongs to the folder and not to the work in it. A backup leaves it out, and a restore leaves it in place.
STAYING = ("logs", "locks", SNAPSHOTS, "lost+found", "geoanno-backup-*.zip", "*.lock", ".draft-*")
PASSING = ("running.json", ".*.checkpoint")
SQLITE_SIDE_FILES = ("*.sqlite3-wal", "*.sqlite3-shm", "*.sqlite3-journal")
MOST_PASSES = 20


def back_up(workspace: Workspace, path: Path) -> bool:
    """`path` appears whole or not at all. False if Label Studio's data is not in the workspace, and so not in it."""
    remote = on_postgresql(workspace)
    with replacing(path) as draft, FileLock(workspace.folder / LOCK):
        taken, copy = datetime.now().astimezone(), draft.with_name("workspace")
        copy.mkdir()
        with lock(workspace, "undelete"):  # it changes both databases, and they must agree on whether it has
            for database in DATABASES:
                if database in remote:
                    database.dump(copy)
                elif (workspace.folder / database.sqlite).exists():
                    copy_sqlite(workspace.folder / database.sqlite, copy / database.sqlite)
        _copy_files(workspace.folder, copy)
        has_label_studio = LABEL_STUDIO.is_in(copy) and not workspace.attachment
        archive.pack(copy, draft, taken)
    return has_label_studio


def size_of(workspace: Workspace) -> int:
    """In bytes, before compression."""
    files = sum(size for _, _, size in _list_files(workspace.folder))
    return files + sum(database.size() for database in on_postgresql(workspace))


def matches(path: Path, patterns: tuple[str, ...]) -> bool:
    return any(fnmatch(path.name, pattern) for pattern in patterns)


def _list_files(folder: Path) -> Iterator[tuple[Path, int, int]]:
    """Each with its inode and size. None is opened: closing a SQLite file would drop this process's locks on it."""
    for path in folder.iterdir():
        with suppress(FileNotFoundError):
            if matches(path, STAYING + PASSING + SQLITE_SIDE_FILES):
                continue
            if path.is_dir():
                yield from _list_files(path)
            elif path.is_file():
                yield path, (status := path.stat()).st_ino, status.st_size


def _copy_files(folder: Path, copy: Path) -> None:
    """Again and again, what was replaced meanwhile, so that no model has files of two trainings."""
    databases = {folder / database.sqlite for database in DATABASES}
    copied: set[tuple[Path, int]] = set()
    try:
        for _ in range(MOST_PASSES):
            present = {(path, inode) for path, inode, _ in _list_files(folder) if path not in databases}
            if present == copied:
                return
            for path, _ in copied - present:
                (copy / path.relative_to(folder)).unlink()
            copied &= present
            for path, inode in present - copied:
                (target := copy / path.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
                with suppress(FileNotFoundError):
                    (copy_sqlite if path.suffix == ".sqlite3" else shutil.copyfile)(path, target)
                    copied.add((path, inode))
    except PermissionError as error:
        raise InputError(f"{error.filename} cannot be read. Back up as the user who runs GeoAnno.") from error
    raise InputError(f"The files in {folder} keep changing. Back up again in a moment.")
