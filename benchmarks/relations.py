"""Accuracy and speed of the `geography` model. The corpus that it is scored on is model-labelled."""

import statistics
import time
from collections.abc import Sequence
from pathlib import Path

import typer

from geocore import Record, load_model
from geocore.formats import read_records
from geocore.quality.scores import score_relations, summarise
from scripts import shipping


def main(corpora: Path) -> None:
    model, dev = load_model("geography"), shipping.read_splits(corpora / "spatial_relations")[1]

    def seconds(texts: Sequence[str]) -> float:
        began = time.perf_counter()
        model.predict(texts)
        return time.perf_counter() - began

    scores = summarise(dev, model.predict(record.text for record in dev), relations=True)
    given = score_relations(dev, model.relate([Record(record.text, record.spans) for record in dev]))
    families = ", ".join(f"{name} {100 * part['f1']:.1f}" for name, part in scores["relations"]["families"].items())
    print(f"F1: spans {100 * scores['f1']:.1f}, relations {100 * scores['relations']['f1']:.1f} ({families})")
    print(f"on the labelled spans: {100 * given.f1:.1f}")
    alone = statistics.quantiles((seconds([record.text]) for record in dev), n=20)[-1]
    print(f"one sentence, 95th percentile: {1000 * alone:.1f} ms")
    sentences = [record.text for record in read_records(corpora / "encyclopedia" / "unlabelled.txt")]
    for count in 1_500, 15_000:
        apart, joined = (count / seconds(texts) for texts in (sentences[:count], ["".join(sentences[:count])]))
        print(f"{count:,} sentences: {apart:,.0f} a second; as one document, {joined:,.0f}")
    for count in 500, 5_000:
        towns = "、".join(f"{text[-3:-1]}镇" for text in sentences[:count])
        print(f"a list of {count:,} places: {seconds([f'浙江省下辖{towns}。']):.2f} s")


if __name__ == "__main__":
    typer.run(main)
