"""The torch taggers: what they have in common, and the recurrent one."""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from geocore.quality.scores import score_spans
from geocore.records import Record
from geocore.tagging.adversary import Adversary
from geocore.tagging.crf_layer import ConstrainedCRF
from geocore.tagging.decoding import Decoder
from geocore.tagging.examples import Batch, make_batches
from geocore.tagging.features import SLOTS, Features
from geocore.tagging.learner import Learner, export
from geocore.tagging.lexicon import base_vectors
from geocore.tagging.neural import NeuralTagger
from geocore.tagging.settings import Settings

TABLE_WIDTHS = {"bigram": 16, "shape": 12, "segment": 12, "digits": 4, "echo": 8}
# How often a slot is hidden in training, so that the network copes when a typo or a new name leaves it unknown.
SLOT_DROPOUT = {"character": 0.04, "bigram": 0.3, "word": 0.1}


class Tagging(Learner):
    """Scores characters: ids (batch, chars, slots) and lengths in, (batch, chars, scores) out."""

    labels: Sequence[str]

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        raise NotImplementedError

    def tagger(self) -> NeuralTagger:
        raise NotImplementedError

    @property
    def batch_characters(self) -> int:
        return 65_536 if self.device.type == "cuda" else 2048

    def batches(self, records: Sequence[Record], characters: int, rng: random.Random) -> list[Batch]:
        return make_batches(records, self.labels, self.encode, characters, rng)

    def f1(self, dev: Sequence[Record]) -> float:
        return score_spans((record.spans for record in dev), self.tagger()([record.text for record in dev])).f1


class Network(Tagging):
    """An encoder, and a tag for each character on top of it. Other networks build on its `states`."""

    state_size: int
    marker_size: int

    def __init__(self, labels: Sequence[str], settings: Settings) -> None:
        super().__init__()
        self.labels, self.uses_crf = labels, settings.method not in ("lstm", "bilstm")
        # Without a CRF the layer's scores stay at zero, and only keep decoding to legal sequences.
        self.crf = ConstrainedCRF(len(labels)).requires_grad_(self.uses_crf)

    def states(self, ids: Tensor, lengths: Tensor, markers: Tensor | None = None) -> Tensor:
        """(batch, chars, state_size). `markers` (batch, chars, marker_size) are added to the encoder's input."""
        raise NotImplementedError

    def emissions(self, states: Tensor) -> Tensor:
        raise NotImplementedError

    def save_vocabulary(self, folder: Path) -> None:
        raise NotImplementedError

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        return self.emissions(self.states(ids, lengths))

    def loss(self, ids: Tensor, lengths: Tensor, tags: Tensor) -> Tensor:
        return self.tag_loss(self.states(ids, lengths), lengths, tags)

    def tag_loss(self, states: Tensor, lengths: Tensor, tags: Tensor) -> Tensor:
        """Minus the log likelihood of the tags, summed over the batch."""
        emissions = self.emissions(states)
        mask = torch.arange(tags.shape[1], device=tags.device) < lengths[:, None]
        if not self.uses_crf:
            return nn.functional.cross_entropy(emissions[mask], tags[mask], ignore_index=-1, reduction="sum")
        return -self.crf.partly_known(emissions, tags, mask) if tags.min() < 0 else -self.crf(emissions, tags, mask)

    def tagger(self) -> NeuralTagger:
        decoder = Decoder(self.crf.chain())
        return NeuralTagger(self.labels, self.encode, self.on_arrays(self), decoder, 1, self.batch_characters)

    def save(self, folder: Path) -> None:
        """The chain is kept apart for tagging without torch."""
        self.save_vocabulary(folder)
        chain = {f"chain.{name}": torch.from_numpy(part) for name, part in self.crf.chain()._asdict().items()}
        self.save_weights(folder, chain)


