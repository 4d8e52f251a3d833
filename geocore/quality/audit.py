"""The annotations of a project or a file at one moment. Each figure is worked out when it is first asked for."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from geocore.quality.acceptance import Vigilance, shown_wrong_spans
from geocore.quality.agreement import Agreement
from geocore.quality.coverage import Group, group_by
from geocore.quality.gate import Verdict, judge
from geocore.quality.policy import Policy
from geocore.quality.problems import Findings, find_problems
from geocore.quality.submissions import LabelledTask, Submission


@dataclass(frozen=True)
class Audit:
    tasks: Mapping[int, LabelledTask]  # by id, in its order
    labels: Sequence[str]
    policy: Policy
    accepted: Mapping[str, Collection[str]] = field(default_factory=dict)  # by batch, as `judge` takes them

    @cached_property
    def submitted(self) -> list[Submission]:
        return [s for task in self.tasks.values() for s in task.submissions if not s.skipped]

    @cached_property
    def work(self) -> list[Submission]:
        """What annotators submitted, even if it was overruled or sent back since."""
        return [submission for submission in self.submitted if not submission.ruling]

    @cached_property
    def current(self) -> list[Submission]:
        return [submission for task in self.tasks.values() for submission in task.current]

    @cached_property
    def findings(self) -> dict[Submission, Findings]:
        return find_problems(self.submitted, self.current, self.policy)

    @cached_property
    def whole(self) -> Group:
        return Group(self.current, self.findings)

    @cached_property
    def batches(self) -> dict[str, Group]:
        return group_by(lambda submission: submission.batch, self.current, self.findings)

    @cached_property
    def annotators(self) -> dict[str, Group]:
        return group_by(lambda submission: submission.annotator, self.work, self.findings)

    @cached_property
    def days(self) -> dict[str, Group]:
        return {str(day): group for day, group in group_by(lambda s: s.day, self.work, self.findings).items()}

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        return {name: judge(batch, self.policy, self.accepted.get(name, ())) for name, batch in self.batches.items()}

    @cached_property
    def failed(self) -> list[str]:
        return [name for name, verdict in self.verdicts.items() if verdict.state == "failed"]

    @cached_property
    def settled(self) -> list[Submission]:
        return [task.settled for task in self.tasks.values() if task.settled]

    @cached_property
    def training(self) -> list[Submission]:
        """What a model may learn from: a task's ground truth or majority, unless its batch has failed."""
        failed = set(self.failed)
        return [submission for submission in self.settled if submission.batch not in failed]

    @cached_property
    def disputes(self) -> dict[int, LabelledTask]:
        return {task_id: task for task_id, task in self.tasks.items() if task.is_disputed}

    @cached_property
    def agreement(self) -> Agreement:
        return Agreement.between_annotators(self.tasks.values())

    @cached_property
    def accuracy(self) -> Agreement:
        return Agreement.with_truth(self.tasks.values())

    @cached_property
    def vigilance(self) -> dict[str, Vigilance]:
        met = [s for task in self.tasks.values() if len(task.submissions) > 1 for s in shown_wrong_spans(task)]
        groups = group_by(lambda submission: submission.annotator, met, {})
        return {name: Vigilance.of(groups[name].submissions if name in groups else []) for name in self.annotators}
