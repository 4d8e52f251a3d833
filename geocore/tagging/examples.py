"""Labelled records as the batches that a network trains on."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from geocore.records import Record, Span
from geocore.tagging.neural import batch_by_length
from geocore.tagging.schemes import spans_to_tags, tag_names

# Longer records are cut: a batch of many short rows trains much faster than one of a few long ones.
LONGEST_PIECE = 128
# The label of a stretch whose tags are not known. Its tags are -1, and any are as good as any other.
OPEN = ""
Batch = tuple[np.ndarray, np.ndarray, np.ndarray]  # ids (batch, chars, slots), lengths, tags (batch, chars)


def swap_spans(records: Sequence[Record], share: float, rng: random.Random) -> list[Record]:
    """Replaces a share of the spans by others of their label, so that context is learned as well as names.

    Where there are relations, a name also keeps its last character: they hold of a 河 and not of a 山.
    """
    names, related = defaultdict(list), any(record.relations for record in records)

    def kind(record: Record, span: Span) -> tuple[str, str]:
        return span.label, record.text[span.end - 1] * related

    for record in records:
        for span in record.spans:
            names[kind(record, span)].append(record.text[span.start : span.end])
    swapped = []
    for record in records:
        text, spans, read = "", list(record.spans), 0
        for number, span in sorted(enumerate(spans), key=lambda pair: pair[1].start):
            swaps = span.label != OPEN and rng.random() < share
            name = rng.choice(names[kind(record, span)]) if swaps else record.text[span.start : span.end]
            text += record.text[read : span.start] + name
            spans[number] = Span(len(text) - len(name), len(text), span.label, extra=span.extra)
            read = span.end
        swapped.append(Record(text + record.text[read:], spans, record.relations))
    return swapped


def make_batches(
    records: Sequence[Record],
    labels: Sequence[str],
    encode: Callable[[Sequence[str]], np.ndarray],
    characters: int,
    rng: random.Random,
) -> list[Batch]:
    index = {name: number for number, name in enumerate(tag_names(labels))}
    ids = encode([record.text for record in records])
    tags = np.array([index.get(tag, -1) for record in records for tag in spans_to_tags(len(record.text), record.spans)])
    pieces, offset = [], 0
    for record in records:
        pieces += [(offset + start, offset + end) for start, end in _pieces(record)]
        offset += len(record.text)
    rng.shuffle(pieces)
    starts, ends = np.array(pieces).T
    batches = []
    for batch in batch_by_length(ends - starts, characters):
        lengths = ends[batch] - starts[batch]
        positions = np.minimum(starts[batch, None] + np.arange(lengths.max()), ends[batch, None] - 1)
        batches.append((ids[positions], lengths, tags[positions]))
    rng.shuffle(batches)
    return batches


def _pieces(record: Record) -> Iterator[tuple[int, int]]:
    """Cuts after a sentence if it can, else after a clause, and never inside a span."""
    text, start = record.text, 0
    inside = {i for span in record.spans for i in range(span.start + 1, span.end)} if len(text) > LONGEST_PIECE else ()
    while len(text) - start > LONGEST_PIECE:
        cuts = [i for i in range(start + LONGEST_PIECE, start + LONGEST_PIECE // 4, -1) if i not in inside]
        if not cuts:
            cuts = [next(i for i in range(start + LONGEST_PIECE, len(text) + 1) if i not in inside)]
        end = max(cuts, key=lambda i: (text[i - 1] in "。！？；\n", text[i - 1] in "，,;"))
        yield start, end
        start = end
    if start < len(text):
        yield start, len(text)
