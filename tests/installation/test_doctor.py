"""Each fault is planted for real, and must be found with its remedy."""

import json
import shutil
import socket
import sqlite3
import sys
import venv
from contextlib import closing
from dataclasses import fields
from datetime import UTC, datetime, timedelta
from os import utime
from pathlib import Path

import pytest

from apps.cli import start
from apps.doctor import program
from apps.launcher import installation
from benchmarks.stack import free_ports
from geocore.backup.databases import note_in_use
from geocore.backup.snapshots import STAMP
from geocore.errors import InputError
from geocore.tagging.model import shipped_models
from geocore.workspace import Workspace
from geocore.workspace.tables import Project
from ml_backend.running import Addresses


@pytest.fixture
def doctor(geoanno, monkeypatch, tmp_path):
    """Gives the faults of tmp_path/workspace. Checks of the program are slow, and have tests of their own."""
    for name in "dependencies", "extras", "shipped":
        monkeypatch.setattr(program, name, tuple)
    monkeypatch.setenv("GEOANNO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("geocore.backup.snapshots.SPARE_BYTES", 0)

    def run(*arguments, status="fault"):
        before = contents(tmp_path)
        code, [report], _ = geoanno("doctor", "--json", "--workspace", tmp_path / "workspace", *arguments)
        assert contents(tmp_path) == before
        assert code == (not report["ok"]) == any(finding["status"] == "fault" for finding in report["findings"])
        return "\n".join(finding["message"] for finding in report["findings"] if finding["status"] == status)

    return run


def contents(folder):
    return {path: (path.lstat().st_mode, path.lstat().st_mtime_ns) for path in folder.rglob("*")}


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    made = Workspace(tmp_path_factory.mktemp("sound") / "workspace", create=True)
    with made.sessions.begin() as session:
        session.add(Project(id=1, name="地址", label_config="", labels=[], base_model="outbreak"))
        engine = session.get_bind()
    engine.dispose()
    execute(made.label_studio / "label_studio.sqlite3", "CREATE TABLE task (id)")
    note_in_use(made.folder)
    return made.folder


@pytest.fixture
def workspace(sound, tmp_path):
    return shutil.copytree(sound, tmp_path / "workspace")


def execute(file, statement):
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute(statement)


def sql(statement):
    return lambda file: execute(file, statement)


def write(text):
    return lambda file: file.write_text(text)


def overwrite_a_page(file):
    content = file.read_bytes()
    file.write_bytes(content[:-4096] + b"\xff" * 4096)


def test_no_workspace_is_no_fault_and_none_is_made(doctor):
    assert not doctor() and "There is none in" in doctor(status="note")


def test_a_sound_workspace_has_no_fault(doctor, workspace):
    assert not doctor() and "地址 v0" in doctor(status="ok")


@pytest.mark.parametrize(
    ("file", "plant", "said"),
    [
        ("workspace.json", write("{"), "workspace.json is missing, damaged"),
        ("workspace.json", write('{"format": 99}'), "Upgrade GeoAnno"),
        ("workspace.json", Path.unlink, "`geoanno up` writes it again"),
        ("restoring", Path.touch, "run `geoanno restore` again"),
        ("secrets.json", write('{"hunter2": 1}'), "secrets.json is missing, damaged"),
        ("secrets.json", lambda file: file.chmod(0o644), "chmod go="),
        ("geoanno.sqlite3", write("no database" * 20), "geoanno restore"),
        ("geoanno.sqlite3", overwrite_a_page, "geoanno restore"),
        ("geoanno.sqlite3", Path.unlink, "is gone"),
        ("geoanno.sqlite3", sql("UPDATE alembic_version SET version_num = 'later'"), "Upgrade GeoAnno"),
        ("geoanno.sqlite3", sql("UPDATE projects SET live_version = 3"), "version 3 is missing"),
        ("geoanno.sqlite3", sql("UPDATE projects SET paused = 1"), "geoanno deletions"),
        ("label-studio/label_studio.sqlite3", overwrite_a_page, "label_studio.sqlite3"),
    ],
)
def test_a_damaged_workspace_gets_one_fault(doctor, workspace, file, plant, said):
    plant(workspace / file)
    [fault] = doctor().splitlines()
    assert said in fault and "hunter2" not in fault


def test_an_older_database_is_noted_and_not_migrated(doctor, workspace):
    execute(workspace / "geoanno.sqlite3", "UPDATE alembic_version SET version_num = '0001'")
    assert "behind" in doctor(status="note")


def test_postgresql_that_is_forgotten_or_down_is_a_fault_and_its_password_is_not_shown(doctor, workspace, monkeypatch):
    monkeypatch.setenv("GEOANNO_DATABASE_URL", f"postgresql://geoanno:hunter2@127.0.0.1:{free_ports(1)}/geoanno")
    assert "Unset GEOANNO_DATABASE_URL" in doctor()
    note_in_use(workspace)
    assert "cannot be opened" in (said := doctor()) and "hunter2" not in said
    monkeypatch.delenv("GEOANNO_DATABASE_URL")
    assert "Set GEOANNO_DATABASE_URL" in doctor()


def test_a_busy_port_and_a_full_disk(doctor, monkeypatch):
    with socket.create_server(("127.0.0.1", (port := free_ports()) + 1)):
        assert f"Port {port + 1} is not free" in doctor("--port", port)
    monkeypatch.setattr("geocore.backup.snapshots.SPARE_BYTES", 10**18)
    assert "Free some" in doctor()


def test_a_killed_launcher_and_an_old_snapshot(doctor, workspace):
    then = datetime.now(UTC) - timedelta(days=3)
    (workspace / "snapshots").mkdir(0o700)
    (workspace / "snapshots" / f"daily-{then:{STAMP}}.zip").touch()
    assert not doctor()
    nowhere = f"http://127.0.0.1:{free_ports(1)}"
    (workspace / "running.json").write_text(json.dumps({field.name: nowhere for field in fields(Addresses)}))
    assert "no longer answers" in (said := doctor()) and "h old" not in said
    utime(workspace / "running.json", (then.timestamp(),) * 2)
    assert "72 h old" in doctor()


def test_an_emptied_label_studio_environment(doctor):
    venv.create(installation.folder(), symlinks=True)
    (installation.folder() / installation.FINISHED).touch()
    assert "install-label-studio --again" in doctor()


def test_running_servers_and_their_projects(doctor, workspace, stack):
    for name in "secrets.json", "running.json":
        shutil.copy(stack.workspace / name, workspace)
    unattached = stack.api("POST", "/projects/", {"title": "doctor's patient"})["id"]
    try:
        execute(workspace / "geoanno.sqlite3", f"UPDATE projects SET id = {unattached}")
        [fault] = doctor().splitlines()
        assert "地址 is not attached" in fault
    finally:
        stack.api("DELETE", f"/projects/{unattached}/")
    addresses, nowhere = json.loads((workspace / "running.json").read_text()), f"http://127.0.0.1:{free_ports(1)}"
    (workspace / "running.json").write_text(json.dumps(addresses | {"dashboard": nowhere}))
    (workspace / "secrets.json").write_text(json.dumps(stack.secrets | {"token": "hunter2"}))
    silent, refused = doctor().splitlines()
    assert "dashboard does not answer" in silent and "Copy a token" in refused and "hunter2" not in refused


def test_a_dependency_of_the_wrong_version_is_named_with_its_command(tmp_path, monkeypatch):
    (tmp_path / "tenacity-1.0.dist-info").mkdir()
    (tmp_path / "tenacity-1.0.dist-info" / "METADATA").write_text("Name: tenacity\nVersion: 1.0\n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match=rf"tenacity is 1.0. Run: {sys.executable} -m pip install .*'tenacity<10,>=9'"):
        list(program.dependencies())
    monkeypatch.setitem(sys.modules, "apps.cli.main", None)
    with pytest.raises(SystemExit, match=r"tenacity is 1\.0"):
        start.main()


def test_a_damaged_shipped_model_is_named(tmp_path, monkeypatch):
    copy = shutil.copytree(shipped_models()["address"], tmp_path / "models" / "address")
    overwrite_a_page(copy / "weights.safetensors")
    (tmp_path / "address.xml").touch()
    monkeypatch.setattr(program, "files", lambda package: tmp_path)
    with pytest.raises(InputError, match="The model address is missing or damaged"):
        list(program.shipped())
