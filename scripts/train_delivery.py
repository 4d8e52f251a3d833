"""Rebuilds the `delivery` model from a folder of corpora."""

from pathlib import Path

import jieba
import typer

from geocore.records import Record
from geocore.tagging.settings import Settings
from scripts.deliveries import COMMON_SURNAMES, Inventor, address_pieces, assemble
from scripts.shipping import ADDRESS_SOURCE, read_splits, ship

CARD = {
    "finds": "PER, TEL, LOC, PLT and INF in delivery records",
    "data": [
        ADDRESS_SOURCE | {"use": "its elements mapped by rule to LOC, PLT and INF"},
        {"name": "Invented names, phone numbers and layouts", "labelled_by": "the script that invents them"},
    ],
    "scored_on": "dev addresses, with names, numbers and layouts from the same generator as in training",
}
# 绿地 + 首府 + 新区 is one estate. Two names or two phone numbers side by side stay two.
GAPS = {"LOC": 0, "PLT": 2, "INF": 0}
LAYOUTS_AN_ADDRESS = 3


def given_names() -> list[str]:
    """The given names in jieba's dictionary, to be joined to other surnames."""
    entries = (line.decode().split() for line in jieba.get_dict_file())
    return sorted(
        {
            word[1:]
            for word, _, part in entries
            if part.startswith("nr") and len(word) == 3 and word[0] in COMMON_SURNAMES
        }
    )


def deliveries(corpora: Path) -> tuple[list[Record], list[Record]]:
    train, dev = ([address_pieces(record) for record in split] for split in read_splits(corpora / "address_elements"))
    names = given_names()
    for_training, for_dev = Inventor(0, names[::2]), Inventor(1, names[1::2])
    invented = [for_training.delivery(address) for address in train * LAYOUTS_AN_ADDRESS]
    return [*map(assemble, train[::2]), *invented], [for_dev.delivery(address) for address in dev]


def main(corpora: Path) -> None:
    ship("delivery", *deliveries(corpora), Settings(gaps=GAPS, epochs=5, swap_share=0.3), CARD)


if __name__ == "__main__":
    typer.run(main)
