"""The torch networks: what they have in common, and the recurrent one."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from geocore.tagging.crf_layer import ConstrainedCRF
from geocore.tagging.decoding import Decoder
from geocore.tagging.features import SLOTS, Features
from geocore.tagging.lexicon import base_vectors
from geocore.tagging.neural import NeuralTagger
from geocore.tagging.settings import Settings

TABLE_WIDTHS = {"bigram": 16, "shape": 12, "segment": 12, "digits": 4, "echo": 8}
# How often a slot is hidden in training, so that the network copes when a typo or a new name leaves it unknown.
SLOT_DROPOUT = {"character": 0.04, "bigram": 0.3, "word": 0.1}


class Network(nn.Module):
    """Scores each tag of each character: ids (batch, chars, slots) and lengths in, (batch, chars, tags) out."""

    learning_rate: float
    most_threads = 64

    def __init__(self, labels: Sequence[str], settings: Settings) -> None:
        super().__init__()
        self.labels, self.uses_crf = labels, settings.method.endswith("crf")
        # Without a CRF the layer's scores stay at zero, and only keep decoding to legal sequences.
        self.crf = ConstrainedCRF(len(labels)).requires_grad_(self.uses_crf)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        raise NotImplementedError

    def save(self, folder: Path) -> None:
        raise NotImplementedError

    def parameter_groups(self, learning_rate: float) -> list[dict]:
        return [{"params": [weight for weight in self.parameters() if weight.requires_grad], "lr": learning_rate}]

    def loss(self, ids: Tensor, lengths: Tensor, tags: Tensor) -> Tensor:
        """Minus the log likelihood of the tags, summed over the batch."""
        emissions = self(ids, lengths).float()
        mask = torch.arange(ids.shape[1], device=ids.device) < lengths[:, None]
        if not self.uses_crf:
            return nn.functional.cross_entropy(emissions[mask], tags[mask], ignore_index=-1, reduction="sum")
        return -self.crf.partly_known(emissions, tags, mask) if tags.min() < 0 else -self.crf(emissions, tags, mask)

    def tagger(self) -> NeuralTagger:
        @torch.inference_mode()
        def score(ids: np.ndarray, lengths: np.ndarray) -> np.ndarray:
            inputs = (torch.from_numpy(array).to(self.device).long() for array in (ids, lengths))
            return self(*inputs).float().cpu().numpy()

        batch = 65_536 if self.device.type == "cuda" else 2048
        return NeuralTagger(self.labels, self.encode, score, Decoder(self.eval().crf.chain()), batch_characters=batch)

    def save_weights(self, folder: Path) -> None:
        """At half precision, which halves the folder. The chain is kept apart for tagging without torch."""
        weights = {name: weight.half() for name, weight in self.state_dict().items()}
        chain = {f"chain.{name}": torch.from_numpy(part) for name, part in self.crf.chain()._asdict().items()}
        (folder / "weights.safetensors").write_bytes(save(weights | chain))

    def load_weights(self, folder: Path) -> None:
        """This network may have more labels than the saved one: their tags come last, and keep their fresh weights."""
        saved = load_file(folder / "weights.safetensors")
        for name, weight in self.state_dict().items():
            weight[tuple(map(slice, saved[name].shape))] = saved[name]


class Encoder(nn.Module):
    """Vectors (batch, chars, size) to tag scores. This is the part that is exported to ONNX."""

    def __init__(self, size: int, tags: int, settings: Settings) -> None:
        super().__init__()
        assert settings.hidden_size
        hidden, directions = settings.hidden_size, 1 if settings.method == "lstm" else 2
        self.size = size
        self.mix = nn.Linear(size, hidden)
        self.lstms = nn.ModuleList(nn.LSTM(hidden, hidden, batch_first=True) for _ in range(directions))
        self.dropout = settings.dropout
        self.head = nn.Linear(directions * hidden, tags)

    def forward(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        inputs = self.mix(self._drop(vectors))
        states = self.lstms[0](inputs)[0]
        if len(self.lstms) == 2:
            # Reversing each text within its own length leaves the padding at the end, where it affects nothing.
            # That is several times faster on a CPU than packed sequences.
            batch, chars = inputs.shape[:2]
            steps = torch.arange(chars, device=inputs.device)
            within = torch.where(steps < lengths[:, None], lengths[:, None] - 1 - steps, steps)
            order = (within + chars * torch.arange(batch, device=inputs.device)[:, None]).flatten()

            def reverse(rows: Tensor) -> Tensor:
                return rows.flatten(0, 1).index_select(0, order).reshape(batch, chars, -1)

            states = torch.cat([states, reverse(self.lstms[1](reverse(inputs))[0])], 2)
        return self.head(self._drop(states))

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
        self.features = features
        widths = TABLE_WIDTHS | {"character": settings.character_size, "word": features.lexicon.word_vectors.shape[1]}
        self.tables = nn.ParameterDict(
            {name: nn.Parameter(0.1 * torch.randn(size, widths[name])) for name, size in features.table_sizes.items()}
        )
        pretrained = load_file(base_vectors() / "characters.safetensors")["vectors"][:, : settings.character_size]
        if len(pretrained) == len(self.tables["character"]):  # else a saved model's own weights are about to be loaded
            self.tables["character"].data[:, : pretrained.shape[1]] = pretrained
        self.register_buffer("word_vectors", torch.tensor(features.lexicon.word_vectors).float(), persistent=False)
        self.register_buffer("slot_dropout", torch.tensor([SLOT_DROPOUT.get(n, 0) for n in SLOTS]), persistent=False)
        self.encoder = Encoder(sum(widths[name] for name in SLOTS), self.crf.num_tags, settings)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        return self.features(texts)

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        if self.training:
            ids = ids * (torch.rand(ids.shape, device=ids.device) >= self.slot_dropout)
        tables = {"word": self.word_vectors, **self.tables}
        vectors = [nn.functional.embedding(ids[..., slot], tables[name]) for slot, name in enumerate(SLOTS)]
        return self.encoder(torch.cat(vectors, 2), lengths)

    def save(self, folder: Path) -> None:
        self.cpu().eval()
        self.features.save(folder)
        self.save_weights(folder)
        axes = {"vectors": {0: "batch", 1: "chars"}, "lengths": {0: "batch"}, "scores": {0: "batch", 1: "chars"}}
        with warnings.catch_warnings(action="ignore"):  # the tracing exporter is deprecated, and ten times faster
            torch.onnx.export(
                self.encoder,
                (torch.zeros(2, 3, self.encoder.size), torch.tensor([3, 2])),
                str(folder / "encoder.onnx"),
                input_names=["vectors", "lengths"],
                output_names=["scores"],
                dynamic_axes=axes,
                dynamo=False,
            )
