"""Many reports' findings as three tables, with reposts merged, sites joined, fixes applied and points found."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cache, lru_cache
from typing import Any, NamedTuple

import pandas as pd

from geocore.places.boundaries import load_boundaries
from geocore.places.naming import Level
from geocore.places.resolution import Status
from geocore.sites.divisions import address_of, unit_of
from geocore.sites.fixes import Change, Fix, latest
from geocore.sites.identity import Spelling, join_spellings, name_key, names_of, spelling_of
from geocore.sites.masking import mask
from geocore.sites.points import Point, PointIndex
from geocore.sites.register import Person, Register
from geocore.sites.reposts import find_reposts
from geocore.sites.shapes import Basis, Findings, Form, Mention, Report, Role

AREAS = ["area0", "area1", "area2"]
POINT = "point"


class _Site(NamedTuple):
    site_id: str
    site: str
    is_named: bool  # False for a division with no place in it
    lon: float | None
    lat: float | None
    precision: str | None
    province: str | None
    city: str | None
    district: str | None
    code: str | None
    country: str | None
    area0: str
    area1: str
    area2: str


class _Row(NamedTuple):
    position: int  # of the report
    report: str
    case: str | None
    start: int
    end: int
    mention: str
    masked_mention: str
    township: str | None
    detail: str | None
    masked_detail: str | None
    status: str
    candidates: Sequence[str]
    basis: str | None
    role: str
    date: str | None
    until: str | None
    day: str | None  # for filters and the time slider: the date or, for a home, the case's or the report's
    infectious: bool | None
    clause: str
    masked_clause: str
    score: float | None
    source: str
    spelling: str
    statement: str


@dataclass(frozen=True)
class Ledger:
    mentions: pd.DataFrame
    cases: pd.DataFrame
    reports: pd.DataFrame  # in the order given, so a mention's `position` is its row here
    reposts: dict[int, int]  # positions: each repost's, and its original's


def build_ledger(
    reports: Sequence[Report], findings: Sequence[Findings], fixes: Sequence[Fix] = (), points: Sequence[Point] = ()
) -> Ledger:
    reposts, register = find_reposts(reports, findings), Register()
    people = {
        position: [register.enter(report, found.publisher, case) for case in found.cases]
        for position, (report, found) in enumerate(zip(reports, findings, strict=True))
        if position not in reposts
    }
    sites, rows = _Sites(fixes), []
    roles, dates = latest(fixes, Change.ROLE), latest(fixes, Change.DATE)
    for position, cases in people.items():
        report = reports[position]
        for mention in findings[position].mentions:
            person = None if mention.case_number is None else cases[mention.case_number]
            rows.append(_row(position, report, mention, person, sites, roles, dates))
    mentions = pd.DataFrame(rows, columns=_Row._fields, dtype=object)
    described = pd.DataFrame(sites.describe(points), columns=_Site._fields, dtype=object)
    return Ledger(
        pd.concat([mentions, described], axis=1).astype({"position": int, "is_named": bool}),
        pd.DataFrame(
            [vars(person) for person in register.people.values()],
            columns=[f.name for f in fields(Person)],
            dtype=object,
        ),
        _report_table(reports, findings, reposts),
        reposts,
    )


def area_columns(code: str | None) -> tuple[str, ...]:
    """The values of AREAS: empty below the lowest that is known."""
    return (*address_of(code).areas, "", "", "")[: len(AREAS)]


def _row(
    position: int,
    report: Report,
    mention: Mention,
    person: Person | None,
    sites: "_Sites",
    roles: dict[str, str],
    dates: dict[str, str | None],
) -> _Row:
    spelling, unit, is_fixed, masked_detail = sites.add(mention)
    statement = f"{spelling}|{person.case if person else report.id}|{mention.masked_clause}"
    role = roles.get(statement) or roles.get(spelling) or mention.role
    first, last = (dates[statement], None) if statement in dates else (mention.date, mention.until)
    is_home = role == Role.RESIDENCE
    case_day = person and (person.diagnosed or person.onset)
    name, offset = _line_of(report, mention.start)
    return _Row(
        position,
        name,
        person.case if person else None,
        mention.start - offset,
        mention.end - offset,
        mention.mention,
        mention.masked_mention,
        address_of(unit).township,
        mention.detail,
        masked_detail or None,
        *(
            (Status.RESOLVED.value, (), Basis.ANALYST.value)
            if is_fixed
            else (mention.status, mention.candidates, mention.basis)
        ),
        role,
        first,
        last,
        first or ((case_day or report.published) if is_home else None),
        None if person is None else True if is_home and case_day and not first else person.was_infectious(first, last),
        mention.clause,
        mention.masked_clause,
        mention.score,
        report.source,
        spelling,
        statement,
    )


def _line_of(report: Report, start: int) -> tuple[str, int]:
    """A text file's mentions are cited by line, with offsets from the line's start."""
    if report.form != Form.LINES:
        return report.id, 0
    line = bisect_right(starts := _line_starts(report.text), start)
    return f"{report.id}, line {line}", starts[line - 1]


@lru_cache(maxsize=1)
def _line_starts(text: str) -> list[int]:
    return [0, *(end.end() for end in re.finditer("\n", text))]


class _Sites:
    """Collects every mention's spelling, then says which site each belongs to."""

    def __init__(self, fixes: Sequence[Fix]) -> None:
        self._divisions, self._merges, self._pins = (
            latest(fixes, change) for change in (Change.DIVISION, Change.MERGE, Change.POINT)
        )
        self._known: dict[tuple[Any, ...], tuple[str, Spelling, str, str]] = {}
        self._added: list[tuple[str, Spelling, str, str]] = []

    def add(self, mention: Mention) -> tuple[str, str | None, bool, str]:
        """The id of the spelling as extracted; its unit, and whether an analyst gave it; its masked detail."""
        key = (mention.unit, mention.detail, mention.mention, mention.masked_mention)
        if key not in self._known:
            name, detail = names_of(mention)
            # A fix to 浙江萧县, read as 浙江, must leave every other 浙江 alone.
            original = (
                spelling_of(mention.unit, detail) if detail else Spelling(mention.unit, f"={mention.masked_mention}")
            ).id
            unit = self._divisions.get(original, mention.unit)
            if unit and original in self._divisions and (not detail or detail in unit_of(unit).name):
                name, detail = unit_of(unit).name, ""  # 朝阳区 is the district that was chosen, not a place in it
            self._known[key] = original, spelling_of(unit, detail), name, detail
        self._added.append(self._known[key])
        original, _, _, detail = self._known[key]
        return (
            original,
            self._divisions.get(original, mention.unit),
            original in self._divisions or original in self._merges,
            detail,
        )

    def describe(self, points: Sequence[Point]) -> Iterator[_Site]:
        joined = join_spellings((spelling, name) for _, spelling, name, _ in self._known.values())
        spellings = {original: joined.get(spelling, spelling) for original, spelling, _, _ in self._known.values()}
        for original, target in self._merges.items():
            if original in spellings and target in spellings:
                merged, kept = spellings[original], spellings[target]
                spellings = {one: kept if site == merged else site for one, site in spellings.items()}
        names: dict[Spelling, Counter[str]] = defaultdict(Counter)
        for original, spelling, name, _ in self._added:
            names[spellings[original]][name] += spelling == spellings[original]
        pins = {spellings[original]: pin for original, pin in self._pins.items() if original in spellings}
        index = PointIndex(points) if points else None
        sites = {site: _describe(site, written, pins.get(site), index) for site, written in names.items()}
        return (sites[spellings[original]] for original, _, _, _ in self._added)


