"""Cuts a text into the short passages within which relations are sought, so that work grows in step with length."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import filterfalse, pairwise
from typing import NamedTuple

from geocore.records import Record, Relation, Span
from geocore.relations.distances import measure

Relater = Callable[[Sequence[Record]], list[list[Relation]]]
MOST_SPANS, MOST_CHARACTERS, LONGEST_PART = 20, 200, 80
# A full stop ends a sentence only before a capital, and not after a number or an abbreviation (3. Mai, St. Gallen).
_SENTENCE_END = re.compile(r"[。！？!?\n]+[”’」』\"]?|(?<=[^\W\d]{3})\.\s+(?=[A-ZÄÖÜ])")
_LIST_MARKS = frozenset("、 ， , 和 与 及".split()) | {", "}


class Passage(NamedTuple):
    record: Record  # with offsets and relations of its own
    numbers: list[int]  # of its spans in the whole record


def tag_by_sentence(texts: Sequence[str], tag: Callable[[Sequence[str]], list[list[Span]]]) -> list[list[Span]]:
    """A model that learned from single sentences reads a document best one sentence at a time."""
    bounds = [(n, *pair) for n, text in enumerate(texts) for pair in pairwise(_sentence_edges(text))]
    found: list[list[Span]] = [[] for _ in texts]
    for (owner, at, _), spans in zip(bounds, tag([texts[n][start:end] for n, start, end in bounds]), strict=True):
        found[owner] += (span._replace(start=span.start + at, end=span.end + at) for span in spans) if at else spans
    return found


def _sentence_edges(text: str) -> list[int]:
    return list(dict.fromkeys([0, *(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]))


def passages(record: Record, context: int = 0, labels: Collection[str] | None = None) -> Iterator[Passage]:
    """A sentence each, amid `context` characters of its neighbours. Only its own spans of `labels` are kept."""
    text, spans = record.text, record.spans
    order = [number for number, span in enumerate(spans) if labels is None or span.label in labels]
    order.sort(key=lambda number: spans[number].start)
    starts = [spans[number].start for number in order]
    by_head = defaultdict(list)
    for relation in record.relations:
        by_head[relation.head].append(relation)

    def is_inside_a_span(at: int) -> bool:
        return (before := bisect_left(starts, at)) > 0 and spans[order[before - 1]].end > at

    for start, end in pairwise(filterfalse(is_inside_a_span, _sentence_edges(text))):
        numbers = order[bisect_left(starts, start) : bisect_right(starts, end - 1)]
        edges = [start, *(edge for number in numbers for edge in spans[number][:2]), end]
        parts = [_clipped(text[a:b]) for a, b in pairwise(edges)]  # a gap, a name, a gap, ..., a gap
        for members, gaps in _pieces(parts[::2], parts[1::2]):
            piece = Record(text[max(start - context, 0) : start], origin=record.origin)
            for member, gap in zip(members, gaps, strict=False):
                at, name = len(piece.text) + len(gap), parts[2 * member + 1]
                piece.spans.append(Span(at, at + len(name), *spans[numbers[member]][2:]))
                piece.text += gap + name
            piece.text += gaps[-1] + text[end : end + context]
            place = {numbers[member]: local for local, member in enumerate(members)}
            within = (relation for number in place for relation in by_head[number] if relation.tail in place)
            piece.relations = [r._replace(head=place[r.head], tail=place[r.tail]) for r in within]
            yield Passage(piece, list(place))


def _clipped(part: str) -> str:
    return part if len(part) <= LONGEST_PART else part[: LONGEST_PART // 2] + part[-LONGEST_PART // 2 :]


def _pieces(gaps: list[str], names: list[str]) -> Iterator[tuple[list[int], list[str]]]:
    """The names of each piece of a sentence, and the gaps around them.

    A later piece repeats the first name, which is the topic, and the last name before it. If that is in the middle of
    a list, it follows the words that opened the list: 浙江省 + 下辖 + the 21st to the 39th of its towns.
    """
    members, between, size, opener = list[int](), list[str](), 0, ""
    for number, (gap, name) in enumerate(zip(gaps, names, strict=False)):
        if len(members) > 2 and (len(members) == MOST_SPANS or size + len(gap + name) > MOST_CHARACTERS):
            yield members, [*between, gap]
            members, between = [0, number - 1], [gaps[0], opener]
            size = len(gaps[0] + names[0] + opener + names[number - 1])
        members, between, size = [*members, number], [*between, gap], size + len(gap + name)
        opener = opener if gap in _LIST_MARKS and number > 1 else gap
    yield members, [*between, gaps[-1]]


def relate(
    records: Sequence[Record], relater: Relater, context: int = 0, labels: Collection[str] | None = None
) -> list[list[Relation]]:
    """Each record's relations, by a `relater` that sees only passages. A distance gets its value and unit."""
    pieces = [(n, p) for n, r in enumerate(records) for p in passages(r, context, labels) if len(p.numbers) > 1]
    found: list[dict[tuple[int, int, str], Relation]] = [{} for _ in records]
    for (owner, (piece, numbers)), relations in zip(pieces, relater([p.record for _, p in pieces]), strict=True):
        for relation in relations:
            if relation.label == "distance":
                relation = relation._replace(extra=measure(piece, relation))
            relation = relation._replace(head=numbers[relation.head], tail=numbers[relation.tail])
            found[owner].setdefault(relation[:3], relation)
    return [[relations[key] for key in sorted(relations)] for relations in found]


def nested(one: Span, other: Span) -> bool:
    """Self-annotation knows that one place lies in the other. Without a relation, such a pair is still no negative."""
    first, second = one.extra or {}, other.extra or {}
    return any(
        isinstance(inner.get("within"), list) and outer.get("place") in inner["within"]
        for outer, inner in ((first, second), (second, first))
    )
