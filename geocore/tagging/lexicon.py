"""What is known of characters and words before any training: the base vectors, and how to look them up."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from importlib.resources import files
from pathlib import Path

import numpy as np
from numba import njit
from safetensors.numpy import load_file, save

LONGEST_WORD = 8
# What a word is, from the gazetteer or else from its part of speech.
KINDS = (
    *("none", "other", "noun", "verb", "function", "number", "direction", "person", "place", "organisation", "proper"),
    *("province", "city", "district", "township", "short division"),
)
_PRIME = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Lexicon:
    """Words are kept as hashes of their character ids. Entry 0 of every table stands for "unknown"."""

    character_ids: np.ndarray  # (65536,) by code point; variants of a character share an id
    character_costs: np.ndarray  # (characters,) minus the log frequency of each as a word of its own
    word_hashes: np.ndarray  # (words,)
    word_costs: np.ndarray  # (words,)
    word_kinds: np.ndarray  # (words,) into KINDS
    word_rows: np.ndarray  # (words,) into word_vectors; similar rare words share a row
    word_vectors: np.ndarray  # (rows, size)

    @classmethod
    def load(cls, path: Path) -> "Lexicon":
        return cls(**load_file(path))

    def save(self, path: Path) -> None:
        path.write_bytes(save({field.name: getattr(self, field.name) for field in fields(self)}))

    @cached_property
    def words(self) -> "HashIndex":
        return HashIndex(self.word_hashes)


def base_vectors() -> Path:
    return Path(str(files("geocore.data"))) / "vectors"


def encode_characters(character_ids: np.ndarray, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The texts' character ids end to end, and the bounds between the texts."""
    points = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    return character_ids.take(points, mode="clip").astype(np.int32), np.cumsum([0, *map(len, texts)])


def hash_words(character_ids: np.ndarray, words: Iterable[str]) -> np.ndarray:
    return _hash_each(*encode_characters(character_ids, list(words)))


class HashIndex:
    """Open addressing over `keys`, for `find`. Key 0 is a placeholder, so that position 0 can mean "absent"."""

    def __init__(self, keys: np.ndarray) -> None:
        self.arrays = keys, _fill_slots(keys)


@njit(cache=True, nogil=True, inline="always")
def extend_hash(key: np.uint64, character: int) -> np.uint64:
    key = (key + np.uint64(character + 1)) * _PRIME
    return key ^ (key >> np.uint64(29))


@njit(cache=True, nogil=True, inline="always")
def find(index: tuple[np.ndarray, np.ndarray], key: np.uint64) -> int:
    keys, slots = index
    slot = np.int64(key >> np.uint64(1)) & (len(slots) - 1)
    while slots[slot] and keys[slots[slot]] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slots[slot]


@njit(cache=True)
def _fill_slots(keys: np.ndarray) -> np.ndarray:
    slots = np.zeros(1 << int(np.log2(len(keys)) + 3), np.int32)
    for position in range(1, len(keys)):
        slot = np.int64(keys[position] >> np.uint64(1)) & (len(slots) - 1)
        while slots[slot]:
            slot = (slot + 1) & (len(slots) - 1)
        slots[slot] = position
    return slots


@njit(cache=True)
def _hash_each(characters: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    keys = np.zeros(len(bounds) - 1, np.uint64)
    for word in range(len(keys)):
        for character in characters[bounds[word] : bounds[word + 1]]:
            keys[word] = extend_hash(keys[word], character)
    return keys
