"""Ranks annotations by how unlikely they are under a model that did not train on them."""

import random
import tempfile
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from geocore.quality.scores import score_spans
from geocore.quality.submissions import Submission
from geocore.records import Record, Span
from geocore.tagging.decoding import Decoder
from geocore.tagging.model import Model, load_model, shipped_models
from geocore.tagging.neural import NeuralTagger
from geocore.tagging.schemes import spans_to_tags, tag_names
from geocore.tagging.settings import Settings
from geocore.tagging.splitting import is_held_back

# A fold's model is trained on this much at most, so that the time stays the same however large the corpus.
FOLD_CHARACTERS, FOLD_EPOCHS = 60_000, 12
FEWEST_TO_TRAIN, CHUNK = 20, 256
# A model that makes under this share of its usual errors, on so many records or more, has probably seen them.
TOO_GOOD, FEWEST_TO_TELL = 0.7, 200
CROSS_VALIDATION = "cross-validation"


class Suspect(NamedTuple):
    submission: Submission
    score: float  # the natural log of how many times likelier the fix is; 0 where the model has none
    wrong: Sequence[Span] = ()
    right: Sequence[Span] = ()


class Ranking(NamedTuple):
    judge: str | None  # a shipped model's name, or CROSS_VALIDATION. None if there were too few records
    suspects: list[Suspect]


def model_for(labels: Collection[str]) -> Model | None:
    """The shipped model of whose scheme these labels seem to be. Two in common, such as PER and LOC, prove nothing."""
    for model in map(load_model, shipped_models()):
        if len(set(labels).intersection(model.labels)) >= max(len(labels) / 2, min(3, len(model.labels))):
            return model
    return None


def rank(
    submissions: Sequence[Submission], shipped: Model | None, report: Callable[[str], None] = lambda message: None
) -> Ranking:
    """Every sound annotation, the most suspect first. `shipped` judges them, or else helps to train judges."""
    sound = [s for s in submissions if s.record.text and not (s.problem or s.ruling)]
    # Only its tagger is wanted, with the whole of its best reading.
    shipped = shipped and replace(shipped, method=Settings(shipped.method).stages[0], relation_types=[], min_score=0)
    if shipped and (shipped.method != "bilstm-crf" or _has_seen(shipped, sound)):
        shipped = None
    if shipped and all(submission.labels.issubset(shipped.labels) for submission in sound):
        judge, suspects = shipped.folder.name, list(_judge(shipped, sound))
    elif suspects := list(_cross_validate(sound, shipped, report)):
        judge = CROSS_VALIDATION
    else:
        return Ranking(None, [])
    return Ranking(judge, sorted(suspects, key=lambda suspect: -suspect.score))


def _has_seen(model: Model, submissions: Sequence[Submission]) -> bool:
    """Only labels that were made elsewhere can be its training data."""
    records = [submission.record for submission in submissions if not submission.mode][: 10 * FEWEST_TO_TELL]
    if len(records) < FEWEST_TO_TELL or not (usual := model.card.get("dev", {}).get("f1")):
        return False
    found = model.tag(record.text for record in records)
    return 1 - score_spans((r.spans for r in records), (r.spans for r in found)).f1 < TOO_GOOD * (1 - usual)


def _cross_validate(
    submissions: Sequence[Submission], start: Model | None, report: Callable[[str], None]
) -> Iterator[Suspect]:
    """Each half is judged by a model of the other. They are split by text, so that a repeat cannot vouch for itself."""
    from geocore.tagging.training import train

    halves: tuple[list[Submission], list[Submission]] = [], []
    for submission in submissions:
        halves[is_held_back(submission.record.text, 2, "suspects")].append(submission)
    if any(sum(bool(submission.labels) for submission in half) < FEWEST_TO_TRAIN for half in halves):
        return
    for number, (judged, others) in enumerate([halves, halves[::-1]], 1):
        report(f"Looking for suspect labels: training model {number} of 2.")
        records = [Record(s.record.text, s.record.spans) for s in random.Random(0).sample(others, len(others))]
        sizes = list(accumulate(len(record.text) for record in records))
        records = records[: max(int(np.searchsorted(sizes, FOLD_CHARACTERS)), FEWEST_TO_TRAIN)]
        epochs = FOLD_EPOCHS if sizes[-1] > FOLD_CHARACTERS // 4 and not start else None
        with tempfile.TemporaryDirectory() as folder:
            yield from _judge(train(records, [], Settings(epochs=epochs), Path(folder, "model"), start), judged)


def _judge(model: Model, submissions: Sequence[Submission]) -> Iterator[Suspect]:
    tagger = model.tagger
    assert isinstance(tagger, NeuralTagger) and isinstance(tagger.decode, Decoder)
    chain = tagger.decode.chain
    index = {name: number for number, name in enumerate(tag_names(model.labels))}

    def steps(emissions: np.ndarray, spans: Collection[Span]) -> np.ndarray:
        """What each character adds to the CRF's score of these spans. A label that it lacks counts as none."""
        tags = np.array([index.get(tag, 0) for tag in spans_to_tags(len(emissions), spans)])
        moves = np.concatenate([chain.first[tags[:1]], chain.moves[tags[:-1], tags[1:]], chain.last[tags[-1:]]])
        return moves + np.append(emissions[np.arange(len(tags)), tags], 0)  # (characters + 1,)

    for start in range(0, len(submissions), CHUNK):
        chunk = submissions[start : start + CHUNK]
        texts = [submission.record.text for submission in chunk]
        bounds = np.cumsum([0, *map(len, texts)])
        emissions = tagger.emissions(tagger.encode(texts), bounds)
        for submission, best, (a, b) in zip(chunk, model.tag(texts), pairwise(bounds), strict=True):
            suspects = [Suspect(submission, 0.0)]
            if differences := list(_differences(submission.record.spans, best.spans)):
                gains = steps(emissions[a:b], best.spans) - steps(emissions[a:b], submission.record.spans)
                for begin, end, wrong, right in differences:
                    suspects.append(Suspect(submission, round(float(gains[begin : end + 1].sum()), 2), wrong, right))
            yield max(suspects, key=lambda suspect: suspect.score)


def _differences(labelled: Sequence[Span], found: Sequence[Span]) -> Iterator[tuple[int, int, list[Span], list[Span]]]:
    """Each stretch where the two differ, with the spans that each has there."""
    ours, theirs = {span.key for span in labelled}, {span.key for span in found}
    stretches: list[list[Span]] = []
    reach = 0
    for key in sorted(ours ^ theirs):
        if key[0] >= reach:
            stretches.append([])
        stretches[-1].append(Span(*key))
        reach = max(reach, key[1])
    for spans in stretches:
        wrong, right = ([span for span in spans if span.key in side] for side in (ours, theirs))
        yield spans[0].start, max(span.end for span in spans), wrong, right
