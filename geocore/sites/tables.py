"""Counts. The map, the page and every export count with these functions, so their totals agree."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from geocore.places.resolution import Status
from geocore.sites.divisions import address_of, parts_of
from geocore.sites.ledger import AREAS, area_columns
from geocore.sites.shapes import Role

UNKNOWN = "Unknown"
SITE_ROLES = (Role.RESIDENCE, Role.VISIT, Role.TRANSIT, Role.CARE)

_ZONE = re.compile(".*(?<![小社校院A-Z期])区|汉口")


class Count(NamedTuple):
    sites: int  # named places: a bare 武汉 is none
    cases: int
    untied: bool  # some site is tied to no case, so there may be more

    @property
    def shown_cases(self) -> int | str:
        return (f"{self.cases}+" if self.cases else "unknown") if self.untied else self.cases


@dataclass(frozen=True)
class Filters:
    roles: Collection[str] = SITE_ROLES
    area: str | None = None
    days: tuple[str, str] | None = None
    sources: Collection[str] = ()
    while_infectious: bool = False


def sites_only(mentions: pd.DataFrame) -> pd.DataFrame:
    return mentions[(mentions["role"] != Role.OTHER.value) & (mentions["status"] != Status.ABROAD.value)]


def select(mentions: pd.DataFrame, filters: Filters) -> pd.DataFrame:
    """The mentions in China that pass. A case's bare 深圳 is left out where the case is also placed within 深圳."""
    keep = mentions["role"].isin(list(filters.roles)) & (mentions["status"] != Status.ABROAD.value)
    for column, code in zip(AREAS, area_columns(filters.area), strict=True):
        if code:
            keep &= mentions[column] == code
    if filters.sources:
        keep &= mentions["source"].isin(list(filters.sources))
    if filters.while_infectious:
        keep &= mentions["infectious"].eq(True)
    chosen = mentions[keep]
    if filters.days:
        first = chosen["day"].fillna("")
        chosen = chosen[(first != "") & (first <= filters.days[1]) & (chosen["until"].fillna(first) >= filters.days[0])]
    return _without_vaguer(chosen)


def _without_vaguer(mentions: pd.DataFrame) -> pd.DataFrame:
    cases, vague = mentions["case"].to_numpy(), pd.Series(False, mentions.index).to_numpy(copy=True)
    bare = ~mentions["is_named"].to_numpy() & pd.notna(cases)
    for upper, lower in pairwise(AREAS):
        areas, is_finer = mentions[upper].to_numpy(), mentions[lower].to_numpy() != ""
        finer, rows = set(zip(cases[is_finer], areas[is_finer], strict=True)), bare & ~is_finer
        vague[rows] |= [pair in finer for pair in zip(cases[rows], areas[rows], strict=True)] or False
    return mentions[~vague]


def total(mentions: pd.DataFrame) -> Count:
    cases = mentions["case"]
    return Count(mentions["site_id"][mentions["is_named"]].nunique(), cases.nunique(), bool(cases.isna().any()))


def tally(mentions: pd.DataFrame, by: list[str]) -> dict[Any, Count]:
    columns = {"named": mentions["site_id"].where(mentions["is_named"]), "untied": mentions["case"].isna()}
    groups = mentions[[*by, "case"]].assign(**columns).groupby(by, sort=False)
    counts = groups.agg(sites=("named", "nunique"), cases=("case", "nunique"), untied=("untied", "any"))
    return dict(zip(counts.index, map(Count, *(counts[name].tolist() for name in Count._fields)), strict=True))


def division_table(mentions: pd.DataFrame) -> list[dict[str, Any]]:
    """The paper's table: a row for each city and district, "Unknown" where a level is not known, and a total."""
    counts = tally(mentions, AREAS)
    weight: dict[tuple[str, ...], int] = {}
    for areas, count in counts.items():
        for depth in range(1, len(AREAS) + 1):
            weight[areas[:depth]] = weight.get(areas[:depth], 0) + count.cases + count.sites

    def order(areas: tuple[str, ...]) -> list[tuple[bool, int, str]]:
        return [(not code, -weight[areas[: depth + 1]], code) for depth, code in enumerate(areas)]

    rows = [(_division_names(areas), counts[areas]) for areas in sorted(counts, key=order)]
    rows.append(({"province": "Total", "city": "", "district": ""}, total(mentions)))
    return [names | {"sites": count.sites, "cases": count.shown_cases} for names, count in rows]


