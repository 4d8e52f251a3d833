"""Many texts as one array of plain characters, with the way back to the originals."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from geocore.places.gazetteer import load_language

SEPARATOR, END, RARE = 0, 1, 2
FIRST_HAN = 0x3400
SEPARATORS = (
    "\t\n\v\f\r !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~\xa0\xad·、。〈〉《》「」『』【】〔〕・\ufeff"
    + "".join(map(chr, range(0x2000, 0x2070)))  # spaces of every width, dashes, quotes and marks of direction
)


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


@cache
def _table() -> np.ndarray:
    table = np.full(0x110000, RARE, np.uint16)
    table[RARE : 2**16] = np.arange(RARE, 2**16)
    table[code_points(SEPARATORS)] = SEPARATOR
    folds = load_language().folds
    table[code_points("".join(folds))] = table[code_points("".join(folds.values()))]
    return table


def fold(text: str) -> np.ndarray:
    return _table().take(code_points(text))


class FoldedTexts:
    """`codes` is the texts without spaces and punctuation, each followed by END. Positions index it."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.original = code_points("\0".join(texts) + "\0")
        self.original_ends = np.cumsum(np.fromiter(map(len, texts), np.intp, len(texts)) + 1) - 1
        self.original_starts = np.append(0, self.original_ends[:-1] + 1)
        folded = _table().take(self.original)
        folded[self.original_ends] = END
        self.origins = np.flatnonzero(folded != SEPARATOR)
        self.codes = folded.take(self.origins)
        self.ends = np.flatnonzero(self.codes == END)
        self.starts = np.append(0, self.ends[:-1] + 1)
        self.owners = np.repeat(np.arange(len(texts)), self.ends - self.starts + 1)
        # Whether anything but a Chinese character comes before each position; the last one wraps round to END.
        self.breaks = np.roll(folded < FIRST_HAN, 1).take(self.origins)

    def __len__(self) -> int:
        return len(self.starts)

    def without(self, starts: np.ndarray, ends: np.ndarray) -> list[str]:
        """The original texts, less some stretches of `codes`."""
        kept = self.original != 0  # a NUL is the mark between texts
        kept[self.original_ends] = True
        kept[spread(self.origins.take(starts), self.origins.take(ends - 1) + 1)[1]] = False
        return self.original[kept].tobytes().decode("utf-32-le", "surrogatepass").split("\0")[:-1]


def spread(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every number in each range, after the index of its range."""
    counts = ends - starts
    which = np.repeat(np.arange(len(counts)), counts)
    return which, np.arange(len(which)) + (ends - np.cumsum(counts)).take(which)


def run_starts(values: np.ndarray) -> np.ndarray:
    """For each of some sorted values, where its run of equal ones starts."""
    bounds = np.concatenate([[0], np.flatnonzero(values[1:] != values[:-1]) + 1, [len(values)]])
    return np.repeat(bounds[:-1], bounds[1:] - bounds[:-1])
