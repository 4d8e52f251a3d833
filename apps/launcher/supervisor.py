"""`geoanno up` and `geoanno serve`: starts the servers, watches them and stops them."""

import errno
import json
import os
import signal
import socket
import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict

from filelock import FileLock, Timeout

from apps.launcher import installation, label_studio
from apps.launcher.children import Children, Program, ServerError
from apps.launcher.existing import check_projects, check_token
from apps.launcher.layout import Layout, is_loopback
from geocore.backup.databases import on_postgresql
from geocore.errors import InputError
from geocore.formats.output import replacing
from geocore.workspace import Workspace
from ml_backend.client import LabelStudioError
from ml_backend.importing import create_shipped_projects
from ml_backend.running import ADDRESSES, RUNNING, Servers, Service

Say = Callable[[str], None]
START_SECONDS = 600
LOCKS = {Service.BACKEND: "up.lock", Service.LABEL_STUDIO: "label-studio.lock", Service.DASHBOARD: "dashboard.lock"}
STREAMLIT = {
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


def run(workspace: Workspace, layout: Layout, services: Collection[Service], say: Say) -> None:
    """Returns when interrupted or terminated. Whoever runs the backend also prepares the projects."""
    for stop in signal.SIGINT, signal.SIGTERM:
        signal.signal(stop, signal.default_int_handler)
    servers, running = Servers(workspace, layout.addresses), workspace.folder / RUNNING
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        for service in services:
            stack.enter_context(alone(workspace, service))
            _check_free(layout.bound(service), layout.port(service))
        if Service.BACKEND in services:
            running.unlink(missing_ok=True)
            stack.callback(running.unlink, missing_ok=True)
        if theirs := workspace.attachment:
            check_token(theirs.url, theirs.token)
        on_postgresql(workspace)  # with a variable forgotten, an empty database would look like a mass deletion
        programs = [_program(service, workspace, layout, say) for service in services]
        children = stack.enter_context(Children(workspace.logs))
        for program in programs:
            say(f"{program.name} is starting.")
            children.start(program)
        _wait(children, servers, services)
        if Service.BACKEND in services:
            _wait(children, servers, [Service.LABEL_STUDIO])
            _prepare(children, servers, layout, say)
            with replacing(running) as draft:
                draft.write_text(json.dumps(asdict(servers.addresses)))
            say(_welcome(servers, layout))
        while True:
            children.revive(say)
            children.rotate_logs()
            time.sleep(0.3)
    say("GeoAnno has stopped.")


@contextmanager
def alone(workspace: Workspace, service: Service) -> Iterator[None]:
    try:
        held = FileLock(workspace.folder / LOCKS[service], timeout=0).acquire()
    except Timeout:
        raise InputError(
            f"GeoAnno is already running in {workspace.folder}. Stop it, or choose another --workspace."
        ) from None
    with held:
        yield


def _check_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        if error.errno not in (errno.EADDRINUSE, errno.EACCES):
            raise InputError(
                f"{host} is not an address of this machine. --host 0.0.0.0 listens on all of them, "
                "and --url takes the name that people type."
            ) from error
        raise InputError(
            f"Port {port} is not free ({os.strerror(error.errno)}). "
            "GeoAnno needs three in a row: choose the first with --port."
        ) from error


def _program(service: Service, workspace: Workspace, layout: Layout, say: Say) -> Program:
    if service is Service.LABEL_STUDIO:
        return label_studio.program(workspace, layout, installation.install(say))
    workspace.sessions().close()  # a database that cannot be opened is reported here, and not in a log
    environment = os.environ | {"GEOANNO_WORKSPACE": str(workspace.folder)}
    host, port = layout.bound(service), str(layout.port(service))
    if service is Service.BACKEND:
        urls = layout.addresses.label_studio, layout.backend_for_label_studio
        return Program("The backend", "ml_backend.server", [str(workspace.folder), *urls, host, port], environment)
    environment[ADDRESSES] = json.dumps(asdict(layout.addresses))
    options = [*STREAMLIT.items(), ("server.address", host), ("server.port", port)]
    options += [("server.allowedHosts", name) for name in layout.allowed_hosts]
    options += [("server.corsAllowedOrigins", layout.addresses.public_dashboard)]  # a proxy may change the Host
    return Program("The dashboard", "apps.dashboard", [f"--{name}={value}" for name, value in options], environment)


def _wait(children: Children, servers: Servers, services: Collection[Service]) -> None:
    deadline = time.monotonic() + START_SECONDS
    while not all(map(servers.is_up, services)):
        children.check()
        if time.monotonic() > deadline:
            raise ServerError(
                f"The servers did not start within {START_SECONDS} s. See the logs in {servers.workspace.logs}."
            )
        time.sleep(0.2)


def _prepare(children: Children, servers: Servers, layout: Layout, say: Say) -> None:
    try:
        if layout.attached_url:
            servers.backend("/connect", {})
            check_projects(servers, layout.backend_for_label_studio, say)
        else:
            create_shipped_projects(servers)
            servers.backend("/connect", {})
    except (LabelStudioError, InputError) as error:
        children.check()
        fault = InputError if layout.attached_url else ServerError
        raise fault(f"The projects could not be prepared. {error}") from error


def _welcome(servers: Servers, layout: Layout) -> str:
    """The password is shown only on a terminal, so that it reaches no log."""
    workspace, addresses = servers.workspace, servers.addresses
    lines = ["", "GeoAnno is ready. Ctrl-C stops it.", "", f"  Label Studio  {addresses.public_label_studio}"]
    if not layout.attached_url:
        password = workspace.secrets.password if sys.stderr.isatty() else f'the "password" in {workspace.secrets_file}'
        lines += [f"    email       {workspace.secrets.email}", f"    password    {password}"]
    lines += [
        f"  Dashboard     {addresses.public_dashboard}",
        f"  Backend       {addresses.backend}",
        f"  Workspace     {workspace.folder}",
        "",
    ]
    if not all(map(is_loopback, layout.allowed_hosts)):
        lines += [
            "The dashboard takes the same sign-in as Label Studio. `geoanno people invite` prints the link to sign up",
            "with, and `geoanno people add EMAIL --manager` (or --analyst) opens the dashboard to someone.",
            "",
        ]
    return "\n".join(lines)
