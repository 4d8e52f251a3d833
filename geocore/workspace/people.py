"""Who has been named a manager or an analyst, and the log of who came and who was named."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from enum import StrEnum
from typing import NamedTuple

from filelock import FileLock

from geocore.errors import InputError
from geocore.formats.output import replacing
from geocore.workspace import Workspace

FILE, FORMAT = "people.json", 1


class Role(StrEnum):
    MANAGER = "manager"
    ANALYST = "analyst"


class Account(NamedTuple):
    """In Label Studio. Both parts must match: anybody who is invited can sign up under an email that has come free."""

    id: int
    email: str


People = dict[Account, frozenset[Role]]


def named_people(workspace: Workspace) -> People:
    path = workspace.folder / FILE
    try:
        saved = json.loads(path.read_bytes())
        if saved["format"] <= FORMAT:
            return {Account(row["id"], row["email"]): frozenset(map(Role, row["roles"])) for row in saved["people"]}
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged. Restore it, or delete it and name everybody again.") from error
    raise InputError(f"{path} was made by a newer GeoAnno. Upgrade GeoAnno.")


def grant(workspace: Workspace, account: Account, roles: Collection[Role], by: str) -> None:
    with _changing(workspace) as people:
        people[account] = people.get(account, frozenset()).union(roles)
    log_access(workspace, f"{by} named {account.email} {' and '.join(sorted(roles))}")


def revoke(workspace: Workspace, email: str, roles: Collection[Role], by: str) -> None:
    """By email alone, so that it works while Label Studio is down, and after it has lost the account."""
    email, names = email.strip().lower(), " or ".join(sorted(roles))
    with _changing(workspace) as people:
        left = {one: held.difference(roles) for one, held in people.items() if one.email == email and held & set(roles)}
        if not left:
            raise InputError(f"{email} has not been named {names}. See `geoanno people list`.")
        people |= left
    log_access(workspace, f"{by} removed {email} as {names}")


def log_access(workspace: Workspace, event: str) -> None:
    # A full disk must not lock out the people who would look into it.
    with suppress(OSError), (workspace.logs / "access.log").open("a", encoding="utf-8") as log:
        log.write(f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ} {' '.join(event.split())}\n")


@contextmanager
def _changing(workspace: Workspace) -> Iterator[People]:
    with FileLock(workspace.folder / "people.lock"):
        yield (people := named_people(workspace))
        rows = [account._asdict() | {"roles": sorted(roles)} for account, roles in people.items() if roles]
        with replacing(workspace.folder / FILE) as draft:
            draft.write_text(json.dumps({"format": FORMAT, "people": rows}, indent=2))
