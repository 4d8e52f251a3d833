"""An audit's figures as tables, the same for the dashboard, the command line and the reports."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from geocore.quality.acceptance import OUTCOMES, assisted, count_outcomes, is_untouched, outcomes
from geocore.quality.agreement import Agreement, Pair
from geocore.quality.audit import Audit
from geocore.quality.coverage import Group
from geocore.quality.policy import Problem
from geocore.quality.progress import median_seconds
from geocore.quality.submissions import Mode, Submission, once

# A row's key and, where that holds a figure for each label or problem, which one.
Column = tuple[str, str | None]
ALL, NO_SPAN = "all", "∅"
MODES = Mode.BLIND, Mode.ASSISTED


class Row(dict[str, Any]):
    """Figures that know which annotations are `behind` each of them."""

    def __init__(self, behind: Callable[[str, str | None], Sequence[Submission]], /, **figures: Any) -> None:
        super().__init__(_rounded(figures))
        self.behind = behind


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(part) for key, part in value.items()}
    return round(value, 6) if isinstance(value, float) else value


@once
def gate(audit: Audit) -> list[Row]:
    """Failed batches first."""

    def behind(name: str, key: str, _: str | None) -> Sequence[Submission]:
        batch, reasons = audit.batches[name], audit.verdicts[name].reasons
        at_fault = (batch.lacking(r.label) if r.label else batch.showing(r.problem) for r in reasons)
        return batch.submissions if key == "annotations" or not reasons else _distinct(at_fault)

    return [
        Row(
            partial(behind, name),
            batch=name,
            verdict=verdict.state,
            annotations=len(audit.batches[name]),
            reasons=[_rounded(reason._asdict()) for reason in verdict.reasons],
        )
        for name, verdict in sorted(audit.verdicts.items(), key=lambda item: item[1].state != "failed")
    ]


@once
def coverage(audit: Audit) -> list[Row]:
    def behind(label: str, key: str, _: str | None) -> Sequence[Submission]:
        return audit.whole.lacking(label) if key != "having" else [s for s in audit.current if label in s.labels]

    whole, keys = audit.whole, audit.policy.key_labels
    return [
        Row(
            partial(behind, label),
            label=label,
            coverage=whole.coverage(label),
            least=keys.get(label),
            having=whole.having[label],
            lacking=len(whole) - whole.having[label],
        )
        for label in sorted(audit.labels, key=lambda label: label not in keys)
    ]


@once
def problems(audit: Audit) -> list[Row]:
    def row(problem: Problem) -> Row:
        count = audit.whole.tally[problem]
        figures = {"share": count / (len(audit.whole) or 1), "limit": audit.policy.limits.get(problem)}
        return Row(lambda *_: audit.whole.showing(problem), problem=problem, annotations=count, **figures)

    return list(map(row, Problem))


def _groups(audit: Audit, kind: str, groups: dict[str, Group]) -> list[Row]:
    def behind(group: Group, key: str, part: str | None) -> Sequence[Submission]:
        return group.submissions if not part else group.lacking(part) if key == "coverage" else group.showing(part)

    found = [problem for problem in Problem if any(group.tally[problem] for group in groups.values())]
    return [
        Row(
            partial(behind, group),
            **{kind: name},
            annotations=len(group),
            problems={problem: group.tally[problem] for problem in found},
            coverage={row["label"]: group.coverage(row["label"]) for row in coverage(audit)},
        )
        for name, group in groups.items()
    ]


@once
def batches(audit: Audit) -> list[Row]:
    return _groups(audit, "batch", audit.batches)


@once
def annotators(audit: Audit) -> list[Row]:
    return _groups(audit, "annotator", audit.annotators)


@once
def days(audit: Audit) -> list[Row]:
    return _groups(audit, "day", audit.days)


def _agreement_row(agreement: Agreement, **about: Any) -> Row:
    def behind(key: str, _: str | None) -> Sequence[Submission]:
        return _sides(pair for pair in agreement.pairs if key == "tasks" or not pair.agrees)

    figures = {"exact_f1": agreement.span_f1(), "tolerant_f1": agreement.span_f1(tolerant=True)}
    figures |= {"kappa": agreement.kappa(), "alpha": agreement.alpha(), "relation_f1": agreement.relation_f1()}
    return Row(behind, **about, tasks=agreement.tasks, **figures)


@once
def agreement(audit: Audit) -> list[Row]:
    by_mode = [_agreement_row(audit.agreement.in_mode(mode), mode=mode) for mode in MODES]
    return [_agreement_row(audit.agreement, mode=ALL), *by_mode]


@once
def pairs(audit: Audit) -> list[Row]:
    rows = []
    for (first, second), both in audit.agreement.by_annotators().items():
        rows.append(row := _agreement_row(both, first=first, second=second))
        row.update(_f1_by_mode(both))
    return rows


@once
def confusion(audit: Audit) -> list[Row]:
    """Symmetric. A span counts against the one that it overlaps, or against NO_SPAN."""

    def behind(label: str | None, _: str, other: str | None) -> Sequence[Submission]:
        cell = {label, None if other == NO_SPAN else other or label}
        return _sides(pair for pair in audit.agreement.pairs if any({a, b} == cell for a, b, _ in pair.matches))

    counts = audit.agreement.confusion()
    used = [label for label in (*audit.labels, None) if any(label in cell for cell in counts)]
    return [
        Row(
            partial(behind, label),
            label=label or NO_SPAN,
            against={other or NO_SPAN: counts[frozenset([label, other])] for other in used},
        )
        for label in used
    ]


@once
def accuracy(audit: Audit) -> list[Row]:
    def row(name: str) -> Row:
        own = audit.accuracy.of_first(name)
        wrong = [pair for pair in own.pairs if not pair.agrees]
        return Row(
            lambda key, _: [pair.first for pair in (own.pairs if key == "tasks" else wrong)],
            annotator=name,
            tasks=own.tasks,
            right=1 - len(wrong) / own.tasks,
            exact_f1=own.span_f1(),
            **_f1_by_mode(own),
            relation_f1=own.relation_f1(),
        )

    return list(map(row, sorted({cell.annotators[0] for cell in audit.accuracy.cells})))


@once
def people(audit: Audit) -> list[Row]:
    skips = defaultdict(list)
    for submission in (s for task in audit.tasks.values() for s in task.submissions if s.skipped):
        skips[submission.annotator].append(submission)

    def row(name: str) -> Row:
        work = audit.annotators[name].submissions if name in audit.annotators else []
        parts = {"skips": skips[name], "sent_back": [submission for submission in work if submission.sent_back]}
        parts |= {f"{mode}_seconds": [s for s in work if s.mode == mode] for mode in MODES}
        seconds, active = median_seconds(work), len({submission.day for submission in work if submission.day})
        return Row(
            lambda key, _: parts.get(key, work),
            annotator=name,
            annotations=len(work),
            a_day=round(len(work) / active, 1) if active else None,
            seconds=seconds,
            **{key: median_seconds(part) if key.endswith("seconds") else len(part) for key, part in parts.items()},
        )

    return list(map(row, sorted({*audit.annotators, *skips})))


@once
def vigilance(audit: Audit) -> list[Row]:
    """Those who are flagged come first."""

    def row(name: str, shown: Sequence[Submission]) -> Row:
        known, untouched = audit.vigilance[name], list(filter(is_untouched, shown))
        parts = {"suggested": shown, "untouched": untouched, "known_wrong": known.met}
        return Row(
            lambda key, _: parts.get(key, known.overlooked),
            annotator=name,
            careless=known.is_careless,
            suggested=len(shown),
            untouched=len(untouched) / len(shown),
            known_wrong=len(known.met),
            overlooked=len(known.overlooked),
            overlooked_seconds=median_seconds(known.overlooked),
        )

    rows = [row(name, shown) for name, work in audit.annotators.items() if (shown := assisted(work.submissions))]
    return sorted(rows, key=lambda row: not row["careless"])


@once
def acceptance(audit: Audit) -> list[Row]:
    """A row for each model version and label, and for ALL of either. They count spans and relations."""
    shown: dict[str, list[Submission]] = {ALL: assisted(audit.work)}
    for submission in shown[ALL]:
        shown.setdefault((submission.suggestion or {})["version"], []).append(submission)
    counts = {version: count_outcomes(members) for version, members in shown.items() if version != ALL}
    counts[ALL] = sum(counts.values(), Counter())

    def row(version: str, label: str | None) -> Row:
        def behind(key: str, _: str | None) -> Sequence[Submission]:
            wanted = [key] if key in OUTCOMES else OUTCOMES[1:]
            return [s for s in shown[version] if any(label in (None, a) and b in wanted for a, b in outcomes(s))]

        own = {b: sum(n for key, n in counts[version].items() if key == (label or key[0], b)) for b in OUTCOMES}
        suggested = sum(own.values()) - own["added"]
        rate = own["accepted"] / suggested if suggested else None
        return Row(behind, version=version, label=label or ALL, acceptance=rate, **own)

    versions = [version for version in shown if counts[version]]
    versions[1:] = sorted(versions[1:], key=lambda name: (len(name), name), reverse=True)
    return [row(v, label) for v in versions for label in (None, *sorted({label for label, _ in counts[v]}))]


TABLES = (
    *(gate, problems, coverage, batches, annotators, days),
    *(agreement, pairs, confusion, accuracy, people, vigilance, acceptance),
)


def _f1_by_mode(agreement: Agreement) -> dict[str, float | None]:
    return {f"{mode}_f1": _rounded(agreement.in_mode(mode).span_f1()) for mode in MODES}


def _sides(found: Iterable[Pair]) -> list[Submission]:
    return _distinct(pair[:2] for pair in found)


def _distinct(parts: Iterable[Iterable[Submission]]) -> list[Submission]:
    return sorted(dict.fromkeys(s for part in parts for s in part), key=lambda submission: submission.task_id)
