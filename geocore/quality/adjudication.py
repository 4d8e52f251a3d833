"""The labels that a manager can choose for a disputed task, beside each annotator's."""

from collections import Counter
from collections.abc import Sequence

from geocore.records import Record, Relation, Span


def majority(records: Sequence[Record]) -> Record:
    """Each span and relation that more than half have. Where more than half agree on everything, it is their labels."""
    spans = Counter(key for record in records for key in {span.key for span in record.spans})
    triples = Counter(triple for record in records for triple in record.triples())
    kept = sorted(key for key, votes in spans.items() if 2 * votes > len(records))
    place = {key: number for number, key in enumerate(kept)}
    relations = [
        Relation(place[head], place[tail], label)
        for (head, tail, label), votes in sorted(triples.items())
        if 2 * votes > len(records)
    ]
    return Record(records[0].text, [Span(*key) for key in kept], relations)


def corrected(record: Record, wrong: Sequence[Span], right: Sequence[Span]) -> Record:
    """A relation follows its span to the one that replaces it, and is dropped if none does."""
    spans = sorted([span for span in record.spans if span not in wrong] + list(right), key=lambda span: span.key)
    place = [next((i for i, new in enumerate(spans) if new.overlaps(old)), None) for old in record.spans]
    ends = ((place[head], place[tail], label) for head, tail, label, *_ in record.relations)
    relations = [Relation(a, b, label) for a, b, label in ends if a is not None and b is not None and a != b]
    return Record(record.text, spans, relations)
