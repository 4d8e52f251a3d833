"""Accuracy of the `geography` model. The corpus that it is scored on is model-labelled."""

from pathlib import Path

import typer

from geocore import Record, load_model
from geocore.quality.scores import score_relations, summarise
from scripts import shipping


def main(corpora: Path) -> None:
    model, dev = load_model("geography"), shipping.read_splits(corpora / "spatial_relations")[1]
    scores = summarise(dev, model.predict(record.text for record in dev), relations=True)
    given = score_relations(dev, model.relate([Record(record.text, record.spans) for record in dev]))
    families = ", ".join(f"{name} {100 * part['f1']:.1f}" for name, part in scores["relations"]["families"].items())
    print(f"F1: spans {100 * scores['f1']:.1f}, relations {100 * scores['relations']['f1']:.1f} ({families})")
    print(f"on the labelled spans: {100 * given.f1:.1f}")


if __name__ == "__main__":
    typer.run(main)
