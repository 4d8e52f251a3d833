"""An analyst's corrections. They name spellings and wordings, not rows, so they hold for later reports too."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Any, NamedTuple


class Change(StrEnum):
    DIVISION = "division"  # value: a unit's code
    ROLE = "role"
    DATE = "date"  # value: a date, or None
    MERGE = "merge"  # value: the spelling to merge into
    POINT = "point"  # value: [lon, lat] in WGS 84
    ADD = "add"  # no targets; value: a name to find


class Fix(NamedTuple):
    """`targets` are values of the mentions' `spelling` or, for a role or a date, of their `statement`."""

    change: str
    targets: Sequence[str]
    value: Any
    subject: str = ""  # what was fixed, for the list of fixes


def latest(fixes: Iterable[Fix], change: Change) -> dict[str, Any]:
    """Each target's value, by the last fix that names it."""
    return {target: fix.value for fix in fixes if fix.change == change for target in fix.targets}


def added_names(fixes: Iterable[Fix]) -> list[str]:
    """Longest first, as the order in which to look for them."""
    return sorted({fix.value for fix in fixes if fix.change == Change.ADD}, key=lambda name: (-len(name), name))
