"""What retraining on a few annotations learns and what it keeps, and what remembered names add before it."""

import json
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import typer

from geocore.formats import read_records
from geocore.quality.scores import Scores, score_spans
from geocore.records import Record, Span, append_span
from geocore.tagging.model import Model, load_model
from geocore.tagging.names import Lesson, NameMemory
from geocore.tagging.settings import Settings
from geocore.tagging.training import train
from scripts.deliveries import address_pieces, assemble
from scripts.train_delivery import deliveries

ANNOTATED = 96  # what is trained on when 120 are submitted


def dated_reports(corpora: Path) -> list[Record]:
    """The dev reports with their places and their dates, without the few where the two overlap."""
    places, events = (
        (corpora / "case_reports" / name).read_bytes().splitlines() for name in ("dev.jsonl", "events_dev.jsonl")
    )
    entities = {row["text"]: row["entities"] for row in map(json.loads, events)}
    records = []
    for record in (Record.from_dict(json.loads(line)) for line in places):
        record.spans += [Span(start, end, "DATE") for start, end, kind in entities[record.text] if kind == "Date"]
        covered = [position for span in record.spans for position in range(span.start, span.end)]
        if len(covered) == len(set(covered)):
            records.append(record)
    return records


def f1(model: Model, records: Sequence[Record], counts: Callable[[str], bool]) -> float:
    scores = score_spans((r.spans for r in records), (r.spans for r in model.predict(r.text for r in records)))
    return 100 * Scores({label: tally for label, tally in scores.labels.items() if counts(label)}).f1


def retrain(title: str, name: str, annotated: Sequence[Record], others: Sequence[Record], changed: set[str]) -> None:
    """The annotations come from dev, which the shipped model never saw. The retrained model is thrown away."""
    shipped = load_model(name)
    with tempfile.TemporaryDirectory() as scratch:
        began = time.perf_counter()
        models = shipped, train(annotated, [], Settings(), Path(scratch, "model"), shipped)
        print(f"{title} ({time.perf_counter() - began:.0f} s)")
        for group, counts in (
            ("/".join(sorted(changed)), changed.__contains__),
            ("the rest", lambda x: x not in changed),
        ):
            print("  F1 of {}: {:.1f} before, {:.1f} after".format(group, *(f1(m, others, counts) for m in models)))


def roads_with_numbers(record: Record) -> Record:
    spans: list[Span] = []
    for span in record.spans:
        append_span(spans, span, joins=["road"] if span.label == "roadno" else [])
    return Record(record.text, spans)


def remember(name: str, records: Sequence[Record]) -> None:
    """Each record is suggested with the names of all those before it, and then submitted rightly."""
    memory, plain, helped = NameMemory(), load_model(name).predict(r.text for r in records), []
    for task, (record, found) in enumerate(zip(records, plain, strict=True)):
        helped.append(memory.apply(record.text, found.spans))
        memory.learn({task: Lesson(record, {span.key for span in helped[-1]})})
    without, with_names = (score_spans((r.spans for r in records), s).f1 for s in ([r.spans for r in plain], helped))
    print(f"{name}: F1 {100 * without:.1f} from the model, {100 * with_names:.1f} with remembered names")


def main(corpora: Path) -> None:
    reports, addresses = dated_reports(corpora), list(read_records(corpora / "address_elements" / "dev.jsonl"))
    joined, bare = list(map(roads_with_numbers, addresses)), [assemble(address_pieces(r)) for r in addresses]
    retrain("a new label: dates", "outbreak", reports[:ANNOTATED], reports[ANNOTATED:], {"DATE"})
    retrain("a new convention: a road takes in its number", "address", joined[:ANNOTATED], joined[ANNOTATED:], {"road"})
    full = deliveries(corpora)[1][ANNOTATED:]
    retrain("annotations with no names or phones in them", "delivery", bare[:ANNOTATED], full, {"PER", "TEL"})
    remember("outbreak", list(read_records(corpora / "case_reports" / "dev.jsonl")))
    remember("address", addresses)


if __name__ == "__main__":
    typer.run(main)
