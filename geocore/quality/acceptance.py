"""What annotators do with the suggestions that they are shown."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from geocore.quality.alignment import Key, align
from geocore.quality.submissions import LabelledTask, Mode, Submission, once
from geocore.records import Record, Relation, Span

OUTCOMES = ("accepted", "changed", "removed", "added")
# Anyone overlooks a wrong suggestion now and then.
FEWEST_OVERLOOKED = 3


@once
def outcomes(submission: Submission) -> list[tuple[str, str]]:
    """A label and its outcome for each span that was suggested or added. A relation type has an arrow before it."""
    found = [
        (
            theirs or ours or "",
            "accepted" if equal else "changed" if theirs and ours else "removed" if theirs else "added",
        )
        for theirs, ours, equal in align(_suggested(submission), submission.keys)
    ]
    if (arrows := (submission.suggestion or {}).get("relations", [])) or submission.record.relations:
        shown = Record("", [Span(*key) for key in _suggested(submission)], [Relation(*arrow) for arrow in arrows])
        before, after = shown.triples(), submission.record.triples()
        for outcome, triples in ("accepted", before & after), ("removed", before - after), ("added", after - before):
            found += [(f"→{label}", outcome) for _, _, label in triples]
    return found


def assisted(submissions: Iterable[Submission]) -> list[Submission]:
    return [submission for submission in submissions if submission.mode == Mode.ASSISTED]


def count_outcomes(submissions: Iterable[Submission]) -> Counter[tuple[str, str]]:
    return Counter(chain.from_iterable(map(outcomes, submissions)))


def is_untouched(submission: Submission) -> bool:
    return all(outcome == "accepted" for _, outcome in outcomes(submission))


class Vigilance(NamedTuple):
    """One annotator's answers to suggestions that are known to be wrong."""

    met: Sequence[Submission]
    overlooked: Sequence[Submission]  # submitted just as they were suggested

    @classmethod
    def of(cls, met: Sequence[Submission]) -> "Vigilance":
        return cls(met, list(filter(is_untouched, met)))

    @property
    def is_careless(self) -> bool:
        return len(self.overlooked) >= FEWEST_OVERLOOKED and 2 * len(self.overlooked) > len(self.met)


@once
def shown_wrong_spans(task: LabelledTask) -> list[Submission]:
    """Those whose suggestion differs from the task's ground truth, or from the majority of its annotators."""
    if not task.settled or not (task.truth or len(task.opinions) > 1):
        return []
    return [s for s in assisted(task.opinions) if set(_suggested(s)) != set(task.settled.keys)]


def _suggested(submission: Submission) -> list[Key]:
    return list(map(tuple, submission.suggestion["spans"])) if submission.suggestion else []