def _division_names(areas: tuple[str, ...]) -> dict[str, str]:
    address = address_of(next(filter(None, reversed(areas)), None))
    return {
        "province": address.province or UNKNOWN,
        "city": address.city or ("" if address.district else UNKNOWN),
        "district": address.district or ("" if address.code and not parts_of(address.areas[-1]) else UNKNOWN),
    }


def site_table(mentions: pd.DataFrame, limit: int | None = None) -> list[dict[str, Any]]:
    """A row a site, those with the most cases first. Last come the divisions with no place named, as "Unknown"."""
    counts = tally(mentions, ["site_id"])
    ranked = sorted(counts, key=lambda site: (-counts[site].sites, -counts[site].cases))[:limit]
    chosen = mentions if limit is None else mentions[mentions["site_id"].isin(ranked)]
    seen: dict[str, tuple[set[str], set[str], dict[str, None]]] = {site: (set(), set(), {}) for site in ranked}
    for site, role, first, last, case in zip(
        *(chosen[name] for name in ("site_id", "role", "day", "until", "case")), strict=True
    ):
        seen[site][0].add(role)
        seen[site][1].update(filter(None, (first, last)))
        seen[site][2].update({case: None} if case else {})
    columns = ["site", "province", "city", "district", "code", "lon", "lat", "precision", "is_named"]
    described = chosen.drop_duplicates("site_id").set_index("site_id")[columns].to_dict("index")
    rows = []
    for site in ranked:
        (roles, dates, cases), row = seen[site], described[site]
        days = in_order(dates) or [None]
        row["site"] = row["site"] if row.pop("is_named") else UNKNOWN
        about = {"cases": counts[site].shown_cases, "first_date": days[0], "last_date": days[-1]}
        rows.append(
            {"site_id": site}
            | row
            | about
            | {"roles": ", ".join(sorted(roles)), "case_ids": "; ".join(list(cases)[:200])}
        )
    return rows


def in_order(dates: Iterable[str]) -> list[Any]:
    """Dates with a year, if there are any. Those without start after the longest gap, so December precedes January."""
    days = sorted(dates)
    if not days or days[-1][0] != "-":
        return [day for day in days if day[0] != "-"]
    start = max(range(len(days)), key=lambda i: (int(days[i][2:4]) - int(days[i - 1][2:4])) % 12 or 12 * (i == 0))
    return days[start:] + days[:start]


def route_of(mentions: pd.DataFrame, case: str) -> pd.DataFrame:
    """A case's sites, numbered by date."""
    stops = mentions[(mentions["case"] == case) & mentions["role"].isin(SITE_ROLES)].drop_duplicates(
        ["site_id", "date", "role"]
    )
    # A stop with no date stays after the one that it was told after.
    days = stops["date"].ffill().fillna("")
    order = {day: number for number, day in enumerate(in_order(set(days) - {""}))}
    stops = stops.loc[days.map(lambda day: order.get(day, -1)).sort_values(kind="stable").index]
    return stops.assign(number=range(1, len(stops) + 1))


def first_seen_in(mentions: pd.DataFrame, position: int) -> tuple[pd.DataFrame, int]:
    """The mentions of the named sites that no report before this position had, and the number of such cases."""
    sites = sites_only(mentions)
    old, new = sites[sites["position"] < position], sites[sites["position"] >= position]
    return new[new["is_named"] & ~new["site_id"].isin(old["site_id"])], new["case"][
        ~new["case"].isin(old["case"])
    ].nunique()


def shared_vehicles(cases: pd.DataFrame) -> list[dict[str, Any]]:
    """Trains and flights that several cases took on the same day."""
    riders: dict[tuple[str, str], list[str]] = {}
    for case, vehicles in zip(cases["case"], cases["vehicles"], strict=True):
        for number, day in vehicles:
            if day:
                riders.setdefault((number, day), []).append(case)
    shared = sorted((item for item in riders.items() if len(item[1]) > 1), key=lambda item: -len(item[1]))
    return [
        {"vehicle": number, "date": day, "cases": len(who), "case_ids": "; ".join(who)} for (number, day), who in shared
    ]


def shared_sites(mentions: pd.DataFrame, limit: int | None = None) -> list[dict[str, Any]]:
    """A whole town or zone is no meeting place, and nor is a name whose city is not known."""
    is_venue = [bool(detail) and not _ZONE.fullmatch(detail) for detail in mentions["masked_detail"]]
    venues = mentions[
        mentions["is_named"] & mentions["case"].notna() & (mentions["area0"] != "") & np.array(is_venue, bool)
    ]
    return [row for row in site_table(venues, limit) if row["cases"] > 1]
