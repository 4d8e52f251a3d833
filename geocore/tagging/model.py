"""A model is a folder. `model.json` says what it is, and `card.json` what it was trained on and how it scores."""

import gc
import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any

from geocore.errors import InputError
from geocore.records import Record, Span
from geocore.tagging.aggregation import aggregate, trim

FORMAT = 1
MANIFEST, CARD = "model.json", "card.json"

Tagger = Callable[[Sequence[str]], list[list[Span]]]


@dataclass(frozen=True)
class Model:
    folder: Path
    method: str
    labels: list[str]
    gaps: dict[str, int]
    settings: dict[str, Any]

    def predict(self, texts: Iterable[str]) -> list[Record]:
        """A record for each text, in order. Every span and relation has a `score`, its confidence from 0 to 1."""
        return self.relate(self.tag(texts))

    def relate(self, records: list[Record]) -> list[Record]:
        """Fills in the relations between the records' own spans."""
        return records

    def tag(self, texts: Iterable[str]) -> list[Record]:
        """Spans alone."""
        texts = [texts] if isinstance(texts, str) else list(texts)
        for position, text in enumerate(texts):
            if not isinstance(text, str):
                raise InputError(f"Text {position} is {text!r}, not a string. Give an empty string for a missing one.")
        with _collector_paused():
            found = self.fragments(texts)
            if self.gaps:
                found = [aggregate(text, spans, self.gaps) for text, spans in zip(texts, found, strict=True)]
            return list(map(Record, texts, found))

    def fragments(self, texts: Sequence[str]) -> list[list[Span]]:
        """The spans before AGG."""
        return list(map(trim, texts, self.tagger(texts)))

    @cached_property
    def tagger(self) -> Tagger:
        if self.method == "crf":
            from geocore.tagging import crfsuite

            return crfsuite.load(self.folder)
        if self.method == "bert-crf":
            from geocore.tagging.transformer import TransformerNetwork

            return TransformerNetwork.load(self).tagger()
        from geocore.tagging import recurrent

        return recurrent.load(self.folder, self.labels)

    @property
    def card(self) -> dict[str, Any]:
        return json.loads((self.folder / CARD).read_bytes())

    def write_card(self, card: dict[str, Any]) -> None:
        _write_json(self.folder / CARD, card)

    def write_manifest(self) -> None:
        weights = (path for path in sorted(self.folder.iterdir()) if path.name not in (MANIFEST, CARD))
        manifest = {"format": FORMAT, "method": self.method, "labels": self.labels, "gaps": self.gaps}
        _write_json(
            self.folder / MANIFEST,
            manifest | {"settings": self.settings, "files": {path.name: _digest(path) for path in weights}},
        )


def shipped_models() -> dict[str, Path]:
    manifests = Path(str(files("geocore.data"))).glob(f"models/[!.]*/{MANIFEST}")
    return {manifest.parent.name: manifest.parent for manifest in sorted(manifests)}


def load_model(name_or_folder: str | Path) -> Model:
    """A shipped model by its name, or any model by its folder."""
    shipped = shipped_models()
    folder = shipped.get(name_or_folder) if isinstance(name_or_folder, str) else None
    folder = folder or Path(name_or_folder)
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} is not a model. Give a folder with a {MANIFEST}, or one of: {', '.join(shipped)}.")
    remedy = "Copy the folder again, or train the model again."
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        newer = manifest["format"] > FORMAT
        damaged = [] if newer else [name for name, sha in manifest["files"].items() if _digest(folder / name) != sha]
        if not newer and not damaged:
            return Model(folder, *(manifest[key] for key in ("method", "labels", "gaps", "settings")))
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{getattr(error, 'filename', folder / MANIFEST)} is missing or damaged. {remedy}") from error
    if newer:
        raise InputError(f"{folder} was made by a newer GeoAnno (model format {manifest['format']}). Upgrade GeoAnno.")
    raise InputError(f"{folder / damaged[0]} is damaged. {remedy}")


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Results hold no cycles, yet looking for some among them as they pile up takes a fifth of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, ensure_ascii=False, indent=2, default=str) + "\n", encoding="utf-8")
