"""The gazetteer's names, arranged for looking up in bulk."""

import numpy as np

from geocore.places.folding import FoldedTexts
from geocore.places.gazetteer import Gazetteer, load_language
from geocore.places.lexicon import Lexicon, Misspellings, hash_words
from geocore.places.naming import GROUPS, Kind, Level
from geocore.places.scales import Scales
from geocore.places.weights import Familiarity

JUST_ABOLISHED, LATELY_ABOLISHED = 2025, 2010
OUTLYING = ("710000", "810000", "820000")
TITLES = "市区县旗盟州会镇乡"


class NameIndex:
    """Arrays over names, which are sorted by stem and then level, and over stems."""

    def __init__(self, gazetteer: Gazetteer) -> None:
        names = gazetteer.name_columns
        words = names["stem"] + load_language().decoys  # a decoy is a stem without names
        _, firsts, stem_of = np.unique(hash_words(FoldedTexts(words)), return_index=True, return_inverse=True)
        stems, stem_of = np.array(words, object)[firsts].tolist(), stem_of[: len(names["stem"])]
        self.rows = np.lexsort((names["level"], stem_of))  # each name's row in the gazetteer
        self.levels = np.array(names["level"])[self.rows]
        self.units = np.array([*map(gazetteer.numbers.__getitem__, names["code"])])[self.rows]
        self.provinces = gazetteer.province_numbers[self.units]
        stem_of, suffixes = stem_of[self.rows], np.array([*map(GROUPS.__getitem__, names["suffix"])])[self.rows]

        # A stem's names run from `first` to `last`; those before `townships` are provinces, cities and districts.
        divisions = self.levels < Level.TOWNSHIP
        self.last = np.cumsum(np.bincount(stem_of, minlength=len(stems)))
        self.first = np.append(0, self.last[:-1])
        self.townships = self.first + np.bincount(stem_of[divisions], minlength=len(stems))
        self.division_suffixes = np.zeros(len(stems), np.int64)  # a bit for each suffix group
        np.bitwise_or.at(self.division_suffixes, stem_of[divisions], 1 << suffixes[divisions] & ~1)
        self.stems = Lexicon(stems)
        numbers = np.flatnonzero(self.townships > self.first)
        self.misspellings = Misspellings([stems[number] for number in numbers.tolist()], numbers)

        self.scales = Scales(np.array(self._describe(gazetteer, stems, stem_of, suffixes)))

    def _describe(self, gazetteer: Gazetteer, stems: list[str], stem_of: np.ndarray, suffixes: np.ndarray) -> tuple:
        """The fields of `Style`, each an array over names."""
        kinds, until = (np.array(gazetteer.name_columns[name])[self.rows] for name in ("kind", "until"))
        official = kinds == Kind.OFFICIAL.value
        former, well_known = kinds == Kind.FORMER.value, kinds == Kind.ZONE.value
        zone, abroad = well_known | (kinds == Kind.SITE.value), gazetteer.abroad[self.units]
        titled = np.array([stem[-1] in TITLES and len(stem) > 1 for stem in stems])[stem_of] | official
        titled &= (suffixes == 0) & ~abroad
        age = former * (1 + ((until > 0) & (until < LATELY_ABOLISHED)) - (until >= JUST_ABOLISHED))
        ranks = {stem: Familiarity[rank.upper()].value for stem, rank in load_language().familiar.items()}
        familiarity = np.array([ranks.get(stem, 0) for stem in stems])[stem_of]
        names_a_city = self.levels[self.first[stem_of]] <= Level.CITY
        familiarity[names_a_city & (self.levels == Level.TOWNSHIP)] = Familiarity.ORDINARY
        like_road = np.array([len(stem) > 2 and stem[-1] in "路街道区" for stem in stems])[stem_of]
        familiarity[like_road & (self.levels == Level.TOWNSHIP) & (suffixes > 0)] = Familiarity.VAGUE
        echo = np.zeros(len(stem_of), bool)
        for level in (Level.PROVINCE, Level.CITY, Level.DISTRICT):
            pairs = stem_of * len(gazetteer.levels) + gazetteer.lineage[self.units, level]
            echo |= np.isin(pairs, pairs[self.levels == level]) & (self.levels > level)
        echo &= ~gazetteer.changed_district[self.units]  # 余杭区临平 is the town that became 临平区
        outlying = np.isin(gazetteer.lineage[self.units, 0], [*map(gazetteer.numbers.__getitem__, OUTLYING)]) & (
            self.levels > 0
        )
        municipality = gazetteer.in_municipality[self.units] & (self.levels == Level.PROVINCE)
        return (
            self.levels,
            suffixes,
            titled,
            zone,
            well_known,
            former,
            age,
            familiarity,
            echo,
            abroad,
            outlying,
            municipality,
        )
