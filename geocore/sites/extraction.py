"""Reports in, findings out: each report's cases, and its places with their division, role and date."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from geocore.places.gazetteer import Unit
from geocore.places.naming import Level
from geocore.records import Span
from geocore.sites.cases import find_cases
from geocore.sites.dates import Timeline
from geocore.sites.divisions import holds
from geocore.sites.finding import Found, find_places
from geocore.sites.lists import read_layout
from geocore.sites.masking import mask
from geocore.sites.placing import Document, Lookup, Place, find_publishers, place_all
from geocore.sites.roles import assign_roles, is_native_place
from geocore.sites.shapes import Case, Findings, Mention, Report, Role
from geocore.sites.wording import BLANK, Clauses, covered
from geocore.tagging.model import Model

BATCH = 2000
CLAUSE_MARGIN = 60  # characters on each side, where a text has no punctuation


class _Draft(NamedTuple):
    document: Document
    found: list[Found]
    cases: list[Case]
    timeline: Timeline
    clauses: Clauses


def extract(reports: Sequence[Report], model: Model, names: Sequence[str] = ()) -> list[Findings]:
    """`names` are sites to find wherever they are written, whatever the model says."""
    findings: list[Findings] = []
    lookup = Lookup()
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
    is_bare_list = len(layout.items) > 1 and not blanked.strip(f"{BLANK}、，,；;。 \n") and not report.case
    cases = [] if is_bare_list else find_cases(report, timeline, clauses)
    case_starts, listed = [case.start for case in cases], {item.start: item.role for item in layout.items}
    headings, places = {start for start, _ in layout.headings}, []
    for place, role in zip(found, assign_roles(text, blanked, found, clauses), strict=True):
        number = bisect_right(case_starts, place.start) - 1
        case = number if number >= 0 and place.start < cases[number].end else None
        leads_list = case is None and any(start <= place.start < end for start, end in layout.leads)
        is_heading = place.start in headings or leads_list
        is_listed = place.start in listed and (case is None or role == Role.VISIT)
        role = Role.OTHER if is_heading else listed[place.start] if is_listed else role
        places.append(Place(place.start, place.end, text[place.start : place.end], role, case, is_heading, is_listed))
    return _Draft(Document(text, publisher, places), found, cases, timeline, clauses)


def _finish(draft: _Draft) -> Findings:
    text, publisher, places = draft.document
    _adopt_native_places(draft)
    masked = mask(
        text,
        homes=[
            (p.start, p.end)
            for p in places
            if p.role == Role.RESIDENCE and (p.case_number is not None or not p.is_listed)
        ],
        published=[(p.start, p.end) for p in places if p.is_listed and p.case_number is None],
    )
    mentions = []
    for place, found in zip(places, draft.found, strict=True):
        unit, detail, status, candidates, basis = place.placement
        left, right = draft.clauses.around(place.start, place.end)
        left, right = max(left, place.start - CLAUSE_MARGIN), min(right, place.end + CLAUSE_MARGIN)
        since = 0 if place.case_number is None else draft.cases[place.case_number].start
        mentions.append(
            Mention(
                place.start,
                place.end,
                place.name,
                place.case_number,
                unit.code if unit else None,
                detail,
                status.value,
                candidates,
                basis.value if basis else None,
                place.role.value,
                *draft.timeline.at(place.start, place.end, since, lasting=place.is_listed),
                text[left:right].strip(),
                masked[left:right].strip(),
                masked[place.start : place.end],
                found.score,
            )
        )
    return Findings(publisher.code if publisher else None, draft.cases, mentions, masked)


def _adopt_native_places(draft: _Draft) -> None:
    """利辛县人 is the home of a case that has no other, if it is a part of the publisher's own area."""
    text, publisher, places = draft.document
    housed = {place.case_number for place in places if place.role == Role.RESIDENCE}
    for place, found in zip(places, draft.found, strict=True):
        unit = place.placement.unit
        is_local = publisher and unit and unit.level > Level.CITY and holds(publisher, unit)
        if is_local and place.case_number not in housed and is_native_place(text, found):
            place.role = Role.RESIDENCE
