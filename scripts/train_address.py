"""Rebuilds the `address` model from a folder of corpora."""

import random
from pathlib import Path

import typer

from geocore.records import Record, Span
from geocore.tagging.settings import ADVERSARIAL, Settings
from scripts import shipping

CARD = {"finds": "21 elements of Chinese addresses", "data": [shipping.ADDRESSES, shipping.UNLABELLED_ADDRESSES]}
TEACHERS = [Settings("bert-crf", epochs=3)]


def with_separators(records: list[Record]) -> list[Record]:
    """People type spaces and commas between elements, and the corpus has next to none."""
    rng, typed = random.Random(0), []
    for record in records:
        separator, share, copy = rng.choice([*"    ，，,、/\n", ", "]), rng.choice([0.3, 1]), Record("")
        for start, end, label, *_ in record.spans:
            copy.spans.append(Span(len(copy.text), len(copy.text) + end - start, label))
            copy.text += record.text[start:end] + separator * (rng.random() < share and end < len(record.text))
        typed.append(copy)
    return typed


def main(corpora: Path) -> None:
    records, dev = shipping.read_splits(corpora / "address_elements")
    unlabelled = shipping.unlabelled_addresses(corpora)[::2]  # half, to keep BERT to minutes on a CPU
    pupil = Settings(
        epochs=5, hidden_size=80, dropout=0.15, batch_characters=1024, learning_rate=6e-3, adversarial=ADVERSARIAL
    )
    model = shipping.distil_from(TEACHERS, "address", records, unlabelled, dev, pupil, with_separators(records))
    invented = shipping.reshuffled_samples("address", model)
    shipping.finish(model, CARD, invented, records, dev, Settings(), min_score=shipping.LIKELY)


if __name__ == "__main__":
    typer.run(main)
