"""The settings that a user left open, chosen from the size of the corpus."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from geocore.records import Record
from geocore.relations.passages import passages
from geocore.tagging.settings import RELATION_METHODS, Settings

CONTEXT, RELATION_SWAPS = 32, 0.2


def sized(settings: Settings, stage: str, records: Sequence[Record], further: bool) -> Settings:
    """A small corpus needs more passes and smaller batches, to get enough steps, and gains nothing from width."""
    if stage == "crf":
        return settings
    size, relating = sum(len(record.text) for record in records), stage in ("markers", "casrel")
    if settings.transformer:
        epochs = (6 if relating else 3) if size > 50_000 else 10
    elif further:
        epochs = min(max(90_000 // size, 3), 15)
    else:
        epochs = min(max((2_500_000 if relating else 1_300_000) // size, 6), 30)
    chosen: dict[str, Any] = {
        "epochs": epochs,
        "batch_characters": min(max(int(1.6 * size**0.5), 64), 2048),
        "hidden_size": 96 if settings.method in RELATION_METHODS else 64 if size < 500_000 else 128,
        "layers": 2 if settings.method in RELATION_METHODS else 1,
        "swap_share": RELATION_SWAPS * (settings.method in RELATION_METHODS),
    }
    if stage == "markers" and settings.context is None:
        # A model that never saw a sentence's neighbours would only be distracted by them.
        chosen["context"] = CONTEXT * (sum(1 for r in records for _ in passages(r)) > 1.5 * len(records))
    return replace(settings, **{name: value for name, value in chosen.items() if getattr(settings, name) is None})
