"""Active learning: which texts teach a model the most for the reading that they take."""

import heapq
import math
import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from geocore.records import Record, Span
from geocore.tagging.model import Model
from geocore.tagging.settings import Settings

# Opening a task costs as much as reading this many characters.
OVERHEAD = 2
# A label teaches nothing about the text that it is on, only about others like it, of which the pool shows a sample.
OWN_SHARE = 0.3
# What is left of a bigram's worth each time that a text with it is chosen, and the most doubt that it can gather.
# Together they keep a hundred near-copies from coming in a row.
LEFT_AFTER_CHOICE, MOST_DOUBT = 0.3, 10
SCORE_OF_NO_SPANS = 0.98
# How much of the pool is tagged for one choice, so that a retraining is not held up.
POOL_CHARACTERS, TRANSFORMER_POOL_CHARACTERS = 250_000, 25_000


def choose(model: Model, texts: Sequence[str], labelled: Sequence[str], count: int) -> list[int]:
    """Indexes of the `count` most useful texts. A large pool is sampled, differently as the labels grow."""
    most = TRANSFORMER_POOL_CHARACTERS if Settings(**model.settings).transformer else POOL_CHARACTERS
    size = min(len(texts), max(count, len(texts) * most // max(1, sum(map(len, texts)))))
    pool = sorted(random.Random(len(labelled)).sample(range(len(texts)), size))
    predicted = replace(model, min_score=0).predict(texts[i] for i in pool)  # the least sure spans matter most
    return [pool[index] for index in islice(most_useful(predicted, labelled), count)]


def most_useful(predicted: Sequence[Record], labelled: Iterable[str]) -> Iterator[int]:
    """Indexes of `predicted`, a model's tags for the open texts, best first.

    A text is worth the bigrams of its doubtful spans: more where other open texts are doubtful on them too, and less
    where they have been labelled or chosen before. That is divided by its length.
    """
    known = Counter(bigram for text in labelled for bigram in set(_bigrams(text)))
    doubts, in_pool = list(map(_doubts, predicted)), Counter[str]()
    for doubt in doubts:
        in_pool.update(doubt)

    def worth(bigram: str, own: float) -> float:
        return math.sqrt(own * min(in_pool[bigram] - (1 - OWN_SHARE) * own, MOST_DOUBT) / (1 + known[bigram]))

    worths = [{bigram: worth(bigram, own) for bigram, own in doubt.items()} for doubt in doubts]
    left: dict[str, float] = {}

    def entry(index: int) -> tuple[float, int]:
        total = sum(value * left.get(bigram, 1) for bigram, value in worths[index].items())
        return -total / (len(predicted[index].text) + OVERHEAD), index

    queue = sorted(map(entry, range(len(predicted))))
    while queue:  # worth only ever falls, so an entry that is still first when brought up to date is the best
        current = entry(heapq.heappop(queue)[1])
        if queue and current > queue[0]:
            heapq.heappush(queue, current)
            continue
        left |= {bigram: left.get(bigram, 1) * LEFT_AFTER_CHOICE for bigram in worths[current[1]]}
        yield current[1]


def _bigrams(text: str) -> list[str]:
    """The i-th lies across the start of character i. One number is as good as another."""
    padded = re.sub(r"\d", "0", f"^{text}$")
    return [padded[i : i + 2] for i in range(len(padded) - 1)]


def _doubts(record: Record) -> dict[str, float]:
    """For each bigram in or at the edge of a span, the chance that the span, or a relation of it, is wrong."""
    spans = record.spans or [Span(0, len(record.text), "", SCORE_OF_NO_SPANS)]
    scored = [(span, span.score) for span in spans]
    scored += [(spans[end], relation.score) for relation in record.relations for end in relation[:2]]
    bigrams, doubts = _bigrams(record.text), dict[str, float]()
    for span, score in scored:
        for bigram in bigrams[span.start : span.end + 1]:
            doubts[bigram] = max(doubts.get(bigram, 1e-4), 0 if score is None else 1 - score)
    return doubts
