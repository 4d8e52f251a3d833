"""From labelled records to a model folder, whatever the method."""

import hashlib
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from geocore.errors import InputError
from geocore.formats.output import replacing
from geocore.quality.scores import score_spans
from geocore.records import Record
from geocore.tagging import crfsuite
from geocore.tagging.aggregation import aggregate, choose_gaps
from geocore.tagging.model import MANIFEST, Model, load_model
from geocore.tagging.rehearsal import rehearse
from geocore.tagging.settings import Settings, check_method

Report = Callable[[str], None]
# Trained further, a model moves at a fraction of the usual rate: enough for a new label, without losing the old ones.
FURTHER_RATE = 0.25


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
        shape = {name: start.settings[name] for name in ("hidden_size", "character_size")}
        settings = replace(settings, method=start.method, **shape)
    check(records, dev, settings, folder, start)
    records = [record for record in records if record.text]
    known = start.labels if start else []
    labels = known + sorted({span.label for record in records for span in record.spans}.difference(known))
    if unknown := set(settings.gaps or ()).difference(labels):
        raise InputError(f"There is a gap for {', '.join(sorted(unknown))}, but the labels are {', '.join(labels)}.")
    settings = _sized(settings, records, further=start is not None)
    checkpoint = _checkpoint(folder, records, dev, settings, start)

    with replacing(folder) as draft:
        draft.mkdir()
        if settings.method == "crf":
            report(f"Training a CRF on {len(records):,} records.")
            crfsuite.fit(records, settings.epochs or crfsuite.EPOCHS, draft)
        else:
            _fit_network(records, dev, labels, settings, start, report, checkpoint, draft)
        model = Model(draft, settings.method, labels, {}, asdict(settings))
        guide = dev or records[:2000]
        fragments = model.fragments([record.text for record in guide])
        gaps = dict(settings.gaps or {})
        if settings.aggregate and settings.gaps is None:
            gaps = choose_gaps(guide, fragments, start.gaps if start else {})
        card = {
            "training": {
                "records": len(records),
                "characters": _size(records),
                "seconds": round(time.perf_counter() - began, 1),
            },
            "started_from": start.folder.name if start else None,
        }
        if dev:
            found = (aggregate(record.text, spans, gaps) for record, spans in zip(dev, fragments, strict=True))
            card["dev"] = {"records": len(dev), **score_spans((record.spans for record in dev), found).to_dict()}
        model.write_card(card)
        replace(model, gaps=gaps).write_manifest()
    checkpoint.unlink(missing_ok=True)
    return load_model(folder)


def check(
    records: Sequence[Record], dev: Sequence[Record], settings: Settings, folder: Path, start: Model | None
) -> None:
    check_method(settings.method)
    if start and start.method == "crf":
        raise InputError(f"{start.folder} is a plain CRF, which cannot be trained further. Train on all the records.")
    if settings.word_vectors and (start or settings.method in ("crf", "bert-crf")):
        raise InputError("Word vectors are for a new lstm, bilstm or bilstm-crf model. Leave out --word-vectors.")
    if not records:
        raise InputError("There is nothing to train on. Give records with spans.")
    if not start and not any(record.spans for record in records):
        raise InputError(f"{records[0].origin}: neither this record nor any after it has spans. Give labelled records.")
    for record in (*records, *dev):
        record.check_no_overlap()
    if folder.exists() and not (folder / MANIFEST).is_file() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not a model, so it is not replaced. Choose another folder.")
    folder.parent.mkdir(parents=True, exist_ok=True)


def _size(records: Sequence[Record]) -> int:
    return sum(len(record.text) for record in records)


def _sized(settings: Settings, records: Sequence[Record], further: bool) -> Settings:
    """A small corpus needs more passes and smaller batches, to get enough steps, and gains nothing from width."""
    if settings.method == "crf":
        return settings
    size = _size(records)
    if settings.method == "bert-crf":
        epochs = 3 if size > 50_000 else 10
    elif further:
        epochs = min(max(90_000 // size, 3), 15)
    else:
        epochs = min(max(1_300_000 // size, 6), 30)
    batch = min(max(int(1.6 * size**0.5), 64), 2048)
    chosen: dict[str, Any] = {"epochs": epochs, "batch_characters": batch, "hidden_size": 64 if size < 500_000 else 128}
    return replace(settings, **{name: getattr(settings, name) or value for name, value in chosen.items()})


def _checkpoint(
    folder: Path, records: Sequence[Record], dev: Sequence[Record], settings: Settings, start: Model | None
) -> Path:
    """Named by all that decides the result, so that only the same run resumes from it. Older ones are removed."""
    run = hashlib.sha256(repr((settings, start, [(r.text, r.spans) for r in (*records, *dev)])).encode())
    folder = folder.resolve()
    path = folder.with_name(f".{folder.name}.{run.hexdigest()[:12]}.checkpoint")
    for other in folder.parent.glob(".*.checkpoint"):
        if other != path and other.name.rsplit(".", 2)[0] == f".{folder.name}":
            other.unlink()
    return path


def _fit_network(
    records: Sequence[Record],
    dev: Sequence[Record],
    labels: list[str],
    settings: Settings,
    start: Model | None,
    report: Report,
    checkpoint: Path,
    folder: Path,
) -> None:
    import torch

    from geocore.tagging.features import Features
    from geocore.tagging.fitting import fit
    from geocore.tagging.lexicon import Lexicon, base_vectors
    from geocore.tagging.network import Network, RecurrentNetwork
    from geocore.tagging.word_vectors import with_word_vectors

    torch.manual_seed(settings.seed)
    network: Network
    if settings.method == "bert-crf":
        from geocore.tagging.transformer import TransformerNetwork

        network = TransformerNetwork(labels, settings, start.folder if start else None)
    elif start:
        network = RecurrentNetwork(labels, settings, Features.load(start.folder))
    else:
        lexicon = Lexicon.load(base_vectors() / "lexicon.safetensors")
        if settings.word_vectors:
            lexicon = with_word_vectors(lexicon, settings.word_vectors)
        network = RecurrentNetwork(labels, settings, Features.learn(lexicon, [record.text for record in records]))
    if start:
        network.load_weights(start.folder)
        network.learning_rate *= FURTHER_RATE
        records = [*records, *rehearse(start, records)]
    fit(network, records, dev, settings, report, checkpoint)
    network.save(folder)
