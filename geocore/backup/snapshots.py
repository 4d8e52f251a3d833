"""The backups that a workspace keeps in itself: one a day, and what each restore set aside."""

import logging
import shutil
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from geocore.backup.databases import note_in_use
from geocore.backup.taking import SNAPSHOTS, back_up, size_of
from geocore.errors import InputError
from geocore.workspace import Workspace

log = logging.getLogger(__name__)
DAILY, SET_ASIDE, FAILURE, STAMP = "daily", "before-restore", "failure.txt", "%Y%m%dT%H%M%S.%fZ"
DAYS_KEPT, WEEKS_KEPT = 7, 4
SHARE_OF_ROOM, SPARE_BYTES = 0.2, 500_000_000
FIRST_LOOK_SECONDS, LOOK_SECONDS, RETRY_SECONDS = 120, 60, 1200


class Snapshot(NamedTuple):
    taken: datetime
    path: Path

    @property
    def size(self) -> int:
        return sum(path.stat().st_size for path in (self.path, *self.path.rglob("*")) if path.is_file())


def new_path(folder: Path, kind: str, suffix: str = "") -> Path:
    (folder / SNAPSHOTS).mkdir(mode=0o700, exist_ok=True)
    return folder / SNAPSHOTS / f"{kind}-{datetime.now(UTC):{STAMP}}{suffix}"


def list_snapshots(folder: Path, kind: str) -> list[Snapshot]:
    """The newest first. A file that someone has renamed is theirs, and is neither listed nor removed."""
    found = []
    for path in (folder / SNAPSHOTS).glob(f"{kind}-*"):
        with suppress(ValueError):
            taken = datetime.strptime(path.name.removesuffix(".zip"), f"{kind}-{STAMP}")
            found.append(Snapshot(taken.replace(tzinfo=UTC).astimezone(), path))
    return sorted(found, reverse=True)


def daily_snapshots(folder: Path) -> list[Snapshot]:
    return list_snapshots(folder, DAILY)


def last_failure(folder: Path) -> str | None:
    """Why the last daily snapshot was not taken, if it was not."""
    with suppress(FileNotFoundError):
        return (folder / SNAPSHOTS / FAILURE).read_text("utf-8") or "The disk was full. Free some room."
    return None


def take_daily(workspace: Workspace) -> None:
    """In a thread, for as long as this process lives."""
    threading.Thread(target=_watch, args=[workspace], name="snapshots", daemon=True).start()


def _watch(workspace: Workspace) -> None:
    with suppress(InputError):  # a full disk is reported with the first snapshot
        note_in_use(workspace.folder)
    time.sleep(FIRST_LOOK_SECONDS)
    while True:  # it looks at the calendar, since a laptop's timers stop while it sleeps
        time.sleep(LOOK_SECONDS if take_if_due(workspace) else RETRY_SECONDS)


def take_if_due(workspace: Workspace) -> bool:
    """False if today's snapshot could not be taken."""
    failure = workspace.folder / SNAPSHOTS / FAILURE
    try:
        with FileLock(workspace.folder / "snapshots.lock"):
            if all(snapshot.taken.date() != date.today() for snapshot in daily_snapshots(workspace.folder)):
                _take(workspace)
            failure.unlink(missing_ok=True)
    except Exception as error:
        log.warning("Today's snapshot was not taken. %s", error, exc_info=not isinstance(error, InputError))
        with suppress(OSError):
            failure.write_text(str(error), "utf-8")
        return False
    return True


def _take(workspace: Workspace) -> None:
    path = new_path(workspace.folder, DAILY, ".zip")
    for abandoned in path.parent.glob(".draft-*"):
        shutil.rmtree(abandoned)
    needed = 2 * size_of(workspace) + SPARE_BYTES  # at worst, a copy and its zip
    if (free := shutil.disk_usage(path.parent).free) < needed:
        raise InputError(
            f"It needs {needed / 1e6:,.0f} MB free in {path.parent}, which has {free / 1e6:,.0f}. Free some."
        )
    back_up(workspace, path)
    # Today's comes first even if the clock was once ahead.
    snapshots = sorted(daily_snapshots(workspace.folder), key=lambda snapshot: snapshot.path != path)
    room = shutil.disk_usage(path.parent).free + sum(snapshot.size for snapshot in snapshots)
    for snapshot in set(snapshots).difference(worth_keeping(snapshots, SHARE_OF_ROOM * room)):
        snapshot.path.unlink()


def worth_keeping(snapshots: Sequence[Snapshot], most_bytes: float) -> list[Snapshot]:
    """Of these, newest first: the last few, and before them each week's first, as far as they fit. Always the newest.

    They are counted and not aged, so a machine that was off for a year keeps what it had.
    """
    weekly = {snapshot.taken.isocalendar()[:2]: snapshot for snapshot in snapshots[DAYS_KEPT:]}
    wanted = [*snapshots[:DAYS_KEPT], *list(weekly.values())[:WEEKS_KEPT]]
    fitting = sum(total <= most_bytes for total in accumulate(snapshot.size for snapshot in wanted))
    return wanted[: max(fitting, 1)]
