"""Runs saved recurrent networks with ONNX Runtime, without torch."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from safetensors.numpy import load_file

from geocore.relations.neural import Batcher, NeuralRelater
from geocore.tagging.decoding import Chain, Decoder
from geocore.tagging.features import SLOTS, Features
from geocore.tagging.neural import NeuralTagger


def load_tagger(folder: Path, features: Features, labels: Sequence[str]) -> NeuralTagger:
    weights = load_file(folder / "weights.safetensors")
    score, chain = _scorer(folder, features, weights, ""), Chain(*(weights[f"chain.{name}"] for name in Chain._fields))
    return NeuralTagger(labels, features, score, Decoder(chain), threads=min(os.cpu_count() or 1, 8))


def load_relater(folder: Path, features: Features, batcher: Batcher) -> NeuralRelater:
    return NeuralRelater(batcher, _scorer(folder, features, load_file(folder / "weights.safetensors"), "body."))


def _scorer(
    folder: Path, features: Features, weights: Mapping[str, np.ndarray], prefix: str
) -> Callable[..., np.ndarray]:
    tables = {name: weights[f"{prefix}tables.{name}"].astype(np.float32) for name in features.table_sizes}
    tables["word"] = features.lexicon.word_vectors.astype(np.float32)
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # batches run side by side, which keeps the cores busier than splitting one
    session = onnxruntime.InferenceSession(folder / "encoder.onnx", options, providers=["CPUExecutionProvider"])
    names = [argument.name for argument in session.get_inputs()]  # one direction needs no lengths

    def score(ids: np.ndarray, *more: np.ndarray) -> np.ndarray:
        vectors = np.concatenate([tables[name].take(ids[..., slot], 0) for slot, name in enumerate(SLOTS)], 2)
        return session.run(None, dict(zip(names, (vectors, *more), strict=False)))[0]

    return score
