"""Labels a text: its places, and the relations that the gazetteer holds and the sentence states."""

from collections import Counter
from dataclasses import replace

from geocore.bootstrap.self_annotation.hierarchy import Hierarchy, Place
from geocore.bootstrap.self_annotation.mentions import Mention, MentionFinder
from geocore.records import Record, Relation, Span
from geocore.relations.passages import passages
from geocore.relations.patterns import Patterns
from geocore.relations.rules import find, shipped_patterns

LABEL = "ADM"


class Annotator:
    def __init__(self, hierarchy: Hierarchy) -> None:
        self._finder, self._patterns = MentionFinder(hierarchy), Patterns(shipped_patterns("hierarchy"))

    def annotate(self, record: Record) -> Record:
        """A span's `place` is its key in the gazetteer, or None among namesakes; `within` are the keys above it."""
        mentions = self._finder.find(record.text)
        stated = self._stated(record.text, mentions)
        places = _tell_apart(record.text, mentions, stated)
        links = {pair: link for pair in stated if (link := _link(places[pair[0]], places[pair[1]]))}
        tied = {number for pair in links for number in pair}
        kept = [number for number, mention in enumerate(mentions) if number in tied or not mention.doubtful]
        index = {number: position for position, number in enumerate(kept)}
        return replace(
            record,
            spans=[_span(mentions[number], places[number]) for number in kept],
            relations=[Relation(index[head], index[tail], label) for (head, tail), label in links.items()],
        )

    def _stated(self, text: str, mentions: list[Mention]) -> list[tuple[int, int]]:
        """The pairs of which the wording says that the first holds the second."""
        whole = Record(text, [Span(start, end, LABEL) for start, end, _ in mentions])
        return sorted(
            {
                (numbers[head], numbers[tail])
                for sentence, numbers in passages(whole)
                for head, tail, *_ in find(self._patterns, sentence)
            }
        )


def _tell_apart(text: str, mentions: list[Mention], stated: list[tuple[int, int]]) -> list[list[Place]]:
    """The places that fit each mention best: by what is stated of it, then by the text's other places, then by form."""
    options = [_options(mention) for mention in mentions]
    ties = [Counter[Place]() for _ in mentions]
    for head, tail in stated:
        if _share_a_name(text, mentions[head], mentions[tail]):
            continue
        for inner in options[tail]:
            for outer in filter(options[head].__contains__, inner.within):
                for number, place in (head, outer), (tail, inner):
                    ties[number][place] = max(ties[number][place], 1 + (outer in inner.parents))
    certain = {next(iter(forms)) for forms in options if len(forms) == 1}
    around = {above for place in certain for above in place.within}
    chosen = []
    for forms, tie in zip(options, ties, strict=True):
        near = {place for place in forms if place in around or not certain.isdisjoint(place.within)}
        merits = {place: (tie[place], place in near, -form, -len(place.within)) for place, form in forms.items()}
        best = max(merits.values())
        chosen.append([place for place, merit in merits.items() if merit == best])
    return chosen


def _options(mention: Mention) -> dict[Place, int]:
    """Each place that it may be, with the most trusted form under which it has this name."""
    return {place: form for place, form, _ in sorted(mention.readings, key=lambda reading: -reading.form)}


def _share_a_name(text: str, first: Mention, second: Mention) -> bool:
    """临安县临安 names one place twice, whatever townships of that name it has."""
    shorter, longer = sorted((text[start:end] for start, end, _ in (first, second)), key=len)
    return longer.startswith(shorter)


def _link(outer: list[Place], inner: list[Place]) -> str | None:
    """The relation's type, if every remaining namesake agrees on it."""
    labels = {
        next((f"{parent.level}-{place.level}" for parent in place.parents if parent in outer), None) for place in inner
    }
    return labels.pop() if len(labels) == 1 else None


def _span(mention: Mention, places: list[Place]) -> Span:
    within = [above.key for above in places[0].within if all(above in place.within for place in places)]
    return Span(*mention[:2], LABEL, extra={"place": places[0].key if len(places) == 1 else None, "within": within})
