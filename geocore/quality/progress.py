"""How much of a project is done, and when the rest will be."""

from collections.abc import Iterable
from datetime import date, timedelta
from statistics import median
from typing import Any

from geocore.quality.audit import Audit
from geocore.quality.submissions import Submission

PACE_DAYS = 14


def median_seconds(submissions: Iterable[Submission]) -> float | None:
    """Not the mean: a task that is left open over lunch counts the whole hour."""
    seconds = [submission.seconds for submission in submissions if submission.seconds]
    return round(median(seconds), 1) if seconds else None


def progress(audit: Audit, tasks: int, still_open: int, today: date) -> dict[str, Any]:
    """The pace is in tasks a calendar day, over the last fortnight or since work began in it.

    Imported labels took no time here, so they set no pace. A task that was sent back counts once, as its copy.
    """
    tasks -= sum(any(s.sent_back for s in task.submissions) and not task.current for task in audit.tasks.values())
    start = today - timedelta(days=PACE_DAYS)
    recent = [s for s in audit.work if s.seconds and s.day and s.day > start]
    figures: dict[str, Any] = {"tasks": tasks, "done": max(tasks - still_open, 0), "open": still_open}
    if not recent:
        return figures | dict.fromkeys(["tasks_a_day", "hours_left", "finish"])
    touched = len({submission.task_id for submission in recent})
    pace = touched / max((today - min(s.day for s in recent if s.day)).days + 1, 1)
    seconds_a_task = (median_seconds(recent) or 0) * len(recent) / touched
    return figures | {
        "tasks_a_day": round(pace, 1),
        "hours_left": round(still_open * seconds_a_task / 3600, 1),
        "finish": str(today + timedelta(days=still_open // pace)) if still_open else None,
    }
