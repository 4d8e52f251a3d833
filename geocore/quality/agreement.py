"""How far annotators agree with each other, and with the ground truth.

F1 counts spans. Kappa and alpha need a fixed set of things to rate, so they count characters, each with its label.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, combinations
from statistics import fmean
from typing import NamedTuple

from geocore.quality.alignment import Match, align
from geocore.quality.submissions import LabelledTask, Submission, once

# Under so many shared tasks, a figure is mostly chance.
FEWEST_SHARED = 20
Ratings = Mapping[tuple[str | None, str | None], float]  # how often one side said this and the other that


class Pair(NamedTuple):
    """Two annotations of one task."""

    first: Submission
    second: Submission
    raters: int  # of the whole task
    matches: list[Match]
    characters: Ratings
    shared_relations: int
    relations: int  # of both together

    @classmethod
    def of(cls, first: Submission, second: Submission, raters: int = 2) -> "Pair":
        ours, theirs = first.record.triples(), second.record.triples()
        matches, characters = align(first.keys, second.keys), Counter(zip(_marks(first), _marks(second), strict=True))
        return cls(first, second, raters, matches, characters, len(ours & theirs), len(ours) + len(theirs))

    @property
    def agrees(self) -> bool:
        return 2 * self.shared_relations == self.relations and all(equal for _, _, equal in self.matches)


@dataclass(frozen=True)
class Cell:
    """The pairs of two annotators, in one mode, on tasks with as many raters. Every figure is a sum of cells."""

    annotators: tuple[str, str]
    mode: str | None
    raters: int
    pairs: Sequence[Pair]

    @cached_property
    def matches(self) -> Counter[Match]:
        return Counter(chain.from_iterable(pair.matches for pair in self.pairs))

    @cached_property
    def characters(self) -> Ratings:
        return _summed((pair.characters, 1) for pair in self.pairs)


@dataclass(frozen=True)
class Agreement:
    """A figure is None where there is nothing to work it out from."""

    cells: Sequence[Cell]

    @classmethod
    def between_annotators(cls, tasks: Iterable[LabelledTask]) -> "Agreement":
        pairs = (pair for task in tasks if len(task.submissions) > 1 for pair in _rivals(task))
        return cls._of(pairs, lambda pair: pair.first.mode if pair.first.mode == pair.second.mode else None)

    @classmethod
    def with_truth(cls, tasks: Iterable[LabelledTask]) -> "Agreement":
        """The annotator comes first in each pair."""
        pairs = (pair for task in tasks if len(task.submissions) > 1 for pair in _against_truth(task))
        return cls._of(pairs, lambda pair: pair.first.mode)

    @classmethod
    def _of(cls, pairs: Iterable[Pair], mode: Callable[[Pair], str | None]) -> "Agreement":
        cells = defaultdict(list)
        for pair in pairs:
            cells[(pair.first.annotator, pair.second.annotator), mode(pair), pair.raters].append(pair)
        return cls([Cell(*key, members) for key, members in cells.items()])

    def in_mode(self, mode: str) -> "Agreement":
        return Agreement([cell for cell in self.cells if cell.mode == mode])

    def by_annotators(self) -> dict[tuple[str, str], "Agreement"]:
        names = sorted({cell.annotators for cell in self.cells})
        return {both: Agreement([cell for cell in self.cells if cell.annotators == both]) for both in names}

    def of_first(self, annotator: str) -> "Agreement":
        return Agreement([cell for cell in self.cells if cell.annotators[0] == annotator])

    @cached_property
    def pairs(self) -> list[Pair]:
        return [pair for cell in self.cells for pair in cell.pairs]

    @cached_property
    def tasks(self) -> int:
        return len({pair.first.task_id for pair in self.pairs})

    @cached_property
    def matches(self) -> Counter[Match]:
        return sum((cell.matches for cell in self.cells), Counter())

    def span_f1(self, tolerant: bool = False) -> float | None:
        """With `tolerant`, two spans of one label match if they overlap at all."""
        right = sum(count for (a, b, equal), count in self.matches.items() if equal or (tolerant and a == b))
        spans = sum(count * (bool(a) + bool(b)) for (a, b, _), count in self.matches.items())
        return 2 * right / spans if spans else None

    def relation_f1(self) -> float | None:
        relations = sum(pair.relations for pair in self.pairs)
        return 2 * sum(pair.shared_relations for pair in self.pairs) / relations if relations else None

    def kappa(self) -> float | None:
        """Cohen's. For more than two annotators, the mean over each two of them (Light, 1971)."""
        tables = (_summed((cell.characters, 1) for cell in two.cells) for two in self.by_annotators().values())
        kappas = [kappa for kappa in map(cohens_kappa, tables) if kappa is not None]
        return fmean(kappas) if kappas else None

    def alpha(self) -> float | None:
        return krippendorffs_alpha(_summed((cell.characters, 1 / (cell.raters - 1)) for cell in self.cells))

    def confusion(self) -> Counter[frozenset[str | None]]:
        """How often two labels were given to the same stretch. Annotators have no order, so neither have the labels."""
        counts: Counter[frozenset[str | None]] = Counter()
        for (a, b, _), count in self.matches.items():
            counts[frozenset([a, b])] += count
        return counts


def overlap_needed(tasks: int) -> int:
    """The percentage of a project to label twice: a tenth, or more if that would be too few."""
    return min(max(10, math.ceil(100 * FEWEST_SHARED / max(tasks, 1))), 100)


def cohens_kappa(ratings: Ratings) -> float | None:
    total, (first, second) = sum(ratings.values()), _margins(ratings)
    chance = sum(first[label] * second[label] for label in first)
    agreed = sum(count for (a, b), count in ratings.items() if a == b)
    return (total * agreed - chance) / (total**2 - chance) if total**2 > chance else None


def krippendorffs_alpha(ratings: Ratings) -> float | None:
    """Nominal. Each two ratings of a unit count once, weighted by 1 / (its raters - 1)."""
    first, second = _margins(ratings)
    values = [first[label] + second[label] for label in {*first, *second}]
    if len(values) < 2:
        return None
    total, disagreed = sum(values), 2 * sum(count for (a, b), count in ratings.items() if a != b)
    return 1 - (total - 1) * disagreed / (total**2 - sum(value**2 for value in values))


def _margins(ratings: Ratings) -> tuple[dict[str | None, float], dict[str | None, float]]:
    first, second = defaultdict[str | None, float](float), defaultdict[str | None, float](float)
    for (a, b), count in ratings.items():
        first[a] += count
        second[b] += count
    return first, second


def _summed(parts: Iterable[tuple[Ratings, float]]) -> Ratings:
    total = defaultdict[tuple[str | None, str | None], float](float)
    for ratings, weight in parts:
        for key, count in ratings.items():
            total[key] += count * weight
    return total


def _marks(submission: Submission) -> list[str | None]:
    marks: list[str | None] = [None] * len(submission.record.text)
    for start, end, label in submission.keys:
        marks[start:end] = [label] * (end - start)
    return marks


@once
def _rivals(task: LabelledTask) -> list[Pair]:
    return [Pair.of(first, second, len(task.opinions)) for first, second in combinations(task.opinions, 2)]


@once
def _against_truth(task: LabelledTask) -> list[Pair]:
    """An annotation that was starred with no rival has not been put to any test."""
    if not task.truth or task.opinions == [task.truth]:
        return []
    return [Pair.of(opinion, task.truth) for opinion in task.opinions]
