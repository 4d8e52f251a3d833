"""Whether a batch may be trained on (Ling, Xu and Wang, 2023, section 4.2)."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from geocore.quality.coverage import Group
from geocore.quality.policy import Policy, Problem

# While a batch is young, one or two slips are a large share of it, and say nothing.
FEWEST_TO_FAIL = 3


class Reason(NamedTuple):
    problem: Problem
    label: str | None  # the key label that is missing
    annotations: int
    share: float
    limit: float

    @property
    def key(self) -> str:
        return f"{self.problem} {self.label}" if self.label else str(self.problem)


class Verdict(NamedTuple):
    state: Literal["passed", "failed", "accepted"]
    reasons: list[Reason]


def judge(batch: Group, policy: Policy, accepted: Collection[str] = ()) -> Verdict:
    """`accepted` holds the keys of the reasons that a manager has let through. A new reason fails the batch again."""
    missing = [
        (Problem.MISSING_KEY, label, len(batch) - batch.having[label], round(1 - least, 6))
        for label, least in policy.key_labels.items()
    ]
    others = [(Problem(name), None, batch.tally[Problem(name)], limit) for name, limit in policy.limits.items()]
    reasons = [
        Reason(problem, label, count, count / len(batch), limit)
        for problem, label, count, limit in (*missing, *others)
        if count / len(batch) > limit and (count >= min(FEWEST_TO_FAIL, len(batch)) or not limit)
    ]
    if not reasons:
        return Verdict("passed", [])
    return Verdict("accepted" if all(reason.key in accepted for reason in reasons) else "failed", reasons)
