"""Coverage: the share of labelled records that have a label at least once."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from geocore.records import Record


def coverage(records: Sequence[Record], labels: Sequence[str]) -> list[dict[str, Any]]:
    """A row for each of `labels`, used or not."""
    spans = Counter(span.label for record in records for span in record.spans)
    having = Counter(label for record in records for label in {span.label for span in record.spans})
    return [
        {
            "label": label,
            "records": having[label],
            "spans": spans[label],
            "coverage": having[label] / (len(records) or 1),
        }
        for label in labels
    ]
