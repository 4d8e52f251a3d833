"""Every name in a batch of texts, and every unit that each could mean."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from geocore.places.folding import END, FoldedTexts, spread
from geocore.places.gazetteer import Gazetteer, load_language
from geocore.places.lexicon import Lexicon, Misspellings, hash_words
from geocore.places.naming import GROUPS, LEVEL_SUFFIXES, Kind, Level
from geocore.places.weights import FOLLOWERS, Familiarity, Setting, Style, Weight, weigh

SEARCHED = 400  # characters of each text: pairing names is quadratic, and no address is this long
JUST_ABOLISHED, LATELY_ABOLISHED = 2025, 2010
_FOLLOWER_BITS, _SETTING_BITS = 4, 10
assert max(FOLLOWERS.values()) < 2**_FOLLOWER_BITS


@dataclass(slots=True)
class Readings:
    """Parallel arrays. `stem_end` is where the name ends without its suffix; `weight` is a row of the weight table."""

    start: np.ndarray
    stem_end: np.ndarray
    end: np.ndarray
    name: np.ndarray
    weight: np.ndarray

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name).take(rows) for field in fields(self)))

    def __add__(self, other: Self) -> Self:
        return type(self)(*(np.append(getattr(self, f.name), getattr(other, f.name)) for f in fields(self)))


class NameIndex:
    """The gazetteer's names, grouped by stem and then by level."""

    def __init__(self, gazetteer: Gazetteer) -> None:
        stems = gazetteer.name_column("stem")
        self.units = np.array([gazetteer.numbers[code] for code in gazetteer.name_column("code")])
        self.levels = np.array([*map(int, gazetteer.name_column("level"))], np.int8)
        suffixes = np.array([GROUPS[suffix] for suffix in gazetteer.name_column("suffix")])
        _, firsts, stem_of = np.unique(hash_words(FoldedTexts(stems)), return_index=True, return_inverse=True)
        self._lexicon = Lexicon([stems[first] for first in firsts.tolist()])
        self._by_stem = np.lexsort((self.levels, stem_of))
        self._bounds = np.searchsorted(stem_of[self._by_stem], np.arange(len(firsts) + 1))
        divisions = self.levels < Level.TOWNSHIP
        self._townships_from = self._bounds[:-1] + np.bincount(stem_of[divisions], minlength=len(firsts))
        self._own_suffixes = np.zeros(len(firsts), np.int32)  # a bit for each suffix group
        np.bitwise_or.at(self._own_suffixes, stem_of[divisions], (1 << suffixes[divisions]) & ~1)
        numbers = np.unique(stem_of[divisions])
        self._misspellings = Misspellings([stems[first] for first in firsts[numbers].tolist()], numbers)
        self._followers = Lexicon(list(FOLLOWERS))
        self._follower_kinds = np.array(list(FOLLOWERS.values()), np.int16)
        self._township_suffixes = sum(1 << GROUPS[suffix] for suffix in LEVEL_SUFFIXES[Level.TOWNSHIP])

        styles = self._describe(gazetteer, stems, stem_of, suffixes)
        _, firsts, self._style_of = np.unique(
            np.ravel_multi_index(styles, styles.max(axis=1) + 1), return_index=True, return_inverse=True
        )
        self._styles = [Style(*style) for style in styles.T[firsts].tolist()]
        self._weighed = np.zeros(len(self._styles) << _SETTING_BITS, bool)
        self.weights = Weight(*np.zeros((len(Weight._fields), len(self._weighed)), np.int16))

    def _describe(self, gazetteer: Gazetteer, stems: list[str], stem_of: np.ndarray, suffix: np.ndarray) -> np.ndarray:
        """(field of Style, name)"""
        kinds, until = gazetteer.name_column("kind"), np.array([*map(int, gazetteer.name_column("until"))])
        self.former = np.array([kind == Kind.FORMER for kind in kinds])
        zone = np.array([kind == Kind.ZONE for kind in kinds])
        abroad, lineage = gazetteer.abroad[self.units], gazetteer.lineage[self.units]
        titled = suffix == 0
        titled[titled] = [len(stems[i]) > 1 and stems[i][-1] in "市区县旗盟州会镇乡" for i in np.flatnonzero(titled)]
        ranks = {stem: Familiarity[rank.upper()] for stem, rank in load_language().familiar.items()}
        familiarity = np.array([ranks.get(stem, 0) for stem in stems])
        great = np.isin(stem_of, stem_of[self.levels <= Level.CITY])
        familiarity[great & (self.levels == Level.TOWNSHIP)] = Familiarity.ORDINARY
        own = (self.levels == gazetteer.levels[self.units]) & ~zone
        pairs = stem_of[own] * len(gazetteer.levels) + self.units[own]
        echo = np.any(
            [
                np.isin(stem_of * len(gazetteer.levels) + lineage[:, level], pairs) & (self.levels > level)
                for level in (Level.PROVINCE, Level.CITY, Level.DISTRICT)
            ],
            axis=0,
        )
        outlying = np.array(["-" in code for code in gazetteer.codes])[self.units] & ~abroad
        age = self.former * (1 + ((until > 0) & (until < LATELY_ABOLISHED)) - (until >= JUST_ABOLISHED))
        municipality = gazetteer.in_municipality[self.units] & (self.levels == Level.PROVINCE)
        return np.array(
            [
                self.levels,
                suffix,
                titled & ~abroad,
                zone,
                self.former,
                age,
                familiarity,
                echo,
                abroad,
                outlying,
                municipality,
            ]
        )

    def read(self, texts: FoldedTexts) -> Readings:
        codes = texts.codes
        starts, ends, stems = self._lexicon.scan(codes)
        if len(lone := texts.starts[texts.ends - texts.starts == 1]):
            found = zip((starts, ends, stems), self._lexicon.find(codes, lone), strict=True)
            starts, ends, stems = (np.append(*pair) for pair in found)
        if (texts.ends - texts.starts).max() > SEARCHED:
            near = starts - texts.starts[texts.owners[starts]] < SEARCHED
            starts, ends, stems = starts[near], ends[near], stems[near]
        follower, suffix_ends = self._followed_by(codes, ends)
        claimed = self._own_suffixes.take(stems) >> follower & 1 != 0
        has_division = self._townships_from.take(stems) > self._bounds.take(stems)
        like_township = self._township_suffixes >> follower & 1 != 0
        full_ends = np.where(claimed | like_township, suffix_ends, ends)

        # A township's bare stem counts only after a division or a break; most such matches are chance.
        after_division = np.zeros(len(codes), bool)
        after_division[ends[has_division]] = after_division[suffix_ends[has_division]] = True
        townships = like_township | (ends - starts > 3) | ~claimed & (after_division | texts.breaks).take(starts)
        credible = np.flatnonzero(has_division | like_township | (ends - starts > 2))
        reach = np.zeros(len(codes) + 1, np.intp)  # one place to the right, so that reach[start] is of earlier names
        np.maximum.at(reach, starts.take(credible) + 1, full_ends.take(credible))
        longest_here = reach.take(starts + 1)
        overlapped = (np.maximum.accumulate(reach).take(starts) > starts) | (longest_here > suffix_ends)

        mentions = starts, ends, suffix_ends, stems
        readings = self._expand(texts, *mentions, follower | claimed << 7 | overlapped << 8, townships)
        return readings + self._misspelt(texts, readings)

    def misspelt(self, weights: np.ndarray) -> np.ndarray:
        return weights >> 9 & 1 != 0

    def is_former(self, readings: Readings) -> np.ndarray:
        return self.weights.outdated.take(readings.weight) != 0

    def _misspelt(self, texts: FoldedTexts, readings: Readings) -> Readings:
        """Corrections are tried only where a division is due and none is spelt out."""
        levels = self.levels.take(readings.name)
        due = np.zeros(len(texts.codes), bool)
        due[texts.starts] = due[readings.end[levels <= Level.CITY]] = True
        sound = (self.weights.takes_suffix.take(readings.weight) != 0) | (levels <= Level.DISTRICT)
        due[readings.start[sound]] = False
        starts, ends, stems = self._misspellings.find(texts.codes, np.flatnonzero(due))
        follower, suffix_ends = self._followed_by(texts.codes, ends)
        return self._expand(texts, starts, ends, suffix_ends, stems, follower | 1 << 9, np.zeros(len(starts), bool))

    def _followed_by(self, codes: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The kind of the longest follower after each stem, and where the suffix ends if it is one."""
        starts, stops, words = self._followers.find(codes, ends)
        kinds, lengths = np.zeros((2, len(codes)), np.int16)
        kinds[starts], lengths[starts] = self._follower_kinds.take(words), stops - starts
        follower = kinds.take(ends)
        return follower, ends + lengths.take(ends) * (follower <= max(GROUPS.values()))

    def _expand(
        self,
        texts: FoldedTexts,
        starts: np.ndarray,
        ends: np.ndarray,
        suffix_ends: np.ndarray,
        stems: np.ndarray,
        settings: np.ndarray,
        townships: np.ndarray,
    ) -> Readings:
        codes, origins = texts.codes, texts.origins
        closes = (codes.take(suffix_ends) == END) | (origins.take(suffix_ends) - origins.take(suffix_ends - 1) > 1)
        settings = settings | (codes.take(starts - 1) == END) << 4 | texts.breaks.take(starts) << 5 | closes << 6
        last = np.where(townships, self._bounds.take(stems + 1), self._townships_from.take(stems))
        mention, rows = spread(self._bounds.take(stems), last)
        name = self._by_stem.take(rows)
        weight = self._style_of.take(name) << _SETTING_BITS | settings.take(mention)
        self._weigh(weight)
        real = np.flatnonzero(self.weights.worth.take(weight) != 0)
        mention, name, weight = mention.take(real), name.take(real), weight.take(real)
        stem_end = ends.take(mention)
        end = np.where(self.weights.takes_suffix.take(weight), suffix_ends.take(mention), stem_end)
        return Readings(starts.take(mention), stem_end, end, name, weight)

    def _weigh(self, rows: np.ndarray) -> None:
        for row in set(rows[~self._weighed.take(rows)].tolist()):
            flags = (row >> bit & 1 for bit in range(_FOLLOWER_BITS, _SETTING_BITS))
            weight = weigh(self._styles[row >> _SETTING_BITS], Setting(row % 2**_FOLLOWER_BITS, *flags))
            for column, value in zip(self.weights, weight, strict=True):
                column[row] = value
            self._weighed[row] = True
