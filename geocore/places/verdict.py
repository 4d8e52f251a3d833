"""From each text's best chains to its answer: the unit, the status, the evidence and what is left over."""

from itertools import repeat

import numpy as np

from geocore.places.chains import Chains
from geocore.places.folding import FoldedTexts, spread
from geocore.places.gazetteer import NOWHERE, Gazetteer
from geocore.places.index import NameIndex
from geocore.places.naming import Level
from geocore.places.readings import Readings
from geocore.places.resolution import STATUS_NUMBERS, Answers, Status
from geocore.places.weights import Remark

_EDGES = " \t\r\n\u3000,，.。、;；:：-—_/|>"


def verdicts(gazetteer: Gazetteer, index: NameIndex, texts: FoldedTexts, readings: Readings, chains: Chains) -> Answers:
    text, (unit, level, used, winners) = readings.text, chains
    pairs = np.sort(text.take(winners) << 32 | unit.take(winners))
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    candidate_text, candidate_unit = pairs >> 32, pairs & 2**32 - 1
    answer, several = _common_units(gazetteer, len(texts), candidate_text, candidate_unit)

    # Other names are checked against one candidate; those that the other candidates use are excused.
    leaf = np.full(len(texts), NOWHERE)
    leaf[candidate_text] = candidate_unit
    place = leaf.take(text)
    agrees = gazetteer.holds_or_held(unit, place)
    dissent, repeats = _beside_the_chain(gazetteer, index, texts, readings, chains, agrees, place)

    status = np.full(len(texts), STATUS_NUMBERS[Status.RESOLVED])
    status[leaf == NOWHERE] = STATUS_NUMBERS[Status.NONE]
    status[several] = STATUS_NUMBERS[Status.AMBIGUOUS]
    status[text.take(dissent)] = STATUS_NUMBERS[Status.CONFLICT]
    status[gazetteer.abroad.take(leaf)] = STATUS_NUMBERS[Status.ABROAD]

    # A name stays in the detail unless a column of the answer stands for it.
    cut = np.flatnonzero((used | repeats) & ~index.scales.flag("keep", readings.weight))
    cut = cut[gazetteer.holds_or_held(unit.take(cut), answer.take(text.take(cut)))]
    cut = cut[level.take(cut) <= gazetteer.levels.take(unit.take(cut))]
    cut = np.append(cut, dissent)
    rests = texts.without(readings.start.take(cut), readings.end.take(cut))
    detail = np.fromiter(map(str.strip, rests, repeat(_EDGES)), object, len(rests))
    detail[~detail.astype(bool)] = None

    rows = np.append(np.flatnonzero(used), dissent)
    # In the order of the text, and once where two old names of a unit read alike: 南汇区, 南汇县.
    rows = rows.take(np.unique(readings.start.take(rows) << 32 | unit.take(rows), return_index=True)[1])
    meant, place, owner = unit.take(rows), place.take(rows), text.take(rows)
    moved = np.flatnonzero(agrees.take(rows) & ~gazetteer.holds(meant, place))
    successor = gazetteer.lineage[place[moved], gazetteer.levels[meant[moved]]]
    meant[moved] = np.where(successor == NOWHERE, place[moved], successor)
    remark = index.scales.field("remark", readings.weight[rows])
    remark[moved], remark[~used.take(rows)] = Remark.FORMER, Remark.CONFLICT
    offset, listed = texts.original_starts.take(owner), several.take(candidate_text)
    return Answers(
        status,
        answer,
        detail,
        candidate_text[listed],
        candidate_unit[listed],
        owner,
        texts.origins.take(readings.start.take(rows)) - offset,
        texts.origins.take(readings.end.take(rows) - 1) + 1 - offset,
        index.rows.take(readings.name.take(rows)),
        meant,
        remark,
    )


def _common_units(gazetteer: Gazetteer, count: int, text: np.ndarray, unit: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each text, the lowest unit that holds all its candidates, and whether it has several."""
    answer, several = np.full(count, NOWHERE), np.bincount(text, minlength=count) > 1
    answer[text] = unit
    rows = np.flatnonzero(several.take(text))
    firsts = np.flatnonzero(np.diff(text[rows], prepend=-1))
    lineage = gazetteer.lineage[unit[rows]]
    lowest, highest = np.minimum.reduceat(lineage, firsts), np.maximum.reduceat(lineage, firsts)
    answer[several] = np.where(lowest == highest, lowest, NOWHERE).max(axis=1)
    return answer, several


def _beside_the_chain(
    gazetteer: Gazetteer,
    index: NameIndex,
    texts: FoldedTexts,
    readings: Readings,
    chains: Chains,
    agrees: np.ndarray,
    place: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The rows that contradict the answer, and a mask of those that only repeat it. Both touch a name that agrees."""
    level, firm, suffixed = chains.level, index.scales.flag("firm", readings.weight), readings.end > readings.stem_end
    friends = np.flatnonzero(chains.used | (agrees & (firm | suffixed)))
    starting, ending = np.full((2, len(texts.codes)), -1, np.int8)  # the level of the friend at each position
    starting[readings.start.take(friends)] = ending[readings.end.take(friends)] = level.take(friends)
    before, after = starting.take(readings.end), ending.take(readings.start)
    repeats = agrees & ((before >= 0) | (firm & suffixed & (after >= 0) & (after <= level)))

    strays = np.flatnonzero(firm & ~agrees & ~chains.used & ((before >= 0) | (after >= 0)))
    level, before, after = level[strays], before[strays], after[strays]
    in_full = suffixed[strays] | (level > Level.CITY)
    strays = strays[np.where(in_full, (before >= 0) | (after < level), before > level)]
    # A township contradicts only its own city's districts: too many have been renamed to trust a distant namesake.
    unit, place = chains.unit[strays], place[strays]
    city = gazetteer.lineage[unit, np.where(gazetteer.in_municipality[unit], Level.PROVINCE, Level.CITY)]
    nearby = gazetteer.holds(city, place) & (gazetteer.levels[place] == Level.DISTRICT)
    strays = strays[((chains.level[strays] < Level.TOWNSHIP) | nearby) & ~gazetteer.holds(place, unit)]

    doubted = np.zeros(len(texts), bool)
    doubted[readings.text[strays]] = True
    friends = friends[doubted.take(readings.text.take(friends))]
    taken = np.zeros(len(texts.codes), bool)
    taken[spread(readings.start[friends], readings.stem_end[friends])[1]] = True
    strays = strays[~taken[readings.start[strays]] & ~taken[readings.end[strays] - 1]]
    return strays[np.unique(readings.start[strays], return_index=True)[1]], repeats
