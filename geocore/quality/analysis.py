"""Where a tagger goes wrong, and whether one is really better than another."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from geocore.quality.scores import score_spans
from geocore.records import Record, Span, Triple
from geocore.relations.types import FAMILY_OF

RESAMPLES = 1000
ERROR_KINDS = ("boundary", "label", "missed", "spurious")
RELATION_ERROR_KINDS = ("reversed", "direction", "type", "span", "missed", "spurious")
Found = Sequence[Sequence[Span]]


def resample(gold: Sequence[Iterable[Span | Triple]], found: Sequence[Iterable[Span | Triple]]) -> np.ndarray:
    """Precision, recall and F1 (3, RESAMPLES) on records drawn with replacement.

    The draws depend only on the number of records, so two taggers' results pair up.
    """
    tallies = (score_spans([wanted], [offered]).micro for wanted, offered in zip(gold, found, strict=True))
    counts, rng = np.array([(tally.right, tally.found, tally.gold) for tally in tallies]), np.random.default_rng(0)
    draws = (np.bincount(rng.integers(len(gold), size=len(gold)), minlength=len(gold)) for _ in range(RESAMPLES))
    right, offered, wanted = np.array([draw @ counts for draw in draws]).T
    return np.array([right / offered.clip(1), right / wanted.clip(1), 2 * right / (offered + wanted).clip(1)])


def interval(samples: np.ndarray) -> list[float]:
    """The middle 95%."""
    return np.percentile(samples, [2.5, 97.5]).round(4).tolist()


def intervals(samples: np.ndarray) -> dict[str, list[float]]:
    return dict(zip(("precision", "recall", "f1"), map(interval, samples), strict=True))


def error_kinds(gold: Sequence[Record], found: Found) -> dict[str, int]:
    """Each labelled span that was not found counts once, and so does each found span that touches none."""
    kinds: Counter[str] = Counter()
    for record, spans in zip(gold, found, strict=True):
        labels = {span[:2]: span.label for span in spans}
        for span in record.spans:
            if labels.get(span[:2]) != span.label:
                touches = any(map(span.overlaps, spans))
                kinds["label" if span[:2] in labels else "boundary" if touches else "missed"] += 1
        kinds["spurious"] += sum(not any(map(span.overlaps, record.spans)) for span in spans)
    return {kind: kinds[kind] for kind in ERROR_KINDS}


def relation_error_kinds(gold: Sequence[Record], found: Sequence[Record]) -> dict[str, int]:
    """Each labelled relation that was not found counts once, and so does each found one that is no mistake for one."""
    kinds: Counter[str] = Counter()
    for wanted, offered in zip(gold, found, strict=True):
        spans, surplus = {span.key for span in offered.spans}, sorted(offered.triples() - wanted.triples())
        for head, tail, label in sorted(wanted.triples() - offered.triples()):
            rivals = [(_mistake(label, other[2]), other) for other in surplus if {head, tail} == set(other[:2])]
            if rivals:
                kind, rival = min(rivals, key=lambda pair: RELATION_ERROR_KINDS.index(pair[0]))
                surplus.remove(rival)
            else:
                kind = "missed" if {head, tail} <= spans else "span"
            kinds[kind] += 1
        kinds["spurious"] += len(surplus)
    return {kind: kinds[kind] for kind in RELATION_ERROR_KINDS}


def _mistake(wanted: str, offered: str) -> str:
    if wanted == offered:
        return "reversed"
    return "direction" if FAMILY_OF.get(wanted) == FAMILY_OF.get(offered) == "directional" else "type"


def by_length(gold: Sequence[Record], found: Found) -> dict[str, dict[str, Any]]:
    """Scores for each quarter of the records, from the shortest texts to the longest."""
    lengths = np.array([len(record.text) for record in gold])
    quarters = np.searchsorted(np.percentile(lengths, [25, 50, 75]), lengths)
    scores = {}
    for quarter in np.unique(quarters):
        members = np.flatnonzero(quarters == quarter).tolist()
        name = f"{lengths[members].min()}-{lengths[members].max()}"
        scores[name] = score_spans((gold[i].spans for i in members), (found[i] for i in members)).micro.to_dict()
    return scores


def by_novelty(gold: Sequence[Record], found: Found, training: Sequence[Record]) -> dict[str, dict[str, Any]]:
    """Scores for names that were labelled in training, and for the others."""
    seen = {record.text[span.start : span.end] for record in training for span in record.spans}

    def only(sides: Found, wanted: bool) -> Found:
        pairs = zip(gold, sides, strict=True)
        return [[span for span in spans if (r.text[span.start : span.end] in seen) == wanted] for r, spans in pairs]

    labelled = [record.spans for record in gold]
    return {
        name: score_spans(only(labelled, wanted), only(found, wanted)).micro.to_dict()
        for name, wanted in (("seen", True), ("unseen", False))
    }
