"""Chooses, for each text, the chain of readings that is worth most: a longest path, one level at a time."""

from typing import NamedTuple

import numpy as np

from geocore.places.folding import END, FoldedTexts, run_starts, spread
from geocore.places.gazetteer import NOWHERE, Gazetteer
from geocore.places.index import NameIndex
from geocore.places.naming import Level
from geocore.places.readings import Readings, ranks
from geocore.places.weights import ADJACENT, CONTEXT, MOVED, NEVER, OPENING, OUT_OF_ORDER, RESTATED, WRONG_CITY

_ROW_BITS = 32  # a score is shifted left past the row that gave it, so that one maximum finds both
_ROWS = 2**_ROW_BITS - 1


class Chains(NamedTuple):
    """`unit`, `level` and `used` are arrays over the readings."""

    unit: np.ndarray
    level: np.ndarray
    used: np.ndarray
    winners: np.ndarray  # the rows that end a text's best chains; several are namesakes


def best_chains(
    gazetteer: Gazetteer, index: NameIndex, texts: FoldedTexts, readings: Readings, contexts: np.ndarray | None
) -> Chains:
    rank, unit = ranks(index, readings), index.units.take(readings.name)
    level = rank & 3
    worth, doubt, gap_doubt, block = (
        index.scales.field(field, readings.weight).astype(int) for field in ("worth", "doubt", "gap_doubt", "block")
    )
    opens, firm = texts.codes.take(readings.start - 1) == END, index.scales.flag("firm", readings.weight)
    after_district = np.zeros(len(texts.codes), bool)
    after_district[readings.end[firm & (level == Level.DISTRICT)]] = True
    head = OPENING * opens + RESTATED * (firm & (level <= Level.CITY) & after_district.take(readings.start))
    if contexts is not None:
        context = contexts.take(readings.text)
        lineage = gazetteer.lineage[unit]
        shared = ((lineage == gazetteer.lineage[context]) & (lineage != NOWHERE)).sum(axis=1)
        head += CONTEXT * shared
        doubt[index.scales.flag("faint", readings.weight) & (context != NOWHERE) & (shared == 0)] = NEVER
        # The context's city stands in for a parent written just before the text.
        supported = opens & (shared + gazetteer.in_municipality[unit] > 1)
        doubt[supported] = 0
        head += CONTEXT * (supported & (level == Level.DISTRICT))

    # `backed` is a row's score if its child follows directly, which removes every doubt about it.
    backed = worth + head
    best = (backed - doubt - block) << _ROW_BITS | _ROWS
    above, below, adjacent, cost = _links(gazetteer, index, readings, rank, unit)
    gap_doubt[below[adjacent]] = 0  # it follows one parent, so it may claim the others: 浙江省嘉兴市浙江海宁
    link_level = level.take(below)
    for step in (Level.CITY, Level.DISTRICT, Level.TOWNSHIP):
        links = np.flatnonzero(link_level == step)
        upper, lower, tight = above.take(links), below.take(links), adjacent.take(links)
        gain = np.where(tight, backed.take(upper) + ADJACENT, best.take(upper) >> _ROW_BITS)
        gain += worth.take(lower) - cost.take(links)
        np.maximum.at(backed, lower, gain)
        np.maximum.at(best, lower, (gain - block.take(lower) - gap_doubt.take(lower) * ~tight) << _ROW_BITS | upper)

    merit = (best | _ROWS) - readings.start  # of equals, the earliest mention
    top = np.full(len(texts), 1 << _ROW_BITS)
    np.maximum.at(top, readings.text, merit)
    winners = rows = np.flatnonzero(merit == top.take(readings.text))
    used, leaves = np.zeros(len(rank), bool), unit.take(rows)
    while len(rows):
        used[rows[gazetteer.holds_or_held(unit.take(rows), leaves)]] = True
        parents = best.take(rows) & _ROWS
        rows, leaves = parents[parents != _ROWS], leaves[parents != _ROWS]
    return Chains(unit, level, used, winners)


def _links(
    gazetteer: Gazetteer, index: NameIndex, readings: Readings, rank: np.ndarray, unit: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Pairs of rows of which the first holds the second; whether the second follows directly; what the link costs."""
    below, above = spread(run_starts(rank >> 2), run_starts(rank))
    outer, inner = unit.take(above), unit.take(below)
    gap = readings.start.take(below) - readings.end.take(above)
    suffixed = readings.end > readings.stem_end
    # A child with a suffix of its own may begin with its parent's: 济南市中区, but not 青岛市南京路.
    follows = gap >= -(suffixed.take(below) & suffixed.take(above)).view(np.int8)
    adjacent = follows & (gap <= 0)
    cost = np.zeros(len(above), int)

    late = np.flatnonzero(~follows)
    cost[late] = np.where(readings.end[below[late]] <= readings.start[above[late]], OUT_OF_ORDER, NEVER)
    outside = np.flatnonzero(~gazetteer.holds(outer, inner))
    wrong_city = adjacent[outside] & index.scales.flag("outranks_city", readings.weight[below[outside]])
    wrong_city &= index.scales.flag("firm", readings.weight[above[outside]]) & (rank[above[outside]] & 3 == Level.CITY)
    moved = gazetteer.holds_or_held(outer[outside], inner[outside])
    cost[outside] += np.where(moved, MOVED, np.where(wrong_city, WRONG_CITY, NEVER))
    weak = np.flatnonzero(index.scales.flag("needs_city", readings.weight).take(below))
    adjacent[weak] &= (rank[above[weak]] & 3 > Level.PROVINCE) | gazetteer.in_municipality[outer[weak]]

    real = np.flatnonzero(cost < NEVER)
    return above.take(real), below.take(real), adjacent.take(real), cost.take(real)
