"""Keeps what a model knew while it is trained further.

A shipped model carries some invented texts. Its own tags for them are trained on beside the new annotations, except
where those annotations contradict it: there the tags are left open.
"""

from collections import Counter
from collections.abc import Sequence

from geocore.formats import read_records
from geocore.quality.scores import score_spans
from geocore.records import Record, Span
from geocore.tagging.examples import OPEN
from geocore.tagging.model import Model

FILE = "rehearsal.jsonl"
# A label counts as redefined if the model agrees with the annotations less than this, over enough spans to tell.
AGREEMENT, ENOUGH = 0.6, 8


def rehearse(model: Model, annotated: Sequence[Record]) -> list[Record]:
    """Up to half as much text as was annotated."""
    if not (model.folder / FILE).exists():
        return []
    room, texts = sum(len(record.text) for record in annotated) // 2, []
    for record in read_records(model.folder / FILE):
        if (room := room - len(record.text)) < 0:
            break
        texts.append(record.text)
    sample = annotated[:: 1 + len(annotated) // 2000]
    found = model.tag(record.text for record in sample)
    tallies = score_spans((record.spans for record in sample), (record.spans for record in found)).labels
    new = tallies.keys() - model.labels
    redefined = {label for label, t in tallies.items() if t.f1 < AGREEMENT and t.gold + t.found >= ENOUGH}
    approval: Counter[str] = Counter()
    for gold, guess in zip(sample, found, strict=True):
        right = {span.key for span in gold.spans}
        for span in guess.spans:
            approval[gold.text[span.start : span.end]] += 1 if span.key in right else -1

    records = model.tag(texts)
    for record in records:
        kept = [s for s in record.spans if s.label not in redefined and approval[record.text[s.start : s.end]] >= 0]
        # What a new or redefined label covers may be anywhere that the model saw nothing.
        opened = _between(kept, len(record.text)) if new or redefined else set(record.spans).difference(kept)
        record.spans = [*kept, *(Span(span.start, span.end, OPEN) for span in opened)]
    return records


def _between(spans: Sequence[Span], length: int) -> list[Span]:
    starts, ends = [0, *(span.end for span in spans)], [*(span.start for span in spans), length]
    return [Span(start, end, OPEN) for start, end in zip(starts, ends, strict=True) if start < end]
