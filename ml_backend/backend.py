"""The backend behind either web server: it follows Label Studio's projects, and answers for them."""

import logging
import threading
import time
from collections import defaultdict, deque
from collections.abc import Sequence
from secrets import compare_digest

from sqlalchemy import update

from geocore.backup.snapshots import take_daily
from geocore.errors import InputError
from geocore.tagging.settings import RELATION_METHODS, WITH_AGG
from geocore.workspace import Workspace
from geocore.workspace.projects import list_projects
from geocore.workspace.tables import Project, Task, now
from geocore.workspace.versions import base_model_for
from ml_backend.attaching import Address, attach
from ml_backend.client import Json, LabelStudio, LabelStudioError
from ml_backend.label_config import SpanConfig, read_config
from ml_backend.project_loop import ProjectLoop
from ml_backend.trainer import Trainer
from ml_backend.unreachable import UnreachableError

log = logging.getLogger(__name__)
POLL_SECONDS = 2.0
MOST_REFUSALS = 5  # a busy backend can miss the one second that Label Studio gives it


class Backend:
    """With `uninvited` it attaches itself to every project that labels text. Without, only where someone adds it."""

    def __init__(self, workspace: Workspace, client: LabelStudio, address: Address, uninvited: bool = True) -> None:
        self._workspace, self._client, self.address, self._uninvited = workspace, client, address, uninvited
        self._loops: dict[int, ProjectLoop] = {}
        self._surveying = threading.Lock()
        self._plans: dict[int, tuple] = {}
        self._refusals = defaultdict[int, deque[UnreachableError]](lambda: deque(maxlen=MOST_REFUSALS))
        with workspace.sessions() as session:
            self._invited = {project.id for project in list_projects(session)}
        self.trainer = Trainer(workspace)

    def start(self) -> None:
        self.trainer.start()
        take_daily(self._workspace)
        threading.Thread(target=self._watch, name="projects", daemon=True).start()

    def admits(self, authorization: str | None, path: str) -> bool:
        good = [self.address.authorization, *([self.address.event_authorization] if path == "/webhook" else [])]
        return any(compare_digest((authorization or "").encode(), value.encode()) for value in good)

    def setup(self, project_id: int) -> str:
        """The version that is being served."""
        loop = self._loop(project_id)
        loop.before_a_task()
        return loop.suggester.version

    def predict(self, project_id: int, tasks: Sequence[Json], label_config: str | None = None) -> list[Json]:
        loop = self._loop(project_id)
        return loop.suggester.predictions(tasks, read_config(label_config or "") or loop.config)

    def notify(self, project_id: int, action: str) -> None:
        """An event only wakes the project's thread, which asks Label Studio what has happened."""
        if loop := self._loops.get(project_id):
            loop.wake(thorough=action in ("START_TRAINING", "TASKS_DELETED"))
            if action == "START_TRAINING":
                threading.Thread(target=self._train_now, args=[loop], daemon=True).start()

    def synchronise(self, project_id: int, seconds: float) -> bool:
        return self._loop(project_id).synchronise(seconds)

    def connect(self, seconds: float) -> None:
        """Waits until every project that there is has been attached."""
        self._survey()
        deadline = time.monotonic() + seconds
        for loop in list(self._loops.values()):
            while not loop.connected.wait(0.2) and time.monotonic() < deadline:
                if len(refusals := self._refusals[loop.project_id]) == MOST_REFUSALS and self._workspace.attachment:
                    raise refusals[-1]

    def _train_now(self, loop: ProjectLoop) -> None:
        loop.catch_up(60)
        with self._workspace.sessions.begin() as session:  # even if nothing has changed: it tries another seed
            session.execute(update(Project).filter_by(id=loop.project_id).values(trained_on=None))
        self.trainer.request(loop.project_id, delay=0)

    def _loop(self, project_id: int) -> ProjectLoop:
        if project_id not in self._loops:
            self._invited.add(project_id)
            self._survey()
        if project_id not in self._loops:
            raise InputError(
                f"There is no project {project_id} with <Labels> over a <Text>. Add them to its interface."
            )
        return self._loops[project_id]

    def _watch(self) -> None:
        said = None
        while True:
            try:
                self._survey()
                said = None
            except Exception as error:
                if str(error) != said:
                    log.warning("%s", said := str(error), exc_info=not isinstance(error, LabelStudioError))
            time.sleep(POLL_SECONDS)

    def _survey(self) -> None:
        """Gives each project its thread, and a new one when its configuration changes."""
        with self._surveying:
            listings = {listing["id"]: listing for listing in self._client.projects()}
            configs = {
                project_id: config
                for project_id, listing in listings.items()
                if (self._uninvited or project_id in self._invited)
                and (config := read_config(listing["label_config"] or ""))
            }
            retired = [loop for key, loop in self._loops.items() if configs.get(key) != loop.config]
            for loop in retired:
                loop.stop()
            with self._workspace.sessions.begin() as session:
                for project in list_projects(session):
                    if project.id not in configs:
                        project.deleted_at = now() if self._client.follows(project.id) else None
                        self._loops.pop(project.id, None)
            for project_id, config in configs.items():
                try:
                    self._follow(listings[project_id], config)
                except InputError as error:  # a damaged model holds up only its own project
                    log.warning("%s: %s", listings[project_id]["title"], error)

    def _follow(self, listing: Json, config: SpanConfig) -> None:
        with self._workspace.sessions.begin() as session:
            project = session.get(Project, listing["id"])
            if project is None:
                session.add(project := Project(id=listing["id"], label_config="", live_version=0))
            project.name, project.deleted_at, project.fate = listing["title"] or "", None, None
            if read_config(project.label_config) != config:
                project.labels, project.relation_types = list(config.labels), list(config.relation_types)
                project.base_model = project.base_model or base_model_for(config.labels)
                # Texts and annotations read differently now, so all are fetched again.
                session.execute(update(Task).filter_by(project_id=project.id).values(stamp=[]))
            if config.relation_types and (project.method or "").removesuffix(WITH_AGG) not in RELATION_METHODS:
                project.method = "pipeline"  # a tagger alone would learn nothing from the arrows
            project.label_config = listing["label_config"]
        loop = self._loops.get(project.id)
        if loop is None or not loop.is_alive():
            loop = ProjectLoop(self._workspace, self._client, listing, config, self._attach, self.trainer.request)
            self._loops[project.id] = loop
            loop.start()
        loop.listing = listing
        plan = config, project.method, project.pinned, project.policy, project.accepted_batches, loop.is_served
        if self._plans.get(project.id) != plan:
            self._plans[project.id] = plan  # no event tells of these, and there may be something to learn
            self.trainer.request(project.id)

    def _attach(self, listing: Json, version: str) -> bool:
        refusals = self._refusals[listing["id"]]
        try:
            is_served = attach(self._client, listing, self.address, version, self._uninvited)
        except UnreachableError as error:
            refusals.append(error)
            raise
        refusals.clear()
        return is_served
