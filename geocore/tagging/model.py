"""A model is a folder. `model.json` says what it is, and `card.json` what it was trained on and how it scores."""

import gc
import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from geocore.errors import InputError
from geocore.records import Record, Span
from geocore.relations import passages
from geocore.tagging.aggregation import aggregate, trim
from geocore.tagging.settings import Settings

if TYPE_CHECKING:
    from geocore.tagging.features import Features

FORMAT = 1
MANIFEST, CARD = "model.json", "card.json"
DESCRIBED = "method", "labels", "gaps", "settings", "relation_types", "min_score"

Tagger = Callable[[Sequence[str]], list[list[Span]]]


@dataclass(frozen=True)
class Model:
    folder: Path
    method: str
    labels: list[str]
    gaps: dict[str, int]
    settings: dict[str, Any]
    relation_types: list[str] = field(default_factory=list)
    min_score: float = 0.0  # a span that is less sure is not reported

    def predict(self, texts: Iterable[str]) -> list[Record]:
        """A record for each text, in order. Every span and relation has a `score`, its confidence from 0 to 1."""
        return self.relate(self.tag(texts))

    def relate(self, records: list[Record]) -> list[Record]:
        """Fills in the relations between the records' own spans. One with a label that the model lacks takes none."""
        if self.relates:
            known = None if self.method == "rules" else self.labels
            found = passages.relate(records, self.relater, self.settings["context"] or 0, known)
            for record, relations in zip(records, found, strict=True):
                record.relations = relations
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
            if self.min_score:
                found = [[span for span in spans if (span.score or 0) >= self.min_score] for spans in found]
            return list(map(Record, texts, found))

    def fragments(self, texts: Sequence[str]) -> list[list[Span]]:
        """The spans before AGG."""
        found = passages.tag_by_sentence(texts, self.tagger) if self.relates else self.tagger(texts)
        return list(map(trim, texts, found))

    @property
    def relates(self) -> bool:
        return bool(self.relation_types) or self.method == "rules"

    @cached_property
    def tagger(self) -> Tagger:
        stage = self._chosen.stages[0]
        if stage == "crf":
            from geocore.tagging import crfsuite

            return crfsuite.load(self.folder)
        if self._chosen.transformer or stage in ("span-based", "casrel"):
            return self._network(stage).tagger()
        from geocore.tagging import recurrent

        return recurrent.load_tagger(self.folder, self.features, self.labels)

    @cached_property
    def relater(self) -> passages.Relater:
        stage = self._chosen.stages[-1]
        folder = stage_folder(self.folder, stage)
        if stage in ("rules", "maxent"):
            return import_module(f"geocore.relations.{stage}").load(folder)
        if self._chosen.transformer or stage == "casrel":
            return self._network(stage).relater()
        from geocore.relations.neural import Batcher
        from geocore.tagging import recurrent

        batcher = Batcher(self.labels, self.relation_types, self.features, self.rules)
        return recurrent.load_relater(folder, self.features, batcher)

    @cached_property
    def rules(self) -> passages.Relater | None:
        from geocore.relations import rules

        is_used = self.relates and "rules" in self._chosen.stages
        return rules.load(stage_folder(self.folder, "rules")) if is_used else None

    @cached_property
    def features(self) -> "Features":
        from geocore.tagging.features import Features

        return Features.load(self.folder)

    @property
    def _chosen(self) -> Settings:
        return Settings(**self.settings)

    @cached_property
    def _network(self) -> Callable[[str], Any]:
        from geocore.tagging import building

        return cache(partial(building.load, self))

    @property
    def card(self) -> dict[str, Any]:
        return json.loads((self.folder / CARD).read_bytes())

    def write_card(self, card: dict[str, Any]) -> None:
        _write_json(self.folder / CARD, card)

    def write_manifest(self) -> None:
        paths = (
            path for path in sorted(self.folder.rglob("*")) if path.is_file() and path.name not in (MANIFEST, CARD)
        )
        files = {path.relative_to(self.folder).as_posix(): _digest(path) for path in paths}
        described = {name: getattr(self, name) for name in DESCRIBED}
        _write_json(self.folder / MANIFEST, {"format": FORMAT, **described, "files": files})


def stage_folder(folder: Path, stage: str) -> Path:
    """What relates spans in a step of its own has a folder of its own."""
    return folder / "relations" if stage in ("rules", "maxent", "markers") else folder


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
            return Model(folder, *(manifest[key] for key in DESCRIBED))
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
