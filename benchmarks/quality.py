"""The figures in docs/quality.md: `python -m benchmarks.quality {suspects,gate} CORPORA`."""

import json
import random
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import typer

from benchmarks.stack import COMMAND
from geocore import Record, load_model
from geocore.formats import read_records, write_records
from geocore.quality.audit import Audit
from geocore.quality.policy import Policy
from geocore.quality.submissions import Submission, by_task

app = typer.Typer()


def spoil(record: Record, labels: Sequence[str], rng: random.Random) -> Record:
    """A wrong label, or a boundary off by one. The neighbour takes the character over, or a gap would give it away."""
    spans, place = list(record.spans), rng.randrange(len(record.spans))
    span, after = spans[place], spans[place + 1] if place + 1 < len(spans) else None
    end = span.end + rng.choice([-1, 1])
    if rng.random() < 0.5 or not span.start < end < (after.end if after else span.end):
        spans[place] = span._replace(label=rng.choice([label for label in labels if label != span.label]))
    else:
        spans[place] = span._replace(end=end)
        if after and after.start == span.end:
            spans[place + 1] = after._replace(start=end)
    return replace(record, spans=spans)


@app.command()
def suspects(corpora: Path, seeds: int = 3) -> None:
    """Plants an error in one dev address in twenty, and counts those in the top tenth of the list."""
    records, labels = list(read_records(corpora / "address_elements/dev.jsonl")), load_model("address").labels
    for options, seed in [*(([], seed) for seed in range(seeds)), (["--cross-validate"], 0)]:
        rng = random.Random(seed)
        planted = set(rng.sample(range(len(records)), len(records) // 20))
        spoiled = [
            replace(spoil(r, labels, rng) if i in planted else r, extra={"id": i}) for i, r in enumerate(records)
        ]
        with tempfile.TemporaryDirectory() as folder:
            write_records(spoiled, file := Path(folder, "spoiled.jsonl"))
            began = time.perf_counter()
            done = subprocess.run([*COMMAND, "quality", str(file), "--json", *options], capture_output=True, check=True)
        report, seconds = json.loads(done.stdout), time.perf_counter() - began
        found = [row for row in report["suspects"][: len(records) // 10] if row["id"] in planted]
        fixed = sum(
            {tuple(s.values()) for s in row["add"]} <= {s.key for s in records[row["id"]].spans} for row in found
        )
        print(
            f"{report['judge']}, seed {seed}: {len(found)} of {len(planted)} ({len(found) / len(planted):.1%}) "
            f"in the top tenth, {fixed} with the right fix, {seconds:.1f} s"
        )


@app.command()
def gate(corpora: Path) -> None:
    """How often the default thresholds fail batches cut from the training splits as they are."""
    for corpus in "address_elements", "case_reports", "spatial_relations":
        records = list(read_records(corpora / corpus / "train.jsonl"))
        labels = sorted({span.label for record in records for span in record.spans})
        for size in 10, 100:
            tasks = by_task(Submission(i, "", record, str(i // size)) for i, record in enumerate(records))
            audit = Audit(tasks, labels, Policy.of(labels, {}))
            print(f"{corpus}, batches of {size}: {len(audit.failed)} of {len(audit.batches)} fail")


if __name__ == "__main__":
    app()
