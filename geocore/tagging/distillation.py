"""A small model learns from a large one's labels on text that nobody has labelled."""

import random
from collections.abc import Sequence
from pathlib import Path

from geocore.errors import InputError
from geocore.records import Record, Span
from geocore.tagging.examples import swap_spans
from geocore.tagging.model import Model
from geocore.tagging.settings import Settings
from geocore.tagging.training import Report, check, train

# The labelled texts with other names swapped in are more text of just the right kind, for the teachers to label.
SWAPPED_COPIES, SWAP_SHARE = 3, 0.5


def teach(teachers: Sequence[Model], texts: Sequence[str]) -> list[Record]:
    """Several teachers vote with their confidence. Where the spans that win overlap, the surer one stays."""
    records = []
    for opinions in zip(*(teacher.predict(texts) for teacher in teachers), strict=True):
        votes: dict[tuple[int, int, str], float] = {}
        for span in (span for opinion in opinions for span in opinion.spans):
            votes[span.key] = votes.get(span.key, 0) + 1 + (span.score or 0)
        spans: list[Span] = []
        for start, end, label in sorted(votes, key=votes.__getitem__, reverse=True):
            touching = sum(any(s.start < end and start < s.end for s in opinion.spans) for opinion in opinions)
            if 2 * touching > len(teachers) and not any(s.start < end and start < s.end for s in spans):
                spans.append(Span(start, end, label))
        records.append(Record(opinions[0].text, sorted(spans)))
    return records


def lessons(records: Sequence[Record], unlabelled: Sequence[str], dev: Sequence[Record], seed: int) -> list[str]:
    """The texts for the teachers to label. None is a dev text."""
    swapped = swap_spans(list(records) * SWAPPED_COPIES, SWAP_SHARE, random.Random(seed))
    known = {record.text for record in (*records, *dev)}
    return [text for text in dict.fromkeys([*unlabelled, *(record.text for record in swapped)]) if text not in known]


def distil(
    records: Sequence[Record],
    unlabelled: Sequence[str],
    dev: Sequence[Record],
    teachers: Sequence[Model],
    settings: Settings,
    folder: Path,
    report: Report = lambda message: None,
    extra: Sequence[Record] = (),
) -> Model:
    """Trains on the teachers' labels together with the true ones, and on `extra`, which the teachers never see."""
    check(records, dev, settings, folder, None)
    labels = {span.label for record in records for span in record.spans}
    for teacher in teachers:
        if unknown := labels.difference(teacher.labels):
            raise InputError(f"{teacher.folder} does not know {', '.join(sorted(unknown))}. Train it on these records.")
    texts = lessons(records, unlabelled, dev, settings.seed)
    report(f"The teachers are labelling {len(texts):,} texts.")
    taught = teach(teachers, texts)
    for record in taught:
        record.spans = [span for span in record.spans if span.label in labels]
    model = train([*records, *extra, *taught], dev, settings, folder, report=report)
    about = {"records": len(taught), "teachers": [teacher.method for teacher in teachers]}
    model.write_card(model.card | {"model_labelled": about})
    return model
