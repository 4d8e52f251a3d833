"""What an analyst should look at, and the fixes that they can make."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any

import pandas as pd

from geocore.errors import InputError
from geocore.places.boundaries import load_boundaries
from geocore.places.resolution import Status
from geocore.places.resolver import load_resolver
from geocore.sites.divisions import unit_of
from geocore.sites.fixes import Change, Fix
from geocore.sites.ledger import AREAS
from geocore.sites.shapes import Basis, Report, Role
from geocore.sites.tables import sites_only

UNSURE = 0.6  # the tagger's confidence


class Doubt(StrEnum):
    """The gravest first."""

    CONFLICT = "conflict"
    AMBIGUOUS = "ambiguous"
    UNPLACED = "unplaced"
    UNSURE = "unsure"
    ASSUMED = "assumed"  # a home that is in the publisher's city only because nothing says otherwise


def doubts(mentions: pd.DataFrame) -> pd.DataFrame:
    """The doubtful mentions, each with its `doubt`, the gravest first."""
    open_to_doubt = sites_only(mentions[mentions["basis"] != Basis.ANALYST.value])
    status = open_to_doubt["status"]
    tests = {
        Doubt.CONFLICT: status == Status.CONFLICT.value,
        Doubt.AMBIGUOUS: status == Status.AMBIGUOUS.value,
        Doubt.UNPLACED: status == Status.NONE.value,
        Doubt.UNSURE: open_to_doubt["is_named"] & (open_to_doubt["score"].astype(float) < UNSURE),
        Doubt.ASSUMED: (open_to_doubt["basis"] == Basis.PUBLISHER.value)
        & (open_to_doubt["role"] == Role.RESIDENCE.value),
    }
    found = pd.concat([open_to_doubt[rows].assign(doubt=doubt.value) for doubt, rows in tests.items()])
    return found[~found.index.duplicated()]


def site_fix(site: pd.DataFrame, change: Change, value: Any) -> Fix:
    """A fix for every spelling of the site whose mentions these are."""
    return Fix(change.value, sorted(set(site["spelling"])), value, site["site"].iloc[0])


def mention_fix(mention: pd.Series, change: Change, value: Any) -> Fix:
    """A fix for one case's clause, wherever it is repeated."""
    return Fix(change.value, [mention["statement"]], value, mention["masked_clause"])


def division_fix(site: pd.DataFrame, place: str) -> Fix:
    unit = load_resolver().place(place)
    if unit.abroad:
        raise InputError(f"{place} is not in China. To take the site off the map, set its role to other.")
    return site_fix(site, Change.DIVISION, unit.code)


def point_fix(site: pd.DataFrame, lon: float, lat: float) -> Fix:
    first = site.iloc[0]
    code = next(filter(None, first[AREAS[::-1]]), None)
    if not first["is_named"]:
        raise InputError(f"{first['site']} is a whole division, so it has no point.")
    if code is None:
        raise InputError(f"{first['site']} has no division yet. Set that first.")
    if not load_boundaries().contains(unit_of(code), lon, lat):
        raise InputError(
            f"{lon:.4f}, {lat:.4f} is outside {unit_of(code).path}. Choose another point, or fix the division first."
        )
    return site_fix(site, Change.POINT, [lon, lat])


def merge_fix(site: pd.DataFrame, into: pd.DataFrame) -> Fix:
    fix = site_fix(site, Change.MERGE, into["spelling"].iloc[0])
    return fix._replace(subject=f"{fix.subject} → {into['site'].iloc[0]}")


def missed_site_fix(name: str, reports: Sequence[Report]) -> Fix:
    name = name.strip()
    if len(name) < 2 or not any(name in report.text for report in reports):
        raise InputError(
            f"No report has the words {name!r}. "
            "Copy the site's name, of two characters or more, as the report writes it."
        )
    return Fix(Change.ADD.value, [], name, name)
