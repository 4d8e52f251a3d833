"""What is most worth a manager's time."""

from collections.abc import Iterator
from enum import IntEnum, auto
from typing import NamedTuple

from geocore.quality.agreement import FEWEST_SHARED
from geocore.quality.audit import Audit

# With fewer labels than this, a manager can simply read them.
WORTH_A_SEARCH = 40


class Need(IntEnum):
    """The most pressing first: what stops the model from learning, then what spoils labels, then what is unknown."""

    TRAINING_FAILED = auto()
    FAILED_BATCH = auto()
    CARELESS = auto()
    DISPUTES = auto()
    SET_ASIDE = auto()
    NO_OPEN_TASKS = auto()
    OVERLAP = auto()
    SUSPECTS = auto()


class Advice(NamedTuple):
    need: Need
    size: int = 0  # how many annotations or tasks it concerns
    subject: str = ""  # a batch or an annotator

    @property
    def rank(self) -> tuple[int, int]:
        return self.need, -self.size


def advise(
    audit: Audit, still_open: int, training_failed: bool = False, suspects_cleared: bool = False
) -> Iterator[Advice]:
    if training_failed:
        yield Advice(Need.TRAINING_FAILED)
    for batch in audit.failed:
        yield Advice(Need.FAILED_BATCH, len(audit.batches[batch]), batch)
    for name, vigilance in audit.vigilance.items():
        if vigilance.is_careless:
            yield Advice(Need.CARELESS, len(vigilance.overlooked), name)
    if audit.disputes:
        yield Advice(Need.DISPUTES, len(audit.disputes))
    if set_aside := sum(bool(submission.problem) for submission in audit.current):
        yield Advice(Need.SET_ASIDE, set_aside)
    if audit.work and not still_open:
        yield Advice(Need.NO_OPEN_TASKS)
    shared = sum(len(task.opinions) > 1 for task in audit.tasks.values() if len(task.submissions) > 1)
    if len(audit.annotators) > 1 and shared < FEWEST_SHARED:
        yield Advice(Need.OVERLAP, shared)
    if len(audit.current) >= WORTH_A_SEARCH and not suspects_cleared:
        yield Advice(Need.SUSPECTS, len(audit.current))
