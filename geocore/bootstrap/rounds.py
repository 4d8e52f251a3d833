"""One turn of the loop: label by dictionary, train, and propose new names (Ling, Xu and Wang, 2023, section 3.3)."""

import random
import shutil
import tempfile
from collections.abc import Container, Iterator, Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from geocore.bootstrap.autolabel import Outcome, autolabel
from geocore.bootstrap.dictionary import GAPS, Dictionary
from geocore.bootstrap.expansion import expand
from geocore.bootstrap.harvest import Proposal, harvest
from geocore.errors import InputError
from geocore.formats.output import replacing
from geocore.quality.scores import score_records
from geocore.records import Record
from geocore.tagging.model import Model, load_model
from geocore.tagging.settings import Settings
from geocore.tagging.splitting import hold_back
from geocore.tagging.training import Report, train

MOST_WEAK, EXPANDED_RECORDS, MOST_COPIES, EPOCHS = 3000, 6000, 5, 4
HOLD_BACK_ONE_IN, FEWEST_TO_HOLD_BACK = 5, 100
RECORDS_AT_ONCE = 8192
# The loop has run dry when a round adds no more than this share of what the best one did.
DRY = 0.1


class Round(NamedTuple):
    figures: dict[str, Any]
    proposals: dict[str, Proposal]


def run_round(
    pile: Sequence[Record],
    dictionary: Dictionary,
    corrected: Sequence[Record],
    dev: Sequence[Record],
    decided: Container[str],
    folder: Path,
    start: Model | None = None,
    report: Report = lambda message: None,
) -> Round:
    """Leaves the model in `folder`. It is scored on `dev`, or else on a fifth of the corrections."""
    checked, scored = {record.text for record in (*corrected, *dev)}, {record.text for record in dev}
    taught = [record for record in corrected if record.text not in scored]
    proposing = taught
    if not dev and len(taught) >= FEWEST_TO_HOLD_BACK:
        taught, dev = hold_back(taught, HOLD_BACK_ONE_IN)
    outcomes = list(autolabel(pile, dictionary))
    kept = [record for outcome, record in outcomes if outcome == Outcome.KEPT]
    weak = [record for record in kept if record.text not in checked]
    if not (weak or taught or start):
        raise InputError("No record names exactly one community of the dictionary. Add names, or correct some records.")
    model = _train(random.Random(0).sample(weak, min(len(weak), MOST_WEAK)), taught, dictionary, folder, start, report)
    missed = [r.text for outcome, r in outcomes if outcome == Outcome.NO_COMMUNITY and r.text not in checked]
    report(f"Reading the {len(missed):,} records that the dictionary missed.")
    figures = {"names": len(dictionary.names), "kept": len(kept), "corrected": len(corrected), "scored_on": len(dev)}
    f1 = round(score_records(dev, model.tag(record.text for record in dev)).f1, 4) if dev else None
    return Round(figures | {"f1": f1}, harvest(_tagged(model, missed), proposing, dictionary, decided))


def _train(
    weak: list[Record], taught: list[Record], dictionary: Dictionary, folder: Path, start: Model | None, report: Report
) -> Model:
    """Weak labels first and corrections last: mixed, the rules' mistakes would outvote the people.

    A model to `start` from knows more than the rules do, and takes their place.
    """
    model = start
    with tempfile.TemporaryDirectory() as scratch:
        for kind, records in ("weak", [] if start else weak), ("corrected", taught):
            if records:
                report(f"Training on {len(records):,} {kind} records and their variants.")
                copies = min(max(EXPANDED_RECORDS // len(records) - 1, 1), MOST_COPIES)
                labels = {span.label for record in records for span in record.spans}.union(
                    model.labels if model else ()
                )
                settings = Settings(epochs=EPOCHS, gaps={label: GAPS[label] for label in labels & GAPS.keys()})
                expanded = records + expand(records, copies, 0, dictionary.names)
                model = train(expanded, [], settings, Path(scratch, kind), model, report)
        assert model
        with replacing(folder) as draft:
            shutil.copytree(model.folder, draft)
    return load_model(folder)


def _tagged(model: Model, texts: Sequence[str]) -> Iterator[Record]:
    for start in range(0, len(texts), RECORDS_AT_ONCE):
        yield from model.tag(texts[start : start + RECORDS_AT_ONCE])


class Advice(StrEnum):
    TRAIN = "train"
    REVIEW = "review"
    GO_ON = "go on"
    STOP = "stop"


def advise(rounds: Sequence[Mapping[str, Any]]) -> Advice:
    """From each round's counts of names that were `proposed` for the first time, `accepted` and `rejected`."""
    if not rounds:
        return Advice.TRAIN
    last, best = rounds[-1], max(figures["accepted"] for figures in rounds)
    if last["accepted"] > DRY * best:
        return Advice.GO_ON
    is_unread = not (last["accepted"] or last["rejected"]) and (last["proposed"] > DRY * best or not best)
    return Advice.REVIEW if is_unread and last["waiting"] else Advice.STOP
