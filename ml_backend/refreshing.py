"""Keeps the stored predictions of open tasks equal to what would be suggested now, one to a task."""

import logging
import time
from collections.abc import Collection

from sqlalchemy import case, or_, select, update

from geocore.workspace import Workspace
from geocore.workspace.tables import Task
from ml_backend.client import PAGE, LabelStudio, LabelStudioError
from ml_backend.label_config import SpanConfig
from ml_backend.mirror import FRESH, QUEUED, STALE, URGENT, Mirror
from ml_backend.suggester import UNQUEUED, Suggester, Suggestion

log = logging.getLogger(__name__)
# A step is short, so that a name that is labelled meanwhile waits little for its turn.
STEP_SECONDS = 0.15
# So many names at once come from an import, not from an annotator who is waiting for the next task.
MANY_NAMES = 100


class Refresher:
    def __init__(
        self, workspace: Workspace, client: LabelStudio, project_id: int, config: SpanConfig, mirror: Mirror
    ) -> None:
        self._sessions, self._client, self._project_id = workspace.sessions, client, project_id
        self._config, self._mirror = config, mirror

    def mark(self, names: Collection[str] | None = None) -> None:
        """Queues every open task, or puts those that hold one of `names` at the front."""
        open_tasks = update(Task).filter_by(project_id=self._project_id, is_open=True)
        with self._sessions.begin() as session:
            if names is None or len(names) > MANY_NAMES:
                session.execute(open_tasks.filter_by(staleness=FRESH).values(staleness=STALE))
            elif names:
                holding = or_(*(Task.text.contains(name, autoescape=True) for name in names))
                session.execute(open_tasks.where(holding).values(staleness=URGENT))

    def mark_queued(self, ids: Collection[int]) -> None:
        """Their places in the queue have changed, which comes before the other tasks' new suggestions."""
        waiting = update(Task).filter_by(project_id=self._project_id, is_open=True).where(Task.id.in_(ids))
        with self._sessions.begin() as session:
            session.execute(waiting.where(Task.staleness < QUEUED).values(staleness=QUEUED))

    def step(self, suggester: Suggester, staleness: int) -> bool:
        """Refreshes some of the tasks that are so stale, in the order that they are served. False if there are none."""
        with self._sessions() as session:
            stale = select(Task).filter_by(project_id=self._project_id, staleness=staleness)
            if (places := suggester.places) and staleness > STALE:
                stale = stale.order_by(case(dict(places), value=Task.id, else_=len(places)))
            tasks = session.scalars(stale.order_by(Task.id).limit(PAGE // 4)).all()
        if not tasks:
            return False
        deadline = time.monotonic() + STEP_SECONDS
        done, written, added = list[int](), [], []
        suggestions = suggester.suggest([{"id": task.id, "data": task.data} for task in tasks], self._config)
        for task, suggestion in zip(tasks, suggestions, strict=True):
            if time.monotonic() > deadline and done:
                break
            done.append(task.key)
            if task.prediction_ids:
                if self._replace(task, suggestion, suggester.version):
                    written.append(task.id)
            elif suggestion.record.spans or suggester.model:
                added.append({"task": task.id, **self._config.prediction(*suggestion, suggester.version)})
        if added:
            reply = self._client.call("POST", f"/projects/{self._project_id}/import/predictions", added)
            if dropped := len(added) - reply["created"]:  # it reports success all the same
                log.warning("Label Studio dropped %s predictions for project %s.", dropped, self._project_id)
        self._mirror.fetch(written + [prediction["task"] for prediction in added])
        with self._sessions.begin() as session:
            session.execute(update(Task).where(Task.key.in_(done)).values(staleness=FRESH))
        return True

    def _replace(self, task: Task, suggestion: Suggestion, version: str) -> bool:
        """In place: someone may have the task open, and their annotation will name this prediction's id."""
        kept, *duplicates = task.prediction_ids
        stored = task.suggestions[-1]
        spans = [list(span.key) for span in suggestion.record.spans]
        has_moved = min(task.score or 0, UNQUEUED) != min(suggestion.score, UNQUEUED)
        outdated = has_moved or (stored["version"], stored["spans"]) != (version, spans)
        try:
            for duplicate in duplicates:  # Label Studio adds one when it opens a task that has an older version's
                self._client.call("DELETE", f"/predictions/{duplicate}/")
            if outdated:
                body = {"task": task.id, **self._config.prediction(*suggestion, version)}
                self._client.call("PATCH", f"/predictions/{kept}/", body)
        except LabelStudioError as error:
            if error.status not in (400, 404):  # one that is refused or gone must not hold up the others
                raise
            log.warning("Task %s: %s", task.id, error)
        return outdated or bool(duplicates)
