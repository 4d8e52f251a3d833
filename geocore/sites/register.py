"""The register of cases: which parts of which reports are about the same person."""

import hashlib
import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from datetime import date

from geocore.sites.divisions import unit_of
from geocore.sites.shapes import Case, Report

INFECTIOUS_BEFORE, INFECTIOUS_AFTER = 2, 10  # days before onset, and after onset or diagnosis, whichever is later


@dataclass
class Person:
    case: str
    publisher: str | None
    kind: str | None = None
    onset: str | None = None
    diagnosed: str | None = None
    vehicles: list[tuple[str, str | None]] = field(default_factory=list)

    def was_infectious(self, first: str | None, last: str | None) -> bool | None:
        """At some time in these days. None where a date is missing."""
        start = self.onset or self.diagnosed
        if not start or not first:
            return None
        end = max(_days_between(start, self.diagnosed or start), 0) + INFECTIOUS_AFTER
        return _days_between(start, first) <= end and _days_between(start, last or first) >= -INFECTIOUS_BEFORE


class Register:
    def __init__(self) -> None:
        self.people: dict[Hashable, Person] = {}
        self._names: Counter[str] = Counter()
        self._last_seen: dict[Hashable, str | None] = {}

    def enter(self, report: Report, publisher: str | None, case: Case) -> Person:
        """A later report may change a case's kind, and add the dates and journeys that earlier ones lacked."""
        issuer = unit_of(publisher).name if publisher else None
        key: Hashable
        if report.case:
            key, name = (publisher, report.case), _without_name(report.case)
        elif case.label:
            # Many publishers count from 1 every day, so another sex or age is another case.
            numbered = (publisher or report.source, case.label)
            self._last_seen[numbered] = case.person or self._last_seen.get(numbered)
            key, name = (numbered, self._last_seen[numbered]), f"{issuer or ''}{case.label}"
        else:
            key, name = len(self.people), report.id
        if key not in self.people:
            self._names[name] += 1
            self.people[key] = Person(name if self._names[name] == 1 else f"{name} ({self._names[name]})", issuer)
        person = self.people[key]
        person.kind = person.kind if person.kind == "imported" else case.kind or person.kind
        person.onset, person.diagnosed = person.onset or case.onset, person.diagnosed or case.diagnosed
        person.vehicles += [(number, day) for number, day in case.vehicles if (number, day) not in person.vehicles]
        return person


def _without_name(value: str) -> str:
    """A case column may hold the patient's name, phone or ID number."""
    is_private = re.fullmatch(r"(?!病例|患者|第)[一-鿿·]{2,}|1\d{10}|\d{17}[\dXx]", value)
    return f"case-{hashlib.sha256(value.encode()).hexdigest()[:6]}" if is_private else value


def _days_between(earlier: str, later: str) -> int:
    if "-" not in (earlier[0], later[0]):
        return (date.fromisoformat(later) - date.fromisoformat(earlier)).days
    start, end = (date.fromisoformat(f"2020-{day[-5:]}") for day in (earlier, later))  # any leap year would do
    return ((end - start).days + 183) % 366 - 183
