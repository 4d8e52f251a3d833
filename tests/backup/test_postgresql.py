import subprocess
from uuid import uuid4

import pytest

from benchmarks.stack import wait_for
from geocore.backup.databases import DATABASES, GEOANNO, LABEL_STUDIO, note_in_use
from geocore.workspace import Workspace
from geocore.workspace.investigations import create_investigation
from tests.backup.contents import close, investigations

psycopg = pytest.importorskip("psycopg")


def sql(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


@pytest.fixture
def use_new_databases(postgresql, monkeypatch):
    """Each has an owner who is no superuser."""

    def use():
        for database in DATABASES:
            sql(postgresql, f"CREATE ROLE {(name := f'd{uuid4().hex}')} LOGIN")
            sql(postgresql, f"CREATE DATABASE {name} OWNER {name}")
            address = postgresql.partition("@")[2].partition("/")[0]
            monkeypatch.setenv(database.variable, f"postgresql://{name}:hunter2%40'@{address}/{name}")

    return use


@pytest.fixture
def workspace(use_new_databases, tmp_path):
    use_new_databases()
    made = Workspace(tmp_path / "workspace", create=True)
    note_in_use(made.folder)
    create_investigation(made, "一月")
    close(made)
    sql(LABEL_STUDIO.url, "CREATE EXTENSION pg_trgm; CREATE TABLE task AS SELECT '武汉' AS text")
    return made


@pytest.fixture
def restore(geoanno):
    def run(source, folder):
        wait_for(lambda: not any(database.has_clients() for database in DATABASES))  # connections close a moment late
        return geoanno("restore", source, "--workspace", folder)

    return run


def test_both_databases_go_back_in_time_and_forward_again(geoanno, workspace, restore, tmp_path, monkeypatch):
    calls, run = [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda line, **how: calls.append((line, how["env"])) or run(line, **how))
    geoanno("backup", backup := tmp_path / "backup.zip", "--workspace", workspace.folder)
    create_investigation(workspace, "二月")
    close(workspace)
    sql(LABEL_STUDIO.url, "DELETE FROM task; CREATE TABLE newer AS SELECT 1")

    assert restore(backup, workspace.folder)[0] == 0
    assert investigations(workspace.folder) == ["一月"]
    assert sql(LABEL_STUDIO.url, "SELECT text, to_regclass('newer') FROM task") == [("武汉", None)]
    [aside] = geoanno("snapshots", "--workspace", workspace.folder)[1]
    assert restore(aside["path"], workspace.folder)[0] == 0
    assert (investigations(workspace.folder), sql(LABEL_STUDIO.url, "TABLE newer")) == (["二月", "一月"], [(1,)])
    assert calls and all("hunter2" not in str(line) and more["PGPASSWORD"] == "hunter2@'" for line, more in calls)


def test_a_restore_elsewhere_needs_databases_of_its_own(geoanno, workspace, backup, restore, use_new_databases):
    elsewhere = backup.with_name("elsewhere")
    assert "has tables that are not" in restore(backup, elsewhere)[2]
    with psycopg.connect(GEOANNO.url):
        assert "is in use" in geoanno("restore", backup, "--workspace", workspace.folder)[2]
    use_new_databases()
    assert restore(backup, elsewhere)[0] == 0
    create_investigation(restored := Workspace(elsewhere), "二月")
    close(restored)
    assert (investigations(elsewhere), sql(LABEL_STUDIO.url, "TABLE task")) == (["二月", "一月"], [("武汉",)])


def test_a_script_that_postgresql_refuses_changes_neither_database(workspace, backup, restore, postgresql):
    create_investigation(workspace, "二月")
    close(workspace)
    sql(postgresql, f"ALTER DATABASE {LABEL_STUDIO.url.rpartition('/')[2]} SET default_transaction_read_only = on")
    code, _, said = restore(backup, workspace.folder)
    assert code == 2 and "read-only" in said
    assert investigations(workspace.folder) == ["二月", "一月"]


def test_a_shell_without_the_servers_variables_is_told_so(geoanno, workspace, backup, monkeypatch):
    monkeypatch.delenv(LABEL_STUDIO.variable)
    for command, folder in ("backup", workspace.folder), ("restore", backup.with_name("new")):
        code, _, said = geoanno(command, backup, "--workspace", folder)
        assert code == 2 and f"Set {LABEL_STUDIO.variable}" in said


def test_another_workspaces_databases_are_neither_overwritten_nor_backed_up(
    geoanno, workspace, backup, restore, use_new_databases, monkeypatch
):
    first = {database.variable: database.url for database in DATABASES}
    use_new_databases()
    assert restore(backup, second := backup.with_name("second"))[0] == 0
    assert investigations(second) == ["一月"]
    assert "hunter2" not in (second / "postgresql.json").read_text()
    assert "has tables that are not" in restore(backup, workspace.folder)[2]
    assert "If it has moved" in geoanno("backup", backup, "--workspace", workspace.folder)[2]
    for variable, url in first.items():
        monkeypatch.setenv(variable, url)
    assert "has tables that are not" in restore(backup, second)[2]
