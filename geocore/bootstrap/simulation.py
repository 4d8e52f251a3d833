"""Replays a labelled corpus as if it were being labelled, to see what the order of the tasks is worth."""

import random
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from geocore.bootstrap.selection import most_useful
from geocore.errors import InputError
from geocore.quality.scores import score_records
from geocore.records import Record
from geocore.tagging.model import Model
from geocore.tagging.settings import Settings
from geocore.tagging.training import train

STRATEGIES = ("random", "active")
# The shares of the budget at which a model is trained and scored: close together while each one still learns much.
STEPS = (0.03, 0.06, 0.12, 0.24, 0.36, 0.49, 0.7, 1)


class Point(NamedTuple):
    strategy: str
    seed: int
    step: int
    records: int
    characters: int
    f1: float


def simulate(
    corpus: Sequence[Record],
    dev: Sequence[Record],
    strategies: Sequence[str],
    seeds: int,
    share: float,
    settings: Settings,
) -> Iterator[Point]:
    """A learning curve for each seed and strategy, up to `share` of the corpus's characters.

    With one seed, all strategies start from the same random records. Each point trains afresh, and `dev` only scores.
    """
    if unknown := [strategy for strategy in strategies if strategy not in STRATEGIES]:
        raise InputError(f"There is no strategy {unknown[0]!r}. Choose from: {', '.join(STRATEGIES)}.")
    for records in corpus, dev:
        if not any(record.spans for record in records):
            raise InputError(
                f"{records[0].origin}: neither this record nor any after it has spans. Give labelled ones."
            )
        for record in records:
            record.check_no_overlap()
    for seed, strategy in product(range(seeds), strategies):
        yield from _curve(corpus, dev, strategy, share, replace(settings, seed=seed, aggregate=False))


def _curve(
    corpus: Sequence[Record], dev: Sequence[Record], strategy: str, share: float, settings: Settings
) -> Iterator[Point]:
    pool = list(corpus)
    random.Random(settings.seed).shuffle(pool)
    budget, labelled, model = share * _size(pool), list[Record](), None
    with tempfile.TemporaryDirectory() as scratch:
        for step, part in enumerate(STEPS, 1):
            taken = _take(pool, _order(strategy, model, pool, labelled), part * budget - _size(labelled))
            labelled += [pool[index] for index in sorted(taken)]
            pool = [record for index, record in enumerate(pool) if index not in taken]
            if taken and any(record.spans for record in labelled):
                model = train(labelled, [], settings, Path(scratch, str(step)))
                f1 = score_records(dev, model.tag(record.text for record in dev)).f1
                yield Point(strategy, settings.seed, step, len(labelled), _size(labelled), round(f1, 4))
    if model is None:
        raise InputError(f"{corpus[0].origin}: too few labelled records to replay. Give more, or raise --share.")


def _size(records: Iterable[Record]) -> int:
    return sum(len(record.text) for record in records)


def _order(strategy: str, model: Model | None, pool: list[Record], labelled: list[Record]) -> Iterable[int]:
    if strategy == "random" or model is None:
        return range(len(pool))
    return most_useful(model.predict(record.text for record in pool), (record.text for record in labelled))


def _take(pool: Sequence[Record], order: Iterable[int], room: float) -> set[int]:
    taken = set()
    for index in order:
        if (room := room - len(pool[index].text)) < 0:
            break
        taken.add(index)
    return taken


def mean_curves(points: Iterable[Point]) -> dict[str, list[tuple[float, float]]]:
    """For each strategy, the characters and the F1 at each step, averaged over the seeds."""
    steps: dict[str, dict[int, list[Point]]] = defaultdict(lambda: defaultdict(list))
    for point in points:
        steps[point.strategy][point.step].append(point)
    return {
        strategy: [(mean(p.characters for p in at), mean(p.f1 for p in at)) for _, at in sorted(by_step.items())]
        for strategy, by_step in steps.items()
    }


def share_needed(curves: dict[str, list[tuple[float, float]]]) -> float | None:
    """Of random order's characters, at the first step where active order has its final F1. None if it never has."""
    characters, f1 = curves["random"][-1]
    return next((read / characters for read, reached in curves["active"] if reached >= f1), None)