def _describe(site: Spelling, names: Counter[str], pin: Sequence[float] | None, index: PointIndex | None) -> _Site:
    name = max(names, key=lambda written: (names[written] > 0, len(written) <= 24, len(written), names[written]))
    address, unit = address_of(site.unit), unit_of(site.unit) if site.unit else None
    lon, lat, precision = _shaded_at(address.areas[-1]) if address.areas else (None, None, None)
    if unit and address.areas:
        point = index.find(unit, {site.key, *map(name_key, names)}) if index and site.key else None
        pin = pin if pin and load_boundaries().contains(unit, *pin) else point and point[1:]
        if pin:
            lon, lat, precision = round(pin[0], 6), round(pin[1], 6), POINT
    is_named = bool(site.key) or bool(address.township)
    place = (address.province, address.city, address.district, address.code, address.country)
    return _Site(site.id, name, is_named, lon, lat, precision, *place, *area_columns(site.unit))


@cache
def _shaded_at(code: str) -> tuple[float, float, str]:
    boundaries, unit = load_boundaries(), unit_of(code)
    drawn = boundaries.drawn_as(unit)
    lon, lat = boundaries.inner_point(unit)
    return round(lon, 4), round(lat, 4), "city" if drawn.at(Level.CITY) == drawn else drawn.level.name.lower()


def _report_table(reports: Sequence[Report], findings: Sequence[Findings], reposts: dict[int, int]) -> pd.DataFrame:
    rows = [
        (
            report.id,
            report.source,
            report.title and mask(report.title),
            report.published,
            unit_of(found.publisher).path if found.publisher else None,
            len(found.cases) or None,
            len(found.mentions),
            reports[reposts[position]].id if position in reposts else None,
        )
        for position, (report, found) in enumerate(zip(reports, findings, strict=True))
    ]
    columns = ["report", "source", "title", "published", "publisher", "cases", "mentions", "merged_into"]
    return pd.DataFrame(rows, columns=columns, dtype=object)
