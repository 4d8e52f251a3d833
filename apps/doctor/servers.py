"""Checks the servers if they were started, and otherwise their ports."""

import socket
from typing import TYPE_CHECKING

from apps.doctor.databases import projects
from apps.doctor.findings import Status, Verdicts
from geocore.errors import InputError
from geocore.workspace import Workspace

if TYPE_CHECKING:
    from ml_backend.running import Servers

PATIENCE_SECONDS = 30


def servers(workspace: Workspace | None, port: int | None) -> Verdicts:
    from ml_backend.running import Servers, saved_addresses

    if workspace and (addresses := saved_addresses(workspace)):
        return _running(Servers(workspace, addresses))
    return _ports(port, workspace)


def _ports(first: int | None, workspace: Workspace | None) -> Verdicts:
    """A port in use is a fault only if it was asked for."""
    from apps.launcher.layout import Layout
    from ml_backend.running import Service

    layout = Layout(first_port=first or Layout.first_port)
    theirs = [Service.LABEL_STUDIO] if workspace and workspace.attachment else []
    wanted = sorted(layout.port(service) for service in Service if service not in theirs)
    for port in wanted:
        try:
            socket.create_server((layout.host, port)).close()
        except OSError:
            remedy = "Stop what uses it, or give `geoanno up` another --port."
            yield Status.FAULT if first else Status.NOTE, f"Port {port} is not free. {remedy}"
            return
    yield Status.OK, f"GeoAnno is not running here, and ports {wanted[0]} to {wanted[-1]} are free."


def _running(servers: "Servers") -> Verdicts:
    from ml_backend.running import Service

    workspace = servers.workspace
    urls = {service: getattr(servers.addresses, service.name.lower()) for service in Service}
    silent = [service for service in Service if not (_responds(urls[service]) and servers.is_up(service))]
    if {Service.BACKEND, Service.DASHBOARD} <= set(silent):
        raise InputError(f"GeoAnno was started, and no longer answers. See {workspace.logs}, and run `geoanno up`.")
    for service in Service:
        if service in silent:
            remedy = f"See {workspace.logs / service}.log, and start GeoAnno again."
            yield Status.FAULT, f"{service} does not answer at {urls[service]}. {remedy}"
        else:
            yield Status.OK, f"{service} answers at {urls[service]}."
    if not {Service.BACKEND, Service.LABEL_STUDIO} & set(silent):
        yield from _attached(servers)


def _responds(url: str) -> bool:
    """With anything at all. Commands give the backend minutes, which is too long to wait for one that hangs."""
    import httpx

    from ml_backend.client import trust

    try:
        httpx.get(url, trust_env=False, verify=trust(), timeout=PATIENCE_SECONDS)
    except httpx.TransportError:
        return False
    return True


def _attached(servers: "Servers") -> Verdicts:
    from geocore.workspace.versions import version_name
    from ml_backend.attaching import Address
    from ml_backend.client import LabelStudioError

    workspace, served = servers.workspace, []
    mark = Address(servers.addresses.backend, workspace.secrets.backend).mark
    try:
        listed = {listing["id"] for listing in servers.label_studio.projects()}
    except LabelStudioError as error:
        where = "give it to `geoanno attach`" if workspace.attachment else f"put it in {workspace.secrets_file}"
        remedy = f"Copy a token from Account & Settings, {where}, and start GeoAnno again."
        raise InputError(f"{error} {remedy if error.status == 401 else f'See {workspace.logs}.'}") from error
    for project in (project for project in projects(workspace) if project.id in listed):
        backends = servers.label_studio.call("GET", "/ml/", project=project.id)
        ours = next((backend for backend in backends if backend["description"] == mark), None)
        if backends and not ours:
            yield Status.NOTE, f"{project.name} has another model. Remove that in its settings to get GeoAnno's."
        elif not ours:
            remedy = f"If it stays so for a minute, see {workspace.logs / 'backend.log'}, and start GeoAnno again."
            yield Status.FAULT, f"{project.name} is not attached to the backend, and gets no suggestions. {remedy}"
        elif ours["state"] != "CO":
            remedy = "Check --host and --backend-url of `geoanno up`."
            yield Status.FAULT, f"{project.name}: Label Studio cannot reach the backend at {ours['url']}. {remedy}"
        elif ours["title"] != (live := version_name(project.live_version)):
            yield Status.NOTE, f"{project.name} is still served by {ours['title']}, and is changing to {live}."
        else:
            served.append(f"{project.name} ({live})")
    if served:
        yield Status.OK, f"Attached, and served by their live versions: {', '.join(served)}."
