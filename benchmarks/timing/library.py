"""Calls from Python, texts in and results out, side by side with the peers."""

import json
import runpy
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from statistics import median
from typing import Any

from benchmarks import resolver
from benchmarks.stack import COMMAND
from benchmarks.timing import Row, Setting, inputs, shown, timed
from geocore import Span, load_model
from geocore.formats import read_records
from geocore.quality.scores import score_spans

ROUNDS = 3
Tagger = Callable[[list[str]], Any]


def _row(feature: str, rounds: Mapping[int, list[dict[str, float]]]) -> Row:
    """`rounds` has, for each size, the seconds of GeoAnno and of each peer in every round."""
    cells = [f"{size:,}: {shown(median(one['ours'] for one in own))}" for size, own in rounds.items()]
    ratios = [
        " and ".join(f"{median(one[peer] / one['ours'] for one in own):.1f}×" for own in rounds.values()) + f" {peer}"
        for peer in next(iter(rounds.values()))[0]
        if peer != "ours"
    ]
    return Row(feature, cells[0], cells[1], "; ".join(ratios))


def _race(name: str, texts: list[str], peers: Mapping[str, Tagger]) -> Row:
    runners: dict[str, Tagger] = {"ours": load_model(name).predict, **peers}
    for run in runners.values():
        run(texts[:50])
    rounds = {
        size: [{who: timed(partial(run, texts[:size])) for who, run in runners.items()} for _ in range(ROUNDS)]
        for size in (len(texts) // 10, len(texts))
    }
    return _row(f"`{name}`'s `predict`", rounds)


def _resolving(setting: Setting) -> Row:
    """Each is the first large call in a new process, after one address to load the data."""
    texts = inputs.texts(inputs.addresses, setting, 500_000)
    runners = {"ours": partial(resolver.run, sys.executable, "geoanno")}
    if setting.resolvers:
        runners["cpca"] = partial(resolver.run, setting.resolvers, "cpca")
    rounds = {
        size: [{who: run(texts[:size])["seconds"] for who, run in runners.items()} for _ in range(ROUNDS)]
        for size in (len(texts) // 10, len(texts))
    }
    return _row("`resolve`", rounds)


def _training(setting: Setting, peers: Mapping[str, Any]) -> tuple[Row, dict[str, Tagger]]:
    """The whole command against the textbook's loop alone. Gives the peers that it trained, too."""
    train, dev = (setting.corpora / "address_elements" / f"{split}.jsonl" for split in ("train", "dev"))
    rows, gold = [record.to_dict() for record in read_records(train)], list(read_records(dev))
    command = [*COMMAND, "train", str(train), "--dev", str(dev), "--epochs", "6", "-o", str(setting.scratch / "model")]
    began = time.perf_counter()
    f1 = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["f1"]
    ours = time.perf_counter() - began
    row = Row("The command `train --epochs 6`", large=f"{len(rows):,}: {shown(ours)}, to F1 {100 * f1:.1f}")
    if not peers:
        return row, {}
    peers["textbook"](rows[:32], 1)
    began = time.perf_counter()
    textbook = peers["textbook"](rows, 10)
    theirs = time.perf_counter() - began
    found = ([Span(*span) for span in spans] for spans in textbook([record.text for record in gold]))
    their_f1 = score_spans((record.spans for record in gold), found).f1
    ratio = f"{theirs / ours:.1f}× the textbook's ten epochs, to F1 {100 * their_f1:.1f}"
    return row._replace(ratio=ratio), {"the textbook": textbook, "CRFsuite": peers["crfsuite"](rows, 3)}


def measure(setting: Setting) -> Iterator[Row]:
    yield _resolving(setting)
    peers = runpy.run_path(str(setting.taggers)) if setting.taggers else {}
    row, rivals = _training(setting, peers)
    yield row
    yield _race("address", inputs.texts(inputs.addresses, setting, 20_000), rivals)
    labelled = [record.to_dict() for record in read_records(setting.corpora / "case_reports" / "train.jsonl")]
    rivals = {"CRFsuite": peers["crfsuite"](labelled, 3)} if peers else {}
    yield _race("outbreak", inputs.texts(inputs.reports, setting, 5_000), rivals)
    yield _race("geography", sentences := inputs.texts(inputs.sentences, setting, 5_000), {})
    predict, towns = load_model("geography").predict, [f"{text[-3:-1]}镇" for text in sentences]
    predict(sentences[:50])
    lists = {
        size: [{"ours": timed(partial(predict, [f"浙江省下辖{'、'.join(towns[:size])}。"]))}] for size in (500, 5_000)
    }
    yield _row("The same, on one list of places", lists)
