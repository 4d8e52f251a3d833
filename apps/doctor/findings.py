"""What a check reports."""

from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from geocore.errors import InputError


class Status(StrEnum):
    OK = "ok"
    NOTE = "note"  # worth knowing, and nothing is broken
    FAULT = "fault"


class Finding(NamedTuple):
    check: str
    status: Status
    message: str  # of a fault, with its remedy


Verdicts = Iterator[tuple[Status, str]]


def run_check(name: str, check: Callable[..., Iterable[tuple[Status, str]]], *arguments: object) -> Iterator[Finding]:
    """A check that fails is a fault, and the others go on."""
    try:
        for status, message in check(*arguments):
            yield Finding(name, status, message)
    except InputError as error:
        yield Finding(name, Status.FAULT, str(error))
    except Exception as error:
        reason = f"{type(error).__name__}: {first_line(error)}"
        yield Finding(name, Status.FAULT, f"It cannot be checked ({reason}). Mend the other faults first.")


def first_line(error: object) -> str:
    return str(error).strip().partition("\n")[0]
