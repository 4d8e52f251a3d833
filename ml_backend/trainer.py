"""Decides when a project is retrained, and runs each training in a worker process, one at a time."""

import logging
import os
import threading
import time
from dataclasses import dataclass

from sqlalchemy import update

from geocore.workspace import Workspace
from geocore.workspace.projects import labelled_records
from geocore.workspace.retraining import is_due
from geocore.workspace.tables import Project
from ml_backend.tether import spawn

log = logging.getLogger(__name__)
# Training starts when submissions pause, or after a while if they never do.
QUIET_SECONDS, LONGEST_WAIT = 4.0, 60.0
FIRST_RETRY, LAST_RETRY = 10.0, 3600.0


@dataclass
class _Wish:
    at: float
    latest: float


class Trainer(threading.Thread):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(name="trainer", daemon=True)
        self._workspace, self._lock = workspace, threading.Lock()
        self._wishes: dict[int, _Wish] = {}
        self._retries: dict[int, float] = {}
        self.training: int | None = None

    def request(self, project_id: int, delay: float = QUIET_SECONDS) -> None:
        now = time.monotonic()
        with self._lock:
            wish = self._wishes.setdefault(project_id, _Wish(now, now + max(delay, LONGEST_WAIT)))
            wish.latest = min(wish.latest, now + max(delay, LONGEST_WAIT) if delay else now)
            wish.at = min(now + delay, wish.latest)

    def run(self) -> None:
        while True:
            time.sleep(0.25)
            with self._lock:
                project_id = min(self._wishes, key=lambda key: self._wishes[key].at, default=None)
                if project_id is None or self._wishes[project_id].at > time.monotonic():
                    continue
                del self._wishes[project_id]
            try:
                self._train(project_id)
                self._retries.pop(project_id, None)
            except Exception:
                log.exception("Training project %s failed", project_id)
                self._retries[project_id] = min(2 * self._retries.get(project_id, FIRST_RETRY / 2), LAST_RETRY)
                self.request(project_id, self._retries[project_id])

    def _train(self, project_id: int) -> None:
        with self._workspace.sessions.begin() as session:
            project = session.get_one(Project, project_id)
            if project.deleted_at or project.served_version is None:
                return
            if not is_due(project, labelled_records(session, project_id)):
                project.failure = None  # the worker may have been killed after its verdict was saved
                return
        # One core is left for the annotators.
        threads = {"OMP_NUM_THREADS": str(min(max((os.cpu_count() or 1) - 1, 1), 4))}
        arguments, path = [str(self._workspace.folder), str(project_id)], self._workspace.logs / "training.log"
        with path.open("ab") as file, spawn("ml_backend.worker", arguments, os.environ | threads, file) as worker:
            self.training = project_id
            worker.wait()
            self.training = None
        if worker.returncode:
            failure = f"The worker ended with code {worker.returncode}. See {path}."
            with self._workspace.sessions.begin() as session:
                session.execute(update(Project).filter_by(id=project_id).values(failure=failure))
            raise ChildProcessError(failure)
