"""The torch networks that relate spans: PURE's relation model and CasRel."""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from geocore.quality.scores import score_relations, score_together
from geocore.records import Record
from geocore.relations.neural import NeuralRelater, batch_passages
from geocore.relations.passages import passages, relate
from geocore.relations.types import SYMMETRIC
from geocore.tagging.learner import Learner, export
from geocore.tagging.network import Network, RecurrentNetwork
from geocore.tagging.neural import NeuralTagger

WIDTH, GAP_WIDTH, REACH, DROPOUT = 128, 64, 6, 0.15


class CuePointer(nn.Module):
    """Scores whether a cue is about a pair. What it learns of 东 then holds for 西南, and a rare type is no harder."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.pair, self.cue = nn.Linear(WIDTH, GAP_WIDTH), nn.Linear(size, GAP_WIDTH)
        self.from_head, self.from_tail = (nn.Embedding(2 * REACH + 1, GAP_WIDTH) for _ in range(2))
        self.mix, self.score = nn.Linear(GAP_WIDTH, GAP_WIDTH), nn.Linear(GAP_WIDTH, 1)
        nn.init.constant_(self.score.bias, -3)

    def forward(self, odds: Tensor, pairs: Tensor, states: Tensor, cues: Tensor) -> Tensor:
        """`odds` (batch, head, tail, types), raised where a cue of the type is about the pair."""
        at, gap, named = cues.unbind(2)  # each (batch, cues)
        order = torch.arange(pairs.shape[1], device=pairs.device)
        apart = (gap[:, None] - order[:, None]).clamp(-REACH, REACH) + REACH  # (batch, spans, cues)
        about = self.cue(_rows_at(states, at))[:, None, None] + self.pair(pairs)[:, :, :, None]
        about = about + 0.5 * (self.from_head(apart)[:, :, None] + self.from_tail(apart)[:, None])
        scores = self.score(self.mix(about.relu()).relu())  # (batch, head, tail, cues, 1)
        is_named = named[..., None] == torch.arange(odds.shape[3], device=odds.device)
        raised = torch.where(is_named[:, None, None], scores, -1e4)
        return torch.cat([odds[:, :, :, None], raised], 3).logsumexp(3)


def _rows_at(states: Tensor, positions: Tensor) -> Tensor:
    return states.gather(1, positions[..., None].expand(-1, -1, states.shape[2]))


class PairScorer(nn.Module):
    """For each span as the subject, a BiLSTM reads along the spans, and tags each as an object of every type.

    Reading them in order is what tells the nearest mention from a farther one, and carries a cue along a list.
    """

    symmetric: Tensor

    def __init__(self, size: int, label_count: int, types: Sequence[str]) -> None:
        super().__init__()
        self.cues = nn.Linear(size, GAP_WIDTH)
        self.span = nn.Linear(2 * size + 2 * GAP_WIDTH, WIDTH)
        self.labels, self.offsets = nn.Embedding(label_count, WIDTH), nn.Embedding(2 * REACH + 1, WIDTH)
        for table in self.labels, self.offsets:
            nn.init.normal_(table.weight, std=0.3)
        self.subject = nn.Linear(WIDTH, WIDTH)
        self.lstm = nn.LSTM(WIDTH, WIDTH // 2, batch_first=True, bidirectional=True)
        self.pair = nn.Linear(3 * WIDTH, WIDTH)
        self.types = nn.Linear(WIDTH, len(types))
        nn.init.constant_(self.types.bias, -4)  # hardly any type holds of a pair
        self.pointer = CuePointer(size)
        self.dropout = nn.Dropout(DROPOUT)
        self.register_buffer("symmetric", torch.tensor([name in SYMMETRIC for name in types]), persistent=False)

    def forward(self, states: Tensor, lengths: Tensor, spans: Tensor, cues: Tensor) -> Tensor:
        """Log odds (batch, head, tail, types)."""
        first, last, label = spans.unbind(2)  # each (batch, spans)
        at = torch.arange(states.shape[1], device=states.device)
        after, until = torch.cat([-torch.ones_like(last[:, :1]), last], 1), torch.cat([first, lengths[:, None]], 1)
        in_gap = (at > after[..., None]) & (at < until[..., None])  # (batch, spans + 1, chars)
        gaps = (self.cues(states).relu()[:, None] * in_gap[..., None]).amax(2)
        ends = _rows_at(states, first), _rows_at(states, last)
        units = self.dropout(self.span(torch.cat([*ends, gaps[:, :-1], gaps[:, 1:]], 2)) + self.labels(label))

        order = torch.arange(spans.shape[1], device=states.device)
        offsets = self.offsets((order - order[:, None]).clamp(-REACH, REACH) + REACH)
        rows = nn.functional.gelu(units[:, None] + self.subject(units)[:, :, None] + offsets)  # (batch, head, tail, _)
        read = self.lstm(rows.flatten(0, 1))[0].reshape(rows.shape)
        both = torch.cat([read, read.transpose(1, 2), rows], 3)
        pairs = nn.functional.gelu(self.pair(self.dropout(both)))
        odds = self.pointer(self.types(pairs), pairs, states, cues)
        return torch.where(self.symmetric, (odds + odds.transpose(1, 2)) / 2, odds)


class Relating(Learner):
    def __init__(self, body: Network, types: Sequence[str], context: int) -> None:
        super().__init__()
        self.body, self.types, self.context = body, types, context
        self.learning_rate, self.most_threads = min(body.learning_rate, 4e-3), body.most_threads
        self.pairs = PairScorer(body.state_size, len(body.labels), types)

    def examples(self, records: Sequence[Record]) -> list[Record]:
        return [passage.record for record in records for passage in passages(record, self.context)]

    def batches(self, records: Sequence[Record], characters: int, rng: random.Random) -> list[list[np.ndarray]]:
        examples, batches = self.examples(records), []
        rng.shuffle(examples)
        for members, inputs in batch_passages(examples, self.body.labels, self.types, self.body.encode, characters):
            count = inputs.spans.shape[1]
            wanted = np.zeros((len(members), count, count, len(self.types)), bool)
            for row, member in enumerate(members):
                for head, tail, label, *_ in examples[member].relations:
                    wanted[row, head, tail, self.types.index(label)] = True
                    wanted[row, tail, head, self.types.index(label)] |= label in SYMMETRIC
            batches.append([*inputs, wanted])
        rng.shuffle(batches)
        return batches

    def pair_loss(self, odds: Tensor, wanted: Tensor) -> Tensor:
        apart = 1 - torch.eye(odds.shape[1], device=odds.device)[..., None]
        weights = apart / (1 + self.pairs.symmetric)  # a symmetric relation is there twice
        return nn.functional.binary_cross_entropy_with_logits(odds, wanted.float(), weights, reduction="sum")

    def relater(self) -> NeuralRelater:
        body = self.body
        return NeuralRelater(body.labels, self.types, body.encode, self.on_arrays(self), body.batch_characters)

    def related(self, records: Sequence[Record]) -> list[Record]:
        found = relate(records, self.relater(), self.context, self.body.labels)
        return [Record(record.text, record.spans, relations) for record, relations in zip(records, found, strict=True)]


class MarkerNetwork(Relating):
    """PURE's relation model (Zhong and Chen, 2021): an encoder of its own, which is shown the spans and their labels.

    The typed markers are added to the spans' own characters, so one pass serves every pair.
    """

    def __init__(self, body: Network, types: Sequence[str], context: int) -> None:
        super().__init__(body, types, context)
        self.markers = nn.Embedding(body.crf.num_tags, body.marker_size)
        nn.init.normal_(self.markers.weight, std=0.01 if body.pretrained() else 0.5)

    def examples(self, records: Sequence[Record]) -> list[Record]:
        return [example for example in super().examples(records) if len(example.spans) > 1]

    def forward(self, ids: Tensor, lengths: Tensor, tags: Tensor, spans: Tensor, cues: Tensor) -> Tensor:
        return self.pairs(self.body.states(ids, lengths, self.markers(tags)), lengths, spans, cues)

    def loss(self, ids: Tensor, lengths: Tensor, tags: Tensor, spans: Tensor, cues: Tensor, wanted: Tensor) -> Tensor:
        return self.pair_loss(self(ids, lengths, tags, spans, cues), wanted)

    def f1(self, dev: Sequence[Record]) -> float:
        """Between the labelled spans."""
        return score_relations(dev, self.related(dev)).f1

    def save(self, folder: Path) -> None:
        """Its vocabulary is the tagger's, which is in the folder above."""
        self.save_weights(folder)
        if isinstance(self.body, RecurrentNetwork):
            tags, spans = torch.zeros(2, 5).long(), torch.tensor([[0, 0, 0], [1, 1, 0], [3, 3, 0]]).repeat(2, 1, 1)
            marked = {"tags": (tags, ["batch", "chars"]), "spans": (spans, ["batch", "spans"])}
            marked["cues"] = torch.tensor([[2, 2, 0]]).repeat(2, 4, 1), ["batch", "cues"]
            export(_FromVectors(self, self.body), self.body.example() | marked, folder)


