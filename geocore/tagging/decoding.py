"""From tag scores to spans: the best path by Viterbi, and each span's probability by forward-backward."""

from typing import NamedTuple

import numpy as np
from numba import njit

# Everything that lets loops be vectorised, short of assuming that no score is infinite.
_compiled = njit(cache=True, nogil=True, fastmath={"reassoc", "contract", "arcp", "nsz", "afn", "nnan"})
# A tag this much less likely than a rival with the same successors changes no probability in the fourth decimal.
NEGLIGIBLE = 1e-7


class Chain(NamedTuple):
    """A CRF's scores over `schemes.tag_names`, as float32. An illegal move scores minus infinity."""

    first: np.ndarray  # (tags,)
    moves: np.ndarray  # (from, to)
    last: np.ndarray  # (tags,)


class _Moves(NamedTuple):
    """Inside a span a tag has two successors. All other tags share theirs, so only the best few of them matter."""

    table: np.ndarray  # (from, to)
    wide: np.ndarray  # the tags that share their successors
    narrow: np.ndarray  # rows of a tag and its two successors

    @classmethod
    def of(cls, table: np.ndarray, legal: np.ndarray) -> "_Moves":
        is_narrow = legal.sum(1) == 2
        narrow = np.column_stack([np.flatnonzero(is_narrow), legal[is_narrow].nonzero()[1].reshape(-1, 2)])
        # Unsigned, so that Numba does not check each index for being negative.
        return cls(np.ascontiguousarray(table), np.flatnonzero(~is_narrow).astype(np.uint32), narrow.astype(np.uint32))


class Decoder:
    def __init__(self, chain: Chain) -> None:
        legal, odds = np.isfinite(chain.moves), np.exp(chain.moves.astype(np.float64))
        self.chain, self.tags = chain, len(chain.first)
        self._scores = chain.first, _Moves.of(chain.moves, legal), chain.last, np.ptp(chain.moves[legal])
        self._forward = np.exp(chain.first.astype(np.float64)), _Moves.of(odds, legal)
        self._backward = np.exp(chain.last.astype(np.float64)), _Moves.of(odds.T, legal.T)

    def __call__(self, emissions: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Text i is rows bounds[i] to bounds[i + 1] of `emissions` (chars, tags).

        Returns a row (text, start, end, label index) for each span, and the probability of exactly that span.
        """
        weights = emissions - emissions.max(1, keepdims=True)
        np.exp(weights.clip(-80, None, out=weights), out=weights)  # above 0, so that no sweep dies out
        return _decode(emissions, weights, bounds, self._scores, self._forward, self._backward)


@_compiled
def _decode(
    emissions: np.ndarray, all_weights: np.ndarray, bounds: np.ndarray, scores: tuple, ahead: tuple, back: tuple
) -> tuple[np.ndarray, np.ndarray]:
    spans, probabilities, count = np.empty((len(emissions), 4), np.int64), np.empty(len(emissions)), 0
    odds = ahead[1].table
    for text in range(len(bounds) - 1):
        rows, weights = emissions[bounds[text] : bounds[text + 1]], all_weights[bounds[text] : bounds[text + 1]]
        if len(rows) == 0:
            continue
        path = _viterbi(rows, scores[0], scores[1], scores[2], scores[3])
        forward, backward = _sweep(weights, ahead[0], ahead[1], 1), _sweep(weights, back[0], back[1], -1)
        start, probability = 0, 0.0
        for i, tag in enumerate(path):
            if tag == 0:
                continue
            mark = (tag - 1) % 4  # B, I, E, S
            if mark == 0 or mark == 3:
                start, total = i, 1e-300
                for other in range(rows.shape[1]):
                    total += forward[i, other] * weights[i, other] * backward[i, other]
                probability = forward[i, tag] * weights[i, tag] * backward[i, tag] / total
            else:  # given the tag before, this is either the I or the E of its label
                before, inside = path[i - 1], tag - mark + 1
                goes_on = odds[before, inside] * weights[i, inside] * backward[i, inside]
                ends = odds[before, inside + 1] * weights[i, inside + 1] * backward[i, inside + 1]
                probability *= (goes_on if mark == 1 else ends) / (goes_on + ends + 1e-300)
            if mark >= 2:
                spans[count, 0], spans[count, 1], spans[count, 2], spans[count, 3] = text, start, i + 1, (tag - 1) // 4
                probabilities[count] = probability
                count += 1
    return spans[:count], probabilities[:count]


@_compiled
def _viterbi(rows: np.ndarray, first: np.ndarray, moves: _Moves, last: np.ndarray, spread: float) -> np.ndarray:
    """Exact: a wide tag that trails another by more than the `spread` of the moves cannot be on the best path."""
    (length, tags), (table, wide, narrow) = rows.shape, moves
    best = np.full((length, tags), -np.inf, np.float32)
    best[0] = first + rows[0]
    for i in range(1, length):
        top = np.float32(-np.inf)
        for tag in wide:
            top = max(top, best[i - 1, tag])
        for tag in wide:
            score = best[i - 1, tag] - top
            if score >= -spread:
                for to in range(tags):
                    best[i, to] = max(best[i, to], score + table[tag, to])
        for row in range(len(narrow)):
            tag = narrow[row, 0]
            for to in (narrow[row, 1], narrow[row, 2]):
                best[i, to] = max(best[i, to], best[i - 1, tag] - top + table[tag, to])
        for to in range(tags):
            best[i, to] += rows[i, to]
    return _trace_back(best, table, last)


@_compiled
def _trace_back(best: np.ndarray, table: np.ndarray, last: np.ndarray) -> np.ndarray:
    length, tags = best.shape
    path = np.zeros(length, np.int64)
    path[-1] = np.argmax(best[-1] + last)
    for i in range(length - 2, -1, -1):
        top, following = np.float32(-np.inf), path[i + 1]
        for tag in range(tags):
            score = best[i, tag] + table[tag, following]
            if score > top:
                top, path[i] = score, tag
    return path


@_compiled
def _sweep(weights: np.ndarray, opening: np.ndarray, moves: _Moves, step: int) -> np.ndarray:
    """The odds of arriving at each tag of each position, before that position's own weight, up to a scale a row."""
    (length, tags), (table, wide, narrow) = weights.shape, moves
    arriving, state, i = np.zeros((length, tags)), np.empty(tags), 0 if step == 1 else length - 1
    arriving[i] = opening
    for _ in range(1, length):
        total = top = 0.0
        for tag in range(tags):
            state[tag] = arriving[i, tag] * weights[i, tag]
            total += state[tag]
        for tag in wide:
            top = max(top, float(state[tag]))
        i, scale = i + step, 1 / total
        for tag in wide:
            if state[tag] > NEGLIGIBLE * top:
                share = state[tag] * scale
                for to in range(tags):
                    arriving[i, to] += share * table[tag, to]
        for row in range(len(narrow)):
            tag = narrow[row, 0]
            for to in (narrow[row, 1], narrow[row, 2]):
                arriving[i, to] += state[tag] * scale * table[tag, to]
    return arriving
