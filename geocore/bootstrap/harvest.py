"""New names for the dictionary: what a model reads as a community, and what people have labelled as one."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, field

from geocore.bootstrap.dictionary import COMMUNITY, PHASE, Dictionary, flaw_of, tidy
from geocore.records import Record

LEAST_SCORE, EXAMPLES = 0.5, 3
_PHASES = re.compile(f"(?<=...)(?:{PHASE})+$")


@dataclass
class Proposal:
    count: int = 0
    by_people: int = 0  # of the count
    score: float = 0  # the best of its mentions
    examples: list[str] = field(default_factory=list)


def harvest(
    tagged: Iterable[Record], corrected: Iterable[Record], dictionary: Dictionary, decided: Container[str]
) -> dict[str, Proposal]:
    """By tidy name, those that the dictionary does not find and that nobody has `decided` on."""
    proposals: dict[str, Proposal] = defaultdict(Proposal)
    for records, by_people in (corrected, True), (tagged, False):
        for record in records:
            for span in record.spans:
                score = 1 if by_people or span.score is None else span.score
                if span.label != COMMUNITY or score < LEAST_SCORE:
                    continue
                name = without_phase(tidy(record.text[span.start : span.end]))
                if name in decided or flaw_of(name) or dictionary.find(name):
                    continue
                proposal = proposals[name]
                proposal.count += 1
                proposal.by_people += by_people
                proposal.score = max(proposal.score, score)
                proposal.examples += [record.text] * (len(proposal.examples) < EXAMPLES)
    return proposals


def without_phase(name: str) -> str:
    """万家星城 finds 万家星城二期 too. But 朝晖 alone is no estate, so 朝晖五区 stays whole."""
    shorter = _PHASES.sub("", name)
    return name if flaw_of(shorter) else shorter
