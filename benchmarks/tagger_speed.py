"""Tagging and training against the textbook BiLSTM-CRF and CRFsuite, side by side. Texts in, spans out."""

import json
import runpy
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import typer

from benchmarks.labelling import timed
from benchmarks.stack import COMMAND
from geocore import Span, load_model
from geocore.formats import read_records
from geocore.quality.scores import score_spans

ROUNDS = 3


def race(title: str, texts: list[str], ours: Callable[..., Any], peers: dict[str, Callable[..., Any]]) -> None:
    runners = {"GeoAnno": ours, **peers}
    for run in runners.values():
        run(texts[:50])
    rounds = [{name: timed(partial(run, texts)) for name, run in runners.items()} for _ in range(ROUNDS)]
    seconds = {name: statistics.median(times[name] for times in rounds) for name in runners}
    print(f"{title}: {len(texts):,} texts")
    for name, taken in seconds.items():
        print(f"  {name}: {sum(map(len, texts)) / taken:,.0f} characters/s; ours is {taken / seconds['GeoAnno']:.1f}x")


def main(corpora: Path, peers: Path, textbook_epochs: int = 10) -> None:
    """PEERS is a Python file with `textbook` and `crfsuite`: each takes records and epochs, and returns a tagger."""
    train, dev = (corpora / "address_elements" / f"{split}.jsonl" for split in ("train", "dev"))
    fit, rows, gold = runpy.run_path(str(peers)), [r.to_dict() for r in read_records(train)], list(read_records(dev))
    fit["textbook"](rows[:32], 1)
    began = time.perf_counter()
    textbook = fit["textbook"](rows, textbook_epochs)
    theirs = time.perf_counter() - began
    found = ([Span(*span) for span in spans] for spans in textbook([record.text for record in gold]))
    print(
        f"textbook, {textbook_epochs} epochs: {theirs:.1f} s, F1 {score_spans((r.spans for r in gold), found).f1:.4f}"
    )

    with tempfile.TemporaryDirectory() as scratch:
        began = time.perf_counter()
        command = [*COMMAND, "train", str(train), "--dev", str(dev), "--epochs", "6", "-o", f"{scratch}/model"]
        f1 = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["f1"]
        ours = time.perf_counter() - began
    print(f"geoanno train --epochs 6: {ours:.1f} s, F1 {f1:.4f}; {theirs / ours:.1f}x as fast")

    addresses = [record.text for record in read_records(corpora / "address_elements" / "unlabelled.txt")]
    rivals, tag = {"textbook": textbook, "CRFsuite": fit["crfsuite"](rows, 3)}, load_model("address").predict
    race("addresses", [record.text for record in gold], tag, rivals)
    race("addresses", addresses[:20_000], tag, rivals)
    race("addresses", (addresses * 5)[:200_000], tag, {})
    labelled = [record.to_dict() for record in read_records(corpora / "case_reports" / "train.jsonl")]
    narratives = [r.text for r in read_records(corpora / "outbreak" / "narratives.csv", ["base_info", "detail_info"])]
    long = [text for text in narratives if len(text) > 200]
    race("long reports", long, load_model("outbreak").predict, {"CRFsuite": fit["crfsuite"](labelled, 3)})

    one = partial(
        subprocess.run,
        [*COMMAND, "tag", "-", "--model", "address"],
        input=addresses[0].encode(),
        capture_output=True,
        check=True,
    )
    print(f"geoanno tag, one address from a cold start: {statistics.median(timed(one) for _ in range(ROUNDS)):.2f} s")


if __name__ == "__main__":
    typer.run(main)
