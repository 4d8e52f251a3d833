import json
import random
import resource
import shutil
import signal
import sqlite3
import stat
import subprocess
import sys
import zipfile
from contextlib import closing
from itertools import count

import pytest
from filelock import FileLock

from benchmarks.stack import COMMAND
from geocore import InputError
from geocore.backup import archive, taking
from geocore.backup.restoring import restore
from geocore.formats.output import replacing
from geocore.workspace import Attachment, Workspace
from geocore.workspace.investigations import create_investigation
from tests.backup.contents import close, files, investigations

KILLED_AT_A_STEP = """
import os, signal, sys
from pathlib import Path
from geocore.backup.restoring import restore

steps = []

def hook(event, arguments):
    if event in ("os.rename", "os.rmdir"):
        steps.append(event)
        if len(steps) == int(sys.argv[3]):
            os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(hook)
restore(Path(sys.argv[1]), Path(sys.argv[2]))
"""


def work_on(workspace):
    create_investigation(workspace, "二月")
    (workspace.folder / "places.csv").write_text("later")
    close(workspace)
    return files(workspace.folder)


def test_all_state_and_nothing_else_is_restored_and_only_its_owner_can_read_it(geoanno, workspace, tmp_path):
    state = files(workspace.folder)
    for name in "running.json", "logs/backend.log", "models/.draft-x/new", "snapshots/daily.zip":
        (workspace.folder / name).parent.mkdir(exist_ok=True)
        (workspace.folder / name).touch()
    for _ in range(2):
        code, _, said = geoanno("backup", backup := tmp_path / "backup.zip", "--workspace", workspace.folder)
        assert (code, stat.S_IMODE(backup.stat().st_mode)) == (0, 0o600)
        backup.chmod(0o644)
    assert "accounts, drafts and uploads are not" in said, "there is no Label Studio database here"
    assert {*zipfile.ZipFile(backup).namelist()} == {*state, "geoanno.sqlite3", archive.MANIFEST}

    assert geoanno("restore", backup, "--workspace", new := tmp_path / "新 的" / "workspace")[0] == 0
    assert not [path for path in (new, *new.rglob("*")) if path.stat().st_mode & 0o77 and path.suffix != ".lock"]
    assert (files(new), investigations(new)) == (state, ["一月"])


def test_a_restore_over_a_workspace_can_be_undone(geoanno, workspace, backup):
    where, earlier = ("--workspace", workspace.folder), files(workspace.folder)
    later = work_on(workspace)
    said = geoanno("restore", backup, *where)[2]
    assert (files(workspace.folder), investigations(workspace.folder)) == (earlier, ["一月"])
    [aside] = geoanno("snapshots", *where)[1]
    assert aside["path"] in said
    assert geoanno("restore", aside["path"], *where)[0] == 0
    assert (files(workspace.folder), investigations(workspace.folder)) == (later, ["二月", "一月"])


def test_a_damaged_workspace_is_not_backed_up_but_can_be_restored_over(geoanno, workspace, backup):
    close(workspace)
    with (workspace.folder / "geoanno.sqlite3").open("rb+") as database:
        database.seek(8192)
        database.write(b"\xff" * 8192)
    whole = backup.read_bytes()
    code, _, said = geoanno("backup", backup, "--workspace", workspace.folder)
    assert (code, backup.read_bytes()) == (2, whole) and "geoanno.sqlite3 is damaged" in said
    for name in "workspace.json", "postgresql.json":
        (workspace.folder / name).write_text("{")
    assert geoanno("restore", backup, "--workspace", workspace.folder)[0] == 0
    assert investigations(workspace.folder) == ["一月"]


def test_an_attached_workspace_keeps_its_token_and_says_what_is_not_covered(geoanno, workspace, tmp_path, monkeypatch):
    workspace.attach(theirs := Attachment("http://127.0.0.1:1", "invented", {"7": "2026-01-01"}))
    monkeypatch.setenv("GEOANNO_LABEL_STUDIO_DATABASE_URL", "not ours to open")
    code, _, said = geoanno("backup", tmp_path / "backup.zip", "--workspace", workspace.folder)
    assert code == 0 and "accounts, drafts and uploads are not" in said
    restore(tmp_path / "backup.zip", tmp_path / "new")
    assert Workspace(tmp_path / "new").attachment == theirs


def test_a_backup_holds_whatever_its_mirror_names(workspace, tmp_path, monkeypatch):
    """Between any two of its steps, a label is submitted and mirrored, and a version is promoted."""
    places = workspace.label_studio / "label_studio.sqlite3", workspace.folder / "geoanno.sqlite3"

    def work(number):
        (workspace.models / f"v{number}").touch()
        for place in places:
            with closing(sqlite3.connect(place)) as database:
                database.execute(f"PRAGMA user_version = {number}")

    def copy_then_work(source, target, copy=taking.copy_sqlite):
        copy(source, target)
        work(next(numbers))

    work(next(numbers := count(1)))
    monkeypatch.setattr(taking, "copy_sqlite", copy_then_work)
    taking.back_up(workspace, tmp_path / "backup.zip")
    restore(tmp_path / "backup.zip", new := tmp_path / "new")
    copies = (sqlite3.connect(new / place.relative_to(workspace.folder)) for place in places)
    submitted, mirrored = (copy.execute("PRAGMA user_version").fetchone()[0] for copy in copies)
    assert mirrored < submitted and (new / "models" / f"v{submitted}").exists()


