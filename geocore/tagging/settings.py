"""What a user can choose about training."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from geocore.errors import InputError

METHODS = ("crf", "lstm", "bilstm", "bilstm-crf", "bert-crf")
WITH_AGG = "+agg"  # ends the name of a method that is run with the AGG layer


@dataclass(frozen=True)
class Settings:
    """Where a field is None, the method chooses from the size of the corpus."""

    method: str = "bilstm-crf"
    epochs: int | None = None
    seed: int = 0
    aggregate: bool = True
    gaps: Mapping[str, int] | None = None  # set by hand, in place of the ones that help on dev
    hidden_size: int | None = None
    character_size: int = 96
    dropout: float = 0.3
    learning_rate: float | None = None
    batch_characters: int | None = None
    swap_share: float = 0.0  # of the spans, replaced each epoch by another of their label
    word_vectors: Path | None = None  # word2vec text format, in place of the base vectors
    encoder: str = "google-bert/bert-base-chinese"  # for bert-crf: a name on the model hub, or a folder


def check_method(method: str) -> None:
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose from: {', '.join(METHODS)}.")
