"""Puts together the torch network of one stage of a method: a new one, or one that was saved."""

from collections.abc import Sequence
from typing import Any

import torch

from geocore.relations.networks import CasRel, MarkerNetwork
from geocore.relations.passages import Relater
from geocore.tagging.features import Features
from geocore.tagging.lexicon import Lexicon, base_vectors
from geocore.tagging.model import Model, stage_folder
from geocore.tagging.network import Network, RecurrentNetwork
from geocore.tagging.settings import Settings
from geocore.tagging.span_based import SpanNetwork
from geocore.tagging.word_vectors import with_word_vectors


def build(
    stage: str,
    labels: Sequence[str],
    types: Sequence[str],
    settings: Settings,
    texts: Sequence[str],
    start: Model | None,
    rules: Relater | None,
) -> Any:
    """`start` may have fewer labels and types. Without it, `texts` give the vocabulary."""
    network: Any = _body(labels, settings, texts, start)
    if stage == "span-based":
        network = SpanNetwork(network)
    elif stage == "markers":
        network = MarkerNetwork(network, types, settings.context or 0, rules)
    elif stage == "casrel":
        network = CasRel(network, types)
    if start:
        network.load_weights(stage_folder(start.folder, stage))
    return network


def load(model: Model, stage: str) -> Any:
    network = build(stage, model.labels, model.relation_types, Settings(**model.settings), [], model, model.rules)
    return network.to("cuda" if torch.cuda.is_available() else "cpu")


def _body(labels: Sequence[str], settings: Settings, texts: Sequence[str], start: Model | None) -> Network:
    if settings.transformer:
        from geocore.tagging.transformer import TransformerNetwork

        return TransformerNetwork(labels, settings, start.folder if start else None)
    if start:
        return RecurrentNetwork(labels, settings, start.features)
    lexicon = Lexicon.load(base_vectors() / "lexicon.safetensors")
    if settings.word_vectors:
        lexicon = with_word_vectors(lexicon, settings.word_vectors)
    network = RecurrentNetwork(labels, settings, Features.learn(lexicon, texts))
    network.start_from_base_vectors()
    return network
