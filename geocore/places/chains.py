"""Chooses, for each text, the chain of readings that is worth most: a longest path, one level at a time."""

from typing import NamedTuple

import numpy as np

from geocore.places.folding import END, FoldedTexts, spread
from geocore.places.gazetteer import NOWHERE, Gazetteer
from geocore.places.naming import Level
from geocore.places.readings import NameIndex, Readings
from geocore.places.weights import ADJACENT, CONTEXT, MOVED, NEVER, OPENING, OUT_OF_ORDER

_ROW_BITS = 32  # a score is shifted left past the row that gave it, so that one maximum finds both
_ROWS = 2**_ROW_BITS - 1


class Chains(NamedTuple):
    """Arrays over `readings`, which are in the order of their texts."""

    readings: Readings
    text: np.ndarray
    unit: np.ndarray
    level: np.ndarray
    parent: np.ndarray  # the row before this one in its best chain, or -1
    winners: np.ndarray  # rows that end a text's best chain; several are namesakes


def best_chains(
    gazetteer: Gazetteer, index: NameIndex, texts: FoldedTexts, readings: Readings, contexts: np.ndarray | None
) -> Chains:
    text, unit = texts.owners.take(readings.start), index.units.take(readings.name)
    province = gazetteer.lineage[:, Level.PROVINCE].take(unit)
    rank = (text.astype(np.int64) * len(gazetteer.levels) + province) * len(Level) + index.levels.take(readings.name)
    order = np.argsort(rank)
    readings, rank, text, unit = readings.take(order), rank.take(order), text.take(order), unit.take(order)
    level, weights = rank % len(Level), index.weights
    worth, doubt, gap_doubt, block = (
        column.take(readings.weight) for column in (weights.worth, weights.doubt, weights.gap_doubt, weights.block)
    )
    needs_city = (weights.needs_city.take(readings.weight) != 0) & ~gazetteer.in_municipality.take(unit)

    opens = texts.codes.take(readings.start - 1) == END
    head = OPENING * opens
    if contexts is not None:
        context = contexts.take(text)
        shared = (gazetteer.lineage[unit] == gazetteer.lineage[context]) & (gazetteer.lineage[unit] != NOWHERE)
        head += CONTEXT * shared.sum(axis=1)
        # A city or district of the context stands in for a parent written just before the text.
        local = (gazetteer.levels[context] > Level.PROVINCE) | gazetteer.in_municipality[context]
        supported = opens & local & gazetteer.holds(context, unit)
        doubt = np.where(supported, 0, doubt)
        head += CONTEXT * (supported & (level == Level.DISTRICT))

    above, below, adjacent, cost = _links(gazetteer, readings, rank, unit, needs_city)
    # `backed` is a row's score if its child follows directly, which removes every doubt about it.
    backed, score = worth + head, worth + head - doubt - block
    parent = np.full(len(rank), -1)
    link_level = level.take(below)
    for step in (Level.CITY, Level.DISTRICT, Level.TOWNSHIP):
        links = np.flatnonzero(link_level == step)
        upper, lower, tight = above.take(links), below.take(links), adjacent.take(links)
        gain = np.where(tight, backed.take(upper) + ADJACENT, score.take(upper)) - cost.take(links) + worth.take(lower)
        np.maximum.at(backed, lower, gain)
        gain -= block.take(lower) + np.where(tight, 0, gap_doubt.take(lower))
        best = score << _ROW_BITS | _ROWS
        np.maximum.at(best, lower, gain << _ROW_BITS | upper)
        chosen = best.take(lower)
        score[lower] = chosen >> _ROW_BITS
        parent[lower] = np.where(chosen & _ROWS == _ROWS, -1, chosen & _ROWS)

    merit = score << _ROW_BITS | _ROWS - readings.start  # of equals, the earliest mention
    top = np.full(len(texts), 1 << _ROW_BITS)
    np.maximum.at(top, text, merit)
    return Chains(readings, text, unit, level, parent, np.flatnonzero(merit == top.take(text)))


def _links(
    gazetteer: Gazetteer, readings: Readings, rank: np.ndarray, unit: np.ndarray, needs_city: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Pairs of rows of which the first holds the second; whether the second follows directly; what the link costs."""
    below, above = spread(_run_starts(rank // len(Level)), _run_starts(rank))
    outer, inner = unit.take(above), unit.take(below)
    holds = gazetteer.holds(outer, inner)
    real = np.flatnonzero(holds | gazetteer.holds(outer, inner, formerly=True))
    above, below, holds = above.take(real), below.take(real), holds.take(real)
    start = readings.start.take(below)
    follows = start >= readings.stem_end.take(above)  # the child may begin with the parent's suffix: 济南市中区
    adjacent = follows & (start <= readings.end.take(above))
    adjacent &= ~needs_city.take(below) | (rank.take(above) % len(Level) > Level.PROVINCE)
    precedes = readings.end.take(below) <= readings.start.take(above)
    return above, below, adjacent, np.where(follows, 0, np.where(precedes, OUT_OF_ORDER, NEVER)) + MOVED * ~holds


def _run_starts(values: np.ndarray) -> np.ndarray:
    """For each of some sorted values, where its run of equal ones starts."""
    return np.maximum.accumulate(np.arange(len(values)) * (np.diff(values, prepend=-1) != 0))
