"""What goes into extraction, and what comes out. All fields are plain, so that findings can be saved as JSON.

A date is ISO 8601: 2020-01-28, or --01-28 where nothing gives the year.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

# Raise it when these fields or the gazetteer's codes change: saved reports are then read again.
FINDINGS_FORMAT = 1


class Form(StrEnum):
    ROW = "row"  # of a table, or a line of a text file: one case, unless it says otherwise
    PAGE = "page"
    LINES = "lines"  # a text file that is one notice


class Role(StrEnum):
    RESIDENCE = "residence"
    VISIT = "visit"
    TRANSIT = "transit"
    CARE = "care"
    OTHER = "other"


class Basis(StrEnum):
    """What gave a mention its division."""

    TEXT = "text"
    HEADING = "heading"
    CONTEXT = "context"
    PUBLISHER = "publisher"
    ANALYST = "analyst"


class Sheet(StrEnum):
    """The tables that can be exported."""

    MENTIONS = "mentions"
    SITES = "sites"
    COUNTS = "counts"  # by division, and nothing else: for publication
    CASES = "cases"
    VEHICLES = "vehicles"
    ABROAD = "abroad"
    REPORTS = "reports"


@dataclass(frozen=True, slots=True)
class Report:
    id: str
    text: str
    source: str = ""
    form: str = Form.ROW
    title: str = ""
    published: str | None = None
    publisher: str = ""  # a place, or a body that is named after one
    year: int | None = None
    case: str | None = None


class Case(NamedTuple):
    start: int
    end: int
    label: str | None  # 病例3, however the report writes the number
    person: str | None  # sex and age, which tell two days' 病例1 apart
    kind: str | None
    onset: str | None
    diagnosed: str | None
    vehicles: Sequence[Sequence[Any]]  # (train or flight, date)


class Mention(NamedTuple):
    start: int
    end: int
    mention: str
    case_number: int | None  # among the report's cases
    unit: str | None  # the gazetteer's code
    detail: str | None
    status: str
    candidates: Sequence[str]
    basis: str | None
    role: str
    date: str | None
    until: str | None
    clause: str
    masked_clause: str
    masked_mention: str
    score: float | None  # the tagger's; None where a rule found it


class Findings(NamedTuple):
    publisher: str | None  # the gazetteer's code
    cases: list[Case]
    mentions: list[Mention]
    masked_text: str

    @classmethod
    def from_json(cls, saved: Sequence[Any]) -> "Findings":
        publisher, cases, mentions, masked_text = saved
        return cls(publisher, [*map(Case._make, cases)], [*map(Mention._make, mentions)], masked_text)