class _FromVectors(nn.Module):
    def __init__(self, network: MarkerNetwork, body: RecurrentNetwork) -> None:
        super().__init__()
        self.encoder, self.markers, self.pairs = body.encoder, network.markers, network.pairs

    def forward(self, vectors: Tensor, lengths: Tensor, tags: Tensor, spans: Tensor, cues: Tensor) -> Tensor:
        return self.pairs(self.encoder.states(vectors, lengths, self.markers(tags)), lengths, spans, cues)


class CasRel(Relating):
    """Wei and others (2020): a subject tagger and the object taggers share one encoder, and learn together.

    Any span may be a subject, and objects are tagged among those spans, so that both ends of a relation have a label.
    """

    def forward(self, ids: Tensor, lengths: Tensor, tags: Tensor, spans: Tensor, cues: Tensor) -> Tensor:
        return self.pairs(self.body.states(ids, lengths), lengths, spans, cues)

    def loss(self, ids: Tensor, lengths: Tensor, tags: Tensor, spans: Tensor, cues: Tensor, wanted: Tensor) -> Tensor:
        states = self.body.states(ids, lengths)
        loss = self.body.tag_loss(states, lengths, tags)
        return loss + self.pair_loss(self.pairs(states, lengths, spans, cues), wanted) if spans.shape[1] > 1 else loss

    def tagger(self) -> NeuralTagger:
        return self.eval().body.tagger()

    def f1(self, dev: Sequence[Record]) -> float:
        texts = [record.text for record in dev]
        return score_together(dev, self.related(list(map(Record, texts, self.tagger()(texts))))).f1

    def save(self, folder: Path) -> None:
        self.body.save_vocabulary(folder)
        self.save_weights(folder)
