"""The torch networks that relate spans: PURE's relation model and CasRel."""

import random
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from geocore.quality.scores import score_relations, score_together
from geocore.records import Record, Span
from geocore.relations.neural import Batcher, NeuralRelater
from geocore.relations.pair_scorer import PairScorer
from geocore.relations.passages import Relater, nested, passages, relate
from geocore.tagging.learner import Learner, export
from geocore.tagging.network import Network, RecurrentNetwork
from geocore.tagging.neural import NeuralTagger

HIGHEST_RATE = 4e-3


class Relating(Learner):
    """Takes the fields of `neural.Inputs`, of which the last three are the `layout`."""

    def __init__(self, body: Network, types: Sequence[str], context: int = 0, rules: Relater | None = None) -> None:
        super().__init__()
        self.body, self.context, self.batcher = body, context, Batcher(body.labels, types, body.encode, rules)
        self.learning_rate, self.most_threads = min(body.learning_rate, HIGHEST_RATE), body.most_threads
        self.pairs = PairScorer(body.state_size, len(body.labels), types)

    def examples(self, records: Sequence[Record]) -> list[Record]:
        return [passage.record for record in records for passage in passages(record, self.context)]

    def batches(self, records: Sequence[Record], characters: int, rng: random.Random) -> list[list[np.ndarray]]:
        """What is `wanted`, then the inputs."""
        examples = self.examples(records)
        rng.shuffle(examples)
        batches = [
            [self.wanted([examples[member] for member in members]), *inputs]
            for members, inputs in self.batcher(examples, characters)
        ]
        rng.shuffle(batches)
        return batches

    def wanted(self, examples: Sequence[Record]) -> np.ndarray:
        """(passages, head, tail, types): 1 or 0, and -1 for a true pair that the sentence does not state."""
        grid = self.batcher.grid([example.relations for example in examples], len(examples[0].spans)).astype(np.int8)
        for cells, example in zip(grid, examples, strict=True):
            for (a, one), (b, other) in combinations([pair for pair in enumerate(example.spans) if pair[1].extra], 2):
                if nested(one, other) and not (cells[a, b].any() or cells[b, a].any()):
                    cells[a, b] = cells[b, a] = -1
        return grid

    def pair_loss(self, odds: Tensor, wanted: Tensor) -> Tensor:
        apart = 1 - torch.eye(odds.shape[1], device=odds.device)[..., None]
        weights = apart * (wanted >= 0) / (1 + self.pairs.symmetric)  # a symmetric relation is there twice
        return nn.functional.binary_cross_entropy_with_logits(odds, wanted.float(), weights, reduction="sum")

    def relater(self) -> NeuralRelater:
        return NeuralRelater(self.batcher, self.on_arrays(self), self.body.batch_characters)

    def related(self, records: Sequence[Record]) -> list[Record]:
        found = relate(records, self.relater(), self.context, self.body.labels)
        return [Record(record.text, record.spans, relations) for record, relations in zip(records, found, strict=True)]


class MarkerNetwork(Relating):
    """PURE's relation model (Zhong and Chen, 2021): an encoder of its own, which is shown the spans and their labels.

    The typed markers are added to the spans' own characters, so one pass serves every pair.
    """

    def __init__(self, body: Network, types: Sequence[str], context: int, rules: Relater | None) -> None:
        super().__init__(body, types, context, rules)
        self.markers = nn.Embedding(body.crf.num_tags, body.marker_size)
        nn.init.normal_(self.markers.weight, std=0.01 if body.pretrained() else 0.5)

    def examples(self, records: Sequence[Record]) -> list[Record]:
        return [example for example in super().examples(records) if len(example.spans) > 1]

    def forward(self, ids: Tensor, lengths: Tensor, tags: Tensor, *layout: Tensor) -> Tensor:
        return self.pairs(self.body.states(ids, lengths, self.markers(tags)), lengths, *layout)

    def loss(self, wanted: Tensor, *inputs: Tensor) -> Tensor:
        return self.pair_loss(self(*inputs), wanted)

    def f1(self, dev: Sequence[Record]) -> float:
        """Between the labelled spans."""
        return score_relations(dev, self.related(dev)).f1

    def save(self, folder: Path) -> None:
        """Its vocabulary is the tagger's, which is in the folder above."""
        self.save_weights(folder)
        if isinstance(self.body, RecurrentNetwork):
            example = Record("一二三东四", [Span(at, at + 1, self.body.labels[0]) for at in range(3)])
            [(_, inputs)] = self.batcher([example] * 2, 10)
            axes = {"tags": ["chars"], "spans": ["spans"], "cues": ["cues"], "hints": ["spans", "spans"]}
            more = {name: (torch.from_numpy(getattr(inputs, name)), ["batch", *axes[name]]) for name in axes}
            export(_FromVectors(self, self.body), self.body.example() | more, folder)


class _FromVectors(nn.Module):
    def __init__(self, network: MarkerNetwork, body: RecurrentNetwork) -> None:
        super().__init__()
        self.encoder, self.markers, self.pairs = body.encoder, network.markers, network.pairs

    def forward(self, vectors: Tensor, lengths: Tensor, tags: Tensor, *layout: Tensor) -> Tensor:
        return self.pairs(self.encoder.states(vectors, lengths, self.markers(tags)), lengths, *layout)


class CasRel(Relating):
    """Wei and others (2020): a subject tagger and the object taggers share one encoder, and learn together.

    Any span may be a subject, and objects are tagged among those spans, so that both ends of a relation have a label.
    """

    def forward(self, ids: Tensor, lengths: Tensor, tags: Tensor, *layout: Tensor) -> Tensor:
        return self.pairs(self.body.states(ids, lengths), lengths, *layout)

    def loss(self, wanted: Tensor, ids: Tensor, lengths: Tensor, tags: Tensor, *layout: Tensor) -> Tensor:
        states = self.body.states(ids, lengths)
        loss = self.body.tag_loss(states, lengths, tags)
        has_pairs = wanted.shape[1] > 1 and wanted.shape[3] > 0
        return loss + self.pair_loss(self.pairs(states, lengths, *layout), wanted) if has_pairs else loss

    def tagger(self) -> NeuralTagger:
        return self.eval().body.tagger()

    def f1(self, dev: Sequence[Record]) -> float:
        texts = [record.text for record in dev]
        return score_together(dev, self.related(list(map(Record, texts, self.tagger()(texts))))).f1

    def save(self, folder: Path) -> None:
        self.body.save_vocabulary(folder)
        self.save_weights(folder)
