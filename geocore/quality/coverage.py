"""Coverage, the share of annotations that have a label at least once, and the tally of their problems."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

from geocore.quality.policy import Problem
from geocore.quality.problems import Findings
from geocore.quality.submissions import Submission


@dataclass(frozen=True)
class Group:
    """Annotations that are counted together: a batch's, an annotator's, a day's or all."""

    submissions: Sequence[Submission]
    findings: Mapping[Submission, Findings]

    def __len__(self) -> int:
        return len(self.submissions)

    @cached_property
    def having(self) -> Counter[str]:
        """How many have each label."""
        return Counter(chain.from_iterable(submission.labels for submission in self.submissions))

    @cached_property
    def tally(self) -> Counter[Problem]:
        """How many have each problem."""
        return Counter(chain.from_iterable(filter(None, map(self.findings.get, self.submissions))))

    def coverage(self, label: str) -> float:
        return self.having[label] / (len(self) or 1)

    def lacking(self, label: str) -> list[Submission]:
        return [submission for submission in self.submissions if label not in submission.labels]

    def showing(self, problem: str) -> list[Submission]:
        return [submission for submission in self.submissions if problem in self.findings.get(submission, ())]


def group_by(
    key: Callable[[Submission], Any], submissions: Iterable[Submission], findings: Mapping[Submission, Findings]
) -> dict[Any, Group]:
    """In the order of the keys. An annotation whose key is None is in no group."""
    members = defaultdict(list)
    for submission in submissions:
        members[key(submission)].append(submission)
    members.pop(None, None)
    return {name: Group(members[name], findings) for name in sorted(members)}
