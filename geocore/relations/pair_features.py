"""Paper 003's feature sets for a pair of spans. They read the text and the spans' labels, and no gazetteer."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from geocore.errors import InputError
from geocore.records import Record
from geocore.relations.parsing import Parse

if TYPE_CHECKING:
    from spacy.tokens import Token

NEIGHBOURS = 8  # a span is paired with this many before it, and with the first, which is often the topic
WINDOW = 2
LONGEST_PATH = 8

# A Chinese character, a number or a word.
_UNIT = re.compile(r"\d[\d.．]*|[^\W\d\u3400-\u9fff]+|\S")
_LIST_JOINTS = {("、",), ("和",), ("与",), ("及",), ("以", "及"), (",",), ("und",), ("and",)}
_RANKS = re.compile(
    ".+?(?:(?P<province>省|自治区)|(?P<prefecture>地区|盟|自治州)|(?P<city>市)|(?P<county>[县旗区])"
    "|(?P<township>[镇乡]|街道)|(?P<village>村|社区))"
)
_STOPS = set("，；：,;:")
_MODIFIERS = ("compound", "nmod", "name", "amod", "appos", "conj", "flat", "nk", "pnc", "ag", "app", "cj", "cd")


class Place(NamedTuple):
    """What a span brings to every pair that it is in."""

    ending: str  # 省, 河 or Landkreis: the part of a name that tells its kind
    before: list[str]
    after: list[str]
    list_start: int
    list_end: int
    clause: int


class Sentence:
    def __init__(self, record: Record, parse: Parse | None) -> None:
        self.record, self.parse = record, parse
        edges = [0, *(edge for span in record.spans for edge in span[:2]), len(record.text)]
        self.gaps = [_units(record.text[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True)]
        count = len(record.spans)
        starts, ends, clauses = list(range(count)), list(range(count)), [0] * count
        for left, right in pairwise(range(count)):
            clauses[right] = clauses[left] + sum(unit in _STOPS for unit in self.gaps[right])
            if tuple(self.gaps[right]) in _LIST_JOINTS:
                starts[right] = starts[left]
        for right, left in pairwise(reversed(range(count))):
            if starts[left] == starts[right]:
                ends[left] = ends[right]
        self.places = [
            Place(
                _ending(record.text[span.start : span.end], span.label),
                (["@" if starts[number] else "^", *self.gaps[starts[number]][-2 * WINDOW :]])[-2 * WINDOW :],
                [*self.gaps[ends[number] + 1][: 2 * WINDOW], "@" if ends[number] + 1 < count else "$"][: 2 * WINDOW],
                starts[number],
                ends[number],
                clauses[number],
            )
            for number, span in enumerate(record.spans)
        ]

    def pairs(self) -> Iterator[tuple[int, int]]:
        for later in range(1, len(self.places)):
            before_list = self.places[later].list_start - 1
            for earlier in sorted({0, max(before_list, 0), *range(max(later - NEIGHBOURS, 0), later)}):
                yield earlier, later


def _units(text: str) -> list[str]:
    return ["0" if unit[0].isdigit() else unit.lower() for unit in _UNIT.findall(text)]


def _ending(name: str, label: str) -> str:
    """The rank that a division's suffix gives away, the last character of another name, or the first of its words."""
    if rank := _RANKS.fullmatch(name):
        return str(rank.lastgroup)
    units = _units(name) or [""]
    if len(units[0]) > 1:
        return units[0] if len(units) > 1 else "bare"
    return "bare" if label == "ADM" else units[-1]


def _rough(count: int) -> int:
    return count if count < 4 else 2 + count.bit_length()


def distance(sentence: Sentence, a: int, b: int) -> Iterator[str]:
    """F0: how far apart they are, and where they stand."""
    first, second = sentence.record.spans[a], sentence.record.spans[b]
    characters, between = _rough(second.start - first.end), _rough(b - a - 1)
    yield f"characters {characters}"
    yield f"between {between} {characters}"
    yield f"position {_rough(a)} {first.start == 0} {between} {b == len(sentence.places) - 1}"
    yield f"labels {first.label} {second.label} {a == 0} {between}"


