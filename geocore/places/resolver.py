"""Texts in, divisions out. One text and a million take the same path, a batch at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from geocore.errors import InputError
from geocore.places.chains import best_chains
from geocore.places.folding import FoldedTexts
from geocore.places.gazetteer import NOWHERE, Gazetteer, Unit, load_gazetteer
from geocore.places.index import NameIndex
from geocore.places.mentions import find_mentions
from geocore.places.readings import read
from geocore.places.resolution import Answers, Resolutions, Status
from geocore.places.verdict import verdicts

BATCH_CHARACTERS = 130_000  # small enough for the processor's cache
BATCH_READINGS = 500_000  # bounds the memory where names have hundreds of namesakes: 城关镇

Context = Unit | str | None


class Resolver:
    def __init__(self, gazetteer: Gazetteer | None = None) -> None:
        self.gazetteer = gazetteer or load_gazetteer()
        self._index = NameIndex(self.gazetteer)

    def __reduce__(self) -> tuple[Any, ...]:
        """The index cannot be pickled, and is quickly built again."""
        return Resolver, (self.gazetteer,)

    def resolve(self, texts: Iterable[Any], within: Context | Iterable[Any] = None) -> Resolutions:
        """Anything that is not a string has no place.

        `within` is one place for all texts, or one for each: a unit, its code or its name. It settles namesakes and
        weak names, and never overrides what a text says. Among many, one that names no place is ignored.
        """
        listed = [texts] if isinstance(texts, str) else texts.tolist() if hasattr(texts, "tolist") else texts
        strings = [text if isinstance(text, str) else "" for text in listed]
        if not strings:  # the arrays still need their types
            return Resolutions(
                self.gazetteer, [], Answers(*(column[:0] for column in self._answer([""], None, 0, 1)[0]))
            )
        contexts = None if within is None else self._contexts(within, len(strings))
        batches = [batch for bounds in _batches(strings) for batch in self._answer(strings, contexts, *bounds)]
        return Resolutions(self.gazetteer, strings, Answers(*map(np.concatenate, zip(*batches, strict=True))))

    def settle(self, texts: Sequence[str], contexts: Sequence[Context], choices: Mapping[int, Unit]) -> Resolutions:
        """As `resolve`, but a person has chosen the place of some rows. It is their context too, for the detail."""
        return self.resolve(texts, [choices.get(row, given) for row, given in enumerate(contexts)]).overruled(choices)

    def place(self, name: str) -> Unit:
        """The one unit that a user's name or code means."""
        if name in self.gazetteer:
            return self.gazetteer[name]
        found = self.resolve([name])[0]
        if found.status == Status.RESOLVED and found.unit:
            return found.unit
        choices = ", ".join(unit.path for unit in found.candidates[:8])
        problem = f"could be {choices}" if choices else "is not one place in China"
        raise InputError(f"{name!r} {problem}. Write it in full, as in 广东省深圳市, or give its code.")

    def _answer(self, strings: list[str], contexts: np.ndarray | None, start: int, end: int) -> list[Answers]:
        gazetteer, index, texts = self.gazetteer, self._index, FoldedTexts(strings[start:end])
        found = find_mentions(index, texts)
        stems = found.mentions.stem
        if end - start > 1 and (index.last.take(stems) - index.first.take(stems)).sum() > BATCH_READINGS:
            middle = (start + end) // 2
            return self._answer(strings, contexts, start, middle) + self._answer(strings, contexts, middle, end)
        own_contexts = None if contexts is None else contexts[start:end]
        readings = read(gazetteer, index, texts, found, own_contexts)
        chains = best_chains(gazetteer, index, texts, readings, own_contexts)
        answers = verdicts(gazetteer, index, texts, readings, chains)
        return [
            answers._replace(candidate_text=answers.candidate_text + start, evidence_text=answers.evidence_text + start)
        ]

    def _contexts(self, within: Unit | str | Iterable[Any], count: int) -> np.ndarray:
        numbers = self.gazetteer.numbers
        if isinstance(within, Unit | str | int):
            return np.full(count, numbers[(within if isinstance(within, Unit) else self.place(str(within))).code])
        places = [place.code if isinstance(place, Unit) else str(place).removesuffix(".0") for place in within]
        if len(places) != count:
            raise InputError(f"There are {count} texts but {len(places)} contexts. Give one for each, or one for all.")
        names = [name for name in set(places) if name not in numbers]
        found = dict(zip(names, self.resolve(names).unit_numbers.tolist(), strict=True))
        return np.array([found[place] if place in found else numbers.get(place, NOWHERE) for place in places], int)


@cache
def load_resolver() -> Resolver:
    return Resolver()


def _batches(strings: list[str]) -> Iterator[tuple[int, int]]:
    filled = np.cumsum(np.fromiter(map(len, strings), np.intp, len(strings)) + 1) // BATCH_CHARACTERS
    return pairwise([0, *(np.flatnonzero(np.diff(filled)) + 1).tolist(), len(strings)])