class Encoder(nn.Module):
    """Vectors (batch, chars, size) to tag scores. This is the part that is exported to ONNX."""

    def __init__(self, size: int, tags: int, settings: Settings) -> None:
        super().__init__()
        assert settings.hidden_size and settings.layers
        hidden, self.directions = settings.hidden_size, 1 if settings.method == "lstm" else 2
        self.size, self.dropout = size, settings.dropout
        self.mix = nn.Linear(size, hidden)
        widths = [hidden, *[self.directions * hidden] * (settings.layers - 1)]
        self.lstms = nn.ModuleList(
            nn.LSTM(width, hidden, batch_first=True) for width in widths for _ in range(self.directions)
        )
        self.head = nn.Linear(self.directions * hidden, tags)

    def forward(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        return self.head(self.states(vectors, lengths))

    def states(self, vectors: Tensor, lengths: Tensor, markers: Tensor | None = None) -> Tensor:
        rows = self.mix(self._drop(vectors))
        rows = rows if markers is None else rows + markers
        # Reversing each text within its own length leaves the padding at the end, where it affects nothing.
        # That is several times faster on a CPU than packed sequences.
        batch, chars = rows.shape[:2]
        steps = torch.arange(chars, device=rows.device)
        within = torch.where(steps < lengths[:, None], lengths[:, None] - 1 - steps, steps)
        order = (within + chars * torch.arange(batch, device=rows.device)[:, None]).flatten()

        def reverse(rows: Tensor) -> Tensor:
            return rows.flatten(0, 1).index_select(0, order).reshape(batch, chars, -1)

        for layer in range(0, len(self.lstms), self.directions):
            states = self.lstms[layer](rows)[0]
            if self.directions == 2:
                states = torch.cat([states, reverse(self.lstms[layer + 1](reverse(rows))[0])], 2)
            rows = self._drop(states) + rows if layer else self._drop(states)
        return rows

    def _drop(self, rows: Tensor) -> Tensor:
        """One mask a text, not one a character: drawing random numbers is the slowest part of a step."""
        return rows * nn.functional.dropout(torch.ones_like(rows[:, :1]), self.dropout) if self.training else rows


class RecurrentNetwork(Network):
    """`lstm`, `bilstm` and `bilstm-crf`."""

    learning_rate = 8e-3
    # The steps are too small to share out. A second thread gains a tenth, and loses tenfold if its core is busy.
    most_threads = 1
    word_vectors: Tensor
    slot_dropout: Tensor

    def __init__(self, labels: Sequence[str], settings: Settings, features: Features) -> None:
        super().__init__(labels, settings)
        self.features, self.adversary = features, Adversary()
        widths = TABLE_WIDTHS | {"character": settings.character_size, "word": features.lexicon.word_vectors.shape[1]}
        self.tables = nn.ParameterDict(
            {name: nn.Parameter(0.1 * torch.randn(size, widths[name])) for name, size in features.table_sizes.items()}
        )
        self.register_buffer("word_vectors", torch.tensor(features.lexicon.word_vectors).float(), persistent=False)
        self.register_buffer("slot_dropout", torch.tensor([SLOT_DROPOUT.get(n, 0) for n in SLOTS]), persistent=False)
        self.encoder = Encoder(sum(widths[name] for name in SLOTS), self.crf.num_tags, settings)
        self.state_size, self.marker_size = self.encoder.head.in_features, self.encoder.mix.out_features

    def start_from_base_vectors(self) -> None:
        table = self.tables["character"].data
        pretrained = load_file(base_vectors() / "characters.safetensors")["vectors"][:, : table.shape[1]]
        table[:, : pretrained.shape[1]] = pretrained

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        return self.features(texts)

    def states(self, ids: Tensor, lengths: Tensor, markers: Tensor | None = None) -> Tensor:
        if self.training:
            ids = ids * (torch.rand(ids.shape, device=ids.device) >= self.slot_dropout)
        tables = {"word": self.word_vectors, **self.tables}
        vectors = [nn.functional.embedding(ids[..., slot], tables[name]) for slot, name in enumerate(SLOTS)]
        return self.encoder.states(self.adversary(torch.cat(vectors, 2)), lengths, markers)

    def emissions(self, states: Tensor) -> Tensor:
        return self.encoder.head(states)

    def save_vocabulary(self, folder: Path) -> None:
        self.features.save(folder)

    def save(self, folder: Path) -> None:
        super().save(folder)
        export(self.encoder, self.example(), folder)

    def example(self) -> dict[str, tuple[Tensor, list[str]]]:
        vectors = torch.zeros(2, 5, self.encoder.size)
        return {"vectors": (vectors, ["batch", "chars"]), "lengths": (torch.tensor([5, 4]), ["batch"])}
