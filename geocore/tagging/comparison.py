"""Several methods trained on the same records and scored on the same others."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from geocore.errors import InputError
from geocore.quality.scores import score_records
from geocore.records import Record
from geocore.tagging.settings import Settings, check_method
from geocore.tagging.splitting import hold_back
from geocore.tagging.training import Report, train


def compare(
    records: Sequence[Record], dev: Sequence[Record], methods: Sequence[str], settings: Settings, report: Report
) -> Iterator[dict[str, Any]]:
    """Two rows a method: without AGG and with it.

    `dev` only scores. Epochs and gaps are chosen on a tenth of `records`, and texts that are in `dev` are left out.
    """
    for method in methods:
        check_method(method)
    if not any(record.spans for record in dev):
        raise InputError("The dev records have no spans to score against. Give labelled records.")
    scored = {record.text for record in dev}
    fresh = [record for record in records if record.text not in scored]
    if len(fresh) < len(records):
        report(f"Left out {len(records) - len(fresh):,} training records whose text is also in dev.")
    fitting, tuning = hold_back(fresh, 10, "tuning") if len(fresh) >= 500 else (fresh, [])
    texts = [record.text for record in dev]
    for method in methods:
        report(f"Training {method}.")
        with tempfile.TemporaryDirectory() as scratch:
            model = train(fitting, tuning, replace(settings, method=method), Path(scratch, method), report=report)
            for aggregated, variant in (False, replace(model, gaps={})), (True, model):
                variant.predict(texts[:1])  # loading is not tagging
                began = time.perf_counter()
                found = variant.predict(texts)
                speed = sum(map(len, texts)) / (time.perf_counter() - began)
                yield {
                    "name": f"{method}+agg" if aggregated else method,
                    "method": method,
                    "gaps": variant.gaps,
                    **score_records(dev, found).to_dict(),
                    "train_records": len(fresh),
                    "dev_records": len(dev),
                    "train_seconds": model.card["training"]["seconds"],
                    "characters_per_second": round(speed),
                    "megabytes": round(sum(path.stat().st_size for path in model.folder.iterdir()) / 1e6, 1),
                }
