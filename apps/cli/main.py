"""Lists the commands, and turns a user's mistake into one message and exit code 2.

Commands import what is heavy inside their functions, so that each starts quickly.
"""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import typer

from apps.cli import (
    backup,
    bootstrap,
    installation,
    labelling,
    people,
    quality,
    relations,
    resolve,
    restoring,
    serving,
    sites,
    tagging,
)
from apps.cli.options import say
from geocore.errors import InputError

app = typer.Typer(
    help="Turn Chinese text into labelled places and site maps.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, secrets among them
)


def _list(heading: str, *commands: Callable[..., None] | typer.Typer) -> None:
    """Under one heading of the help."""
    for command in commands:
        if isinstance(command, typer.Typer):
            entries: list[Any] = [*command.registered_commands, *command.registered_groups]
            for entry in entries:
                entry.rich_help_panel = heading
            app.add_typer(command)
        else:
            app.command(command.__name__.partition("_")[0], rich_help_panel=heading)(command)  # import_files: import


_list("Servers", serving.up, labelling.status, serving.serve, serving.attach, people.commands, installation.commands)
_list("Labelling", labelling.import_files, labelling.export, labelling.versions, quality.commands)
_list("Places", tagging.tag, resolve.resolve, sites.sites, sites.map_sites, relations.commands)
_list("Training", tagging.train, tagging.distil, tagging.evaluate, tagging.compare, tagging.convert)
_list("From a list of names", bootstrap.commands)
_list("Nothing lost", backup.commands, restoring.commands)


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        app(arguments, prog_name="geoanno")
    except InputError as error:
        say(f"Error: {error}")
        sys.exit(2)
