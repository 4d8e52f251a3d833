import socket
from contextlib import suppress

import psutil
import pytest

from benchmarks.stack import Stack, free_ports, wait_for


def children(stack):
    return psutil.Process(stack.process.pid).children(recursive=True)


def have_ended(processes):
    return not any(process.is_running() and process.status() != psutil.STATUS_ZOMBIE for process in processes)


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """A stack that these tests may stop."""
    started = Stack(tmp_path_factory.mktemp("own") / "workspace").start()
    yield started
    started.process.kill()


def test_everything_listens_on_loopback_and_no_secret_is_shown(stack):
    listening = {c.laddr for child in children(stack) for c in child.net_connections() if c.status == "LISTEN"}
    assert listening == {("127.0.0.1", stack.port + offset) for offset in range(3)}
    logs = [stack.log, *(stack.workspace / "logs").iterdir()]
    visible = "".join([*(log.read_text() for log in logs), *(" ".join(child.cmdline()) for child in children(stack))])
    visible += stack.run("status", "--json").stdout + stack.run("status").stdout
    assert not [name for name in ("password", "token", "backend") if stack.secrets[name] in visible]


@pytest.mark.parametrize(
    ("options", "settings", "message"),
    [
        (["--url", "geoanno.example.org"], {}, "Add --host 0.0.0.0"),
        (["--url", "https://example.org/label"], {}, "no path or password"),
        (["--url", "https://me:hunter2@example.org"], {}, "no path or password"),
        ([], {"GEOANNO_LABEL_STUDIO_DATABASE_URL": "postgresql://me:hunter2@x@127.0.0.1/db"}, "write @ as %40"),
        ([], {"GEOANNO_DATABASE_URL": "postgresql://me:hunter2"}, "GEOANNO_DATABASE_URL is not a URL"),
        ([], {"GEOANNO_LABEL_STUDIO_DATABASE_URL": "postgresql://me:hunter2@127.0.0.1:{port}/db"}, "cannot be opened"),
    ],
)
def test_a_bad_setting_gives_one_message_without_the_password(stack, tmp_path, options, settings, message):
    port = free_ports()
    other = Stack(tmp_path / "other", **{name: value.format(port=port) for name, value in settings.items()})
    done = other.run("up", "--port", port, *options)
    assert done.returncode == 2 and message in done.stderr and done.stderr.count("\n") == 1
    assert "hunter2" not in done.stderr


def test_a_workspace_in_use_and_a_busy_port_each_give_one_message(stack, geoanno, tmp_path):
    done = stack.run("up", "--port", free_ports())
    assert done.returncode == 2 and "already running" in done.stderr and done.stderr.count("\n") == 1
    with socket.create_server(("127.0.0.1", (port := free_ports()) + 2)):
        done = Stack(tmp_path / "other").run("up", "--port", port)
    assert done.returncode == 2 and f"Port {port + 2} is not free" in done.stderr and done.stderr.count("\n") == 1


def test_ctrl_c_stops_every_child_and_a_second_start_changes_nothing(own):
    def contents():
        projects = {name: project["id"] for name, project in own.status()["projects"].items()}
        return {
            name: (
                [
                    (task["id"], [(p["id"], p["updated_at"]) for p in task["predictions"]])
                    for task in own.tasks(project)
                ],
                [backend["id"] for backend in own.api("GET", "/ml/", project=project)],
                [webhook["id"] for webhook in own.api("GET", "/webhooks/", project=project)],
            )
            for name, project in projects.items()
        }

    own.api("DELETE", f"/projects/{own.status()['projects']['address']['id']}/")
    wait_for(lambda: "address" not in own.status()["projects"])
    before, processes = contents(), children(own)
    assert own.stop() == 0 and have_ended(processes)
    assert own.run("status", "--json").returncode == 1
    moved = Stack(own.workspace, GEOANNO_DATABASE_URL="postgresql://127.0.0.1/elsewhere").run("up", "--port", own.port)
    assert moved.returncode == 2 and "on SQLite. Unset GEOANNO_DATABASE_URL" in moved.stderr
    own.start()
    assert contents() == before


def test_a_killed_launcher_takes_its_children_along_and_another_port_works(own):
    processes = children(own)
    own.process.kill()
    wait_for(lambda: have_ended(processes), 60)
    own.port += 5
    project = own.start().status()["projects"]["outbreak"]["id"]
    [backend], [webhook] = (own.api("GET", path, project=project) for path in ("/ml/", "/webhooks/"))
    assert (backend["state"], webhook["url"]) == ("CO", f"http://127.0.0.1:{own.port + 2}/webhook")


def test_killed_servers_start_again_and_labels_go_on_being_mirrored(own):
    killed = [own.child(module) for module in ("adjusted_label_studio", "ml_backend.server", "apps.dashboard")]
    for process in killed:
        process.kill()
    wait_for(lambda: own.log.read_text().count("is starting again") == 3)
    wait_for(lambda: own.run("status").returncode == 0)
    project = own.status()["projects"]["outbreak"]["id"]
    own.submit(own.add_tasks(project, ["病例曾到朝阳公园。"])[0], [(4, 8, "PLACE")])
    assert [row["text"] for row in own.rows("export", project)] == ["病例曾到朝阳公园。"]


def test_a_server_that_keeps_dying_is_named_and_the_rest_stop(own):
    processes = children(own)

    def has_given_up():
        with suppress(psutil.Error):
            for child in children(own):
                if "apps.dashboard" in child.cmdline():
                    child.kill()
        return own.process.poll() is not None

    wait_for(has_given_up)
    assert own.process.returncode == 1 and have_ended(processes)
    last_line = own.log.read_text().splitlines()[-1]
    assert "The dashboard ended unexpectedly (code -9) 10 times" in last_line and "dashboard.log" in last_line
