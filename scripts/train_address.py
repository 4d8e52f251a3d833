"""Rebuilds the `address` model from a folder of corpora."""

from pathlib import Path

import typer

from geocore.tagging.settings import Settings
from scripts import shipping

CARD = {"finds": "21 elements of Chinese addresses", "data": [shipping.ADDRESSES, shipping.UNLABELLED_ADDRESSES]}


def main(corpora: Path) -> None:
    records, dev = shipping.read_splits(corpora / "address_elements")
    model = shipping.distil_from_bert("address", records, shipping.unlabelled_addresses(corpora), dev, Settings())
    shipping.finish(model, CARD, shipping.reshuffled_samples("address", model), records, dev, Settings())


if __name__ == "__main__":
    typer.run(main)
