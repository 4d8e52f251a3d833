"""Rebuilds the `address` model from a folder of corpora."""

from pathlib import Path

import typer

from geocore.tagging.settings import Settings
from scripts import shipping

CARD = {"finds": "21 elements of Chinese addresses", "data": [shipping.ADDRESSES, shipping.UNLABELLED_ADDRESSES]}
TEACHERS = [Settings("bert-crf", epochs=3)]


def main(corpora: Path) -> None:
    records, dev = shipping.read_splits(corpora / "address_elements")
    unlabelled = shipping.unlabelled_addresses(corpora)[::2]  # half, to keep BERT to minutes on a CPU
    pupil = Settings(epochs=10, hidden_size=80, dropout=0.15, batch_characters=1024, learning_rate=6e-3)
    model = shipping.distil_from(TEACHERS, "address", records, unlabelled, dev, pupil)
    shipping.finish(model, CARD, shipping.reshuffled_samples("address", model), records, dev, Settings())


if __name__ == "__main__":
    typer.run(main)