def test_a_model_that_is_replaced_during_a_backup_is_not_mixed(workspace, tmp_path, monkeypatch):
    def train(content):
        with replacing(workspace.folder / "model") as draft:
            draft.mkdir()
            for name in "a", "b", content:
                (draft / name).write_text(content)

    def copy_then_train(source, target, copy=shutil.copyfile):
        copy(source, target)
        if source.parent.name == "model" and target.read_text() == "first":
            train("second")

    train("first")
    monkeypatch.setattr(shutil, "copyfile", copy_then_train)
    taking.back_up(workspace, tmp_path / "backup.zip")
    restore(tmp_path / "backup.zip", tmp_path / "new")
    assert files(tmp_path / "new" / "model") == dict.fromkeys(["a", "b", "second"], b"second")


def test_any_damage_to_a_backup_is_refused_and_changes_nothing(workspace, backup):
    state, whole, rng = files(workspace.folder), backup.read_bytes(), random.Random(0)
    later, refused = work_on(workspace), 0
    flipped = [whole[:at] + bytes([whole[at] ^ 255]) + whole[at + 1 :] for at in rng.sample(range(len(whole)), 60)]
    for number, content in enumerate([b"", b"text", whole[:-30], whole[100:], *flipped]):
        backup.write_bytes(content)
        try:
            restore(backup, new := backup.with_name(str(number)))
            assert files(new) == state, "only a byte that means nothing may pass"
        except InputError:
            with pytest.raises(InputError, match="damaged, cut short or not a GeoAnno backup"):
                restore(backup, workspace.folder)
            refused += 1
    assert refused > 40 and files(workspace.folder) == later


@pytest.mark.parametrize("part", archive.formats())
def test_a_newer_backup_asks_for_an_upgrade(geoanno, tmp_path, part):
    with zipfile.ZipFile(tmp_path / "newer.zip", "w") as newer:
        newer.writestr(archive.MANIFEST, json.dumps({"formats": {part: archive.formats()[part] + 1}}))
    code, _, said = geoanno("restore", tmp_path / "newer.zip", "--workspace", tmp_path / "new")
    assert code == 2 and "Upgrade GeoAnno" in said and not (tmp_path / "new").exists()


def test_other_files_and_folders_are_left_alone(geoanno, workspace, backup, tmp_path):
    (notes := tmp_path / "secrets.json").write_text("mine")
    for arguments, message in [
        (("backup", notes, "--workspace", workspace.folder), "is not a backup"),
        (("backup", workspace.folder, "--workspace", workspace.folder), "inside the workspace"),
        (("backup", tmp_path / "no" / "b.zip", "--workspace", workspace.folder), "cannot be written"),
        (("backup", f"{tmp_path}/backups/", "--workspace", workspace.folder), "There is no folder"),
        (("restore", backup, "--workspace", tmp_path), "not a workspace, and not empty"),
        (("restore", tmp_path / "none.zip", "--workspace", workspace.folder), "cannot be read"),
        (("snapshots", "--workspace", tmp_path), "no workspace"),
    ]:
        code, _, said = geoanno(*arguments)
        assert code == 2 and message in said
    assert notes.read_text() == "mine"


def test_a_restore_refuses_while_a_campaign_trains(workspace, backup):
    with FileLock(workspace.folder / "campaigns/1/round.lock"), pytest.raises(InputError, match="is running"):
        restore(backup, workspace.folder)


def test_a_full_disk_leaves_the_last_backup_and_the_workspace(workspace, backup):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    whole, later = backup.read_bytes(), work_on(workspace)
    for command in "backup", "restore":
        arguments = [*COMMAND, command, backup, "--workspace", workspace.folder]
        done = subprocess.run(arguments, preexec_fn=fill, capture_output=True, text=True)
        assert done.returncode == 2 and "Traceback" not in done.stderr
    assert (backup.read_bytes(), files(workspace.folder)) == (whole, later)
    assert sorted(backup.parent.iterdir()) == [backup, workspace.folder]


def test_a_restore_that_is_killed_at_any_step_loses_nothing_and_can_be_repeated(workspace, backup, tmp_path):
    earlier, later, blocked = files(workspace.folder), work_on(workspace), 0
    for step in count(1, 2):
        shutil.copytree(workspace.folder, folder := tmp_path / str(step))
        code = subprocess.run([sys.executable, "-c", KILLED_AT_A_STEP, backup, folder, str(step)]).returncode
        if not code:
            break
        assert code == -signal.SIGKILL
        try:
            Workspace(folder, create=True)
            assert {name: file for name, file in files(folder).items() if ".draft" not in name} in (earlier, later)
        except InputError as error:
            blocked += "run `geoanno restore` again" in str(error)
        restore(backup, folder)
        assert (files(folder), investigations(folder)) == (earlier, ["一月"])
        aside = min((folder / "snapshots").iterdir())
        assert (files(aside), investigations(aside)) == (later, ["二月", "一月"])
    assert blocked >= 5
