"""What the scripts that rebuild the shipped models share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from geocore.formats import read_records
from geocore.records import Record
from geocore.tagging.comparison import compare
from geocore.tagging.settings import Settings
from geocore.tagging.training import train

MODELS = Path(__file__).parent.parent / "data" / "models"
ADDRESS_SOURCE = {
    "name": "Chinese address elements (Li, Lu, Xie and Li, NAACL 2019), training split",
    "url": "https://github.com/leodotnet/neural-chinese-address-parsing",
    "labelled_by": "its authors' annotators",
    "terms": "none stated",
}


def read_splits(corpus: Path) -> tuple[list[Record], list[Record]]:
    return list(read_records(corpus / "train.jsonl")), list(read_records(corpus / "dev.jsonl"))


def ship(name: str, records: Sequence[Record], dev: Sequence[Record], settings: Settings, card: dict[str, Any]) -> None:
    """Trains the model, and puts in its card the comparison that the dashboard shows."""
    model = train(records, dev, settings, MODELS / name, report=print)
    rows = compare(records, dev, ["crf", "bilstm-crf"], settings, print, curve=True)
    model.write_card(card | model.card | {"comparison": rows})
    print(f"{name}: dev F1 {model.card['dev']['f1']}, gaps {model.gaps}")
