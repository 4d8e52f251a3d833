"""Reports in, findings out: each report's cases, and its places with their division, role and date."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from geocore.places.gazetteer import Unit
from geocore.places.naming import Level
from geocore.places.resolver import Resolver
from geocore.records import Span
from geocore.sites.cases import find_cases
from geocore.sites.dates import Timeline
from geocore.sites.divisions import holds
from geocore.sites.finding import find_places
from geocore.sites.lists import read_layout
from geocore.sites.lookup import Lookup, find_publishers
from geocore.sites.masking import mask
from geocore.sites.placing import Document, Place, place_all, unplaced
from geocore.sites.roles import assign_roles, is_native_place
from geocore.sites.shapes import Basis, Case, Findings, Mention, Report, Role
from geocore.sites.wording import BLANK, HAN, NUMERAL, SITE_ENDING, Clauses, covered
from geocore.tagging.model import Model

BATCH = 2000
CLAUSE_MARGIN = 60  # characters on each side, where a text has no punctuation
LIKELY, SURE = 0.5, 0.9  # the tagger's confidence

_LOOKS_LIKE_A_SITE = re.compile(f"(?<=.)(?:{SITE_ENDING}|[区院栋幢]|单元)")

_DIVISION = re.compile(".{2,3}|.*(?:(?<![小社园])区|(?<!超)市|[省州县旗镇乡]|街道)")
_WORDS = re.compile(rf"(?!{NUMERAL}|[个处例等]){HAN}")


class _Draft(NamedTuple):
    document: Document
    publisher: Unit | None
    cases: list[Case]
    timeline: Timeline
    clauses: Clauses


def extract(
    reports: Sequence[Report], model: Model, names: Sequence[str] = (), resolver: Resolver | None = None
) -> list[Findings]:
    """`names` are sites to find wherever they are written, whatever the model says."""
    findings: list[Findings] = []
    lookup = Lookup(resolver)
    for first in range(0, len(reports), BATCH):
        batch = reports[first : first + BATCH]
        tagged = model.predict([report.text for report in batch])
        drafts = [
            _draft(report, [span for span in record.spans if span.label == "PLACE"], publisher, names)
            for report, record, publisher in zip(batch, tagged, find_publishers(batch, lookup), strict=True)
        ]
        place_all([draft.document for draft in drafts], lookup)
        findings += map(_finish, drafts)
    return findings


def _draft(report: Report, tagged: list[Span], publisher: Unit | None, names: Sequence[str]) -> _Draft:
    text = report.text
    layout, clauses = read_layout(text), Clauses(text)
    found = find_places(text, tagged, layout, publisher, [name for name in names if name in text])
    blanked = covered(text, (place[:2] for place in found), BLANK)
    timeline = Timeline(blanked, report.published, report.year)
    is_bare_list = len(layout.items) > 1 and not _WORDS.search(blanked) and not report.case
    cases = [] if is_bare_list else find_cases(report, timeline, clauses)
    case_starts, listed = [case.start for case in cases], {item.start: item.role for item in layout.items}
    headings, places = {start for start, _ in layout.headings}, []
    for place, role in zip(found, assign_roles(text, blanked, found, clauses), strict=True):
        start, end, score = place
        number = bisect_right(case_starts, start) - 1
        case = number if number >= 0 and start < cases[number].end else None
        leads = case is None and _DIVISION.fullmatch(text, start, end) and any(a <= start < b for a, b in layout.leads)
        is_heading = start in headings or bool(leads)
        is_listed = start in listed and (case is None or role == Role.VISIT)
        role = Role.OTHER if is_heading else listed[start] if is_listed else role
        name, is_native = text[start:end], is_native_place(text, place)
        places.append(Place(start, end, name, score, role, case, is_heading, is_listed, is_native, unplaced(name)))
    return _Draft(Document(text, publisher, places), publisher, cases, timeline, clauses)


def _finish(draft: _Draft) -> Findings:
    text, publisher = draft.document.text, draft.publisher
    places = [place for place in draft.document.places if _is_credible(place)]
    _adopt_native_places(places, draft.document.publisher)
    for place in places:
        if _is_only_a_title(place, text):
            place.role = Role.OTHER
    published = [(p.start, p.end) for p in places if p.is_listed and p.case_number is None]
    masked = mask(text, [(p.start, p.end) for p in places if p.role == Role.RESIDENCE], published)
    mentions = [_mention(place, draft, masked) for place in places]
    return Findings(publisher.code if publisher else None, draft.cases, mentions, masked)


def _is_credible(place: Place) -> bool:
    """Rule 15: words that name no division and end like no site are the tagger's slip, unless it is confident."""
    if place.score is None or place.placement.basis == Basis.TEXT or _LOOKS_LIKE_A_SITE.search(place.name):
        return True
    return place.score >= (LIKELY if len(place.name) > 3 else SURE)


def _is_only_a_title(place: Place, text: str) -> bool:
    """深圳市疫情通报: a bare division that belongs to no case, and that nobody is said to be in or go to."""
    is_bare = place.case_number is None and not place.placement.detail and not place.is_listed
    return (
        is_bare and place.role == Role.VISIT and not text.endswith(tuple("在到至从自于往赴去回返、和"), 0, place.start)
    )


def _adopt_native_places(places: list[Place], publisher: Unit | None) -> None:
    """利辛县人 is the home of a case that has no other, if it is a part of the publisher's own area."""
    housed = {place.case_number for place in places if place.role == Role.RESIDENCE}
    for place in places:
        unit = place.placement.unit
        is_local = place.is_native and publisher and unit and unit.level > Level.CITY and holds(publisher, unit)
        if is_local and place.case_number not in housed:
            place.role = Role.RESIDENCE
            housed.add(place.case_number)


def _mention(place: Place, draft: _Draft, masked: str) -> Mention:
    unit, detail, status, candidates, basis = place.placement
    left, right = draft.clauses.around(place.start, place.end)
    left, right = max(left, place.start - CLAUSE_MARGIN), min(right, place.end + CLAUSE_MARGIN)
    since = 0 if place.case_number is None else draft.cases[place.case_number].start
    first, last = draft.timeline.at(place.start, place.end, since, lasting=place.is_listed)
    return Mention(
        start=place.start,
        end=place.end,
        mention=place.name,
        case_number=place.case_number,
        unit=unit.code if unit else None,
        detail=detail,
        status=status.value,
        candidates=candidates,
        basis=basis.value if basis else None,
        role=place.role.value,
        date=first,
        until=last,
        clause=draft.document.text[left:right].strip(),
        masked_clause=masked[left:right].strip(),
        masked_mention=masked[place.start : place.end],
        score=place.score,
    )
