"""Every quality figure in one dictionary, which the JSON, the workbook and the web page are all written from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from geocore.quality.agreement import FEWEST_SHARED
from geocore.quality.audit import Audit
from geocore.quality.files import read_submissions
from geocore.quality.policy import Policy, check_keys
from geocore.quality.submissions import Submission, by_task
from geocore.quality.suspects import Ranking, Suspect, model_for, rank
from geocore.quality.tables import TABLES
from geocore.quality.wording import spelled
from geocore.records import Record

Report = dict[str, Any]


def build_report(title: str, audit: Audit, ranking: Ranking, locate: Callable[[Submission], dict[str, Any]]) -> Report:
    """`locate` gives the keys that lead to an annotation, `id` among them."""

    def about(submission: Submission, **more: Any) -> dict[str, Any]:
        return locate(submission) | {"annotator": submission.annotator, **more, "text": submission.record.text}

    def suspect(found: Suspect) -> dict[str, Any]:
        text = found.submission.record.text
        wrong, right = Record(text, list(found.wrong)), Record(text, list(found.right))
        row = about(found.submission, score=found.score, labelled=spelled(wrong), fix=spelled(right))
        return row | {"remove": wrong.to_dict()["spans"], "add": right.to_dict()["spans"]}

    return {
        "title": title,
        "passed": not audit.failed,
        "annotations": len(audit.whole),
        "training_tasks": len(audit.training),
        "enough_overlap": audit.agreement.tasks >= FEWEST_SHARED,
        "policy": asdict(audit.policy),
        **{table.__name__: table(audit) for table in TABLES},
        "findings": [
            about(submission, batch=submission.batch, problem=problem, detail=detail)
            for submission in audit.current
            for problem, detail in audit.findings.get(submission, {}).items()
        ],
        "disputes": [about(s, labels=spelled(s.record)) for task in audit.disputes.values() for s in task.current],
        "judge": ranking.judge,
        "suspects": list(map(suspect, ranking.suspects)),
    }


def file_report(
    path: str,
    columns: Sequence[str],
    chosen: Mapping[str, Any],
    find_suspects: bool,
    cross_validate: bool,
    say: Callable[[str], None],
) -> Report:
    """A file in a shipped model's scheme has all of that model's labels, even one that it never uses."""
    submissions = read_submissions(path, columns)
    used = sorted({label for submission in submissions for label in submission.labels})
    shipped = model_for(used)
    labels = list(dict.fromkeys([*(shipped.labels if shipped else ()), *used]))
    check_keys(chosen, labels)
    audit = Audit(by_task(submissions), labels, Policy.of(labels, chosen))
    ranking = rank(audit.current, None if cross_validate else shipped, say) if find_suspects else Ranking(None, [])
    return build_report(Path(path).name, audit, ranking, lambda s: {"id": s.record.id, "where": s.record.origin})
