"""GeoAnno beside a Label Studio that it does not run."""

import re
import subprocess
from importlib.resources import files
from ipaddress import ip_address, ip_network

import httpx
import psutil
import pytest

from benchmarks.stack import COMMAND, Stack, free_ports, spans_of, wait_for
from geocore.backup.databases import LABEL_STUDIO, copy_sqlite
from geocore.workspace import Workspace
from ml_backend.client import LabelStudio
from ml_backend.running import answers

TEXT, PLACE = "病例曾前往深圳市第三人民医院就诊。", (5, 14, "PLACE")


@pytest.fixture(scope="module")
def theirs(stack, tmp_path_factory):
    """Label Studio alone, which may call one port. It starts from a copy of a database, since a new one is slow."""
    server = Stack(Workspace(tmp_path_factory.mktemp("theirs") / "workspace", create=True).folder)
    copy_sqlite(stack.workspace / LABEL_STUDIO.sqlite, server.workspace / LABEL_STUDIO.sqlite)
    server.url, server.our_port = f"http://127.0.0.1:{server.port}", server.port + 1
    command = ["serve", "label-studio", "--port", server.port, "--allow-backend", server.spare_url]
    with subprocess.Popen([*COMMAND, *map(str, command), "--workspace", server.workspace]) as process:
        try:
            wait_for(lambda: answers(f"{server.url}/health"))
            server.http = httpx.Client(
                base_url=f"{server.url}/api", headers=stack.http.headers, timeout=120, trust_env=False
            )
            server.tokens = {"legacy": stack.secrets["token"], "personal": server.api("POST", "/token/")["token"]}
            yield server
        finally:
            process.terminate()


@pytest.fixture
def attach(geoanno, theirs, tmp_path):
    def run(*projects, url=theirs.url, token=theirs.tokens["legacy"], workspace=tmp_path / "ours"):
        (tmp_path / "token").write_text(f"{token}\n", "utf-8")
        options = [f"--project={project}" for project in projects]
        code, _, said = geoanno("attach", url, *options, "--token-file", tmp_path / "token", "--workspace", workspace)
        assert token not in said and said.count("\n") == 1
        return code, said

    return run


def new_project(server, title, config=None):
    config = config or files("geocore.label_config").joinpath("outbreak.xml").read_text("utf-8")
    project = server.api("POST", "/projects/", {"title": title, "label_config": config})["id"]
    server.add_tasks(project, [TEXT])
    return project


def everything_about(server, project):
    lists = [server.api("GET", path, project=project) for path in ("/ml/", "/webhooks/")]
    return server.api("GET", f"/projects/{project}/"), server.tasks(project), lists


@pytest.mark.parametrize("kind", ["legacy", "personal"])
def test_the_chosen_project_is_served_and_mirrored_and_no_other_is_touched(theirs, attach, tmp_path, kind):
    chosen, other = (new_project(theirs, f"{name} {kind}") for name in ("chosen", "other"))
    before, count = everything_about(theirs, other), theirs.api("GET", "/projects/")["count"]
    assert attach(f"chosen {kind}", token=theirs.tokens[kind])[0] == 0
    ours = Stack(tmp_path / "ours")
    ours.port = theirs.our_port
    try:
        status = ours.start().status()
        assert (status["label_studio"]["url"], list(status["projects"])) == (theirs.url, [f"chosen {kind}"])
        [task] = ours.tasks(chosen)  # with the header that `status` gave
        assert spans_of(wait_for(lambda: theirs.tasks(chosen)[0]["predictions"])[0]) == [PLACE]
        theirs.submit(task["id"], [PLACE])
        assert [record["text"] for record in ours.rows("export", chosen)] == [TEXT]
        assert ours.backend.post("/setup", json={"project": other}).status_code == 400
        visible = [" ".join(child.cmdline()) for child in psutil.Process(ours.process.pid).children()]
        visible += [log.read_text() for log in (ours.log, *(ours.workspace / "logs").iterdir())]
        assert theirs.tokens[kind] not in "".join(visible) and "adjusted_label_studio" not in "".join(visible)
    finally:
        ours.stop()
    assert everything_about(theirs, other) == before and theirs.api("GET", "/projects/")["count"] == count
    assert (ours.workspace / "attachment.json").stat().st_mode & 0o077 == 0


def test_an_access_token_that_no_longer_works_is_renewed(theirs):
    client = LabelStudio(theirs.url, theirs.tokens["personal"])
    client._token.header = stale = client.authorization()[:-5]
    assert client.projects() and client.authorization() != stale


def test_each_mistake_has_its_own_message(stack, theirs, attach, geoanno, tmp_path):
    project = new_project(theirs, "mistakes")
    unlabelled = new_project(theirs, "no labels", '<View><Text name="text" value="$text"/></View>')
    for message, (code, said) in [
        ("refuses the token", attach(project, token="0" * 40)),
        ("refuses the token", attach(project, token=theirs.tokens["personal"][:-5])),
        ("not a token", attach(project, token="令牌 Token")),
        ("does not answer", attach(project, url=f"http://127.0.0.1:{free_ports(1)}")),
        ("is not a Label Studio", attach(project, url=f"{theirs.url}/projects/{project}/data")),
        ("not a plain URL", attach(project, url="label.example.org")),
        (f"{project} (mistakes)", attach("misspelt")),
        ("has no <Labels>", attach(unlabelled)),
    ]:
        assert code == 2 and message in said
    assert not (tmp_path / "ours/attachment.json").exists()
    assert "has a Label Studio of its own" in attach(project, workspace=theirs.workspace)[1]


def test_a_label_studio_that_may_not_call_the_backend_is_explained(theirs, attach, tmp_path):
    attach(new_project(theirs, "out of reach"))
    done = Stack(tmp_path / "ours").run("up", "--port", port := free_ports())
    assert done.returncode == 2 and f"cannot reach the backend at http://127.0.0.1:{port + 2}" in done.stderr
    banned = [
        ip_network(network) for network in re.search(r"ADDITIONAL_BANNED_SUBNETS=(\S+)", done.stderr)[1].split(",")
    ]
    addresses = ["127.0.0.1", "127.0.0.2", "10.0.0.1", "192.168.1.1", "::1"]
    assert [one for one in addresses if not any(ip_address(one) in network for network in banned)] == ["127.0.0.1"]
