"""Commands: who may open the dashboard."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from apps.cli.options import WorkspaceFolder, say
from geocore.errors import InputError
from geocore.formats import write_rows

if TYPE_CHECKING:
    from geocore.workspace import Workspace
    from geocore.workspace.people import Role
    from ml_backend.accounts import Accounts

commands = typer.Typer()
people = typer.Typer(help="Name the managers and analysts who may open the dashboard.", no_args_is_help=True)
commands.add_typer(people, name="people")

Email = Annotated[str, typer.Argument(help="Of their account in Label Studio.")]
Manager = Annotated[bool, typer.Option("--manager", help="The overview, quality, models and access.")]
Analyst = Annotated[bool, typer.Option("--analyst", help="Sites, relations and addresses.")]
BY = "the command line"


@people.command("list")
def list_people(workspace: WorkspaceFolder = None) -> None:
    """List the managers and analysts."""
    from geocore.workspace import Workspace
    from geocore.workspace.people import named_people

    listed = named_people(opened := Workspace(workspace))
    try:
        with _accounts(opened) as accounts:
            listed = accounts.people()
    except InputError:
        say("Label Studio is not answering, so this leaves out its admin, who is always a manager.")
    write_rows({"email": account.email, "roles": sorted(roles)} for account, roles in listed.items())


@people.command()
def add(email: Email, manager: Manager = False, analyst: Analyst = False, workspace: WorkspaceFolder = None) -> None:
    """Name someone who has signed up in Label Studio."""
    from geocore.workspace import Workspace
    from geocore.workspace.people import grant

    if not (roles := _roles(manager, analyst)):
        raise InputError("Give --manager, --analyst or both.")
    with _accounts(opened := Workspace(workspace)) as accounts:
        grant(opened, account := accounts.find(email), roles, BY)
    say(f"{account.email} can now sign in to the dashboard as {' and '.join(roles)}, with their Label Studio password.")


@people.command()
def remove(email: Email, manager: Manager = False, analyst: Analyst = False, workspace: WorkspaceFolder = None) -> None:
    """Take away one role or, by default, both. Their open pages close, and they can still annotate."""
    from geocore.workspace import Workspace
    from geocore.workspace.people import Role, revoke

    revoke(Workspace(workspace), email, roles := _roles(manager, analyst) or list(Role), BY)
    say(f"{email} is no longer named {' or '.join(roles)}.")


@people.command()
def invite(workspace: WorkspaceFolder = None) -> None:
    """Print the link with which people sign up in Label Studio. Anybody who has it can read every project."""
    from geocore.workspace import Workspace

    with _accounts(Workspace(workspace)) as accounts:
        typer.echo(accounts.invitation())


def _roles(manager: bool, analyst: bool) -> list["Role"]:
    from geocore.workspace.people import Role

    return [Role.MANAGER] * manager + [Role.ANALYST] * analyst


@contextmanager
def _accounts(workspace: "Workspace") -> Iterator["Accounts"]:
    from ml_backend.accounts import Accounts
    from ml_backend.client import LabelStudioError

    try:
        yield Accounts(workspace)
    except LabelStudioError as error:
        raise InputError(f"{error} See `geoanno status`, and try again.") from error
