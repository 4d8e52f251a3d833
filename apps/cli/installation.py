"""Commands: doctor, and installing Label Studio."""

from typing import Annotated

import typer

from apps.cli.options import say

commands = typer.Typer()


@commands.command()
def install_label_studio(
    again: Annotated[bool, typer.Option("--again", help="Replace a damaged one. Stop `geoanno up` first.")] = False,
) -> None:
    """Install Label Studio now, instead of at the first start: into $GEOANNO_CACHE, or your cache folder."""
    from apps.launcher import installation

    installation.install(say, again)
    say(f"Label Studio {installation.VERSION} is installed in {installation.folder()}.")
