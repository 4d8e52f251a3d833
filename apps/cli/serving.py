"""Commands that run the servers: up, serve and attach."""

import os
import sys
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from apps.cli.options import WorkspaceFolder, say
from geocore.errors import InputError

if TYPE_CHECKING:
    from apps.launcher.layout import Layout
    from geocore.workspace import Workspace
    from ml_backend.running import Service

TOKEN = "LABEL_STUDIO_API_KEY"


def _option(name: str, explanation: str, **more: Any) -> Any:
    return typer.Option(f"--{name}", envvar=f"GEOANNO_{name.upper().replace('-', '_')}", help=explanation, **more)


Host = Annotated[str, _option("host", "The address to listen on. 0.0.0.0 serves the network.")]
Port = Annotated[int, _option("port", "Label Studio's. The next two are used too.", min=1, max=65533)]
Url = Annotated[str | None, _option("url", "What people type: this machine's name, or a proxy's URL for Label Studio.")]
DashboardUrl = Annotated[str | None, _option("dashboard-url", "A proxy's URL for the dashboard.")]
BackendUrl = Annotated[str | None, _option("backend-url", "Where an attached Label Studio reaches the backend.")]
OtherBackends = Annotated[list[str] | None, _option("allow-backend", "Another private URL that Label Studio may call.")]


def up(
    port: Port = 8080,
    host: Host = "127.0.0.1",
    url: Url = None,
    dashboard_url: DashboardUrl = None,
    backend_url: BackendUrl = None,
    other_backends: OtherBackends = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Run Label Studio, the backend and the dashboard until Ctrl-C."""
    from apps.launcher.layout import Layout, is_loopback
    from geocore.workspace import Workspace
    from ml_backend.running import Service

    if url and "://" not in url and is_loopback(host) and not is_loopback(url.partition(":")[0]):
        raise InputError("Nobody else can reach this machine yet. Add --host 0.0.0.0, or give --url a proxy's URL.")
    opened = Workspace(workspace, create=True)
    theirs = opened.attachment
    layout = Layout(host, port, url, dashboard_url, backend_url, other_backends or (), theirs.url if theirs else None)
    _run(opened, layout, [Service.BACKEND, Service.DASHBOARD] if theirs else list(Service))


def serve(
    service: Literal["label-studio", "backend", "dashboard"],
    check: Annotated[bool, typer.Option("--check", help="Start nothing. Exit with 0 if it is ready.")] = False,
    port: Port = 8080,
    host: Host = "127.0.0.1",
    url: Url = None,
    dashboard_url: DashboardUrl = None,
    label_studio_host: Annotated[str, _option("label-studio-host", "Where Label Studio runs.")] = "",
    backend_host: Annotated[str, _option("backend-host", "Where the backend runs.")] = "",
    dashboard_host: Annotated[str, _option("dashboard-host", "Where the dashboard runs.")] = "",
    other_backends: OtherBackends = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Run one of the three servers, as a container does. All three need the same workspace and options."""
    from apps.launcher.layout import Layout
    from geocore.workspace import Workspace
    from ml_backend.running import Servers, Service, saved_addresses

    opened, chosen = Workspace(workspace, create=not check), Service(service)
    if opened.attachment:
        raise InputError(f"{opened.folder} is attached to another Label Studio. Run it with `geoanno up`.")
    hosts = {Service.LABEL_STUDIO: label_studio_host, Service.BACKEND: backend_host, Service.DASHBOARD: dashboard_host}
    machines = {key: name for key, name in hosts.items() if name}
    layout = Layout(host, port, url, dashboard_url, other_backends=other_backends or (), machines=machines)
    if not check:
        _run(opened, layout, [chosen])
    elif not Servers(opened, layout.addresses).is_up(chosen) or (service == "backend" and not saved_addresses(opened)):
        say(f"Not ready. See the logs in {opened.logs}.")
        raise typer.Exit(1)


def _run(workspace: "Workspace", layout: "Layout", services: "Collection[Service]") -> None:
    from apps.launcher import supervisor
    from apps.launcher.children import ServerError

    try:
        supervisor.run(workspace, layout, services, say)
    except ServerError as error:
        say(f"Error: {error}")
        raise typer.Exit(1) from error


def attach(
    url: Annotated[str, typer.Argument(help="The address of its first page.")],
    projects: Annotated[list[str], typer.Option("--project", help="A title or id. Repeat it. No other is touched.")],
    token_file: Annotated[
        Path | None, typer.Option(help=f"A file with either kind of token. Default: ${TOKEN}, or else a prompt.")
    ] = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Have `geoanno up` use a Label Studio that already exists. Run it again to change the projects or the token."""
    from apps.launcher import existing, supervisor
    from geocore.workspace import Workspace
    from ml_backend.running import Service

    token, opened = _token(token_file).strip(), Workspace(workspace, create=True)
    with supervisor.alone(opened, Service.BACKEND):
        chosen = existing.attach(opened, url.rstrip("/"), token, projects)
    titles = ", ".join(f"{listing['id']} ({listing['title']})" for listing in chosen)
    say(f"{opened.folder} is attached to project {titles}. Now run `geoanno up` with this workspace.")


def _token(file: Path | None) -> str:
    """Never an argument, which the process list and the shell's history would show."""
    if file:
        try:
            return file.read_text("utf-8-sig", errors="replace")
        except OSError as error:  # unnamed, in case the token itself was given
            raise InputError(f"--token-file cannot be read ({error.strerror}). Give it a file's path.") from None
    if not os.environ.get(TOKEN) and not sys.stdin.isatty():
        raise InputError(f"There is no token. Set {TOKEN}, or give --token-file.")
    return os.environ.get(TOKEN) or typer.prompt("Token", hide_input=True, err=True)
