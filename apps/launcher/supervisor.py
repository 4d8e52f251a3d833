"""`geoanno up`: starts the three servers, watches them and stops them."""

import json
import os
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from apps.launcher import installation, label_studio
from apps.launcher.children import Children, Program, ServerError
from geocore.errors import InputError
from geocore.formats.output import replacing
from geocore.workspace import Workspace
from ml_backend.client import LabelStudioError
from ml_backend.importing import create_shipped_projects
from ml_backend.running import RUNNING, Ports, Servers

START_SECONDS = 600
STREAMLIT = {
    "server.address": "127.0.0.1",
    "server.headless": "true",
    "server.fileWatcherType": "none",
    "browser.gatherUsageStats": "false",
    "client.toolbarMode": "viewer",
    "client.showErrorLinks": "false",  # they would send the error, and any text in it, to a search engine
    "runner.postScriptGC": "false",  # it would walk a whole investigation after every click
    # One colour for both would make a theme of its own, which is always light.
    "theme.light.primaryColor": "#1971c2",
    "theme.dark.primaryColor": "#339af0",
}


def run(workspace: Workspace, ports: Ports, say: Callable[[str], None]) -> None:
    """Returns when interrupted or terminated."""
    for stop in signal.SIGINT, signal.SIGTERM:
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        try:
            stack.enter_context(FileLock(workspace.folder / "up.lock", timeout=0))
        except Timeout:
            raise InputError(
                f"GeoAnno is already running in {workspace.folder}. Stop it, or choose another --workspace."
            ) from None
        running = workspace.folder / RUNNING
        running.unlink(missing_ok=True)
        _check_free(ports)
        python = installation.install(say)
        _check_free(ports)  # Label Studio would silently take the next port
        children = stack.enter_context(Children(workspace.logs))
        stack.callback(running.unlink, missing_ok=True)
        say("Starting Label Studio, the backend and the dashboard.")
        _start(children, workspace, ports, python)
        _prepare(children, Servers(workspace, ports))
        with replacing(running) as draft:
            draft.write_text(json.dumps({"port": ports.label_studio}))
        say(_welcome(workspace, ports))
        while True:
            children.revive(say)
            time.sleep(0.3)
    say("GeoAnno has stopped.")


def _check_free(ports: Ports) -> None:
    for port in ports.label_studio, ports.dashboard, ports.backend:
        try:
            socket.create_server(("127.0.0.1", port)).close()
        except OSError as error:
            reason = os.strerror(error.errno or 0)
            raise InputError(
                f"Port {port} is not free ({reason}). GeoAnno needs three in a row: choose the first with --port."
            ) from error


def _start(children: Children, workspace: Workspace, ports: Ports, python: Path) -> None:
    arguments = label_studio.arguments(ports.label_studio)
    children.start(Program("Label Studio", label_studio.MODULE, arguments, label_studio.environment(workspace), python))
    workspace.sessions().close()  # a database that cannot be opened is reported here, and not in a log
    ours = os.environ | {"GEOANNO_WORKSPACE": str(workspace.folder)}
    children.start(Program("The backend", "ml_backend.server", [str(workspace.folder), str(ports.label_studio)], ours))
    options = [f"--{name}={value}" for name, value in (STREAMLIT | {"server.port": str(ports.dashboard)}).items()]
    options += ["--server.allowedHosts=127.0.0.1", "--server.allowedHosts=localhost"]  # against DNS rebinding
    children.start(Program("The dashboard", "apps.dashboard", options, ours))


def _prepare(children: Children, servers: Servers) -> None:
    deadline = time.monotonic() + START_SECONDS
    while not servers.are_up():
        children.check()
        if time.monotonic() > deadline:
            raise ServerError(
                f"The servers did not start within {START_SECONDS} s. See the logs in {servers.workspace.logs}."
            )
        time.sleep(0.2)
    try:
        create_shipped_projects(servers)
        servers.backend("/connect", {})
    except (LabelStudioError, InputError) as error:
        children.check()
        raise ServerError(f"The projects could not be prepared. {error}") from error


def _welcome(workspace: Workspace, ports: Ports) -> str:
    """The password is shown only on a terminal, so that it reaches no log."""
    secrets = workspace.secrets
    password = secrets.password if sys.stderr.isatty() else f'the "password" in {workspace.secrets_file}'
    return (
        "\nGeoAnno is ready. Ctrl-C stops it.\n\n"
        f"  Label Studio  {ports.label_studio_url}\n"
        f"    email       {secrets.email}\n"
        f"    password    {password}\n"
        f"  Dashboard     {ports.dashboard_url}\n"
        f"  Backend       {ports.backend_url}\n"
        f"  Workspace     {workspace.folder}\n"
    )
