"""What the scripts that rebuild the shipped models share."""

import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from geocore.formats import read_records, write_rows
from geocore.quality.scores import summarise
from geocore.records import Record
from geocore.tagging import rehearsal
from geocore.tagging.comparison import compare
from geocore.tagging.distillation import distil
from geocore.tagging.examples import swap_spans
from geocore.tagging.model import Model, load_model
from geocore.tagging.settings import Settings
from geocore.tagging.training import train

ROOT = Path(__file__).parent.parent
DATA = ROOT / "data"
# F1 is best when whatever is likelier than half of the F1 itself is kept.
LIKELY = 0.45
ADDRESSES = {
    "name": "Chinese address elements (Li, Lu, Xie and Li, NAACL 2019), training split",
    "url": "https://github.com/leodotnet/neural-chinese-address-parsing",
    "labelled_by": "its authors' annotators",
    "terms": "none stated",
}
UNLABELLED_ADDRESSES = {
    "name": "CCKS 2021 addresses",
    "url": "https://github.com/terrifyzhao/address_ner",
    "labelled_by": "model-labelled",
    "terms": "competition data",
}


def read_splits(corpus: Path) -> tuple[list[Record], list[Record]]:
    return list(read_records(corpus / "train.jsonl")), list(read_records(corpus / "dev.jsonl"))


def unlabelled_addresses(corpora: Path) -> list[str]:
    """With invented digits for their masked ones, and without those that are in dev but for the digits."""
    folder, rng = corpora / "address_elements", random.Random(0)

    def masked(text: str) -> str:
        return re.sub("[0-9A-Za-z]+", "0", text)

    dev = {masked(record.text) for record in read_records(folder / "dev.jsonl")}
    texts = (record.text for record in read_records(folder / "unlabelled.txt") if masked(record.text) not in dev)
    return [re.sub("0+", lambda m: str(rng.randrange(10 ** (len(m[0]) - 1), 10 ** len(m[0]))), text) for text in texts]


def distil_from(
    teachers: Sequence[Settings],
    name: str,
    records: Sequence[Record],
    unlabelled: Sequence[str],
    dev: Sequence[Record],
    settings: Settings,
    extra: Sequence[Record] = (),
) -> Model:
    """The teachers are kept in build/ and used again. Delete that folder to train them afresh."""
    models = []
    for teacher in teachers:
        folder = ROOT / "build" / "teachers" / f"{name}-{teacher.method}-{teacher.seed}"
        models.append(load_model(folder) if folder.exists() else train(records, dev, teacher, folder, report=print))
    return distil(records, unlabelled, dev, models, settings, DATA / "models" / name, print, extra)


def reshuffled_samples(name: str, model: Model) -> list[Record]:
    """The invented samples as `model` reads them, with their names swapped about."""
    samples = model.predict(record.text for record in read_records(DATA / "samples" / f"{name}.txt"))
    return swap_spans(samples * 6, 1, random.Random(0))


def finish(
    model: Model,
    card: dict[str, Any],
    invented: Iterable[Record],
    records: Sequence[Record],
    dev: Sequence[Record],
    settings: Settings,
    methods: Sequence[str] = ("crf", "bilstm-crf"),
    min_score: float = 0.0,
    curve: bool = True,
) -> None:
    """Adds the texts that retraining rehearses, the sources, and the comparison that the dashboard shows."""
    write_rows(({"text": record.text} for record in invented), model.folder / rehearsal.FILE)
    model = replace(model, min_score=min_score)
    model.write_manifest()
    card = card | model.card
    card["dev"] |= summarise(dev, model.predict(record.text for record in dev), model.relates)
    rows = compare(records, dev, methods, settings, print, curve=curve)
    model.write_card(card | {"comparison": rows})
    print(f"{model.folder.name}: dev F1 {model.card['dev']['f1']}, gaps {model.gaps}")
