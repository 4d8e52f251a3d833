"""Rebuilds the `geography` model from a folder of corpora."""

import gzip
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import typer

from geocore.formats import read_records
from geocore.records import Record, Relation, Span
from geocore.tagging.settings import ADVERSARIAL, BERT, RELATION_METHODS, Settings
from scripts import shipping

ENCYCLOPEDIA = {"url": "https://github.com/shuwang8951/TRcode", "labelled_by": "model-labelled", "terms": "none stated"}
CARD = {
    "finds": "8 kinds of place, and 22 types of spatial relation between them",
    "data": [
        {"name": "4,646 sentences of the Encyclopedia of China (Geography)"} | ENCYCLOPEDIA,
        {"name": "More of its sentences, labelled by a language model from the same guide"} | ENCYCLOPEDIA,
        {"name": "The rest of its sentences, labelled by BERT"} | ENCYCLOPEDIA,
        {
            "name": "Invented sentences, rich in distances, directions and unnamed features",
            "labelled_by": "model-labelled",
        },
    ],
    "scored_on": "150 more model-labelled sentences",
}
TEACHERS = [Settings("pipeline", encoder=BERT)]
# Narrower character vectors keep the folder under 15 MB.
PUPIL = Settings(
    "pipeline", epochs=24, swap_share=0.3, character_size=84, batch_characters=800, adversarial=ADVERSARIAL
)
# A line a sentence: the digest of its text, its spans and its relations. The texts are not ours to publish.
MORE_LABELS = Path(__file__).with_name("geography_labels.jsonl.gz")
INVENTED = Path(__file__).with_name("geography_invented.jsonl")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def with_more_labels(texts: Sequence[str]) -> tuple[list[Record], list[str]]:
    """The texts that there are labels for, and the others."""
    rest, labelled = {digest(text): text for text in texts}, []
    for key, spans, relations in map(json.loads, gzip.decompress(MORE_LABELS.read_bytes()).splitlines()):
        labelled.append(Record(rest.pop(key), [Span(*span) for span in spans], [Relation(*row) for row in relations]))
    return labelled, list(rest.values())


def main(corpora: Path) -> None:
    records, dev = shipping.read_splits(corpora / "spatial_relations")
    more, rest = with_more_labels([record.text for record in read_records(corpora / "encyclopedia" / "unlabelled.txt")])
    model = shipping.distil_from(TEACHERS, "geography", records, rest, dev, PUPIL, [*more, *read_records(INVENTED)])
    rehearsed = shipping.reshuffled_samples("geography", model)
    shipping.finish(model, CARD, rehearsed, records, dev, Settings(), RELATION_METHODS, curve=False)


if __name__ == "__main__":
    typer.run(main)
