"""Rebuilds the `outbreak` model from a folder of corpora."""

from pathlib import Path

import typer

from geocore.tagging.settings import Settings
from scripts.shipping import read_splits, ship

CARD = {
    "finds": "PLACE in COVID-19 case reports",
    "data": [
        {
            "name": "ECR-COVID-19, training split, its three place types merged",
            "url": "https://github.com/IBM/Dataset-Epidemiologic-Investigation-COVID19",
            "labelled_by": "its authors' annotators",
            "terms": "Apache-2.0",
        }
    ],
}


def main(corpora: Path) -> None:
    ship("outbreak", *read_splits(corpora / "case_reports"), Settings(), CARD)


if __name__ == "__main__":
    typer.run(main)
