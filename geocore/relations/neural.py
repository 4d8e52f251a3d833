"""Relating spans with any network that scores their pairs: batching and decoding. Imports no torch."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from geocore.records import Record, Relation
from geocore.relations.cues import find_cues
from geocore.relations.types import SYMMETRIC
from geocore.tagging.neural import BATCH_CHARACTERS, batch_by_length
from geocore.tagging.schemes import spans_to_tags, tag_names

Encode = Callable[[Sequence[str]], np.ndarray]
# F1 is best when whatever is likelier than half of the F1 itself is kept.
THRESHOLD = 0.4


class Inputs(NamedTuple):
    ids: np.ndarray  # (batch, chars, slots)
    lengths: np.ndarray  # (batch,)
    tags: np.ndarray  # (batch, chars): the typed markers
    spans: np.ndarray  # (batch, spans, 3): first character, last character, label
    cues: np.ndarray  # (batch, cues, 3): as `find_cues` gives them. Padding has the type -1


def batch_passages(
    passages: Sequence[Record], labels: Sequence[str], types: Sequence[str], encode: Encode, characters: int
) -> Iterator[tuple[list[int], Inputs]]:
    """The passages of a batch have as many spans each, so that no pair is padding."""
    tag_index, groups = {name: number for number, name in enumerate(tag_names(labels))}, defaultdict(list)
    for number, passage in enumerate(passages):
        groups[len(passage.spans)].append(number)
    for count, group in groups.items():
        records = [passages[number] for number in group]
        lengths = np.array([len(record.text) for record in records])
        starts, ids = np.cumsum(lengths) - lengths, encode([record.text for record in records])
        tags = np.array([tag_index[tag] for r in records for tag in spans_to_tags(len(r.text), r.spans)])
        spans = np.array([[(s.start, s.end - 1, labels.index(s.label)) for s in r.spans] for r in records], np.int64)
        for batch in batch_by_length(lengths, characters):
            at = starts[batch, None] + np.minimum(np.arange(lengths[batch].max()), lengths[batch, None] - 1)
            found = [find_cues(records[member], types) for member in batch]
            cues = np.array([row + [(0, 0, -1)] * (max(1, *map(len, found)) - len(row)) for row in found])
            inputs = Inputs(ids[at], lengths[batch], tags[at], spans[batch].reshape(len(batch), count, 3), cues)
            yield [group[member] for member in batch], inputs


@dataclass(frozen=True)
class NeuralRelater:
    labels: Sequence[str]
    types: Sequence[str]
    encode: Encode
    score: Callable[..., np.ndarray]  # Inputs -> log odds (batch, head, tail, types)
    batch_characters: int = BATCH_CHARACTERS

    def __call__(self, passages: Sequence[Record]) -> list[list[Relation]]:
        found: list[list[Relation]] = [[] for _ in passages]
        for members, inputs in batch_passages(passages, self.labels, self.types, self.encode, self.batch_characters):
            chances = 0.5 + 0.5 * np.tanh(self.score(*inputs) / 2)
            for row, head, tail, number in np.argwhere(chances > THRESHOLD).tolist():
                label, chance = self.types[number], chances[row, head, tail, number]
                if head < tail or (head > tail and label not in SYMMETRIC):
                    found[members[row]].append(Relation(head, tail, label, round(float(chance), 4)))
        return found
