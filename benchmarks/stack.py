"""A running `geoanno up`, driven from outside as a user's script would. The tests use it too."""

import copy
import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from itertools import cycle, islice
from pathlib import Path
from typing import Any, TypeVar

import httpx
import psutil

T = TypeVar("T")
COMMAND = [sys.executable, "-m", "apps.cli"]
# The two processes that run the tests never offer the same port.
RUNS = range(21000 + 5 * (os.environ.get("PYTEST_XDIST_WORKER") == "gw1"), 30000, 10)
_runs = islice(cycle(RUNS), os.getpid() % 90 * 10, None)  # so that two processes at once seldom race


def wait_for(condition: Callable[[], T | None], seconds: float = 300, what: str = "") -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what or condition}")
        time.sleep(0.25)
    return result


def free_ports(count: int = 3) -> int:
    """The first of a run of free ports, below those that the system hands out. Each call gives another run."""
    for first in islice(_runs, len(RUNS)):
        try:
            with ExitStack() as held:
                for port in range(first, first + count):
                    held.enter_context(socket.create_server(("127.0.0.1", port)))
            return first
        except OSError:
            continue
    raise OSError("No free ports")


def region(start: int, end: int, label: str, control: str = "label", target: str = "text") -> dict[str, Any]:
    value = {"start": start, "end": end, "labels": [label]}
    return {"id": f"r{start}-{end}", "type": "labels", "from_name": control, "to_name": target, "value": value}


def spans_of(prediction: dict[str, Any]) -> list[tuple[int, int, str]]:
    return [(r["value"]["start"], r["value"]["end"], r["value"]["labels"][0]) for r in prediction["result"]]


class Stack:
    def __init__(self, workspace: Path, *options: object, **settings: str) -> None:
        """`options` are more of `up`'s, and `settings` are environment variables for every command."""
        self.workspace, self.log = workspace, workspace.with_suffix(".log")
        self.options, self.settings = list(map(str, options)), settings
        self.port = free_ports(4)

    @property
    def spare_url(self) -> str:
        """Where Label Studio may reach one more backend."""
        return f"http://127.0.0.1:{self.port + 3}"

    def start(self) -> "Stack":
        with self.log.open("w") as log:
            command = [*COMMAND, "up", "--port", str(self.port), "--workspace", str(self.workspace), *self.options]
            command += ["--allow-backend", self.spare_url]
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | self.settings)
        wait_for(lambda: "is ready" in self.log.read_text() or self.process.poll() is not None, 1200, "geoanno up")
        if self.process.poll() is not None:
            raise ChildProcessError(self.log.read_text())
        return self.connect()

    def connect(self) -> "Stack":
        """By the addresses that need no proxy."""
        status, addresses = self.status(), json.loads((self.workspace / "running.json").read_text())
        self.url, self.dashboard = addresses["label_studio"], addresses["dashboard"]
        self.secrets = json.loads((self.workspace / "secrets.json").read_text())
        authorization = {"Authorization": status["label_studio"]["authorization"]}
        self.http = httpx.Client(base_url=f"{self.url}/api", headers=authorization, timeout=120, trust_env=False)
        credentials = "geoanno", self.secrets["backend"]
        self.backend = httpx.Client(base_url=status["backend"]["url"], auth=credentials, timeout=120, trust_env=False)
        return self

    def join(self, email: str) -> "Stack":
        """The same servers, as a new member who has signed up with the invitation link and the admin's password."""
        return self.signed_in(email, self.api("GET", "/invite")["invite_url"])

    def signed_in(self, email: str, page: str = "/user/login/") -> "Stack":
        """The same servers, with a session as in a browser."""
        member = copy.copy(self)
        member.secrets = {"email": email, "password": self.secrets["password"]}
        member.http = httpx.Client(base_url=f"{self.url}/api", timeout=120, trust_env=False)
        token = member.http.get(self.url + page).cookies["csrftoken"]
        form = member.secrets | {"csrfmiddlewaretoken": token, "how_find_us": "Other", "elaborate": "a test"}
        member.http.post(self.url + page, data=form)
        member.http.headers["X-CSRFToken"] = member.http.cookies["csrftoken"]
        return member

    def child(self, module: str) -> psutil.Process:
        """The process of `adjusted_label_studio`, `ml_backend.server`, `ml_backend.worker` or `apps.dashboard`."""

        def find() -> psutil.Process | None:
            for process in psutil.Process(self.process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    if module in process.cmdline():
                        return process
            return None

        return wait_for(find, what=module)

    def stop(self) -> int:
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(30)

    def run(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        command = [*COMMAND, *map(str, arguments), "--workspace", str(self.workspace)]
        return subprocess.run(
            command, capture_output=True, encoding="utf-8", timeout=900, env=os.environ | self.settings
        )

    def rows(self, *arguments: object) -> list[dict[str, Any]]:
        done = self.run(*arguments)
        if done.returncode:
            raise ChildProcessError(done.stderr)
        return [json.loads(line) for line in done.stdout.split("\n") if line]

    def status(self) -> dict[str, Any]:
        return self.rows("status", "--json", "--show-token")[0]

    def api(self, method: str, path: str, body: Any = None, **query: Any) -> Any:
        response = self.http.request(method, path, json=body, params=query)
        if not response.is_success:
            raise ConnectionError(f"{method} {path}: {response.status_code} {response.text[:500]}")
        return response.json() if response.content else None

    def add_tasks(self, project: int, texts: Iterable[str], field: str = "text") -> list[int]:
        """As an upload in Label Studio does, without predictions."""
        tasks = [{"data": {field: text}} for text in texts]
        return self.api("POST", f"/projects/{project}/import", tasks, return_task_ids=True)["task_ids"]

    def submit(self, task: int, spans: Iterable[tuple[int, int, str]], **more: Any) -> int:
        return self.api("POST", f"/tasks/{task}/annotations/", {"result": [region(*span) for span in spans], **more})[
            "id"
        ]

    def tasks(self, project: int) -> list[dict[str, Any]]:
        return self.api("GET", "/tasks/", project=project, page_size=5000, fields="all")["tasks"]

    def version(self, project: int) -> str:
        return self.api("GET", f"/projects/{project}/")["model_version"]
