"""Commands: doctor, and installing Label Studio."""

import typer

commands = typer.Typer()
