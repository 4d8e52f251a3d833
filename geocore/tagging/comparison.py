"""Several methods trained on the same records and scored on the same others."""

import random
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from geocore.errors import InputError
from geocore.quality import analysis
from geocore.quality.scores import score_records
from geocore.records import Record
from geocore.tagging.model import Model
from geocore.tagging.settings import WITH_AGG, Settings, check_method
from geocore.tagging.splitting import hold_back
from geocore.tagging.training import Report, train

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
) -> list[dict[str, Any]]:
    """Two rows a method, without AGG and with it. `behind_best` is the 95% interval of each one's lag in F1.

    `dev` only scores: epochs and gaps are chosen on a tenth of `records`, and texts that are in `dev` are left out.
    """
    for method in methods:
        check_method(method)
    scored = {record.text for record in dev}
    fresh = [record for record in records if record.text not in scored]
    if not fresh:
        raise InputError("Every training text is also in dev. Score on texts that are not trained on.")
    if len(fresh) < len(records):
        report(f"Left out {len(records) - len(fresh):,} training records whose text is also in dev.")
    fitting, tuning = hold_back(fresh, 10, "tuning") if len(fresh) >= FEWEST_TO_TUNE_ON else (fresh, [])
    random.Random(settings.seed).shuffle(fitting)
    fitting.sort(key=lambda record: not record.spans)  # so that the smallest part has something to learn
    sizes = sorted({-(-len(fitting) // part) for part in ((8, 4, 2, 1) if curve else (1,))})
    texts, rows, samples = [record.text for record in dev], [], []
    for number, method in enumerate(dict.fromkeys(methods)):
        curves: dict[str, dict[int, float]] = {method: {}, method + WITH_AGG: {}}
        base = start if start and start.method == method else None
        with tempfile.TemporaryDirectory() as scratch:
            for step, size in enumerate(sizes, number * len(sizes) + 1):
                report(f"Model {step}/{len(set(methods)) * len(sizes)}: {method} on {size:,} records.")
                model = train(
                    fitting[:size], tuning, replace(settings, method=method), Path(scratch, "m"), base, report
                )
                variants = {method: replace(model, gaps={}), method + WITH_AGG: model}
                for name, variant in variants.items():
                    curves[name][size] = round(score_records(dev, variant.predict(texts)).f1, 4)
            for name, variant in variants.items():
                began = time.perf_counter()
                found = variant.predict(texts)
                speed = sum(map(len, texts)) / (time.perf_counter() - began)
                spans = [record.spans for record in found]
                samples.append(analysis.resample(dev, spans))
                rows.append(
                    {
                        "name": name,
                        "method": method,
                        "gaps": variant.gaps,
                        "started_from": model.card["started_from"],
                        **score_records(dev, found).to_dict(),
                        "intervals": dict(
                            zip(("precision", "recall", "f1"), map(analysis.interval, samples[-1]), strict=True)
                        ),
                        "errors": analysis.error_kinds(dev, spans),
                        "by_length": analysis.by_length(dev, spans),
                        "by_novelty": analysis.by_novelty(dev, spans, fitting),
                        "curve": list(curves[name].items()),
                        "train_records": len(fitting),
                        "dev_records": len(dev),
                        "train_seconds": model.card["training"]["seconds"],
                        "characters_per_second": round(speed),
                        "megabytes": round(sum(path.stat().st_size for path in model.folder.iterdir()) / 1e6, 1),
                    }
                    | ({"found": [[span.key for span in row] for row in spans]} if examples else {})
                )
    best = samples[rows.index(winner(rows))]
    return [row | {"behind_best": analysis.interval(best[2] - own[2])} for row, own in zip(rows, samples, strict=True)]


def winner(rows: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """AGG wins a tie, since it is on only where it helps."""
    return max(rows, key=lambda row: (row["f1"], row["name"].endswith(WITH_AGG)))
