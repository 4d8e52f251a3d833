"""`geoanno doctor`: checks that only read. Each imports what it needs, which may be what is broken."""

from collections.abc import Iterator
from pathlib import Path

from apps.doctor import databases, folder, program, servers
from apps.doctor.findings import Finding, Status, run_check
from geocore.workspace import Workspace, workspace_folder


def examine(chosen: Path | None, port: int | None) -> Iterator[Finding]:
    place = workspace_folder(chosen)
    opened = list(run_check("workspace", folder.workspace, place))
    workspace = Workspace(place) if opened[0].status is Status.OK else None
    yield from run_check("python", program.python)
    yield from run_check("dependencies", program.dependencies)
    yield from run_check("extras", program.extras)
    yield from run_check("shipped", program.shipped)
    yield from run_check("label-studio", program.label_studio, workspace)
    yield from opened
    yield from run_check("permissions", folder.permissions, place)
    yield from run_check("disk", folder.disk, place)
    yield from run_check("snapshots", folder.snapshots, place)
    if workspace:
        yield from run_check("databases", databases.databases, workspace)
        yield from run_check("models", databases.models, workspace)
    yield from run_check("servers", servers.servers, workspace, port)
