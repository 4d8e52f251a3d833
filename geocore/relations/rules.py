"""The `rules` method: patterns over cue words, applied in order to a sentence whose places are single symbols."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from importlib.resources import files
from itertools import product
from pathlib import Path
from typing import NamedTuple

from geocore.formats.source import Source
from geocore.records import Record, Relation
from geocore.relations.distances import measure
from geocore.relations.patterns import ANY_PLACE, SUBJECT, TOPIC, End, Patterns, Rule, Statement, typed_groups
from geocore.relations.types import SYMMETRIC
from geocore.tagging.settings import Settings

__all__ = ["fit", "load", "measure", "shipped_patterns"]

PATTERNS, SCORES = "rules.txt", "rule_scores.json"
SHORT_LIST = 8  # two lists are paired in full only if one is this short, so that work grows in step with the text
SUBJECT_REACH = 120  # characters

_PLACE = re.compile(f"[{ANY_PLACE}]")
_FULL_WIDTH = str.maketrans(",;:()", "，；：（）")


class Finding(NamedTuple):
    head: int
    tail: int
    label: str
    rule: str


def shipped_patterns(name: str = "spatial") -> Source:
    return Source.open(str(files("geocore.data") / "rules" / f"{name}.txt"))


def fit(records: Sequence[Record], settings: Settings, folder: Path) -> None:
    """Nothing is learnt but how often each rule is right, which becomes the score of what it finds."""
    source = Source.open(settings.rules) if settings.rules else shipped_patterns()
    patterns, found, right = Patterns(source), Counter[str](), Counter[str]()
    for record in records:
        labelled = {_key(*relation[:3]) for relation in record.relations}
        for head, tail, label, rule in find(patterns, record):
            found[rule] += 1
            right[rule] += (head, tail, label) in labelled
    scores = {rule.source: round((right[rule.source] + 1) / (found[rule.source] + 2), 3) for rule in patterns.rules}
    (folder / PATTERNS).write_text(source.text(), "utf-8")
    (folder / SCORES).write_text(json.dumps(scores, ensure_ascii=False, indent=1), "utf-8")


def load(folder: Path) -> Callable[[Sequence[Record]], list[list[Relation]]]:
    patterns, scores = Patterns(Source.open(folder / PATTERNS)), json.loads((folder / SCORES).read_text("utf-8"))

    def relate(records: Sequence[Record]) -> list[list[Relation]]:
        return [[Relation(*found[:3], scores[found.rule]) for found in find(patterns, record)] for record in records]

    return relate


def find(patterns: Patterns, record: Record) -> list[Finding]:
    """The first rule that relates two places decides about them."""
    if len(record.spans) < 2:
        return []
    sentence, findings, decided = _Sentence(patterns, record), [], set[frozenset[int]]()
    for rule in patterns.rules:
        if rule.pattern.search(sentence.text):
            stated = [triple for triple in dict.fromkeys(sentence.apply(rule)) if frozenset(triple[:2]) not in decided]
            decided.update(frozenset(triple[:2]) for triple in stated)
            findings += [Finding(*triple, rule.source) for triple in stated]
    return findings


def _key(head: int, tail: int, label: str) -> tuple[int, int, str]:
    return (tail, head, label) if label in SYMMETRIC and tail < head else (head, tail, label)


class _Sentence:
    """`text` is what the rules have left of it, and `places` has the spans that each of its characters stands for."""

    def __init__(self, patterns: Patterns, record: Record) -> None:
        plain = _PLACE.sub("\ufffd", record.text).translate(_FULL_WIDTH)
        self.names = [record.text[span.start : span.end] for span in record.spans]
        cells: list[tuple[str, list[int]]] = []
        done = 0
        for number, span in enumerate(record.spans):
            cells += [(character, []) for character in plain[done : span.start]]
            cells.append((patterns.symbol(span.label, self.names[number]), [number]))
            done = max(done, span.end)
        self._become(cells + [(character, []) for character in plain[done:]])

    def apply(self, rule: Rule) -> Iterator[tuple[int, int, str]]:
        removed: set[int] = set()
        for match in self._matches(rule):
            for statement in rule.statements:
                yield from self._state(statement, match)
            if rule.keep is not None:
                kept = match.start(rule.keep) if rule.keep else -1
                gone = [position for position in range(*match.span()) if position != kept]
                removed.update(gone)
                if rule.join and kept >= 0:
                    members, *others = filter(None, self.places[slice(*match.span())])
                    members += [number for other in others for number in other]
                    self.places[kept] = members
        if removed:
            self._become(
                [cell for at, cell in enumerate(zip(self.text, self.places, strict=True)) if at not in removed]
            )

    def _become(self, cells: list[tuple[str, list[int]]]) -> None:
        self.text, self.places = "".join(character for character, _ in cells), [spans for _, spans in cells]
        self.topic = next((position for position, spans in enumerate(self.places) if spans), -1)

    def _matches(self, rule: Rule) -> Iterator[re.Match[str]]:
        """A place that ends one match may begin the next, as in a chain or a list."""
        position = 0
        while position <= len(self.text) and (match := rule.pattern.search(self.text, position)):
            yield match
            last = match.end() - 1
            shared = last > match.start() and self.places[last] and (not rule.keep or match.start(rule.keep) == last)
            position = last if shared and rule.keep != "" else max(match.end(), match.start() + 1)

    def _state(self, statement: Statement, match: re.Match[str]) -> Iterator[tuple[int, int, str]]:
        head, label, tail, types = statement
        labels = [types[match[group]] for group in typed_groups(match.re, label) if match[group]] if types else [label]
        heads, tails = self._spans(head, match), self._spans(tail, match)
        if min(len(heads), len(tails)) <= SHORT_LIST and (head.slot == tail.slot or heads is not tails):
            yield from (
                _key(a, b, each) for a, b, each in product(heads, tails, labels) if self.names[a] != self.names[b]
            )

    def _spans(self, end: End, match: re.Match[str]) -> list[int]:
        if end.slot == SUBJECT:
            position = self._subject(end.symbols, match.start())
        else:
            position = self.topic if end.slot == TOPIC else match.start(end.slot)
        if position < 0 or (end.symbols and self.text[position] not in end.symbols):
            return []
        # The topic of a long list is its first place: every later clause would be paired with them all.
        spans = self.places[position]
        return spans[:1] if end.slot in (TOPIC, SUBJECT) and len(spans) > SHORT_LIST else spans

    def _subject(self, symbols: str, before: int) -> int:
        """The last place of those kinds that opens a clause or follows the topic."""
        for position in range(before - 1, max(before - SUBJECT_REACH, 0) - 1, -1):
            opens = position <= self.topic + 1 or self.text[position - 1] in "，；：的流"
            if self.places[position] and opens and (not symbols or self.text[position] in symbols):
                return position
        return -1
