"""Relating spans with any network that scores their pairs: batching and decoding. Imports no torch."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from geocore.records import Record, Relation
from geocore.relations.layout import lay_out
from geocore.relations.passages import Relater
from geocore.relations.types import SYMMETRIC
from geocore.tagging.neural import BATCH_CHARACTERS, batch_by_length
from geocore.tagging.schemes import spans_to_tags, tag_names

# F1 is best when whatever is likelier than half of the F1 itself is kept, and networks are a little too sure.
THRESHOLD = 0.4


class Inputs(NamedTuple):
    ids: np.ndarray  # (batch, chars, slots)
    lengths: np.ndarray  # (batch,)
    tags: np.ndarray  # (batch, chars): the typed markers
    spans: np.ndarray  # (batch, spans, _), as `lay_out` gives them
    cues: np.ndarray  # (batch, cues, _), likewise. Padding has the type -1
    hints: np.ndarray  # (batch, head, tail, types): what the rules find


@dataclass(frozen=True)
class Batcher:
    labels: Sequence[str]
    types: Sequence[str]
    encode: Callable[[Sequence[str]], np.ndarray]
    rules: Relater | None = None

    def __call__(self, passages: Sequence[Record], characters: int) -> Iterator[tuple[list[int], Inputs]]:
        """The passages of a batch have as many spans each, so that no pair is padding."""
        tag_index, groups = {name: number for number, name in enumerate(tag_names(self.labels))}, defaultdict(list)
        for number, passage in enumerate(passages):
            groups[len(passage.spans)].append(number)
        for count, group in groups.items():
            for batch in batch_by_length(np.array([len(passages[number].text) for number in group]), characters):
                records = [passages[group[member]] for member in batch]
                lengths = np.array([len(record.text) for record in records])
                at = (np.cumsum(lengths) - lengths)[:, None] + np.minimum(np.arange(lengths[0]), lengths[:, None] - 1)
                ids = self.encode([record.text for record in records])
                tags = np.array([tag_index[tag] for r in records for tag in spans_to_tags(len(r.text), r.spans)])
                spans, cues = zip(*(lay_out(record, self.labels, self.types) for record in records), strict=True)
                hints = self.grid(self.rules(records) if self.rules else [[]] * len(records), count)
                inputs = Inputs(ids[at], lengths, tags[at], np.stack(spans), _padded(cues), hints)
                yield [group[member] for member in batch], inputs

    def grid(self, relations: Sequence[Sequence[Relation]], span_count: int) -> np.ndarray:
        """(passages, head, tail, types), true where the relation holds."""
        grid = np.zeros((len(relations), span_count, span_count, len(self.types)), bool)
        for cells, own in zip(grid, relations, strict=True):
            for head, tail, label, *_ in own:
                if label in self.types:
                    cells[head, tail, self.types.index(label)] = True
                    cells[tail, head, self.types.index(label)] |= label in SYMMETRIC
        return grid


def _padded(cues: Sequence[np.ndarray]) -> np.ndarray:
    padded = np.zeros((len(cues), max(1, *map(len, cues)), cues[0].shape[1]), np.int64)
    padded[..., 1] = -1
    for rows, own in zip(padded, cues, strict=True):
        rows[: len(own)] = own
    return padded


@dataclass(frozen=True)
class NeuralRelater:
    """A relation's score is the chance that it holds and that both of its spans are right."""

    batches: Batcher
    score: Callable[..., np.ndarray]  # Inputs -> log odds (batch, head, tail, types)
    batch_characters: int = BATCH_CHARACTERS

    def __call__(self, passages: Sequence[Record]) -> list[list[Relation]]:
        found: list[list[Relation]] = [[] for _ in passages]
        for members, inputs in self.batches(passages, self.batch_characters):
            sure = np.array([[1 if s.score is None else s.score for s in passages[n].spans] for n in members])
            chances = (0.5 + 0.5 * np.tanh(self.score(*inputs) / 2)) * (sure[:, :, None] * sure[:, None])[..., None]
            for row, head, tail, number in np.argwhere(chances > THRESHOLD).tolist():
                label, chance = self.batches.types[number], chances[row, head, tail, number]
                if head < tail or (head > tail and label not in SYMMETRIC):
                    found[members[row]].append(Relation(head, tail, label, round(float(chance), 4)))
        return found
