"""Keeps a project's audit current, reading only the annotations that have changed since the last look."""

import threading
from collections import defaultdict
from functools import cache
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from geocore.quality.audit import Audit
from geocore.quality.submissions import LabelledTask, Submission
from geocore.workspace import Workspace
from geocore.workspace.projects import audit_of, select_annotations, to_submission
from geocore.workspace.tables import Annotation, Project


def current_audit(workspace: Workspace, project: Project) -> Audit:
    """All callers in a process share what has been read and worked out."""
    with workspace.sessions() as session:
        return _auditor(workspace.folder, project.id).audit(session, project)


def last_worked_on(session: Session) -> int | None:
    """The project whose annotations changed last."""
    return session.scalar(select(Annotation.project_id).order_by(Annotation.revision.desc()).limit(1))


@cache
def _auditor(folder: Path, project_id: int) -> "Auditor":
    return Auditor()


class Auditor:
    """Follows one project. Threads may share it."""

    def __init__(self) -> None:
        self._lock, self._revision = threading.Lock(), -1
        self._submissions: dict[int, dict[int, Submission]] = defaultdict(dict)  # by task, then by the mirror's key
        self._task_of: dict[int, int] = {}  # by key: a restored annotation's task has a new id
        self._tasks: dict[int, LabelledTask] = {}
        self._audit: Audit | None = None

    def audit(self, session: Session, project: Project) -> Audit:
        """The same object, with the figures that it already holds, for as long as nothing changes."""
        with self._lock:
            changed = self._read_changes(session, project.id)
            audit = audit_of(project, self._tasks)
            if changed or audit != self._audit or not self._audit:
                self._audit = audit
            return self._audit

    def _read_changes(self, session: Session, project_id: int) -> bool:
        query = select_annotations(project_id).where(Annotation.revision > self._revision)
        rows = session.execute(query.add_columns(Annotation.key, Annotation.revision, Annotation.deleted_at)).all()
        touched = set()
        for *columns, key, revision, deleted_at in rows:
            submission = to_submission(*columns)
            before, self._task_of[key] = self._task_of.get(key, submission.task_id), submission.task_id
            touched |= {before, submission.task_id}
            self._revision = max(self._revision, revision)
            self._submissions[before].pop(key, None)
            if not deleted_at:
                self._submissions[submission.task_id][key] = submission
        if touched:  # a new mapping, since a page may still be reading the old one
            tasks = self._tasks | {task: LabelledTask(list(self._submissions[task].values())) for task in touched}
            self._tasks = {task: tasks[task] for task in sorted(tasks) if tasks[task].submissions}
        return bool(touched)
