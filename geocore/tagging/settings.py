"""What a user can choose about training."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from geocore.errors import InputError

METHODS = ("crf", "lstm", "bilstm", "bilstm-crf", "bert-crf")
# For each method that finds relations too: what finds the spans, and what then relates them.
# Rules that come before a network give it hints.
STAGES: dict[str, tuple[str, ...]] = {
    "rules": ("bilstm-crf", "rules"),
    "maxent": ("bilstm-crf", "maxent"),
    "pure": ("span-based", "markers"),
    "casrel": ("casrel",),
    "pipeline": ("bilstm-crf", "rules", "markers"),
}
RELATION_METHODS = tuple(STAGES)
WITH_AGG = "+agg"  # ends the name of a method that is run with the AGG layer
BERT = "google-bert/bert-base-chinese"
ADVERSARIAL = 0.15


@dataclass(frozen=True)
class Settings:
    """Where a field is None, the method chooses from the size of the corpus."""

    method: str = "bilstm-crf"
    epochs: int | None = None
    seed: int = 0
    aggregate: bool = True
    gaps: Mapping[str, int] | None = None  # set by hand, in place of the ones that help on dev
    hidden_size: int | None = None
    layers: int | None = None
    character_size: int = 96
    dropout: float = 0.3
    learning_rate: float | None = None
    batch_characters: int | None = None
    swap_share: float | None = None  # of the spans, replaced each epoch by another of their label
    adversarial: float = 0.0  # how hard a recurrent network's input is nudged in a second pass over each batch
    word_vectors: Path | None = None  # word2vec text format, in place of the base vectors
    encoder: str | None = None  # a name on the model hub, or a folder. Without one, the BiLSTM; for bert-crf, BERT
    rules: Path | None = None  # for rules and pipeline: a file of patterns, in place of the shipped ones
    features: str = "F0+F1"  # for maxent: which of paper 003's feature sets
    language: str = "zh"  # for maxent: that of the spaCy model behind F2 and F3
    context: int | None = None  # for pure and pipeline: characters of the sentences on either side

    @property
    def stages(self) -> tuple[str, ...]:
        return STAGES.get(self.method, (self.method,))

    @property
    def transformer(self) -> str | None:
        """The Hugging Face encoder, where one is used."""
        if self.method == "bert-crf":
            return self.encoder or BERT
        return self.encoder if self.method in STAGES else None


def check_method(method: str) -> None:
    if method not in (*METHODS, *STAGES):
        raise InputError(f"There is no method {method!r}. Choose from: {', '.join((*METHODS, *STAGES))}.")
