"""PURE's entity model (Zhong and Chen, 2021): every short stretch is classified by its two ends and its width."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from geocore.tagging.network import Network, Tagging
from geocore.tagging.neural import NeuralTagger

WIDEST, HIDDEN = 24, 96


class SpanNetwork(Tagging):
    def __init__(self, body: Network) -> None:
        super().__init__()
        self.body, self.labels = body, body.labels
        self.learning_rate, self.most_threads = body.learning_rate, body.most_threads
        self.ends = nn.Linear(body.state_size, 2 * HIDDEN)
        self.widths = nn.Parameter(torch.zeros(WIDEST, HIDDEN))
        self.classes = nn.Linear(HIDDEN, 1 + len(self.labels))
        self.classes.bias.data[0] = 6  # hardly any stretch is a span

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        return self.body.encode(texts)

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        """(batch, first character, width - 1, classes). Class 0 is "no span"."""
        first, last = self.ends(self.body.states(ids, lengths)).chunk(2, 2)
        return self.classes(torch.relu(first[:, :, None] + _ahead(last) + self.widths))

    def loss(self, ids: Tensor, lengths: Tensor, tags: Tensor) -> Tensor:
        label, mark = (tags - 1) // 4, torch.where(tags > 0, (tags - 1) % 4, -1)  # B, I, E, S
        opens, closes = (mark == 0) | (mark == 3), mark >= 2
        number = opens.cumsum(1)
        is_span = opens[..., None] & _ahead(closes) & (_ahead(number) == number[..., None])
        within = _ahead(torch.arange(ids.shape[1], device=ids.device) < lengths[:, None])
        wanted = torch.where(within & (tags[..., None] >= 0), is_span * (1 + label[..., None]), -1)
        scores = self(ids, lengths).flatten(0, 2)
        return nn.functional.cross_entropy(scores, wanted.flatten(), ignore_index=-1, reduction="sum")

    def tagger(self) -> NeuralTagger:
        score = self.on_arrays(lambda ids, lengths: self(ids, lengths).softmax(3)[..., 1:].flatten(2))
        return NeuralTagger(self.labels, self.encode, score, _SurestFirst(len(self.labels)), 1, self.batch_characters)

    def save(self, folder: Path) -> None:
        self.body.save_vocabulary(folder)
        self.save_weights(folder)


def _ahead(rows: Tensor) -> Tensor:
    """(batch, chars, ...) to (batch, chars, WIDEST, ...): each character's row and those after it, then zeros."""
    padded = torch.cat([rows, rows.new_zeros(len(rows), WIDEST - 1, *rows.shape[2:])], 1)
    return padded.unfold(1, WIDEST, 1).movedim(-1, 2)


class _SurestFirst:
    """Keeps the stretches that are more likely spans than not, and of two that overlap the surer."""

    def __init__(self, label_count: int) -> None:
        self.tags = WIDEST * label_count

    def __call__(self, emissions: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chances = emissions.reshape(len(emissions), WIDEST, self.tags // WIDEST)
        likely = [(chances[at, more].max(), at, more) for at, more in np.argwhere(chances.sum(2) > 0.5).tolist()]
        taken, kept = np.zeros(len(emissions), bool), []
        for chance, at, more in sorted(likely, reverse=True):
            text, end = np.searchsorted(bounds, at, "right") - 1, at + more + 1
            if end <= bounds[text + 1] and not taken[at:end].any():
                taken[at:end] = True
                kept.append((text, at - bounds[text], end - bounds[text], chances[at, more].argmax(), chance))
        rows = np.array(sorted(kept)).reshape(-1, 5)
        return rows[:, :4].astype(np.int64), rows[:, 4]
