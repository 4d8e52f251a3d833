"""Commands: undoing a deletion in Label Studio."""

import typer

commands = typer.Typer()
