"""One thread a project: mirror, learn names, serve the live version and refresh predictions, round and round."""

import logging
import math
import threading
import time
from collections.abc import Callable, Collection
from dataclasses import replace

from sqlalchemy import update

from geocore.errors import InputError
from geocore.quality.submissions import settled
from geocore.tagging.names import Lesson, NameMemory
from geocore.workspace import Workspace
from geocore.workspace.projects import submissions
from geocore.workspace.tables import Project
from geocore.workspace.versions import live_model, version_name
from ml_backend.attaching import serve_by_score
from ml_backend.client import PAGE, Json, LabelStudio, LabelStudioError
from ml_backend.label_config import SpanConfig
from ml_backend.mirror import QUEUED, STALE, URGENT, Mirror
from ml_backend.refreshing import Refresher
from ml_backend.suggester import Suggester

log = logging.getLogger(__name__)
TICK_SECONDS, POLL_SECONDS = 0.5, 5.0
# How long a round may spend on the tasks that hold a new name, while an annotator waits for the next one.
URGENT_SECONDS, LONGEST_HOLD = 0.3, 2.0
# Label Studio saves a backend's whole entry whenever a task is opened, which can undo a change of title made meanwhile.
FIRST_RECHECK, LAST_RECHECK = 3.0, 60.0


class ProjectLoop(threading.Thread):
    def __init__(
        self,
        workspace: Workspace,
        client: LabelStudio,
        listing: Json,
        config: SpanConfig,
        attach: Callable[[Json, str], bool],
        on_relabelled: Callable[[int], None],
    ) -> None:
        super().__init__(name=f"project {listing['id']}", daemon=True)
        self.listing, self.config, self.project_id = listing, config, listing["id"]
        self._workspace, self._client, self._attach, self._on_relabelled = workspace, client, attach, on_relabelled
        self._mirror = Mirror(workspace, client, self.project_id, config)
        self._refresher = Refresher(workspace, client, self.project_id, config, self._mirror)
        self._changed, self.connected = threading.Condition(), threading.Event()
        self._asked, self._answered, self._next_poll = 1, 0, 0.0
        self._attached_as: tuple[str, str] | None = None
        self._recheck = self._recheck_at = self._own_calls = 0.0
        self._failing = self._stopped = self._paused = self.is_served = False
        self._names = NameMemory()
        self._learn(None)
        self.suggester = Suggester("", None, self._names)
        self._follow_live_version()

    def wake(self, thorough: bool = False) -> None:
        with self._changed:
            self._asked += 1
            if thorough:
                self._next_poll = 0.0
            self._changed.notify_all()

    def catch_up(self, seconds: float) -> bool:
        """Waits until the events so far have had their effect on the suggestions."""
        with self._changed:
            asked = self._asked
            return self._changed.wait_for(lambda: self._answered >= asked, seconds)

    def synchronise(self, seconds: float) -> bool:
        """Waits until the mirror is whole."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            was_behind = self._mirror.is_behind
            self.wake(thorough=True)
            if self.catch_up(deadline - time.monotonic()) and not (was_behind or self._mirror.is_behind):
                return True
        return False

    def before_a_task(self) -> None:
        """Label Studio calls /setup, and waits 3 s for it, before it reads a task's stored predictions.

        It also calls when we attach, and then this thread is the one that is waiting for the answer.
        """
        if self._own_calls > 0:
            self._own_calls -= 1
        elif not self._failing:
            self.catch_up(LONGEST_HOLD)

    def stop(self) -> None:
        self._stopped = True
        self.wake()
        self.join()

    def run(self) -> None:
        while not self._stopped:
            try:
                busy, self._failing = self._round(), False
            except Exception as error:
                expected = isinstance(error, LabelStudioError | InputError)
                log.warning("%s: %s", self.listing["title"], error, exc_info=not expected)
                busy, self._failing, self._next_poll = False, True, 0.0
                time.sleep(2 * TICK_SECONDS)
            with self._changed:
                self._changed.wait_for(lambda: self._asked > self._answered, 0 if busy else TICK_SECONDS)

    def _round(self) -> bool:
        """True if tasks are still waiting to be mirrored or refreshed."""
        with self._changed:
            asked, polling = self._asked, time.monotonic() >= self._next_poll
            if polling:
                self._next_poll = time.monotonic() + POLL_SECONDS
        project = self._follow_live_version()
        number = project.live_version
        if self._attached_as != (self.suggester.version, self.listing["model_version"]):
            self._connect(number, recheck=FIRST_RECHECK)
        elif time.monotonic() > self._recheck_at and asked == self._answered:
            self._connect(number, recheck=min(2 * self._recheck, LAST_RECHECK))
        if self.is_served and project.queue and not project.is_ordered:  # once, so that a manager can switch back
            serve_by_score(self._client, self.project_id)
            self._note(is_ordered=True)
        if polling or asked > self._answered:
            self._mirror.reconcile(count=polling)
        if relabelled := self._mirror.take_relabelled():
            self._on_relabelled(self.project_id)
            self._refresher.mark(self._learn(relabelled))
        if self._paused != project.paused:
            self._paused = project.paused
            self._on_relabelled(self.project_id)
        deadline = time.monotonic() + URGENT_SECONDS
        while self.is_served and self._refresher.step(self.suggester, URGENT) and time.monotonic() < deadline:
            pass
        with self._changed:
            self._answered = asked
            self._changed.notify_all()
        if self._mirror.backlog:
            self._mirror.work_off_backlog()
            return True
        return self.is_served and any(self._refresher.step(self.suggester, level) for level in (URGENT, QUEUED, STALE))

    def _follow_live_version(self) -> Project:
        with self._workspace.sessions() as session:
            project = session.get_one(Project, self.project_id)
        if self.suggester.version != (version := version_name(project.live_version)):
            suggester = Suggester(version, live_model(self._workspace, project), self._names)
            # Loads the model, before a request has to wait for it.
            suggester.predictions([{"data": {self.config.field: "北京"}}], self.config)
            self._refresher.mark()
            self.suggester = suggester
        if list(self.suggester.places) != project.queue:
            self._refresher.mark_queued({*self.suggester.places, *project.queue})
            self.suggester = replace(self.suggester, places={task: n for n, task in enumerate(project.queue)})
        return project

    def _note(self, **values: object) -> None:
        with self._workspace.sessions.begin() as session:
            session.execute(update(Project).filter_by(id=self.project_id).values(**values))

    def _connect(self, number: int, recheck: float) -> None:
        # A change makes Label Studio call /setup several times. A check that changes nothing makes it call once.
        listing, self._own_calls = self.listing, math.inf if recheck == FIRST_RECHECK else 1
        try:
            is_served = self._attach(listing, self.suggester.version)
        finally:
            self._own_calls = 0
        self._attached_as = self.suggester.version, listing["model_version"]
        self._note(served_version=number if is_served else None)
        self.is_served, self._recheck, self._recheck_at = is_served, recheck, time.monotonic() + recheck
        self.connected.set()

    def _learn(self, task_ids: Collection[int] | None) -> set[str]:
        with self._workspace.sessions() as session:
            few = task_ids if task_ids and len(task_ids) <= PAGE else None
            labelled = settled(submissions(session, self.project_id, few))
        lessons: dict[int, Lesson | None] = dict.fromkeys(set(task_ids or ()) - labelled.keys())
        for task_id, submission in labelled.items():
            suggested = submission.suggestion["spans"] if submission.suggestion else []
            lessons[task_id] = Lesson(submission.record, set(map(tuple, suggested)))
        return self._names.learn(lessons)
