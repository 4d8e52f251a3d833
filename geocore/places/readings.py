"""Every unit that each mention could mean, less those that cannot be part of the best chain."""

from typing import NamedTuple

import numpy as np

from geocore.places.folding import FoldedTexts, spread
from geocore.places.gazetteer import Gazetteer
from geocore.places.index import NameIndex
from geocore.places.mentions import Found, Mentions, find_misspelt
from geocore.places.naming import Level
from geocore.places.weights import WITH_SUFFIX


class Readings(NamedTuple):
    """Parallel arrays, in order of text, province and level. `stem_end` is the end without the suffix."""

    text: np.ndarray
    start: np.ndarray
    stem_end: np.ndarray
    end: np.ndarray
    name: np.ndarray
    weight: np.ndarray  # its number in the index's scales


def read(
    gazetteer: Gazetteer, index: NameIndex, texts: FoldedTexts, found: Found, contexts: np.ndarray | None
) -> Readings:
    mentions, inside, anywhere = found
    divisions = _divisions(index, mentions)
    corrected = _divisions(index, find_misspelt(index, texts, _where_a_name_is_due(index, texts, divisions)))

    # Most readings would be townships. Try them in the provinces named, and elsewhere only if nothing is clear.
    named, clear = np.zeros((len(texts), gazetteer.province_numbers.max() + 1), bool), np.zeros(len(texts), bool)
    for some in (divisions, corrected):
        named[some.text, index.provinces.take(some.name)] = True
    if contexts is not None:
        named[np.arange(len(texts)), gazetteer.province_numbers.take(contexts)] = True
    worth, doubt, block = (index.scales.field(name, divisions.weight) for name in ("worth", "doubt", "block"))
    clear[divisions.text[(worth - doubt >= WITH_SUFFIX[Level.PROVINCE]) & (block == 0)]] = True
    tried = np.flatnonzero(inside)
    stems = mentions.stem.take(tried)
    which, names = spread(index.townships.take(stems), index.last.take(stems))
    places = (mentions.text.take(tried) * named.shape[1]).take(which) + index.provinces.take(names)
    free = (anywhere & ~clear.take(mentions.text)).take(tried)
    kept = np.flatnonzero(named.take(places) | free.take(which))
    townships = _weighed(index, mentions, tried.take(which.take(kept)), names.take(kept))

    readings = Readings(*map(np.concatenate, zip(divisions, corrected, townships, strict=True)))
    order = np.argsort(ranks(index, readings), kind="stable")
    return Readings(*(column.take(order) for column in readings))


def ranks(index: NameIndex, readings: Readings) -> np.ndarray:
    """Text, province and level in one number. The level is its last two bits."""
    return readings.text << 8 | index.provinces.take(readings.name) << 2 | index.levels.take(readings.name)


def _divisions(index: NameIndex, mentions: Mentions) -> Readings:
    return _weighed(index, mentions, *spread(index.first.take(mentions.stem), index.townships.take(mentions.stem)))


def _weighed(index: NameIndex, mentions: Mentions, rows: np.ndarray, names: np.ndarray) -> Readings:
    weight = index.scales.weigh(names, mentions.setting.take(rows))
    real = np.flatnonzero(weight != 0)
    rows, names, weight = rows.take(real), names.take(real), weight.take(real)
    text, start, stem_end, end = (column.take(rows) for column in mentions[:4])
    end = stem_end + (end - stem_end) * index.scales.flag("takes_suffix", weight)
    return Readings(text, start, stem_end, end, names, weight)


def _where_a_name_is_due(index: NameIndex, texts: FoldedTexts, divisions: Readings) -> np.ndarray:
    """The start of each text, and the end of each province or city, unless a name that fits is spelt out there."""
    province = index.provinces.take(divisions.name)
    blocked = index.scales.field("block", divisions.weight) > 0
    great = np.flatnonzero((index.levels.take(divisions.name) <= Level.CITY) & ~blocked)
    due = np.zeros(len(texts.codes), np.int8)  # the province expected, counted from 1, or -1 for any
    due[texts.starts] = -1
    due[divisions.end.take(great)] = province.take(great) + 1
    expected = due.take(divisions.start)
    due[divisions.start[(expected == province + 1) | (expected < 0)]] = 0
    return np.flatnonzero(due != 0)
