"""Keeps the workspace's copy of one project equal to Label Studio's. Nothing else adds or revives its rows."""

import heapq
from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta
from itertools import compress
from typing import Any, TypeVar

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from geocore.errors import InputError
from geocore.formats.label_studio import from_result
from geocore.quality.files import count_untyped
from geocore.quality.submissions import Mode
from geocore.records import Record
from geocore.workspace import Workspace
from geocore.workspace.deletions import notice_deletions
from geocore.workspace.tables import NEXT_REVISION, Annotation, Project, Task, now
from geocore.workspace.versions import PREFIX
from ml_backend.client import PAGE, RULING, STAMP, Json, LabelStudio, where
from ml_backend.label_config import SpanConfig
from ml_backend.serving import mode_of, returned_record

# A change is stamped a moment before it is committed, so each look goes back a little.
LOOK_BACK = timedelta(seconds=3)
SUGGESTIONS_KEPT = 5
FRESH, STALE, QUEUED, URGENT = range(4)
# A restored task has its key under this name in its `meta`. An annotation has its key, negated, as its `import_id`.
RESTORED = "geoanno_restored"
SETTINGS = (
    *("description", "color", "expert_instruction", "show_instruction", "show_skip_button", "enable_empty_annotation"),
    *("maximum_annotations", "overlap_cohort_percentage", "show_overlap_first", "sampling", "skip_queue"),
)
Row = TypeVar("Row", Task, Annotation)


