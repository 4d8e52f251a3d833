"""Rebuilds the `outbreak` model from a folder of corpora."""

from pathlib import Path

import typer

from geocore.formats import read_records
from geocore.tagging.settings import Settings
from scripts import shipping

CARD = {
    "finds": "PLACE in COVID-19 case reports",
    "data": [
        {
            "name": "ECR-COVID-19, training split, its three place types merged",
            "url": "https://github.com/IBM/Dataset-Epidemiologic-Investigation-COVID19",
            "labelled_by": "its authors' annotators",
            "terms": "Apache-2.0",
        },
        {
            "name": "Published COVID-19 case narratives",
            "url": "https://github.com/WH-2099/COVID-19-Supplementary-Data",
            "labelled_by": "model-labelled",
            "terms": "MIT",
        },
    ],
}
TEACHERS = [Settings(epochs=8, seed=seed, hidden_size=128, swap_share=0.1 * seed) for seed in range(3)]


def narratives(corpora: Path) -> list[str]:
    """Without any that the site maps are scored on."""
    folder = corpora / "outbreak"
    scored = {record.text for record in read_records(folder / "sites_dev.jsonl")}
    records = read_records(folder / "narratives.csv", ["base_info", "detail_info"])
    return [record.text for record in records if record.extra["detail_info"] not in scored]


def main(corpora: Path) -> None:
    records, dev = shipping.read_splits(corpora / "case_reports")
    model = shipping.distil_from(
        TEACHERS,
        "outbreak",
        records,
        narratives(corpora),
        dev,
        Settings(epochs=4, hidden_size=96, batch_characters=1024),
    )
    shipping.finish(model, CARD, shipping.reshuffled_samples("outbreak", model), records, dev, Settings())


if __name__ == "__main__":
    typer.run(main)
