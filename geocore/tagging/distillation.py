"""A small model learns from a large one's labels on text that nobody has labelled."""

import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from geocore.errors import InputError
from geocore.records import Record, Relation, Span
from geocore.relations.neural import THRESHOLD
from geocore.tagging.examples import swap_spans
from geocore.tagging.model import Model
from geocore.tagging.settings import RELATION_METHODS, Settings
from geocore.tagging.training import Report, check, train

# The labelled texts with other names swapped in are more text of just the right kind, for the teachers to label.
SWAPPED_COPIES, SWAP_SHARE = 3, 0.5


def teach(teachers: Sequence[Model], texts: Sequence[str], labels: set[str]) -> list[Record]:
    """Several teachers vote, first on the spans and then on the relations between those that won."""
    opinions = zip(*(teacher.tag(texts) for teacher in teachers), strict=True)
    records = [Record(views[0].text, [span for span in _vote(views) if span.label in labels]) for views in opinions]
    relating = [teacher for teacher in teachers if teacher.relates]
    votes = [defaultdict[tuple[int, int, str], float](float) for _ in records]
    for teacher in relating:
        for tally, record in zip(votes, teacher.relate(records), strict=True):
            for relation in record.relations:
                tally[relation[:3]] += (relation.score or 1) / len(relating)
    for tally, record in zip(votes, records, strict=True):
        record.relations = [Relation(*key) for key, mean in tally.items() if mean > THRESHOLD]
    return records


def _vote(opinions: Sequence[Record]) -> list[Span]:
    """Each teacher votes with its confidence. Where the spans that win overlap, the surer one stays."""
    votes: dict[Span, float] = {}
    for span in (span for opinion in opinions for span in opinion.spans):
        votes[Span(*span.key)] = votes.get(Span(*span.key), 0) + 1 + (span.score or 0)
    covered = [{at for span in opinion.spans for at in range(span.start, span.end)} for opinion in opinions]
    spans, taken = [], set[int]()
    for span in sorted(votes, key=votes.__getitem__, reverse=True):
        stretch = range(span.start, span.end)
        if 2 * sum(not own.isdisjoint(stretch) for own in covered) > len(opinions) and taken.isdisjoint(stretch):
            spans.append(span)
            taken.update(stretch)
    return sorted(spans)


def lessons(records: Sequence[Record], unlabelled: Sequence[str], dev: Sequence[Record], seed: int) -> list[str]:
    """The texts for the teachers to label. None is a dev text."""
    copies = 0 if any(record.relations for record in records) else SWAPPED_COPIES  # those are swapped as they train
    swapped = swap_spans(list(records) * copies, SWAP_SHARE, random.Random(seed))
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
    types = {link.label for record in records for link in record.relations if settings.method in RELATION_METHODS}
    for teacher in teachers:
        if unknown := labels.difference(teacher.labels) | types.difference(teacher.relation_types):
            raise InputError(f"{teacher.folder} does not know {', '.join(sorted(unknown))}. Train it on these records.")
    texts = lessons(records, unlabelled, dev, settings.seed)
    report(f"The teachers are labelling {len(texts):,} texts.")
    taught = teach(teachers, texts, labels)
    model = train([*records, *extra, *taught], dev, settings, folder, report=report)
    about = {"records": len(taught), "teachers": [teacher.method for teacher in teachers]}
    model.write_card(model.card | {"model_labelled": about})
    return model
