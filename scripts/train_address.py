"""Rebuilds the `address` model from a folder of corpora."""

from pathlib import Path

import typer

from geocore.tagging.settings import Settings
from scripts.shipping import ADDRESS_SOURCE, read_splits, ship

CARD = {"finds": "21 elements of Chinese addresses", "data": [ADDRESS_SOURCE]}


def main(corpora: Path) -> None:
    ship("address", *read_splits(corpora / "address_elements"), Settings(), CARD)


if __name__ == "__main__":
    typer.run(main)
