"""Finds words at many positions at once, by a rolling hash.

An Aho-Corasick automaton would do the same, but building one for 40,000 names, and turning its matches into arrays,
takes longer than all the rest of a short run.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from geocore.places.folding import END, FoldedTexts, fold, spread
from geocore.places.gazetteer import load_language

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_BITS = 20
_WHOLE, _BEGUN = 1, 2

Matches = tuple[np.ndarray, np.ndarray, np.ndarray]  # starts, ends and the numbers of the words


def _extend(hashes: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return (hashes + codes) * _MULTIPLIER


def _slots(hashes: np.ndarray) -> np.ndarray:
    return (hashes >> np.uint64(64 - _BITS)).view(np.int64)


def _prefixes(codes: np.ndarray, starts: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """For each length in turn: the words that long or longer, their hashes so far, and whether they end there."""
    words, hashes = np.arange(len(starts)), np.zeros(len(starts), np.uint64)
    while len(words):
        hashes, starts = _extend(hashes, codes[starts]), starts + 1
        whole = codes[starts] == END
        yield words, hashes, whole
        words, hashes, starts = words[~whole], hashes[~whole], starts[~whole]


def hash_words(words: FoldedTexts) -> np.ndarray:
    """Equal for words that fold to the same characters."""
    result = np.zeros(len(words), np.uint64)
    for numbers, hashes, whole in _prefixes(words.codes, words.starts):
        result[numbers[whole]] = hashes[whole]
    return result


class Lexicon:
    """Distinct words, none of them empty."""

    def __init__(self, words: Sequence[str]) -> None:
        folded = FoldedTexts(words)
        self._flags = np.zeros(2**_BITS, np.uint8)
        for _, hashes, whole in _prefixes(folded.codes, folded.starts):
            self._flags[_slots(hashes[whole])] |= _WHOLE
            self._flags[_slots(hashes[~whole])] |= _BEGUN
        self._hashes = hash_words(folded)
        self._order = np.argsort(self._hashes)
        self._sorted = self._hashes[self._order]
        self._likeliest = np.zeros(2**_BITS, np.min_scalar_type(len(words)))
        self._likeliest[_slots(self._hashes)] = np.arange(len(words))

    def find(self, codes: np.ndarray, starts: np.ndarray) -> Matches:
        """The words that begin at `starts`, shortest first."""
        return self._walk(codes, starts, _extend(np.zeros(len(starts), np.uint64), codes.take(starts)), 1)

    def scan(self, codes: np.ndarray) -> Matches:
        """The words of two characters or more, wherever they begin."""
        hashes = _extend(codes[:-1] * _MULTIPLIER, codes[1:])
        starts = np.flatnonzero(self._flags.take(_slots(hashes)) != 0)
        return self._walk(codes, starts, hashes.take(starts), 2)

    def _walk(self, codes: np.ndarray, starts: np.ndarray, hashes: np.ndarray, length: int) -> Matches:
        found = []
        while True:
            flags = self._flags.take(_slots(hashes))
            whole, begun = np.flatnonzero(flags & _WHOLE != 0), np.flatnonzero(flags >= _BEGUN)
            found.append((starts.take(whole), starts.take(whole) + length, hashes.take(whole)))
            if not len(begun):
                break
            starts = starts.take(begun)
            hashes = _extend(hashes.take(begun), codes.take(starts + length, mode="clip"))
            length += 1
        starts, ends, hashes = map(np.concatenate, zip(*found, strict=True))
        words = self._likeliest.take(_slots(hashes)).astype(np.intp)
        missed = np.flatnonzero(self._hashes.take(words) != hashes)
        words[missed] = self._order.take(np.searchsorted(self._sorted, hashes[missed]), mode="clip")
        real = np.flatnonzero(self._hashes.take(words) == hashes)
        return starts.take(real), ends.take(real), words.take(real)


class Misspellings:
    """Each word with one character swapped for one that sounds or looks like it."""

    LONGEST = 4

    def __init__(self, words: Sequence[str], numbers: np.ndarray) -> None:
        confusions = load_language().confusions
        wrong = FoldedTexts(list(confusions.values()))
        rows = np.full(2**16, -1)
        rows[fold("".join(confusions))] = np.arange(len(confusions))
        folded = FoldedTexts(words)
        lengths = (folded.ends - folded.starts)[folded.owners]
        places = np.flatnonzero((rows[folded.codes] >= 0) & (lengths > 1) & (lengths <= self.LONGEST))
        row = rows[folded.codes[places]]
        which, swaps = spread(wrong.starts[row], wrong.ends[row])
        places, owners = places[which], folded.owners[places[which]]
        # A character adds to the hash its code times a power that depends only on how far from the end it stands.
        powers = np.cumprod(np.full(self.LONGEST, _MULTIPLIER))[folded.ends[owners] - places - 1]
        hashes = hash_words(folded)[owners] + (wrong.codes[swaps].astype(np.uint64) - folded.codes[places]) * powers
        order = np.argsort(hashes)
        self._hashes, self._numbers = hashes[order], numbers[owners[order]]
        self._slot_starts = np.append(0, np.cumsum(np.bincount(_slots(hashes), minlength=2**_BITS))).astype(np.int32)

    def find(self, codes: np.ndarray, starts: np.ndarray) -> Matches:
        found, hashes = [], codes.take(starts) * _MULTIPLIER
        for length in range(2, self.LONGEST + 1):
            hashes = _extend(hashes, codes.take(starts + length - 1, mode="clip"))
            slots = _slots(hashes)
            which, rows = spread(self._slot_starts.take(slots), self._slot_starts.take(slots + 1))
            same = self._hashes.take(rows) == hashes.take(which)
            found.append((starts[which[same]], starts[which[same]] + length, self._numbers[rows[same]]))
        starts, ends, numbers = map(np.concatenate, zip(*found, strict=True))
        return starts, ends, numbers
