"""Tagging with any network that scores characters: batching, long texts and decoding. Imports no torch."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise, repeat
from typing import Protocol

import numpy as np

from geocore.records import Span

# A long text is scored in windows that overlap by two margins, and then decoded whole.
WINDOW, MARGIN = 384, 48
BATCH_CHARACTERS, CHUNK_CHARACTERS = 1024, 8192


class Decoding(Protocol):
    """See `decoding.Decoder`."""

    tags: int

    def __call__(self, emissions: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]: ...


@dataclass(frozen=True)
class NeuralTagger:
    labels: Sequence[str]
    encode: Callable[[Sequence[str]], np.ndarray]  # texts -> (characters, slots)
    score: Callable[[np.ndarray, np.ndarray], np.ndarray]  # (batch, chars, slots), lengths -> (batch, chars, tags)
    decode: Decoding
    threads: int = 1
    batch_characters: int = BATCH_CHARACTERS

    def __call__(self, texts: Sequence[str]) -> list[list[Span]]:
        ends = np.cumsum([0, *map(len, texts)])
        count = ends[-1] // max(CHUNK_CHARACTERS, self.batch_characters) + 1
        count += -count % 4 if count > 4 else 0  # equal chunks, in fours, leave no thread idle at the end
        sizes = ends * count // (ends[-1] + 1)
        cuts = [0, *np.flatnonzero(np.diff(sizes[:-1])) + 1, len(texts)]
        chunks = [texts[start:end] for start, end in pairwise(cuts)]
        if len(chunks) == 1:
            return self._tag(texts)
        with ThreadPoolExecutor(self.threads) as pool:
            return [spans for chunk in pool.map(self._tag, chunks) for spans in chunk]

    def _tag(self, texts: Sequence[str]) -> list[list[Span]]:
        bounds = np.cumsum([0, *map(len, texts)])
        rows, scores = self.decode(self.emissions(self.encode(texts), bounds), bounds)
        owner, start, end, label = rows.T
        fields = start.tolist(), end.tolist(), map(self.labels.__getitem__, label.tolist()), scores.round(4).tolist()
        # Span(...) without its Python frame, which would be a tenth of the time.
        spans = list(map(tuple.__new__, repeat(Span), zip(*fields, repeat(None))))
        return [spans[a:b] for a, b in pairwise(np.searchsorted(owner, np.arange(len(bounds))).tolist())]

    def emissions(self, ids: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        """(characters, tags)"""
        emissions = np.empty((len(ids), self.decode.tags), np.float32)
        windows = np.array(list(_windows(bounds.tolist())), np.int64).reshape(-1, 4)
        for batch in batch_by_length(windows[:, 1] - windows[:, 0], self.batch_characters):
            start, end, keep_from, keep_to = windows[batch].T[..., None]  # each (batch, 1)
            positions = start + np.arange((end - start).max())
            kept = (positions >= keep_from) & (positions < keep_to)
            scores = self.score(ids[np.minimum(positions, end - 1)], (end - start)[:, 0])
            emissions[positions[kept]] = scores[kept]
        return emissions


def batch_by_length(lengths: np.ndarray, characters: int) -> Iterator[np.ndarray]:
    """Indexes of items of like length, about `characters` a batch, so that little is padding."""
    order = np.argsort(-lengths, kind="stable")
    start = 0
    while start < len(order):
        size = max(1, int(characters // lengths[order[start]]))
        yield order[start : start + size]
        start += size


def _windows(bounds: list[int]) -> Iterator[tuple[int, int, int, int]]:
    for start, end in pairwise(bounds):
        for at in range(start, end, WINDOW):
            yield max(start, at - MARGIN), min(end, at + WINDOW + MARGIN), at, min(end, at + WINDOW)