def window(sentence: Sentence, a: int, b: int) -> Iterator[str]:
    """F1: the words on each side. The members of a list share those of the list."""
    first, second, spans = sentence.places[a], sentence.places[b], sentence.record.spans
    steps = "listed" if first.list_start == second.list_start else min(second.list_start - first.list_end, 3)
    setting = f"{steps} {first.list_start == 0} {min(second.clause - first.clause, 2)}"
    endings = f"{first.ending} {second.ending}"
    joint = " ".join(gap) if steps == 1 and len(gap := sentence.gaps[second.list_start]) < 7 else f"…{steps}"
    yield from (setting, f"endings {endings}", f"endings {endings} {setting}", f"joint {joint} {a == 0}")
    yield from (f"joint {joint} {endings}", f"joint {joint} a {first.ending}", f"joint {joint} b {second.ending}")
    yield f"lengths {joint} {min(spans[a].end - spans[a].start, 5)} {min(spans[b].end - spans[b].start, 5)}"
    yield f"roles {first.ending} {first.after[0]} {second.before[-1]} {second.ending} {second.after[0]} {a == 0}"
    if not joint:  # in a chain, the names around a bare one give its rank
        above = sentence.places[a - 1].ending if first.before[-1] == "@" else ""
        below = sentence.places[second.list_end + 1].ending if second.after[0] == "@" else ""
        yield from (f"chain {above}/{endings}", f"chain {endings}/{below}", f"chain {above}/{endings}/{below}")
    yield f"frame {first.before[-1]} {joint} {second.after[0]}"
    for role, place, span in ("a", first, spans[a]), ("b", second, spans[b]):
        yield f"{role} {place.ending} {setting}"
        if not joint:
            yield f"{role} name {sentence.record.text[span.start : span.end][:2]}"
        yield f"{role} {place.before[-1]} {span.label} {place.after[0]} {setting}"
        for side, units in ("<", place.before[::-1]), (">", place.after):
            for size in range(1, len(units) + 1):
                context = f"{role}{side} {' '.join(units[:size])}"
                yield from (context, f"{context} {setting}", f"{role}{side} has {units[size - 1]} {steps} {a == 0}")
                if size <= WINDOW:
                    yield f"{context} {spans[a].label} {spans[b].label} {steps}"
    if steps == 1:
        yield from (f"gap has {unit}" for unit in sentence.gaps[second.list_start][-20:])
    if sentence.parse:
        for role, token in ("a", sentence.parse.places[a]), ("b", sentence.parse.places[b]):
            for other in token.doc[max(token.i - WINDOW, 0) : token.i + WINDOW + 1]:
                yield f"{role} {other.i - token.i} {_word(other, sentence.parse)} {other.tag_} {steps}"


def chunks(sentence: Sentence, a: int, b: int) -> Iterator[str]:
    """F2: the phrase that each stands in. spaCy has no chunker for Chinese, so phrases are read off the parse."""
    assert sentence.parse
    parse, described = sentence.parse, []
    tops = [_phrase_head(parse.leaders[number]) for number in (a, b)]
    for role, number, top in zip("ab", (a, b), tops, strict=True):
        marker = next((child.lower_ for child in top.lefts if child.dep_ == "case"), "")
        described.append(f"{marker} {_word(top, parse)} {top.dep_}")
        yield f"{role} chunk {described[-1]} {tops[0] == tops[1]}"
        yield f"{role} chunk under {_word(top.head, parse)} {top.dep_} {sentence.places[number].ending}"
    yield f"chunks {' '.join(described)} {tops[0] == tops[1]} {tops[0].head == tops[1].head}"
    yield f"chunks {tops[0] == tops[1]} {sentence.places[a].ending} {sentence.places[b].ending}"


def path(sentence: Sentence, a: int, b: int) -> Iterator[str]:
    """F3: the way from one to the other through the dependency tree."""
    assert sentence.parse
    parse = sentence.parse
    up, down = (_ancestry(parse.leaders[number]) for number in (a, b))
    top = next((token for token in up if token in down), None)
    if top is None:
        yield "no path"
        return
    up, down = up[: up.index(top)], down[: down.index(top)][::-1]
    arcs = " ".join([*(f"{token.dep_}↑" for token in up), *(f"{token.dep_}↓" for token in down)])
    words = [_word(token, parse) for token in (*up, top, *down)]
    endings = f"{sentence.places[a].ending} {sentence.places[b].ending}"
    yield from (
        f"path {len(up)} {len(down)}",
        f"path {arcs}",
        f"path {arcs} {words[len(up)]}",
        f"path {arcs} {endings}",
    )
    yield from (f"path words {' '.join(words)}", f"path words {' '.join(words)} {endings}")
    yield from (f"path has {left} {right}" for left, right in pairwise(words))


def _word(token: "Token", parse: Parse) -> str:
    """A place is left unnamed, so that the path holds for other places."""
    return "@" if token.i in parse.numbers else token.lemma_ or token.lower_


def _ancestry(token: "Token") -> list["Token"]:
    line = [token]
    while line[-1].head != line[-1] and len(line) < LONGEST_PATH:
        line.append(line[-1].head)
    return line


def _phrase_head(token: "Token") -> "Token":
    line = _ancestry(token)
    return next((above for above in line if above.dep_.partition(":")[0] not in _MODIFIERS), line[-1])


SETS: dict[str, Callable[[Sentence, int, int], Iterator[str]]] = {
    "F0": distance,
    "F1": window,
    "F2": chunks,
    "F3": path,
}
NEED_PARSE = {"F2", "F3"}


def read_sets(written: str) -> list[str]:
    names = sorted(set(re.split(r"[+,\s]+", written.strip().upper())))
    if not set(names) <= SETS.keys():
        raise InputError(f"{written!r} names no feature sets. Join some of {', '.join(SETS)} with +, as in F0+F1.")
    return names
