"""Commands: backup, restore and snapshots."""

import typer

commands = typer.Typer()
