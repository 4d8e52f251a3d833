"""A learning curve, and whether it says that more labels would still help."""

import random
from collections.abc import Callable, Sequence
from typing import Any

from geocore.quality.analysis import interval, resample
from geocore.quality.scores import score_spans
from geocore.records import Record

SHARES = (1 / 8, 1 / 4, 1 / 2, 1)
# A doubling of the labels that cannot even add this much F1 is not worth the work.
WORTHWHILE = 0.01
# On fewer tasks, two models can score the same by chance.
FEWEST_TO_LEVEL = 50


def learning_curve(
    training: Sequence[Record], held_back: Sequence[Record], predict: Callable[[Sequence[Record]], Sequence[Record]]
) -> dict[str, Any]:
    """`predict` trains on the records that it is given, and labels the held-back texts.

    The verdict rests on what the last doubling gained, with both models scored on the same resamples.
    """
    # Those with labels are spread evenly, so that even the smallest share has some.
    shuffled = random.Random(0).sample(training, len(training))
    shuffled.sort(key=lambda record: not record.spans)
    gold, points, samples = list(map(_labels, held_back)), [], []
    for share in SHARES:
        part = shuffled[:: round(1 / share)]
        found = list(map(_labels, predict(part)))
        samples.append(resample(gold, found)[2])
        low, high = interval(samples[-1])
        points.append({"trained_on": len(part), "f1": round(score_spans(gold, found).f1, 4), "low": low, "high": high})
    low, high = interval(samples[-1] - samples[-2])
    is_level = high < WORTHWHILE and len(held_back) >= FEWEST_TO_LEVEL
    verdict = "levelled" if is_level else "rising" if low > 0 else "unclear"
    gain = round(points[-1]["f1"] - points[-2]["f1"], 4)
    return {"points": points, "held_back": len(held_back), "gain": gain, "interval": [low, high], "verdict": verdict}


def _labels(record: Record) -> list[Any]:
    return [*record.spans, *record.triples()]
