"""Exact-span F1 of the shipped models, and of training on the papers' corpora."""

import gzip
import json
import random
import re
import tempfile
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

import typer

from geocore import Record, Span, load_model
from geocore.quality.scores import Scores, score_records
from geocore.tagging.model import Model
from geocore.tagging.settings import Settings
from geocore.tagging.splitting import hold_back
from geocore.tagging.training import train
from scripts import shipping, train_place_names
from scripts.deliveries import Inventor, address_pieces, given_names, layouts

app = typer.Typer()
MISTYPED = 0.02
# None of these comes out of the generator that `delivery` was trained on.
UNSEEN_LAYOUTS = [
    "东西给{name}就行，他的号是{phone}，人在{address}",
    "送：{address}；找{name}；打{phone}",
    '{"name": "{name}", "mobile": "{phone}", "addr": "{address}"}',
    "To: {name} <{phone}> {address}",
    "{name} ☎{phone} → {address}",
    "①{address}②{name}③{phone}",
    "取件人 {name}\n回电 {phone}\n目的地 {address}\n重量 2kg",
    "{phone}……{name}……{address}",
    "{address}这是新家，写{name}的名字，留{phone}",
    "<tr><td>{name}</td><td>{phone}</td><td>{address}</td></tr>",
    "顾客({name})来电({phone})要求改送({address})",
    "A.{phone} B.{address} C.{name}",
    "name={name}&tel={phone}&to={address}",
    "烦请转交 {name}\n{address}\n有事拨 {phone}，多谢",
    "{name}::{address}::{phone}::已付款",
    "第3单 | {phone} | {address} | {name} | 生鲜",
]


def score(model: Model, records: Sequence[Record]) -> Scores:
    return score_records(records, model.predict(record.text for record in records))


def mistyped(records: Sequence[Record]) -> list[Record]:
    """A share of the characters replaced by others from the same texts."""
    rng, pool = random.Random(0), "".join(record.text for record in records)
    return [
        Record("".join(rng.choice(pool) if rng.random() < MISTYPED else c for c in r.text), r.spans) for r in records
    ]


def in_layouts(addresses: Sequence[Record], unseen: Sequence[str]) -> list[Record]:
    inventor = Inventor(3, given_names()[1::2])
    return [
        inventor.in_layout(layout, address_pieces(record))
        for record, layout in zip(addresses, cycle(unseen), strict=False)
    ]


def train_and_score(title: str, records: Sequence[Record], dev: Sequence[Record], settings: Settings) -> None:
    """`dev` only scores."""
    with tempfile.TemporaryDirectory() as scratch:
        model = train(records, [], settings, Path(scratch, "model"))
        print(f"{title}: F1 {100 * score(model, dev).f1:.1f}, trained in {model.card['training']['seconds']:.0f} s")


@app.command()
def shipped(corpora: Path) -> None:
    addresses, reports = (shipping.read_splits(corpora / name)[1] for name in ("address_elements", "case_reports"))
    sets = {
        "address": addresses,
        "outbreak": reports,
        "delivery": in_layouts(addresses, [*layouts()[1], *UNSEEN_LAYOUTS]),
    }
    for name, dev in (sets | {"place-names": train_place_names.corpus(corpora)[1]}).items():
        model, longest = load_model(name), sorted(dev, key=lambda record: -len(record.text))[: len(dev) // 10]
        clean, typos, long = (score(model, records) for records in (dev, mistyped(dev), longest))
        print(f"{name}: F1 {100 * clean.f1:.1f}, mistyped {100 * typos.f1:.1f}, longest tenth {100 * long.f1:.1f}")
        print("  " + ", ".join(f"{label} {100 * tally.f1:.1f}" for label, tally in sorted(clean.labels.items())))


@app.command()
def msra(corpora: Path) -> None:
    lines = gzip.decompress((corpora / "news" / "msra_train.jsonl.gz").read_bytes()).splitlines()
    train_and_score(
        "MSRA, a tenth held back", *hold_back((Record.from_dict(json.loads(x)) for x in lines), 10), Settings()
    )


@app.command()
def peoples_daily(corpora: Path) -> None:
    records = []
    for line in gzip.decompress((corpora / "news" / "peoples_daily_199801.txt.gz").read_bytes()).decode().splitlines():
        record = Record("")
        for word, part in re.findall(r"(\S+)/(\w+)", line):
            if part == "ns":
                record.spans.append(Span(len(record.text), len(record.text) + len(word), "PLACE"))
            record.text += word
        records.append(record)
    train_and_score("People's Daily places, 80/20", *hold_back(records, 5), Settings("crf"))


@app.command()
def place_names(corpora: Path) -> None:
    records, dev, _ = train_place_names.corpus(corpora)
    train_and_score("crf", records, dev, Settings("crf"))
    for method in "lstm", "bilstm-crf":
        for size in 64, 128, 256:
            train_and_score(f"{method}, {size} dimensions", records, dev, Settings(method, 4, character_size=size))


if __name__ == "__main__":
    app()
