import shutil
from datetime import UTC, datetime, timedelta
from time import tzset

import pytest

from benchmarks.stack import wait_for
from geocore.backup import snapshots
from geocore.backup.snapshots import STAMP, daily_snapshots, last_failure, take_if_due, worth_keeping
from tests.backup.contents import investigations


@pytest.fixture(autouse=True)
def noon():
    """A time zone in which midnight is hours away."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", f"NOON{datetime.now(UTC).hour - 12}")
        tzset()
        yield
    tzset()


def pretend(workspace, *times):
    (workspace.folder / "snapshots").mkdir(exist_ok=True)
    for time in times:
        (workspace.folder / "snapshots" / f"daily-{time.astimezone(UTC):{STAMP}}.zip").write_text("ten bytes.")


def leave_free(monkeypatch, size):
    usage = shutil.disk_usage(".")._replace(free=size)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)


def test_a_snapshot_comes_unasked_on_each_new_day_and_can_be_restored(geoanno, workspace, tmp_path, monkeypatch):
    last_night = datetime.now().replace(hour=0, minute=0, second=0) - timedelta(minutes=1)
    pretend(workspace, last_night)
    (abandoned := workspace.folder / "snapshots" / ".draft-killed").mkdir()
    monkeypatch.setattr(snapshots, "FIRST_LOOK_SECONDS", 0)
    monkeypatch.setattr(snapshots, "LOOK_SECONDS", 10**6)
    snapshots.take_daily(workspace)
    wait_for(lambda: len(daily_snapshots(workspace.folder)) == 2)
    assert take_if_due(workspace) and not abandoned.exists()

    rows = geoanno("snapshots", "--workspace", workspace.folder)[1]
    assert len({row["taken"][:10] for row in rows}) == len(rows) == 2, "one a day"
    assert geoanno("restore", rows[0]["path"], "--workspace", tmp_path / "new")[0] == 0
    assert investigations(tmp_path / "new") == ["一月"]


def test_seven_days_and_four_weeks_are_kept_as_far_as_they_fit(workspace):
    for day in range(60):
        pretend(workspace, datetime(2026, 1, 1, 9) + timedelta(days=day))
        present = daily_snapshots(workspace.folder)
        for snapshot in set(present).difference(worth_keeping(present, 1000)):
            snapshot.path.unlink()
    kept = daily_snapshots(workspace.folder)
    assert [f"{one.taken:%m%d}" for one in kept] == "0301 0228 0227 0226 0225 0224 0223 0216 0209 0202 0126".split()
    assert (worth_keeping(kept, 35), worth_keeping(kept, 0)) == (kept[:3], kept[:1])


def test_only_daily_snapshots_are_removed_and_never_the_new_one(workspace):
    pretend(workspace, *(datetime.now() + timedelta(weeks=week) for week in range(1, 20)))
    (theirs := workspace.folder / "snapshots" / "daily-to-keep.zip").touch()
    assert take_if_due(workspace)
    kept = daily_snapshots(workspace.folder)
    assert len(kept) == 11 and kept[-1].size > 10 and theirs.exists()


def test_a_snapshot_leaves_room_on_the_disk_and_says_why_it_was_not_taken(geoanno, workspace, monkeypatch):
    pretend(workspace, datetime(2026, 1, 1))
    leave_free(monkeypatch, 400_000_000)
    assert not take_if_due(workspace)
    _, rows, said = geoanno("snapshots", "--workspace", workspace.folder)
    assert len(rows) == 1 and "which has 400. Free some" in said
    leave_free(monkeypatch, 600_000_000)
    assert take_if_due(workspace)
    assert (len(daily_snapshots(workspace.folder)), last_failure(workspace.folder)) == (2, None)
