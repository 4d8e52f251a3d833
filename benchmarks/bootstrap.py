"""From a list of names to a model: the dictionary's precision, expansion, harvesting and the rounds.

People are simulated: a correction is the corpus's own labels, with its elements mapped to LOC, PLT and INF.
"""

import json
import random
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import typer

from benchmarks.tagger_accuracy import MISTYPED, mistyped, score
from geocore.bootstrap.autolabel import Outcome, autolabel
from geocore.bootstrap.dictionary import COMMUNITY, GAPS, Dictionary, read_names, tidy
from geocore.bootstrap.expansion import expand, mistype
from geocore.bootstrap.harvest import without_phase
from geocore.bootstrap.rounds import advise
from geocore.quality.scores import score_spans
from geocore.records import Record
from geocore.tagging.model import load_model
from geocore.tagging.settings import Settings
from geocore.tagging.training import train
from geocore.workspace import Workspace
from geocore.workspace.campaigns import PROPOSED, start_campaign
from scripts import shipping
from scripts.deliveries import Inventor, address_pieces, assemble, given_names

app = typer.Typer()
ESTATE_LABELS = ("poi", "subpoi", "community")


def hangzhou(corpora: Path) -> list[str]:
    return read_names(corpora / "communities" / "hangzhou.txt")


def addresses(corpora: Path) -> tuple[list[Record], list[Record]]:
    labelled, dev = shipping.read_splits(corpora / "address_elements")
    return [assemble(address_pieces(r)) for r in labelled], [assemble(address_pieces(r)) for r in dev]


def kept(records: Sequence[Record], dictionary: Dictionary) -> list[tuple[Record, Record]]:
    """Each as the corpus and as the dictionary label it."""
    outcomes = zip(records, autolabel(records, dictionary), strict=True)
    return [(given, found) for given, (outcome, found) in outcomes if outcome == Outcome.KEPT]


def labelled_estates(records: Sequence[Record]) -> set[str]:
    return {without_phase(tidy(r.text[s.start : s.end])) for r in records for s in r.spans if s.label == COMMUNITY}


@app.command()
def precision(corpora: Path) -> None:
    dictionary, dev = Dictionary.of(hangzhou(corpora)), shipping.read_splits(corpora / "address_elements")[1]
    pairs = kept(dev, dictionary)
    hits = [
        any(span.overlaps(gold) for gold in given.spans if gold.label in ESTATE_LABELS)
        for given, found in pairs
        for span in found.spans
        if span.label == COMMUNITY
    ]
    print(f"Kept {len(pairs)} of {len(dev)}; {sum(hits)} of {len(hits)} PLT spans overlap a labelled estate")
    for name, records in (
        ("addresses", addresses(corpora)[1]),
        ("deliveries", Inventor(1, given_names()).deliveries(dev)),
    ):
        pairs = kept(records, dictionary)
        scores = score_spans((given.spans for given, _ in pairs), (found.spans for _, found in pairs))
        print(f"Exact F1 on {name}: {scores.f1:.3f}", {label: round(t.f1, 3) for label, t in scores.labels.items()})


@app.command()
def expansion(corpora: Path, seed: int = 0) -> None:
    """With and without four variants a record, for the same number of training steps."""
    dictionary, (labelled, dev), rng = Dictionary.of(hangzhou(corpora)), addresses(corpora), random.Random(1)
    tests = {"clean": dev, "alike": [mistype(r, 2.5 * MISTYPED, rng) for r in dev], "random": mistyped(dev)}
    weak = [found for _, found in kept(labelled, dictionary)]
    for name, records in ("weak", weak), ("people's", random.Random(seed).sample(labelled, len(weak))):
        for kind, more in ("repeated", records * 4), ("expanded", expand(records, 4, seed, dictionary.names)):
            with tempfile.TemporaryDirectory() as scratch:
                model = train(records + more, [], Settings(epochs=4, seed=seed, gaps=GAPS), Path(scratch, "model"))
                print(len(records), name, kind, {test: round(score(model, tests[test]).f1, 4) for test in tests})


@app.command()
def harvest(corpora: Path) -> None:
    """Hides half of the list, and runs one round on the training addresses, with nothing corrected."""
    names, labelled = Dictionary.of(hangzhou(corpora)).names, addresses(corpora)[0]
    random.Random(0).shuffle(names)
    hidden, whole = set(names[::2]), Dictionary.of(names)
    estates = labelled_estates(labelled)
    with tempfile.TemporaryDirectory() as scratch:
        pile = [Record(record.text) for record in labelled]
        campaign = start_campaign(Workspace(Path(scratch), create=True), "half", pile, names[1::2])
        missed = [tidy(record.text) for outcome, record in campaign.autolabel() if outcome == Outcome.NO_COMMUNITY]
        spans = {text[span.start : span.end] for text in missed for span in whole.find(text)}
        present = {name for name in hidden if any(name in span for span in spans)}
        campaign.run_round()
        proposals = {least: {row.name for row in campaign.proposals(*least)} for least in ((1, 0), (1, 0.9), (2, 0))}
    print(f"Hidden: {len(hidden)}, of which {len(present)} occur in the records that the other half misses")
    for (mentions, confidence), proposed in proposals.items():
        figures = {
            "proposed": len(proposed),
            "back exactly": len(present & proposed),
            "back within a name": sum(any(name in longer for longer in proposed) for name in present),
            "on the list": len(proposed & hidden),
            "labelled": len(proposed & estates),
        }
        print(f"At least {mentions} mentions and a confidence of {confidence}:", json.dumps(figures))


@app.command()
def rounds(corpora: Path, count: int = 5, batch: int = 200, start: str | None = None) -> None:
    """After each round the reviewer decides on the names with two mentions or a correction, and corrects a batch."""
    labelled, dev = addresses(corpora)
    answers = {record.text: record for record in labelled}
    estates = labelled_estates(labelled)
    with tempfile.TemporaryDirectory() as scratch:
        pile, workspace = [Record(text) for text in answers], Workspace(Path(scratch), create=True)
        campaign = start_campaign(workspace, "whole", pile, hangzhou(corpora), dev=dev)
        for _ in range(count):
            began = time.process_time()
            campaign.run_round(load_model(start) if start else None)
            seconds = time.process_time() - began
            seen = {
                row.name for row in campaign.names(PROPOSED) if row.evidence["count"] > 1 or row.evidence["by_people"]
            }
            right = seen & estates
            campaign.decide(right, accept=True)
            campaign.decide(seen - right, accept=False)
            print(campaign.rounds()[-1], advise(campaign.rounds()), f"{seconds:.0f} s of CPU", flush=True)
            with campaign.handing_out(batch) as records:
                campaign.add_corrected(answers[record.text] for record in records)


if __name__ == "__main__":
    app()
