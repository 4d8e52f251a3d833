"""The one shape that every stage takes and returns. Offsets count code points of `text`, end excluded."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from geocore.errors import InputError
from geocore.relations.types import SYMMETRIC

Triple = tuple[tuple[int, int, str], tuple[int, int, str], str]  # the head's key, the tail's, and the type


class Span(NamedTuple):
    start: int
    end: int
    label: str
    score: float | None = None
    extra: Mapping[str, Any] | None = None

    @property
    def key(self) -> tuple[int, int, str]:
        """What must match for two spans to count as the same."""
        return self.start, self.end, self.label

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


class Relation(NamedTuple):
    """`head` and `tail` index the record's spans."""

    head: int
    tail: int
    label: str
    score: float | None = None
    extra: Mapping[str, Any] | None = None


@dataclass(slots=True)
class Record:
    """`extra` holds the keys or columns that are carried through; `origin` says where it was read, for messages."""

    text: str
    spans: list[Span] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    extra: dict[str, Any] = field(default_factory=dict)
    origin: str = field(default="", compare=False)
    text_is_a_column: bool = field(default=False, compare=False)  # one of `extra` holds it too

    @property
    def id(self) -> Any:
        return self.extra.get("id")

    def triples(self) -> set[Triple]:
        """What must match for two relations to count as the same: both spans, the type, and an order that matters."""
        found = set()
        for head, tail, label, *_ in self.relations:
            ends = self.spans[head].key, self.spans[tail].key
            found.add((min(ends), max(ends), label) if label in SYMMETRIC else (*ends, label))
        return found

    def to_dict(self) -> dict[str, Any]:
        row = {**self.extra, "text": self.text, "spans": [_plain(span) for span in self.spans]}
        if self.relations:
            row["relations"] = [_plain(relation) for relation in self.relations]
        return row

    def with_labels_aside(self) -> dict[str, Any]:
        """The keys to carry through when it is labelled anew: any labels that it has are kept as `spans_input`."""
        if not self.spans:
            return self.extra
        carried = move_aside(self.to_dict(), ("spans", "relations"))
        del carried["text"]
        return carried

    @classmethod
    def from_dict(cls, row: Mapping[str, Any], origin: str = "record") -> "Record":
        """The inverse of `to_dict`, checking every offset and index."""
        extra = dict(row)
        text = extra.pop("text", None)
        if not isinstance(text, str):
            raise InputError(f'{origin}: a record needs a "text" that is a string.')
        spans = _parts(Span, extra.pop("spans", None), origin)
        relations = _parts(Relation, extra.pop("relations", None), origin)
        for span in spans:
            if not 0 <= span.start < span.end <= len(text):
                raise InputError(
                    f"{origin}: the span {span.start}-{span.end} ({span.label}) is empty or outside the text of "
                    f"{len(text)} characters. Offsets count characters from 0, end excluded."
                )
        for relation in relations:
            if not (0 <= relation.head < len(spans) and 0 <= relation.tail < len(spans)):
                raise InputError(
                    f"{origin}: the relation {relation.head}-{relation.tail} ({relation.label}) points outside the "
                    f"{len(spans)} spans. Head and tail index the spans, from 0."
                )
        return cls(text, spans, relations, extra, origin)

    def check_no_overlap(self) -> None:
        """A tagger gives each character one label, so it cannot learn from spans that overlap."""
        for left, right in pairwise(sorted(span.key for span in self.spans)):
            if right[0] < left[1]:
                both = " and ".join(
                    f"{self.text[start:end]} ({start}-{end}, {label})" for start, end, label in (left, right)
                )
                raise InputError(f"{self.origin or 'record'}: the spans {both} overlap. Keep one of them.")


def append_span(spans: list[Span], span: Span, joins: Container[str]) -> None:
    """If it starts where the last span ends, and that one has a label in `joins`, that one grows instead."""
    if spans and spans[-1].end == span.start and spans[-1].label in joins:
        span = spans.pop()._replace(end=span.end)
    spans.append(span)


def add_columns(theirs: Mapping[str, Any], ours: Mapping[str, Any]) -> dict[str, Any]:
    """Their columns, then ours; one of theirs whose name we need is kept as NAME_input."""
    if theirs.keys().isdisjoint(ours):
        return {**theirs, **ours}
    return {**move_aside(theirs, ours), **ours}


def move_aside(columns: Mapping[str, Any], needed: Iterable[str]) -> dict[str, Any]:
    names = {}
    for name in columns.keys() & needed:
        names[name] = f"{name}_input"
        while names[name] in columns:
            names[name] += "_input"
    return {names.get(name, name): value for name, value in columns.items()}


def _plain(part: Span | Relation) -> dict[str, Any]:
    names, (first, second, label, score, extra) = part._fields, part
    row: dict[str, Any] = {names[0]: first, names[1]: second, "label": label}
    if score is not None:
        row["score"] = score
    return row | dict(extra) if extra else row


def _parts(kind: type[Span] | type[Relation], rows: Any, origin: str) -> list[Any]:
    first, second = kind._fields[:2]
    parts = []
    for row in rows if isinstance(rows, list) else [rows] if rows else []:
        rest = dict(row) if isinstance(row, dict) else {}
        a, b, label, score = (rest.pop(key, None) for key in (first, second, "label", "score"))
        if not (type(a) is type(b) is int and isinstance(label, str) and label):
            raise InputError(
                f'{origin}: {row!r:.80} is not a {kind.__name__.lower()}. It needs whole numbers "{first}" and '
                f'"{second}", and a "label".'
            )
        if score is not None and not isinstance(score, int | float):
            raise InputError(f"{origin}: the score {score!r:.40} is not a number. Fix it or leave it out.")
        parts.append(kind(a, b, label, score, rest or None))
    return parts
