"""Commands: doctor, and installing Label Studio."""

import json
from typing import Annotated

import typer

from apps.cli.options import WorkspaceFolder, say

commands = typer.Typer()
COLOURS = {"ok": "green", "note": "yellow", "fault": "red"}


@commands.command()
def doctor(
    as_json: Annotated[bool, typer.Option("--json", help="For scripts.")] = False,
    port: Annotated[
        int | None, typer.Option(min=1, max=65533, envvar="GEOANNO_PORT", help="The one that you will give to `up`.")
    ] = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Check the installation and the workspace, and say what to fix. Changes nothing. Exits with 1 on a fault."""
    from apps.doctor import examine
    from apps.doctor.findings import Status

    findings = []
    for finding in examine(workspace, port):
        findings.append(finding)
        if not as_json:
            status = typer.style(f"{finding.status:7}", COLOURS[finding.status])
            typer.echo(f"{status}{finding.check:14}{finding.message}")
    faults = sum(finding.status is Status.FAULT for finding in findings)
    if as_json:
        report = {"ok": not faults, "findings": [finding._asdict() for finding in findings]}
        typer.echo(json.dumps(report, ensure_ascii=False))
    say(f"Faults to fix: {faults}." if faults else "No faults.")
    raise typer.Exit(1 if faults else 0)


@commands.command()
def install_label_studio(
    again: Annotated[bool, typer.Option("--again", help="Replace a damaged one. Stop `geoanno up` first.")] = False,
) -> None:
    """Install Label Studio now, instead of at the first start: into $GEOANNO_CACHE, or your cache folder."""
    from apps.launcher import installation

    installation.install(say, again)
    say(f"Label Studio {installation.VERSION} is installed in {installation.folder()}.")
