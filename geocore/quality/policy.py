"""What a project asks of a batch."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from geocore.errors import InputError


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


def parse_choices(keys: Iterable[str], limits: Iterable[str]) -> dict[str, Any]:
    """What `Policy.of` takes, from settings such as PLT=0.9 and edge=2%. A key label alone must be in every record."""
    key_labels, chosen_limits = dict(_setting(key, "1") for key in keys), dict(_setting(limit, "") for limit in limits)
    if unknown := chosen_limits.keys() - LIMITS.keys():
        raise InputError(f"There is no limit for {', '.join(sorted(unknown))}. Choose from: {', '.join(LIMITS)}.")
    return {name: part for name, part in (("key_labels", key_labels), ("limits", chosen_limits)) if part}


def check_keys(chosen: Mapping[str, Any], labels: Collection[str]) -> None:
    if unknown := set(chosen.get("key_labels", ())).difference(labels):
        raise InputError(f"The key label {', '.join(sorted(unknown))} is not among the labels: {', '.join(labels)}.")


def _setting(text: str, default: str) -> tuple[str, float]:
    name, _, number = text.partition("=")
    with suppress(ValueError):
        share = float(number.removesuffix("%") or default) / (100 if number.endswith("%") else 1)
        if 0 <= share <= 1:
            return name.strip(), share
    raise InputError(f"{text!r} needs a share from 0 to 1, as in {name}=0.1 or {name}=10%.")
