"""Precision, recall and F1 of spans, whose start, end and label must all match, and of relations between them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from geocore.errors import InputError
from geocore.records import Record, Span, Triple
from geocore.relations.types import FAMILIES


@dataclass
class Tally:
    right: int = 0
    found: int = 0
    gold: int = 0

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.found + self.gold) if self.right else 0.0

    def to_dict(self) -> dict[str, Any]:
        return {
            "precision": round(self.right / (self.found or 1), 4),
            "recall": round(self.right / (self.gold or 1), 4),
            "f1": round(self.f1, 4),
            "support": self.gold,
        }


@dataclass
class Scores:
    labels: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))

    @property
    def micro(self) -> Tally:
        tallies = self.labels.values()
        return Tally(sum(t.right for t in tallies), sum(t.found for t in tallies), sum(t.gold for t in tallies))

    @property
    def f1(self) -> float:
        return self.micro.f1

    def to_dict(self) -> dict[str, Any]:
        return {**self.micro.to_dict(), "labels": {name: self.labels[name].to_dict() for name in sorted(self.labels)}}


def score_spans(gold: Iterable[Iterable[Span | Triple]], found: Iterable[Iterable[Span | Triple]]) -> Scores:
    scores = Scores()
    for gold_spans, found_spans in zip(gold, found, strict=True):
        wanted = {span[:3] for span in gold_spans}
        for key in wanted:
            scores.labels[key[2]].gold += 1
        for key in {span[:3] for span in found_spans}:
            tally = scores.labels[key[2]]
            tally.found += 1
            tally.right += key in wanted
    return scores


def score_relations(gold: Iterable[Record], found: Iterable[Record]) -> Scores:
    return score_spans((record.triples() for record in gold), (record.triples() for record in found))


def score_together(gold: Sequence[Record], found: Sequence[Record]) -> Scores:
    """Each span and each relation counts once. A relation type is listed with an arrow before it."""
    scores = score_spans((record.spans for record in gold), (record.spans for record in found))
    scores.labels.update({f"→{label}": tally for label, tally in score_relations(gold, found).labels.items()})
    return scores


def summarise(gold: Sequence[Record], found: Sequence[Record], relations: bool) -> dict[str, Any]:
    """The spans' scores and, if asked, the relations': over all, by type and by family."""
    summary = score_records(gold, found).to_dict()
    if not relations:
        return summary
    scores = score_relations(gold, found)
    families = {
        family: Scores({label: tally for label, tally in scores.labels.items() if label in labels}).micro
        for family, labels in FAMILIES.items()
    }
    by_family = {family: tally.to_dict() for family, tally in families.items() if tally.gold or tally.found}
    return summary | {"relations": scores.to_dict() | {"families": by_family}}


def score_records(gold: Sequence[Record], predicted: Sequence[Record]) -> Scores:
    """Both must hold the same texts in the same order."""
    for wanted, found in zip(gold, predicted, strict=False):
        if wanted.text != found.text:
            raise InputError(
                f"{found.origin}: the text differs from that of {wanted.origin}. "
                "Both files must hold the same texts in the same order."
            )
    if len(gold) != len(predicted):
        unmatched = max(gold, predicted, key=len)[min(len(gold), len(predicted))]
        raise InputError(
            f"{unmatched.origin}: the other file ends before this record ({len(gold)} labelled, {len(predicted)} "
            "predicted). Both files must hold the same texts in the same order."
        )
    return score_spans((record.spans for record in gold), (record.spans for record in predicted))
