"""What needs no Label Studio: logs, and answers that are hard to get from a real one."""

from importlib.resources import files
from types import SimpleNamespace

import pytest

from apps.launcher import children, existing
from benchmarks.stack import wait_for
from geocore.errors import InputError
from geocore.workspace import Attachment, Workspace

URL, OURS = "http://label.example.org", "http://backend.example.org"


@pytest.fixture
def attached(tmp_path):
    workspace = Workspace(tmp_path / "workspace", create=True)
    workspace.attach(Attachment(URL, "token", {"1": "then"}))
    return workspace


def test_a_log_is_rotated_while_its_server_runs(tmp_path, monkeypatch):
    (tmp_path / "talker.py").write_text("import time\nwhile True: print('line'); time.sleep(0.05)")
    monkeypatch.setattr(children, "LOG_BYTES", 20)
    log = tmp_path / "talker.log"
    with children.Children(tmp_path) as running:
        running.start(children.Program("Talker", "talker", [], {"PYTHONPATH": str(tmp_path)}))
        wait_for(lambda: log.stat().st_size > 20)
        log.write_text("the first lines of the log\n")
        running.rotate_logs()
        assert "first" in log.with_suffix(".old").read_text()
        assert set(wait_for(log.read_text)) <= set("line\n")


def test_another_project_with_the_same_id_is_refused_at_the_same_address(attached, monkeypatch):
    config = files("geocore.label_config").joinpath("outbreak.xml").read_text("utf-8")
    listing = {"id": 1, "title": "cases", "label_config": config, "created_at": "then"}
    monkeypatch.setattr(existing, "check_token", lambda url, token: [listing])
    existing.attach(attached, URL, "renewed", ["cases"])
    listing["created_at"] = "later"
    with pytest.raises(InputError, match="holds another project 1"):
        existing.attach(attached, URL, "other", ["cases"])
    assert attached.attachment == Attachment(URL, "renewed", {"1": "then"})


@pytest.mark.parametrize(
    ("replies", "warning"),
    [
        ([{}], "has no model"),
        ([{URL: "CO"}], "has another model"),
        ([{OURS: "DI"}] * existing.HEALTH_CHECKS, "cannot reach"),
        ([{OURS: "DI"}, {OURS: "CO"}], None),
    ],
)
def test_a_project_without_suggestions_is_told_why(attached, replies, warning):
    models = ([{"url": url, "state": state} for url, state in reply.items()] for reply in replies)
    client, said = SimpleNamespace(projects=lambda: [{"id": 1}], call=lambda *_, project: next(models)), []
    existing.check_projects(SimpleNamespace(workspace=attached, label_studio=client), OURS, said.append)
    assert [warning in line for line in said] == [True] * bool(warning)
