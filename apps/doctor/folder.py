"""Checks the workspace's folder, even if it is missing or does not open."""

import os
import shlex
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from apps.doctor.findings import Status, Verdicts
from geocore.errors import InputError
from geocore.workspace import RESTORING, Workspace

RESTORE = "Restore a backup with `geoanno restore`; `geoanno snapshots` lists the daily ones."
SECRETS = "secrets.json", "attachment.json"
PRIVATE = *SECRETS, "geoanno.sqlite3", "label-studio", "logs", "models", "snapshots"
AMPLE_BYTES = 3_000_000_000
OLDEST_SNAPSHOT, SECONDS_TO_TAKE_ONE = timedelta(days=2), 3600


def workspace(place: Path) -> Verdicts:
    if not os.access(nearest := _nearest(place), os.X_OK) and nearest.is_dir():
        raise InputError(f"{nearest} is not yours to read. Run this as the user who runs GeoAnno.")
    if not any(os.path.lexists(place / name) for name in ("workspace.json", "secrets.json", RESTORING)):
        yield Status.NOTE, f"There is none in {place} yet. `geoanno up` makes one."
        return
    if not (place / "workspace.json").exists() and not (place / RESTORING).exists():
        raise InputError(f"{place} has lost its workspace.json. `geoanno up` writes it again.")
    with _readable(place / "workspace.json"):
        opened = Workspace(place)
    with _readable(opened.secrets_file):
        _ = opened.secrets
    with _readable(opened.attachment_file):
        _ = opened.attachment
    yield Status.OK, f"{place} opens."


@contextmanager
def _readable(file: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, TypeError, KeyError):  # the reason might quote a secret
        raise InputError(f"{file} is missing, damaged or not yours to read. {RESTORE}") from None


def permissions(place: Path) -> Verdicts:
    nearest = _nearest(place)
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file. Choose another --workspace.")
    if not os.access(nearest, os.R_OK | os.W_OK | os.X_OK):
        raise InputError(f"You cannot write in {nearest}. Run GeoAnno as its owner, or choose another --workspace.")
    private = [path for name in PRIVATE if (path := place / name).exists()]
    if foreign := [path for path in private if not os.access(path, os.R_OK | os.W_OK)]:
        raise InputError(f"You cannot write {foreign[0]}. Give the whole workspace to the user who runs GeoAnno.")
    if exposed := [path for path in private if _is_shared(path) and (path.name in SECRETS or _is_shared(place))]:
        raise InputError(f"Other users have rights to secrets or texts. Run: chmod go= {shlex.join(map(str, exposed))}")
    yield Status.OK, f"You can write in {nearest}{', and its secrets and texts are yours alone' if private else ''}."


def _is_shared(path: Path) -> bool:
    return os.name == "posix" and bool(path.stat().st_mode & 0o077)


def disk(place: Path) -> Verdicts:
    from geocore.backup.snapshots import SPARE_BYTES

    free = shutil.disk_usage(nearest := _nearest(place)).free
    room = f"{free / 1e9:,.1f} GB is free in {nearest}."
    if free < SPARE_BYTES:
        raise InputError(f"Only {room} Free some: no snapshot is taken, and saving labels may soon fail.")
    yield (Status.OK, room) if free > AMPLE_BYTES else (Status.NOTE, f"Only {room} Free some soon.")


def snapshots(place: Path) -> Verdicts:
    from geocore.backup.databases import DATABASES
    from geocore.backup.snapshots import daily_snapshots, last_failure
    from ml_backend.running import RUNNING

    if any(database.url for database in DATABASES) and not all(map(shutil.which, ["pg_dump", "psql"])):
        raise InputError("Backups from PostgreSQL need pg_dump and psql. Install its client (postgresql-client).")
    if failure := last_failure(place):
        raise InputError(f"The last one was not taken. {failure}")
    ages = [datetime.now(UTC) - snapshot.taken for snapshot in daily_snapshots(place)]
    last = f"The last is {ages[0] / timedelta(hours=1):,.0f} h old." if ages else "There is none yet."
    if ages and ages[0] < OLDEST_SNAPSHOT:
        yield Status.OK, last
    elif (place / RUNNING).exists() and time.time() - (place / RUNNING).stat().st_mtime > SECONDS_TO_TAKE_ONE:
        raise InputError(f"{last} One is due each day. Run `geoanno backup` now, and start GeoAnno again.")
    else:
        yield Status.NOTE, f"{last} One is taken on each day that GeoAnno runs."


def _nearest(place: Path) -> Path:
    return next(filter(os.path.exists, [place, *place.parents]))
