"""From each text's best chains to its answer: the unit, the status, the evidence and what is left over."""

import numpy as np

from geocore.places.chains import Chains
from geocore.places.folding import FoldedTexts, spread
from geocore.places.gazetteer import NOWHERE, Gazetteer
from geocore.places.naming import Level
from geocore.places.readings import NameIndex
from geocore.places.resolution import Answers, Remark, Status

_EDGES = " \t\r\n\u3000,，.。、;；:：-—_/|>"


def verdicts(gazetteer: Gazetteer, index: NameIndex, texts: FoldedTexts, chains: Chains) -> Answers:
    readings, text, unit, level, _, winners = chains
    size = len(gazetteer.levels)
    pairs = np.sort(text.take(winners).astype(np.int64) * size + unit.take(winners))
    candidate_text, candidate_unit = np.divmod(pairs[np.diff(pairs, prepend=-1) != 0], size)
    answer, several = _common_units(gazetteer, len(texts), candidate_text, candidate_unit)

    used = np.zeros(len(text), bool)
    rows = winners
    while len(rows):
        used[rows] = True
        rows = chains.parent.take(rows)
        rows = rows[rows >= 0]
    # An ambiguous text is checked against its first candidate; names that the others use are excused below.
    leaf = np.full(len(texts), NOWHERE)
    leaf[candidate_text[::-1]] = candidate_unit[::-1]
    place = leaf.take(text)
    holds = gazetteer.holds(unit, place)
    held = gazetteer.holds(unit, place, formerly=True)
    dissent, repeats = _beside_the_chain(gazetteer, index, texts, chains, used, holds | held, place)

    status = np.full(len(texts), list(Status).index(Status.RESOLVED))
    for rows, value in (
        (leaf == NOWHERE, Status.NONE),
        (several, Status.AMBIGUOUS),
        (text.take(dissent), Status.CONFLICT),
        (gazetteer.abroad.take(leaf), Status.ABROAD),
    ):
        status[rows] = list(Status).index(value)

    # A name stays in the detail unless a column of the answer shows it.
    certain = gazetteer.holds(unit, answer.take(text)) | held
    shown = certain & (level <= gazetteer.levels.take(unit)) & ~gazetteer.abroad.take(unit)
    cut = np.flatnonzero((used | repeats) & shown & (index.weights.keep.take(readings.weight) == 0))
    detail = [rest.strip(_EDGES) or None for rest in texts.without(readings.start.take(cut), readings.end.take(cut))]

    remark = np.where(index.misspelt(readings.weight), Remark.TYPO, Remark.PLAIN)
    moved = held & ~holds
    remark[moved | index.is_former(readings)] = Remark.FORMER
    remark[dissent], used[dissent] = Remark.CONFLICT, True
    rows = np.flatnonzero(used)
    rows = rows.take(np.argsort(readings.start.take(rows), kind="stable"))
    meant = unit.take(rows)
    successor = gazetteer.lineage[place.take(rows), gazetteer.levels.take(meant)]
    meant = np.where(moved.take(rows), np.where(successor == NOWHERE, place.take(rows), successor), meant)
    offset = texts.original_starts.take(text.take(rows))
    listed = several.take(candidate_text)
    return Answers(
        status,
        answer,
        np.fromiter(detail, object, len(detail)),
        candidate_text[listed],
        candidate_unit[listed],
        text.take(rows),
        texts.origins.take(readings.start.take(rows)) - offset,
        texts.origins.take(readings.end.take(rows) - 1) + 1 - offset,
        readings.name.take(rows),
        meant,
        remark.take(rows),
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
    chains: Chains,
    used: np.ndarray,
    agrees: np.ndarray,
    place: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The rows that contradict the answer, and a mask of those that only repeat it. Both touch a name that agrees."""
    readings, level = chains.readings, chains.level
    firm = index.weights.firm.take(readings.weight) != 0
    suffixed = readings.end > readings.stem_end
    friends = np.flatnonzero(used | (agrees & (firm | suffixed)))
    starting, ending = np.full((2, len(texts.codes)), -1, np.int8)  # the level of the friend at each position
    starting[readings.start.take(friends)] = ending[readings.end.take(friends)] = level.take(friends)
    before, after = starting.take(readings.end), ending.take(readings.start)
    repeats = agrees & ((before >= 0) | (firm & suffixed & (after >= 0) & (after <= level)))

    strays = np.flatnonzero(firm & ~agrees & ~used & (place != NOWHERE))
    level, before, after = level.take(strays), before.take(strays), after.take(strays)
    full = suffixed.take(strays) | (level > Level.CITY)
    strays = strays[np.where(full, (before >= 0) | ((after >= 0) & (after < level)), before > level)]
    # A township contradicts only its own city's districts: too many have been renamed to trust a distant namesake.
    unit, place = chains.unit.take(strays), place.take(strays)
    city = gazetteer.lineage[unit, np.where(gazetteer.in_municipality[unit], Level.PROVINCE, Level.CITY)]
    nearby = gazetteer.holds(city, place) & (city != NOWHERE) & (gazetteer.levels[place] == Level.DISTRICT)
    today = ~index.former.take(readings.name.take(strays))
    strays = strays[((chains.level.take(strays) < Level.TOWNSHIP) | (nearby & today)) & ~gazetteer.holds(place, unit)]
    taken = np.zeros(len(texts.codes), bool)
    taken[spread(readings.start.take(friends), readings.stem_end.take(friends))[1]] = True
    strays = strays[~taken[readings.start[strays]] & ~taken[readings.end[strays] - 1]]
    return strays[np.unique(readings.start[strays], return_index=True)[1]], repeats
