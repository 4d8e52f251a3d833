"""Relations as a table, a row a triple."""

from collections.abc import Iterable, Iterator
from typing import Any

from geocore.records import Record
from geocore.relations.passages import passages


def triples(records: Iterable[Record]) -> Iterator[dict[str, Any]]:
    """`record` is its id, or else its number from 1. `value` and `unit` are a distance's."""
    for number, record in enumerate(records, 1):
        sentences = sentences_of(record) if record.relations else {}
        for relation in record.relations:
            head, tail, extra = record.spans[relation.head], record.spans[relation.tail], relation.extra or {}
            yield {
                "head": record.text[head.start : head.end],
                "relation": relation.label,
                "tail": record.text[tail.start : tail.end],
                "value": extra.get("value"),
                "unit": extra.get("unit"),
                "score": relation.score,
                "head_label": head.label,
                "tail_label": tail.label,
                "record": number if record.id is None else record.id,
                "head_start": head.start,
                "tail_start": tail.start,
                "sentence": sentences[relation.head if head.start > tail.start else relation.tail],
            }


def sentences_of(record: Record) -> dict[int, str]:
    """The sentence of each span, shortened if it is very long."""
    return {number: sentence.text.strip() for sentence, numbers in passages(record) for number in numbers}
