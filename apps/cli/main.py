"""Lists the commands, and turns a user's mistake into one message and exit code 2.

Commands import what is heavy inside their functions, so that each starts quickly.
"""

import sys
from collections.abc import Sequence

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


app.command()(serving.up)
app.command()(serving.serve)
app.command()(serving.attach)
app.command()(labelling.status)
app.command("import")(labelling.import_files)
app.command()(labelling.export)
app.command()(labelling.versions)
app.command()(tagging.tag)
app.command()(tagging.train)
app.command()(tagging.distil)
app.command()(tagging.evaluate)
app.command()(tagging.compare)
app.command()(tagging.convert)
app.command()(resolve.resolve)
app.command()(sites.sites)
app.command("map")(sites.map_sites)
for module in quality, bootstrap, relations, people, backup, restoring, installation:
    app.add_typer(module.commands)


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        app(arguments, prog_name="geoanno")
    except InputError as error:
        say(f"Error: {error}")
        sys.exit(2)
