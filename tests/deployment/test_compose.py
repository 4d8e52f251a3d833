"""docker-compose.yml without Docker: its commands, settings and health checks, run as processes."""

import json
import os
import re
import shutil
import subprocess
import sysconfig
from contextlib import ExitStack, suppress
from graphlib import TopologicalSorter
from pathlib import Path

import httpx
import psutil
import psycopg
import pytest

from benchmarks.stack import Stack, spans_of, wait_for
from tests.postgresql import postgresql_server

ROOT = Path(__file__).parents[2]
PASSWORD = "it's @n invented:pass/word"
PUBLIC = {"GEOANNO_URL": "https://label.example.org", "GEOANNO_DASHBOARD_URL": "https://board.example.org"}
# In place of Docker's name service.
MACHINES = {"postgres": "127.0.0.1", "label-studio": "127.0.0.2", "backend": "127.0.0.3", "dashboard": "127.0.0.4"}


def read_compose_file(**settings):
    if not (program := shutil.which("docker-compose")):
        pytest.skip("needs docker-compose on the PATH")
    command = [program, "--env-file", os.devnull, "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env={"PATH": os.defpath, **settings}, capture_output=True, text=True)


def is_listening(launcher):
    children = psutil.Process(launcher.pid).children()
    with suppress(psutil.Error):
        return any(connection.status == "LISTEN" for child in children for connection in child.net_connections())


@pytest.fixture(scope="module")
def compose():
    done = read_compose_file(POSTGRES_PASSWORD=PASSWORD, **PUBLIC)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def team(compose, tmp_path_factory):
    """Each service starts once those that it depends on are healthy, as Compose would start it."""
    services, stack = compose["services"], Stack(tmp_path_factory.mktemp("compose") / "workspace")
    with ExitStack() as running, stack.log.open("w") as log:
        stack.database = database = running.enter_context(
            postgresql_server("-U", "postgres", "--auth-local=trust", "--auth-host=scram-sha-256")
        )
        path = os.pathsep.join([sysconfig.get_path("scripts"), str(database.programs), os.environ["PATH"]])
        here = {"PATH": path, "PGPORT": str(database.port), "GEOANNO_PORT": str(stack.port)}

        def environment(name):
            text = json.dumps(services[name]["environment"]).replace('"/workspace"', json.dumps(str(stack.workspace)))
            text = re.sub(rf'(?<=["@])({"|".join(MACHINES)})(?=["/])', lambda found: MACHINES[found[0]], text)
            return json.loads(text) | here

        def is_healthy(name):
            kind, *command = services[name]["healthcheck"]["test"]
            assert kind == "CMD" and all(process.poll() is None for process in stack.processes), stack.log.read_text()
            return subprocess.run(command, env=os.environ | environment(name), capture_output=True).returncode == 0

        stack.processes, stack.settings = [], environment("backend")
        order = TopologicalSorter({name: service.get("depends_on", {}) for name, service in services.items()})
        for name in order.static_order():
            settings = os.environ | environment(name)
            if name == "postgres":  # as its image's entry point does
                [mounted] = services[name]["configs"]
                psql = ["psql", "--no-psqlrc", "-h", database.socket, "-U", "postgres", "-v", "ON_ERROR_STOP=1"]
                script = compose["configs"][mounted["source"]]["content"]
                subprocess.run(psql, input=script, text=True, env=settings, check=True)
            else:
                started = subprocess.Popen(services[name]["command"], env=settings, stdout=log, stderr=log)
                stack.processes.append(running.enter_context(started))
                running.callback(started.terminate)
                # Each check starts a Python, and would slow the start that it waits for.
                wait_for(lambda started=started: started.poll() is not None or is_listening(started), 1200, name)
            wait_for(lambda name=name: is_healthy(name), 600, name)
        yield stack.connect()
    assert [process.returncode for process in stack.processes] == [0, 0, 0]
    assert stack.run("serve", "backend", "--check").returncode == 1


def test_there_is_no_default_password():
    done = read_compose_file()
    assert done.returncode and "POSTGRES_PASSWORD" in done.stderr


def test_images_are_pinned_nothing_is_root_and_only_the_two_sites_are_published(compose):
    services, dockerfile = compose["services"], (ROOT / "Dockerfile").read_text()
    images = [service["image"] for service in services.values()] + re.findall(r"^FROM (\S+)", dockerfile, re.M)
    assert all(re.search(r":\d+\.\d+", image) for image in images)
    assert {service["user"] for service in services.values()} == {"postgres", *re.findall(r"USER (\w+)", dockerfile)}
    assert {name for name, service in services.items() if "ports" in service} == {"label-studio", "dashboard"}
    assert all(service["volumes"][0]["source"] in compose["volumes"] for service in services.values())
    [client] = re.findall(r"postgresql-client-(\d+)", dockerfile)
    assert services["postgres"]["image"].startswith(f"postgres:{client}.")


def test_an_import_is_pre_annotated_and_a_submission_is_mirrored_into_postgresql(team, tmp_path):
    (tmp_path / "cases.txt").write_text(text := "病例曾前往深圳市第三人民医院就诊。", "utf-8")
    team.rows("import", "outbreak", tmp_path / "cases.txt")
    project = team.status()["projects"]["outbreak"]["id"]
    [task] = (task for task in team.tasks(project) if task["data"]["text"] == text)
    assert spans_of(task["predictions"][0]) == [(5, 14, "PLACE")]
    [uploaded] = team.add_tasks(project, ["病例曾到朝阳公园散步。"])
    wait_for(lambda: team.api("GET", f"/tasks/{uploaded}/")["predictions"])
    wait_for(lambda: [backend["state"] for backend in team.api("GET", "/ml/", project=project)] == ["CO"])

    team.join("annotator@example.org").submit(task["id"], [(8, 14, "PLACE")])
    [record] = team.rows("export", "outbreak")
    assert record["spans"] == [{"start": 8, "end": 14, "label": "PLACE"}]
    assert not list(team.workspace.rglob("*.sqlite3"))
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        psycopg.connect(host="127.0.0.1", port=team.database.port, user="postgres", password=PASSWORD)


def test_people_sign_in_through_an_https_proxy_and_under_no_other_name(team):
    status = team.status()
    assert [status["label_studio"]["url"], status["dashboard"]["url"]] == list(PUBLIC.values())

    def sign_in(**headers):
        token = team.http.get(f"{team.url}/user/login/").cookies["csrftoken"]
        form = {key: team.secrets[key] for key in ("email", "password")} | {"csrfmiddlewaretoken": token}
        proxied = {"Host": "label.example.org", "Origin": PUBLIC["GEOANNO_URL"], "X-Forwarded-Proto": "https"}
        headers = proxied | headers | {"Cookie": f"csrftoken={token}"}
        return httpx.post(f"{team.url}/user/login/", data=form, headers=headers, trust_env=False, timeout=120)

    admitted = sign_in()
    assert (admitted.status_code, admitted.headers["Location"]) == (302, "/")
    assert {cookie.name: cookie.secure for cookie in admitted.cookies.jar}["sessionid"]
    assert sign_in(Host="127.0.0.1").status_code == 302  # a proxy that changes the Host
    assert sign_in(Origin="https://elsewhere.example.org").status_code == 403
    assert sign_in(Host="elsewhere.example.org").status_code == 400


def test_no_secret_is_in_a_log_the_process_list_or_the_settings_page(team):
    admin = team.signed_in(team.secrets["email"])
    pages = [admin.http.get(team.url + path, follow_redirects=True) for path in ("/version/", "/", "/api/webhooks/")]
    assert all(page.is_success for page in pages)
    processes = [psutil.Process(process.pid) for process in team.processes]
    processes += [child for process in processes for child in process.children()]
    visible = [log.read_text() for log in (team.log, *(team.workspace / "logs").iterdir())]
    visible += [page.text for page in pages] + [" ".join(process.cmdline()) for process in processes]
    signing_key = (team.workspace / "label-studio/.env").read_text().strip().removeprefix("SECRET_KEY=")
    secrets = ["invented:pass", signing_key, *(team.secrets[name] for name in ("password", "token", "backend"))]
    assert not [secret for secret in secrets if secret in "".join(visible)]
