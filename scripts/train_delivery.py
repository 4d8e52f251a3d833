"""Rebuilds the `delivery` model from a folder of corpora."""

import random
from dataclasses import replace
from pathlib import Path

import typer

from geocore.records import Record
from geocore.tagging.model import load_model
from geocore.tagging.settings import ADVERSARIAL, Settings
from geocore.tagging.training import train
from scripts import shipping
from scripts.deliveries import Inventor, address_pieces, assemble, given_names

CARD = {
    "finds": "PER, TEL, LOC, PLT and INF in delivery records",
    "data": [
        shipping.ADDRESSES | {"use": "its elements mapped by rule to LOC, PLT and INF"},
        shipping.UNLABELLED_ADDRESSES,
        {"name": "Invented names, phone numbers and layouts", "labelled_by": "the script that invents them"},
    ],
    "scored_on": "dev addresses, with names, numbers and layouts from the same generator as in training",
}
# 绿地 + 首府 + 新区 is one estate. Two names or two phone numbers side by side stay two.
GAPS = {"LOC": 0, "PLT": 2, "INF": 0}
MODEL_LABELLED = 16_000


def deliveries(corpora: Path) -> tuple[list[Record], list[Record]]:
    """Training records from the labelled addresses, once each, and dev records with other given names."""
    labelled, dev = shipping.read_splits(corpora / "address_elements")
    names = given_names()
    return Inventor(0, names[::2]).deliveries(labelled), Inventor(1, names[1::2]).deliveries(dev)


def main(corpora: Path) -> None:
    """Build `address` first: it labels the addresses from outside Zhejiang."""
    records, dev = deliveries(corpora)
    addresses, tagger = shipping.read_splits(corpora / "address_elements")[0], load_model("address")
    tagger = replace(tagger, min_score=0)  # a text is made again from its elements, so none may be left out
    elsewhere = tagger.predict(random.Random(0).sample(shipping.unlabelled_addresses(corpora), MODEL_LABELLED))
    inventor = Inventor(2, given_names()[::2])
    more = [*inventor.deliveries(addresses + elsewhere), *(assemble(address_pieces(r)) for r in addresses[::2])]
    settings = Settings(gaps=GAPS, epochs=5, hidden_size=96, batch_characters=1024, adversarial=ADVERSARIAL)
    model = train(records + more, dev, settings, shipping.DATA / "models" / "delivery", report=print)
    invented = inventor.deliveries(shipping.reshuffled_samples("address", tagger))
    shipping.finish(model, CARD, invented, records[:4000], dev, Settings(gaps=GAPS), min_score=shipping.LIKELY)


if __name__ == "__main__":
    typer.run(main)
