"""Commands: who may open the dashboard."""

import typer

commands = typer.Typer()
