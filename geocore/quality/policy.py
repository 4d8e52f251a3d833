"""What a project asks of a batch."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class Problem(StrEnum):
    MISSING_KEY = "missing_key"
    REPEATED = "repeated"
    OVERLAP = "overlap"
    EDGE = "edge"
    PHONE = "phone"
    UNTYPED_RELATION = "untyped_relation"
    DIVISIONS = "divisions"
    TWO_WAYS = "two_ways"
    MALFORMED = "malformed"


# Some problems lie in the text and not in the work: people do mistype their phone numbers and their districts.
LIMITS = {
    Problem.REPEATED: 0.15,
    Problem.OVERLAP: 0.05,
    Problem.EDGE: 0.05,
    Problem.PHONE: 0.1,
    Problem.UNTYPED_RELATION: 0.05,
    Problem.DIVISIONS: 0.05,
    Problem.TWO_WAYS: 0.3,
    Problem.MALFORMED: 0.05,
}
COMMUNITY_LABELS = ("PLT", "poi", "community")
LEAST_COVERAGE = 0.4  # a third of real addresses name no community


@dataclass(frozen=True)
class Policy:
    key_labels: Mapping[str, float]  # each with the least share of annotations that must have it
    single_labels: Collection[str]  # those of which a record should name only one
    limits: Mapping[str, float]  # the greatest share of annotations that may have each problem

    @classmethod
    def of(cls, labels: Collection[str], chosen: Mapping[str, Any]) -> "Policy":
        """The defaults for these labels, under whatever has been `chosen`. The paper's key label is the community."""
        keys = chosen.get("key_labels", {"PLT": LEAST_COVERAGE})
        return cls(
            {label: least for label, least in keys.items() if label in labels},
            [label for label in chosen.get("single_labels", COMMUNITY_LABELS) if label in labels],
            {str(problem): limit for problem, limit in LIMITS.items()} | chosen.get("limits", {}),
        )
