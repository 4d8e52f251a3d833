"""Names that annotators have labelled, suggested at once, before any model has learned them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

from geocore.records import Record, Span

NEARLY_ALWAYS = 0.9
# A name cuts into a model's span only if the model is less sure of it than this. The bar is higher for a long
# name that the model is known to miss: 武汉 is often part of a longer name, and 蓝鲸湾驿站 hardly ever.
SURE, SURE_AGAINST_TAUGHT, LONG_NAME = 0.4, 0.97, 4


class Lesson(NamedTuple):
    record: Record
    suggested: Collection[tuple[int, int, str]]


class Name(NamedTuple):
    label: str
    score: float
    taught: bool  # an annotator had to add it


class _Matcher:
    def __init__(self, names: Iterable[str]) -> None:
        self._automaton = AhoCorasick(list(names))

    def __call__(self, text: str) -> Iterator[tuple[int, int]]:
        """Every occurrence that does not cut a number or a Latin word: 1月2日 is not in 11月2日."""
        for _, start, end in self._automaton.find_matches_as_indexes(text, overlapping=True):
            if not (_is_joined(text, start) or _is_joined(text, end)):
                yield start, end


class NameMemory:
    """One thread may `learn` while others `apply`."""

    def __init__(self) -> None:
        self._lessons: dict[int, Lesson] = {}
        self._labelled: Counter[str] = Counter()
        self._known: tuple[dict[str, Name], _Matcher] = {}, _Matcher([])

    def learn(self, lessons: Mapping[int, Lesson | None]) -> set[str]:
        """Takes the tasks that changed, oldest first, None for one that is no longer labelled.

        Returns the names that are now suggested differently.
        """
        texts = []
        for task, lesson in lessons.items():
            if former := self._lessons.pop(task, None):
                self._labelled.subtract(_names_in(former.record))
                texts.append(former.record.text)
            if lesson:
                self._lessons[task] = lesson
                self._labelled.update(_names_in(lesson.record))
                texts.append(lesson.record.text)
        joined = "\0".join(texts)
        touched = {joined[start:end] for start, end in _Matcher(self._labelled)(joined)} if texts else set()
        if not touched:
            return set()
        before = self._known[0]
        names = {name: known for name, known in before.items() if name not in touched} | self._judge(touched)
        self._known = names, _Matcher(names)
        unscored = [{name: known[name][::2] for name in touched if name in known} for known in (before, names)]
        return {name for name, _ in unscored[0].items() ^ unscored[1].items()}

    def _judge(self, names: set[str]) -> dict[str, Name]:
        """A name qualifies if it nearly always has one label, and had it the last time that it came up."""
        find, taught = _Matcher(names), set()
        verdicts: dict[str, list[str | None]] = defaultdict(list)
        for record, suggested in self._lessons.values():
            for start, end in find(record.text):
                name = record.text[start:end]
                around = next((span for span in record.spans if span.start <= start and end <= span.end), None)
                if around is None:
                    verdicts[name].append(None)
                elif around[:2] == (start, end):  # inside a longer name, it counts neither way
                    verdicts[name].append(around.label)
                    if around.key not in suggested:
                        taught.add(name)
        return {
            name: Name(labels[-1], round((count + 1) / (len(labels) + 2), 4), name in taught)
            for name, labels in verdicts.items()
            if labels[-1] and (count := labels.count(labels[-1])) >= NEARLY_ALWAYS * len(labels)
        }

    def apply(self, text: str, spans: list[Span]) -> list[Span]:
        """A model's spans with the names added, longest first."""
        names, find = self._known
        taken: list[tuple[int, int]] = []
        for start, end in sorted(find(text), key=lambda match: match[0] - match[1]):
            if any(a < end and start < b for a, b in taken):
                continue
            name = names[text[start:end]]
            rivals = [span for span in spans if span.overlaps(Span(start, end, name.label))]
            bar = SURE_AGAINST_TAUGHT if name.taught and end - start >= LONG_NAME else SURE
            outreaching = [span for span in rivals if span.start < start or end < span.end]
            if any((span.score or 0) >= bar for span in (outreaching if name.taught else rivals)):
                continue
            taken.append((start, end))
            if [span.key for span in rivals] != [(start, end, name.label)]:
                spans = [span for span in spans if span not in rivals] + [Span(start, end, name.label, name.score)]
                for span in rivals:  # what is left of a neighbour of another kind stays
                    rests = span._replace(end=start), span._replace(start=end)
                    spans += [rest for rest in rests if span.label != name.label and rest.end - rest.start > 1]
        return sorted(spans, key=lambda span: span.start)


def _names_in(record: Record) -> list[str]:
    """One character (家, 深) or a number (12号) means too many things to be a name."""
    names = (record.text[span.start : span.end] for span in record.spans)
    return [name for name in names if sum(map(str.isalpha, name)) > 1]


def _is_joined(text: str, position: int) -> bool:
    pair = text[position - 1 : position + 1] if position else ""
    return len(pair) == 2 and (pair.isdecimal() or (pair.isascii() and pair.isalpha()))
