"""Several methods trained on the same records and scored on the same others."""

import random
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from geocore.errors import InputError
from geocore.quality import analysis
from geocore.quality.scores import summarise
from geocore.records import Record
from geocore.tagging.model import Model
from geocore.tagging.settings import RELATION_METHODS, WITH_AGG, Settings, check_method
from geocore.tagging.splitting import hold_back
from geocore.tagging.training import Report, train

Row = dict[str, Any]
FEWEST_TO_TUNE_ON = 500


def compare(
    records: Sequence[Record],
    dev: Sequence[Record],
    methods: Sequence[str],
    settings: Settings,
    report: Report,
    start: Model | None = None,
    curve: bool = False,
    examples: bool = False,
) -> list[Row]:
    """A row a method, and for a tagger one more with AGG. `behind_best` is the 95% interval of each one's lag in F1.

    `dev` only scores: epochs and gaps are chosen on a tenth of `records`, and texts that are in `dev` are left out.
    If a method finds relations and `dev` has some, they decide the lags, the curves and the winner.
    """
    for method in methods:
        check_method(method)
    fitting, tuning = _sides(records, dev, settings.seed, report)
    relating = any(method in RELATION_METHODS for method in methods) and any(record.relations for record in dev)
    sizes = sorted({-(-len(fitting) // part) for part in ((8, 4, 2, 1) if curve else (1,))})
    texts, rows, samples = [record.text for record in dev], [], []
    for number, method in enumerate(dict.fromkeys(methods)):
        curves: dict[str, list[tuple[int, float]]] = {}
        base, chosen = start if start and start.method == method else None, replace(settings, method=method)
        with tempfile.TemporaryDirectory() as scratch:
            for step, size in enumerate(sizes, number * len(sizes) + 1):
                report(f"Model {step}/{len(set(methods)) * len(sizes)}: {method} on {size:,} records.")
                model = train(fitting[:size], tuning, chosen, Path(scratch, "m"), base, report)
                variants = {method: replace(model, gaps={})}
                variants |= {} if method in RELATION_METHODS else {method + WITH_AGG: model}
                for name, variant in variants.items():
                    f1 = deciding(summarise(dev, variant.predict(texts), relating))["f1"]
                    curves.setdefault(name, []).append((size, f1))
            for name, variant in variants.items():
                row, sample = _describe(variant, dev, fitting, relating, examples)
                rows.append({"name": name, **row, "curve": curves[name]})
                samples.append(sample)
    best = samples[rows.index(winner(rows))]
    return [row | {"behind_best": analysis.interval(best[2] - own[2])} for row, own in zip(rows, samples, strict=True)]


def usual_methods(relating: bool) -> list[str]:
    return ["rules", "pure", "casrel"] if relating else ["crf", "bilstm-crf"]


def deciding(row: Row) -> Row:
    """The scores that a row is ranked by."""
    return row.get("relations", row)


def winner(rows: Sequence[Row]) -> Row:
    """AGG wins a tie, since it is on only where it helps."""
    return max(rows, key=lambda row: (deciding(row)["f1"], row["name"].endswith(WITH_AGG)))


def _sides(records: Sequence[Record], dev: Sequence[Record], seed: int, report: Report) -> tuple[list[Record], ...]:
    scored = {record.text for record in dev}
    fresh = [record for record in records if record.text not in scored]
    if not fresh:
        raise InputError("Every training text is also in dev. Score on texts that are not trained on.")
    if len(fresh) < len(records):
        report(f"Left out {len(records) - len(fresh):,} training records whose text is also in dev.")
    fitting, tuning = hold_back(fresh, 10, "tuning") if len(fresh) >= FEWEST_TO_TUNE_ON else (fresh, [])
    random.Random(seed).shuffle(fitting)
    fitting.sort(key=lambda record: not record.spans)  # so that the smallest part has something to learn
    return fitting, tuning


def _describe(
    model: Model, dev: Sequence[Record], fitting: Sequence[Record], relating: bool, examples: bool
) -> tuple[Row, np.ndarray]:
    """Its row, and the bootstrap samples of the scores that it is ranked by."""
    texts, began = [record.text for record in dev], time.perf_counter()
    found = model.predict(texts)
    speed, spans = sum(map(len, texts)) / (time.perf_counter() - began), [record.spans for record in found]
    samples = analysis.resample([record.spans for record in dev], spans)
    row = {
        "method": model.method,
        "gaps": model.gaps,
        "started_from": model.card["started_from"],
        **summarise(dev, found, relating),
        "intervals": analysis.intervals(samples),
        "errors": analysis.error_kinds(dev, spans),
        "by_length": analysis.by_length(dev, spans),
        "by_novelty": analysis.by_novelty(dev, spans, fitting),
        "train_records": len(fitting),
        "dev_records": len(dev),
        "train_seconds": model.card["training"]["seconds"],
        "characters_per_second": round(speed),
        "megabytes": round(sum(path.stat().st_size for path in model.folder.rglob("*")) / 1e6, 1),
    }
    if relating:
        samples = analysis.resample(*([record.triples() for record in side] for side in (dev, found)))
        given = model.relate([Record(record.text, record.spans) for record in dev])
        row["relations"] |= {
            "intervals": analysis.intervals(samples),
            "errors": analysis.relation_error_kinds(dev, found),
            "on_labelled_spans": summarise(dev, given, True)["relations"],
        }
    if examples:
        row["found"] = [[span.key for span in record.spans] for record in found]
        row["found_relations"] = [sorted(record.triples()) for record in found]
    return row, samples
