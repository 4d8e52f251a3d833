"""What the recurrent networks see of each character: a row of ids, one a slot."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numba import njit
from safetensors.numpy import load_file, save

from geocore.tagging.lexicon import (
    KINDS,
    LONGEST_WORD,
    HashIndex,
    Lexicon,
    encode_characters,
    extend_hash,
    find,
    hash_words,
)

# The table that each slot's id is looked up in. A network's input is these vectors side by side.
SLOTS = (
    "character",
    "bigram",  # with the character before
    "bigram",  # with the character after
    "word",  # the longest that starts here
    "word",  # the longest that ends here
    "shape",  # length and kind of the former
    "shape",  # and of the latter
    "segment",  # place in, and kind of, its word in the likeliest segmentation
    "digits",  # how far into a run of digits, which is how a phone number is told from the room number before it
    "digits",  # how far from its end
    "echo",  # whether each of its bigrams comes again just before or just after: a part that is said twice
)
KIND_COUNT, LONGEST_RUN, MOST_BIGRAMS = len(KINDS), 13, 60_000
WIDTH, ECHO_REACH = len(SLOTS), 24


class Features:
    def __init__(self, lexicon: Lexicon, bigrams: np.ndarray) -> None:
        self.lexicon, self.bigrams = lexicon, bigrams
        self._bigram_index = HashIndex(bigrams)
        self._is_digit = np.zeros(len(lexicon.character_costs), bool)
        self._is_digit[encode_characters(lexicon.character_ids, ["0123456789*"])[0]] = True

    @classmethod
    def learn(cls, lexicon: Lexicon, texts: Sequence[str]) -> "Features":
        """Keeps the bigrams that occur at least twice in `texts`."""
        pairs = Counter(text[i : i + 2] for text in texts for i in range(len(text) - 1))
        common = [pair for pair, count in pairs.most_common(MOST_BIGRAMS) if count > 1]
        return cls(lexicon, np.unique(hash_words(lexicon.character_ids, ["", *common])))

    @classmethod
    def load(cls, folder: Path) -> "Features":
        return cls(Lexicon.load(folder / "lexicon.safetensors"), load_file(folder / "bigrams.safetensors")["hashes"])

    def save(self, folder: Path) -> None:
        self.lexicon.save(folder / "lexicon.safetensors")
        (folder / "bigrams.safetensors").write_bytes(save({"hashes": self.bigrams}))

    @property
    def table_sizes(self) -> dict[str, int]:
        """Of the tables that are trained; the word vectors stay as the lexicon has them."""
        return {
            "character": len(self.lexicon.character_costs),
            "bigram": len(self.bigrams),
            "shape": (LONGEST_WORD + 1) * KIND_COUNT,
            "segment": 4 * KIND_COUNT,
            "digits": LONGEST_RUN + 1,
            "echo": 16,
        }

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """(characters of all the texts, slots)"""
        lexicon = self.lexicon
        characters, bounds = encode_characters(lexicon.character_ids, texts)
        words = lexicon.words.arrays, lexicon.word_costs, lexicon.word_kinds, lexicon.word_rows
        return _rows(characters, bounds, self._bigram_index.arrays, words, lexicon.character_costs, self._is_digit)


@njit(cache=True, nogil=True)
def _rows(
    characters: np.ndarray, bounds: np.ndarray, bigrams: tuple, words: tuple, costs: np.ndarray, is_digit: np.ndarray
) -> np.ndarray:
    rows = np.zeros((len(characters), WIDTH), np.int32)
    rows[:, 0] = characters
    for text in range(len(bounds) - 1):
        ids, out = characters[bounds[text] : bounds[text + 1]], rows[bounds[text] : bounds[text + 1]]
        for i in range(len(ids) - 1):
            out[i, 2] = out[i + 1, 1] = find(bigrams, extend_hash(extend_hash(np.uint64(0), ids[i]), ids[i + 1]))
        _mark_words(ids, words, costs, out)
        _count_runs(ids, is_digit, out[:, 8])
        _count_runs(ids[::-1], is_digit, out[::-1, 9])
        _mark_echoes(ids, out[:, 10])
    return rows


@njit(cache=True, nogil=True)
def _mark_echoes(ids: np.ndarray, out: np.ndarray) -> None:
    for first in range(len(ids) - 3):
        for second in range(first + 2, min(first + ECHO_REACH, len(ids) - 1)):
            if ids[first] == ids[second] and ids[first + 1] == ids[second + 1]:
                out[first] |= 1
                out[first + 1] |= 2
                out[second] |= 4
                out[second + 1] |= 8


@njit(cache=True, nogil=True)
def _mark_words(ids: np.ndarray, words: tuple, character_costs: np.ndarray, out: np.ndarray) -> None:
    index, costs, kinds, vector_rows = words
    length = len(ids)
    # From the right, so that the cheapest segmentation of what follows each position is already known.
    rest, step, kind = np.zeros(length + 1), np.ones(length, np.int64), np.zeros(length, np.int64)
    for start in range(length - 1, -1, -1):
        rest[start] = character_costs[ids[start]] + rest[start + 1]
        key = extend_hash(np.uint64(0), ids[start])
        for last in range(start + 1, min(start + LONGEST_WORD, length)):
            key = extend_hash(key, ids[last])
            word = find(index, key)
            if word:
                out[start, 3] = out[last, 4] = vector_rows[word]
                out[start, 5] = out[last, 6] = (last + 1 - start) * KIND_COUNT + kinds[word]
                if costs[word] + rest[last + 1] < rest[start]:
                    rest[start], step[start], kind[start] = costs[word] + rest[last + 1], last + 1 - start, kinds[word]
    start = 0
    while start < length:
        end = start + step[start]
        for i in range(start, end):
            out[i, 7] = 4 * kind[start] + 2 * (i > start) + (i < end - 1)
        start = end


@njit(cache=True, nogil=True)
def _count_runs(ids: np.ndarray, is_digit: np.ndarray, out: np.ndarray) -> None:
    run = 0
    for i in range(len(ids)):
        run = run + 1 if is_digit[ids[i]] else 0
        out[i] = min(run, LONGEST_RUN)
