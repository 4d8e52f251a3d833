"""From tag scores to spans: the best path by Viterbi, and each span's probability by forward-backward."""

from typing import NamedTuple

import numpy as np
from numba import njit

# Everything that lets loops be vectorised, short of assuming that no score is infinite.
_compiled = njit(cache=True, nogil=True, fastmath={"reassoc", "contract", "arcp", "nsz", "afn", "nnan"})
# A tag this much less likely than the best at its position changes no probability in the fourth decimal.
NEGLIGIBLE = 1e-12


class Chain(NamedTuple):
    """A CRF's scores over `schemes.tag_names`, as float32. An illegal move scores minus infinity."""

    first: np.ndarray  # (tags,)
    moves: np.ndarray  # (from, to)
    last: np.ndarray  # (tags,)


@_compiled
def decode(emissions: np.ndarray, bounds: np.ndarray, chain: Chain) -> tuple[np.ndarray, np.ndarray]:
    """Text i is rows bounds[i] to bounds[i + 1] of `emissions` (chars, tags).

    Returns a row (text, start, end, label index) for each span, and the probability of exactly that span.
    """
    spans, scores, count = np.empty((len(emissions), 4), np.int64), np.empty(len(emissions)), 0
    odds = np.exp(chain.moves.astype(np.float64))
    odds_back = np.ascontiguousarray(odds.T)
    for text in range(len(bounds) - 1):
        rows = emissions[bounds[text] : bounds[text + 1]]
        if len(rows) == 0:
            continue
        path = _viterbi(rows, chain)
        weights = _weights(rows)
        forward = _sweep(weights, np.exp(chain.first.astype(np.float64)), odds)
        backward = _sweep(weights[::-1], np.exp(chain.last.astype(np.float64)), odds_back)[::-1]
        start, probability = 0, 0.0
        for i, tag in enumerate(path):
            if tag == 0:
                continue
            mark = (tag - 1) % 4  # B, I, E, S
            if mark == 0 or mark == 3:
                start = i
                probability = _share(forward[i], weights[i], backward[i], tag)
            else:
                probability *= _share(odds[path[i - 1]], weights[i], backward[i], tag)
            if mark >= 2:
                spans[count, 0], spans[count, 1], spans[count, 2], spans[count, 3] = text, start, i + 1, (tag - 1) // 4
                scores[count] = probability
                count += 1
    return spans[:count], scores[:count]


@_compiled
def _viterbi(rows: np.ndarray, chain: Chain) -> np.ndarray:
    length, tags = rows.shape
    best = np.full((length, tags), -np.inf, np.float32)
    best[0] = chain.first + rows[0]
    for i in range(1, length):
        before, here = best[i - 1], best[i]
        top = before.max()
        for previous in range(tags):
            score, moves = before[previous] - top, chain.moves[previous]
            for tag in range(tags):
                here[tag] = max(here[tag], score + moves[tag])
        here += rows[i]
    path = np.empty(length, np.int64)
    path[-1] = np.argmax(best[-1] + chain.last)
    for i in range(length - 2, -1, -1):
        path[i] = np.argmax(best[i] + chain.moves[:, path[i + 1]])
    return path


@_compiled
def _weights(rows: np.ndarray) -> np.ndarray:
    """exp(emissions), scaled to at most 1 a row and kept above 0, so that no sweep dies out."""
    weights = np.empty(rows.shape)
    for i in range(len(rows)):
        top = rows[i].max()
        for tag in range(rows.shape[1]):
            weights[i, tag] = np.exp(max(rows[i, tag] - top, np.float32(-80)))
    return weights


@_compiled
def _sweep(weights: np.ndarray, opening: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """The odds of arriving at each tag of each position, before that position's own weight, up to a scale a row."""
    length, tags = weights.shape
    arriving = np.zeros((length, tags))
    arriving[0] = opening
    for i in range(1, length):
        total, here = 0.0, arriving[i]
        for tag in range(tags):
            total += arriving[i - 1, tag] * weights[i - 1, tag]
        for previous in range(tags):
            share = arriving[i - 1, previous] * weights[i - 1, previous] / total
            if share > NEGLIGIBLE:
                moves = odds[previous]
                for tag in range(tags):
                    here[tag] += share * moves[tag]
    return arriving


@_compiled
def _share(arriving: np.ndarray, weights: np.ndarray, leaving: np.ndarray, tag: int) -> float:
    total = 1e-300
    for other in range(len(weights)):
        total += arriving[other] * weights[other] * leaving[other]
    return arriving[tag] * weights[tag] * leaving[tag] / total
