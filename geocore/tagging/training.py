"""From labelled records to a model folder, whatever the method."""

import hashlib
import shutil
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from geocore.errors import InputError
from geocore.formats.output import replacing
from geocore.formats.source import Source
from geocore.quality.scores import summarise
from geocore.records import Record
from geocore.relations import rules
from geocore.relations.passages import passages
from geocore.relations.patterns import Patterns
from geocore.tagging import crfsuite
from geocore.tagging.aggregation import choose_gaps
from geocore.tagging.model import MANIFEST, Model, load_model, stage_folder
from geocore.tagging.rehearsal import rehearse
from geocore.tagging.settings import RELATION_METHODS, Settings, check_method
from geocore.tagging.sizing import sized

Report = Callable[[str], None]
# Trained further, a model moves at a fraction of the usual rate: enough for a new label, without losing the old ones.
FURTHER_RATE = 0.25
KEPT_FROM_START = "hidden_size", "layers", "character_size", "encoder", "context"


def train(
    records: Sequence[Record],
    dev: Sequence[Record],
    settings: Settings,
    folder: Path,
    start: Model | None = None,
    report: Report = lambda message: None,
) -> Model:
    """Trains from nothing or from `start`. `folder` appears only when the model is whole.

    `dev` picks the epoch and the AGG gaps. Without it the last epoch is kept, and `records` pick the gaps.
    """
    began = time.perf_counter()
    if start:
        kept: dict[str, Any] = {key: start.settings[key] for key in KEPT_FROM_START}
        settings = replace(settings, method=start.method, **kept)
        if start.rules and not settings.rules:
            settings = replace(settings, rules=stage_folder(start.folder, "rules") / rules.PATTERNS)
    check(records, dev, settings, folder, start)
    records = [record for record in records if record.text]
    labels = _extended(start.labels if start else [], (span.label for r in records for span in r.spans))
    types = _extended(start.relation_types if start else [], (link.label for r in records for link in r.relations))
    if unknown := set(settings.gaps or ()).difference(labels):
        raise InputError(f"There is a gap for {', '.join(sorted(unknown))}, but the labels are {', '.join(labels)}.")
    if types and settings.method not in RELATION_METHODS:
        report(f"{settings.method} learns only the spans. For relations too: {', '.join(RELATION_METHODS)}.")
        types = []
    checkpoints = _checkpoints(folder, records, dev, settings, start)

    with replacing(folder) as draft:
        stages = settings.stages if types or settings.method == "rules" else settings.stages[:1]
        for stage in stages:
            stage_folder(draft, stage).mkdir(exist_ok=True)
            chosen = sized(settings, stage, records, further=start is not None)
            _fit(stage, records, dev, labels, types, chosen, start, report, checkpoints / stage, draft)
        model = Model(draft, settings.method, labels, {}, asdict(replace(chosen, rules=None)), types)
        guide, gaps = dev or records[:2000], dict(settings.gaps or {})
        if settings.aggregate and settings.gaps is None:
            gaps = choose_gaps(guide, model.fragments([record.text for record in guide]), start.gaps if start else {})
        model.gaps.update(gaps)
        size, seconds = sum(len(record.text) for record in records), round(time.perf_counter() - began, 1)
        card: dict[str, Any] = {
            "training": {"records": len(records), "characters": size, "seconds": seconds},
            "started_from": start.folder.name if start else None,
        }
        if dev:
            card["dev"] = {"records": len(dev), **summarise(dev, model.predict(r.text for r in dev), model.relates)}
        model.write_card(card)
        model.write_manifest()
    shutil.rmtree(checkpoints, ignore_errors=True)
    return load_model(folder)


def check(
    records: Sequence[Record], dev: Sequence[Record], settings: Settings, folder: Path, start: Model | None
) -> None:
    check_method(settings.method)
    if start and start.method in ("crf", "maxent"):
        raise InputError(
            f"{start.folder} is a {start.method}, which cannot be trained further. Train on all the records."
        )
    if settings.word_vectors and (start or settings.method == "crf" or settings.transformer):
        raise InputError("Word vectors are for a new lstm, bilstm or bilstm-crf model. Leave out --word-vectors.")
    if start and "markers" in settings.stages and not start.relates and any(record.relations for record in records):
        raise InputError(f"{start.folder} was trained without relations. Leave out --from, and give all the records.")
    if settings.method == "maxent":
        import_module("geocore.relations.maxent").check(settings)
    if settings.rules:
        Patterns(Source.open(settings.rules))
    if not records:
        raise InputError("There is nothing to train on. Give records with spans.")
    if not start and not any(record.spans for record in records):
        raise InputError(f"{records[0].origin}: neither this record nor any after it has spans. Give labelled records.")
    for record in (*records, *dev):
        record.check_no_overlap()
    if folder.exists() and not (folder / MANIFEST).is_file() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not a model, so it is not replaced. Choose another folder.")
    folder.parent.mkdir(parents=True, exist_ok=True)


def _extended(known: list[str], seen: Iterable[str]) -> list[str]:
    return known + sorted(set(seen).difference(known))


def _checkpoints(
    folder: Path, records: Sequence[Record], dev: Sequence[Record], settings: Settings, start: Model | None
) -> Path:
    """Named by all that decides the result, so that only the same run resumes from them. Older ones are removed."""
    run = hashlib.sha256(repr((settings, start, [(r.text, r.spans, r.relations) for r in (*records, *dev)])).encode())
    folder = folder.resolve()
    path = folder.with_name(f".{folder.name}.{run.hexdigest()[:12]}.checkpoint")
    for other in folder.parent.glob(".*.checkpoint"):
        if other != path and other.name.rsplit(".", 2)[0] == f".{folder.name}":
            shutil.rmtree(other)
    return path


def _fit(
    stage: str,
    records: Sequence[Record],
    dev: Sequence[Record],
    labels: list[str],
    types: list[str],
    settings: Settings,
    start: Model | None,
    report: Report,
    checkpoint: Path,
    folder: Path,
) -> None:
    if stage == "crf":
        report(f"Training a CRF on {len(records):,} records.")
        return crfsuite.fit(records, settings.epochs or crfsuite.EPOCHS, folder)
    if stage in ("rules", "maxent"):
        sentences = [passage.record for record in records for passage in passages(record)]
        return import_module(f"geocore.relations.{stage}").fit(sentences, settings, stage_folder(folder, stage))

    import torch

    from geocore.tagging.building import build
    from geocore.tagging.fitting import fit

    torch.manual_seed(settings.seed)
    hints = rules.load(stage_folder(folder, "rules")) if stage == "markers" and "rules" in settings.stages else None
    network = build(stage, labels, types, settings, [record.text for record in records], start, hints)
    if start:
        network.learning_rate *= FURTHER_RATE
        records = [*records, *(rehearse(start, records) if stage != "markers" else [])]
    if stage == "markers" and not any(record.relations for record in records):
        report("The records have no relations, so what the model knows of them stays as it is.")
    else:
        if stage == "markers":
            report("Now the relations, between the labelled spans.")
        fit(network, records, dev, settings, report, checkpoint)
    network.save(stage_folder(folder, stage))