class Mirror:
    def __init__(self, workspace: Workspace, client: LabelStudio, project_id: int, config: SpanConfig) -> None:
        self._sessions, self._client, self._project_id, self._config = workspace.sessions, client, project_id, config
        self._since: datetime | None = None
        self._relabelled: set[int] = set()
        self._uncounted = self._sought = 0
        self.backlog: set[int] = set()
        with self._sessions() as session:
            present = select(Task.id, Task.stamp).filter_by(project_id=project_id, deleted_at=None)
            self._stamps = dict(session.execute(present).all())

    @property
    def is_behind(self) -> bool:
        return bool(self.backlog) or self._uncounted != self._sought

    def take_relabelled(self) -> set[int]:
        """The tasks whose annotations have changed since this was last asked."""
        taken, self._relabelled = self._relabelled, set()
        return taken

    def reconcile(self, count: bool = True) -> None:
        """Fetches what changed, except that new tasks with no annotations wait in the `backlog`.

        Deletions and a change of overlap leave no stamp, so with `count` the totals are compared as well, once the
        backlog is empty.
        """
        for _ in range(2):  # people are working, so totals that differ once may only have moved on
            self._fetch_changes()
            if not count:
                return
            annotations = self._fetch_project()
            if self.backlog:
                return
            if self._totals_match():
                return self._seek_uncounted(annotations)
        self._since, self._uncounted = None, self._sought
        self._fetch_changes()

    def _fetch_project(self) -> int:
        """Keeps its settings. Returns how many annotations it has, by a real count, unlike the tasks' totals."""
        wanted = ",".join([*SETTINGS, "total_annotations_number"])
        found = self._client.call("GET", f"/projects/{self._project_id}/", include=wanted)
        with self._sessions.begin() as session:
            session.get_one(Project, self._project_id).settings = {key: found[key] for key in SETTINGS}
        return found["total_annotations_number"]

    def _seek_uncounted(self, annotations: int) -> None:
        """A crash between saving an annotation and stamping its task hides it. Only reading every task finds it."""
        with self._sessions() as session:
            mirrored = select(func.count(Annotation.key)).filter_by(project_id=self._project_id, deleted_at=None)
            uncounted = annotations - session.execute(mirrored.filter_by(skipped=False)).scalar_one()
        if not uncounted:
            self._sought = 0
        elif uncounted == self._uncounted != self._sought:  # seen once, it may be a request that is under way
            self.backlog.update(self._stamps)
            self._sought = uncounted
        self._uncounted = uncounted

    def _totals_match(self) -> bool:
        labelled, annotations, predictions = (sum(s[i] for s in self._stamps.values() if s) for i in (1, 2, 3))
        if self._client.totals(self._project_id) != (len(self._stamps), annotations, predictions):
            return False
        is_labelled = where("is_labeled", "equal", "Boolean", True)
        return not annotations or self._client.totals(self._project_id, is_labelled)[0] == labelled

    def _fetch_changes(self) -> None:
        stamps, asked = self._client.stamps(self._project_id, self._since)
        changed = [task for task, stamp in stamps.items() if stamp != self._stamps.get(task)]
        self.backlog.update(task for task in changed if task not in self._stamps and not stamps[task][2])
        self.fetch([task for task in changed if task in self._stamps or stamps[task][2]])
        self.work_off_backlog()
        if self._since is None:
            self._mark_deleted([task for task in self._stamps if task not in stamps])
        self._since = asked - LOOK_BACK

    def work_off_backlog(self) -> None:
        """A little at a time, so that a large import does not keep the next submission waiting."""
        self.fetch(heapq.nsmallest(PAGE // 2, self.backlog))

    def fetch(self, ids: Sequence[int]) -> None:
        missing = set(ids)
        for tasks in self._client.tasks(self._project_id, ids):
            with self._sessions.begin() as session:
                self._store(session, tasks)
            self._stamps |= {task["id"]: _stamp(task) for task in tasks}
            missing.difference_update(task["id"] for task in tasks)
        self._mark_deleted(list(missing))
        self.backlog.difference_update(ids)

    def _mark_deleted(self, ids: list[int]) -> None:
        for start in range(0, len(ids), PAGE):
            with self._sessions.begin() as session:
                self._retire(session, self._living(session, ids[start : start + PAGE]))
                notice_deletions(session, self._project_id)
            for task in ids[start : start + PAGE]:
                self._stamps.pop(task, None)

    def _living(self, session: Session, ids: list[int]) -> Sequence[Task]:
        query = select(Task).filter_by(project_id=self._project_id, deleted_at=None).where(Task.id.in_(ids))
        return session.scalars(query).all()

    def _retire(self, session: Session, tasks: Collection[Task]) -> None:
        for task in tasks:
            task.deleted_at, task.is_open, task.staleness = now(), False, FRESH
            self._mark_original(session, task, sent_back=False)
        alive = update(Annotation).filter_by(deleted_at=None).where(Annotation.task_key.in_([t.key for t in tasks]))
        session.execute(alive.values(deleted_at=now()))
        self._relabelled.update(task.id for task in tasks)

    def _mark_original(self, session: Session, copy: Task, sent_back: bool) -> None:
        """A task's annotations count as sent back for as long as the copy that was queued for them exists."""
        if not copy.original_key and (returned := returned_record(copy.text, copy.data)):
            named = select(Task.key).filter_by(project_id=self._project_id, id=returned.extra["task"], text=copy.text)
            copy.original_key = session.scalar(named.where(Task.key != copy.key).order_by(Task.key.desc()).limit(1))
        if copy.original_key:
            theirs = update(Annotation).filter_by(task_key=copy.original_key).values(sent_back=sent_back)
            earlier = theirs.where(Annotation.created_at <= copy.created_at)
            session.execute(earlier, execution_options={"synchronize_session": False})
            self._relabelled.add(session.get_one(Task, copy.original_key).id)

    def _store(self, session: Session, tasks: list[Json]) -> None:
        known = {row.identity: row for row in self._living(session, [task["id"] for task in tasks])}
        are_new = [_identity(task) not in known for task in tasks]
        rows = [self._store_task(session, known.pop(_identity(task), None), task) for task in tasks]
        self._retire(session, known.values())  # their ids now belong to other tasks
        session.flush()
        ids = {row.key: row.id for row in rows}
        query = select(Annotation).filter_by(deleted_at=None).where(Annotation.task_key.in_(ids))
        annotations = {row.identity: row for row in session.scalars(query)}
        for row, task in zip(rows, tasks, strict=True):
            for annotation in task["annotations"]:
                self._store_annotation(session, annotations.pop(_identity(annotation), None), row, annotation)
        noticed = now()
        for gone in annotations.values():
            gone.deleted_at = noticed
        touched = (row for row in (*session.new, *session.dirty) if isinstance(row, Annotation))
        self._relabelled.update(ids[row.task_key] for row in touched if session.is_modified(row))
        for row in compress(rows, are_new):
            self._mark_original(session, row, sent_back=True)
        if known or annotations:
            notice_deletions(session, self._project_id)

    def _revive(self, session: Session, table: type[Row], key: object, copy: Json, **alike: object) -> Row | None:
        """The deleted row that this is the restored copy of. It keeps its author, its time and what was suggested."""
        if not isinstance(key, int) or not 0 < key < 2**31:
            return None
        deleted = select(table).filter_by(key=key, project_id=self._project_id, **alike)
        with session.no_autoflush:  # `_store` tells what has changed by what is still to be flushed
            row = session.scalar(deleted.where(table.deleted_at.is_not(None)))
        if row:
            row.id, row.restored_at = _identity(copy)
            row.deleted_at = row.fate = None
        return row

    def _store_task(self, session: Session, row: Task | None, task: Json) -> Task:
        text = self._config.text_of(task["data"])
        if row is None and isinstance(task["meta"], dict):
            row = self._revive(session, Task, task["meta"].get(RESTORED), task, text=text)
        if row is None:
            row = Task(id=task["id"], created_at=_time(task["created_at"]), project_id=self._project_id)
            row.suggestions, row.staleness = [], FRESH
            session.add(row)
        batch = str(task["data"].get("batch") or task["file_upload"] or "").replace("\0", "")
        if row.key and (text, batch) != (row.text, row.batch):
            session.execute(update(Annotation).filter_by(task_key=row.key).values(revision=NEXT_REVISION))
            self._relabelled.add(row.id)
        row.text, row.batch, row.data, row.is_open = text, batch, task["data"], not task["is_labeled"]
        row.stamp = _stamp(task)
        row.staleness = max(row.staleness, STALE) if row.is_open else FRESH
        ours = [p for p in task["predictions"] if (p["model_version"] or "").startswith(PREFIX)]
        ours.sort(key=lambda prediction: prediction["id"], reverse=True)
        row.prediction_ids = [prediction["id"] for prediction in ours]
        if ours:
            row.score = ours[0]["score"]
            record, mode = self._read(row, ours[0]["result"])[0], mode_of(row.text, row.data)
            mode = Mode.ASSISTED if mode == Mode.BLIND and record.spans else mode  # what was shown decides
            latest = {"version": ours[0]["model_version"], "mode": mode, **_labels(record)}
            if not row.suggestions or any(row.suggestions[-1][key] != value for key, value in latest.items()):
                row.suggestions = [*row.suggestions, {"since": ours[0]["updated_at"], **latest}][-SUGGESTIONS_KEPT:]
        return row

    def _store_annotation(self, session: Session, row: Annotation | None, task: Task, annotation: Json) -> None:
        row = row or self._revive(session, Annotation, -(annotation["import_id"] or 0), annotation, task_key=task.key)
        if row is None:
            row = Annotation(id=annotation["id"], project_id=self._project_id, task_key=task.key)
            row.created_at = _time(annotation["created_at"])
            row.suggestion = _shown(task.suggestions, row.created_at, annotation["lead_time"] or 0)
            session.add(row)
        record, row.problem = self._read(task, annotation["result"])
        row.spans, row.relations = _labels(record).values()
        row.untyped_relations = count_untyped(annotation["result"])
        row.result, row.seconds = annotation["result"] or [], annotation["lead_time"]
        row.skipped, row.ground_truth = annotation["was_cancelled"], annotation["ground_truth"]
        row.updated_at = _time(annotation["updated_at"])
        if not row.restored_at:  # an import drops the mark of a ruling, and an author whose account is gone
            row.annotator = self._client.email(annotation["completed_by"], row.annotator)
            row.ruling = annotation["last_action"] == RULING

    def _read(self, task: Task, result: Any) -> tuple[Record, str | None]:
        """As much as can be read, and what keeps it out of training."""
        record = Record(task.text)
        try:
            record = from_result(task.text, result or [], f"Task {task.id}", self._config.control)
            record.check_no_overlap()
        except InputError as error:
            return record, str(error)
        if unknown := self._config.lacks(record):
            return record, f"Task {task.id}: the project has no label {', '.join(unknown)}. Choose another."
        return record, None


def last_seen(task: Task) -> datetime:
    """The latest time at which it is known to have been in Label Studio, by that server's clock."""
    stamps = [*task.stamp[:1], *(suggestion["since"] for suggestion in task.suggestions)]
    return max([task.created_at, *map(_time, filter(None, stamps))])


def _labels(record: Record) -> dict[str, list[Any]]:
    return {"spans": [list(s.key) for s in record.spans], "relations": [list(r[:3]) for r in record.relations]}


def _stamp(task: Json) -> list[Any]:
    """Label Studio unstars the last ground truth after it has stamped the task, so with two it is looked at again."""
    is_settled = sum(annotation["ground_truth"] for annotation in task["annotations"]) < 2
    return [task[field] if is_settled or field != "updated_at" else None for field in STAMP]


def _identity(row: Json) -> tuple[int, datetime]:
    return row["id"], _time(row["created_at"])


def _time(stamp: str) -> datetime:
    return datetime.fromisoformat(stamp).astimezone(UTC).replace(tzinfo=None)


def _shown(suggestions: list[Json], submitted: datetime, seconds: float) -> Json | None:
    """The suggestion that was stored when the task was opened: it may have been refreshed since."""
    earlier = [suggestion for suggestion in suggestions if _time(suggestion["since"]) <= submitted]
    on_opening = [s for s in earlier if (submitted - _time(s["since"])).total_seconds() >= seconds]
    return on_opening[-1] if on_opening else earlier[0] if earlier else None
