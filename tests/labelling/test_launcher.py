import socket

import httpx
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


def test_strangers_cannot_sign_up(stack):
    with httpx.Client(base_url=stack.url, trust_env=False) as visitor:
        visitor.get("/user/signup/")
        form = {
            "email": "new@example.org",
            "password": "long enough 1",
            "csrfmiddlewaretoken": visitor.cookies["csrftoken"],
        }
        assert visitor.post("/user/signup/", data=form).status_code == 403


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
    own.start()
    assert contents() == before


def test_a_killed_launcher_takes_its_children_along_and_another_port_works(own):
    processes = children(own)
    own.process.kill()
    wait_for(lambda: have_ended(processes), 10)
    own.port += 5
    project = own.start().status()["projects"]["outbreak"]["id"]
    [backend], [webhook] = (own.api("GET", path, project=project) for path in ("/ml/", "/webhooks/"))
    assert (backend["state"], webhook["url"]) == ("CO", f"http://127.0.0.1:{own.port + 2}/webhook")


def test_a_child_that_dies_is_named_and_the_rest_stop(own):
    processes = children(own)
    next(child for child in processes if "apps.dashboard" in child.cmdline()).kill()
    assert own.process.wait(30) == 1 and have_ended(processes)
    last_line = own.log.read_text().splitlines()[-1]
    assert "The dashboard ended unexpectedly" in last_line and "dashboard.log" in last_line
