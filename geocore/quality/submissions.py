"""Annotations and their tasks, as every quality figure reads them.

Both are replaced when they change and never edited, so each remembers what has been worked out about it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from enum import StrEnum
from functools import cached_property, wraps
from typing import Any, TypeVar

from geocore.formats.label_studio import settle
from geocore.records import Record

T = TypeVar("T")


class Mode(StrEnum):
    """How a task is put before an annotator."""

    BLIND = "blind"  # with no suggestion
    ASSISTED = "assisted"
    RETURNED = "returned"  # with the labels that a manager sent back


@dataclass(eq=False)
class Submission:
    task_id: int
    annotator: str
    record: Record
    batch: str = ""
    ground_truth: bool = False
    problem: str | None = None  # why it cannot be trained on
    suggestion: dict[str, Any] | None = None  # what was shown: {"version", "mode", "spans", "relations"}
    untyped_relations: int = 0
    seconds: float | None = None
    created_at: datetime | None = None  # UTC
    skipped: bool = False
    sent_back: bool = False
    ruling: bool = False  # written by an adjudication, so it is nobody's own work

    @property
    def mode(self) -> str | None:
        """None for labels that were made elsewhere."""
        return self.suggestion["mode"] if self.suggestion else None

    @cached_property
    def day(self) -> date | None:
        """In this computer's time zone."""
        return self.created_at.replace(tzinfo=UTC).astimezone().date() if self.created_at else None

    @cached_property
    def keys(self) -> list[tuple[int, int, str]]:
        return [span[:3] for span in self.record.spans]

    @cached_property
    def labels(self) -> frozenset[str]:
        return frozenset([span.label for span in self.record.spans])

    @cached_property
    def names(self) -> list[tuple[str, str]]:
        """Each span's string and label."""
        text = self.record.text
        return [(text[start:end], label) for start, end, label, _, _ in self.record.spans]

    def agrees_with(self, other: "Submission") -> bool:
        return set(self.keys) == set(other.keys) and self.record.triples() == other.record.triples()


@dataclass(eq=False)
class LabelledTask:
    submissions: Sequence[Submission]  # oldest first, skips included

    @cached_property
    def current(self) -> list[Submission]:
        """The annotations that still count: the ground truth alone, where there is one."""
        standing = [s for s in self.submissions if not (s.skipped or s.sent_back)]
        return [s for s in standing if s.ground_truth and not s.problem] or [s for s in standing if not s.ruling]

    @cached_property
    def settled(self) -> Submission | None:
        """The sound annotation that is ground truth or has a majority."""
        votes = [s for s in self.current if not s.problem]
        if len(votes) == 1:
            return votes[0]
        chosen = settle([(s.record, s.ground_truth) for s in votes])
        return next((s for s in votes if s.record is chosen), None)

    @property
    def truth(self) -> Submission | None:
        return self.settled if self.settled and self.settled.ground_truth else None

    @cached_property
    def opinions(self) -> list[Submission]:
        """Each annotator's last sound annotation, by annotator, whatever a manager has made of it since."""
        latest = {s.annotator: s for s in self.submissions if not (s.skipped or s.problem or s.ruling)}
        return [latest[name] for name in sorted(latest)]

    @cached_property
    def is_disputed(self) -> bool:
        votes = [s for s in self.current if not s.problem]
        return not all(votes[0].agrees_with(other) for other in votes[1:])


def once(work_out: Callable[[Any], T]) -> Callable[[Any], T]:
    """Keeps a function's result on the object that it was given, as `cached_property` would."""
    name = f"{work_out.__module__}.{work_out.__name__}"

    @wraps(work_out)
    def remembered(subject: Any) -> T:
        if name not in subject.__dict__:
            subject.__dict__[name] = work_out(subject)
        return subject.__dict__[name]

    return remembered


def by_task(submissions: Iterable[Submission]) -> dict[int, LabelledTask]:
    grouped = defaultdict(list)
    for submission in submissions:
        grouped[submission.task_id].append(submission)
    return {task_id: LabelledTask(members) for task_id, members in grouped.items()}


def settled(submitted: Sequence[Submission]) -> dict[int, Submission]:
    """By task, in the order given, the annotation that stands for it. A disputed task with no majority is left out."""
    tasks = by_task(submitted)
    return {s.task_id: s for s in submitted if s is tasks[s.task_id].settled}
