"""Sends what was deleted from the mirror back to Label Studio.

Each task and annotation carries its key in the mirror, which revives that row when it sees the copy. So whatever is
still lost is what is still to be sent, and a run that was killed is simply run again.
"""

import json
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import NAMESPACE_URL, uuid5

from sqlalchemy import select, update
from sqlalchemy.orm import Session, aliased

from geocore.errors import InputError
from geocore.workspace.deletions import CONFIRMED, LOST, deletion_in, hand_over, reclaim, update_pause
from geocore.workspace.locks import lock
from geocore.workspace.projects import project_to_change
from geocore.workspace.tables import Annotation, Project, Task
from ml_backend.client import RULING, Json, LabelStudioError
from ml_backend.mirror import RESTORED, last_seen
from ml_backend.running import Servers
from ml_backend.turns import CHUNK, turn

Accounts = Mapping[str, int]  # by email
ONE_IMPORT = timedelta(seconds=5)  # equal tasks that were made closer together than this are a file's repeated rows


class Restored(NamedTuple):
    project: int  # its id now
    tasks: int
    annotations: int
    redone: int  # annotations that were left out, because their authors have labelled those tasks again


def undelete(
    servers: Servers, project_id: int, since: datetime | None = None, report: Callable[[str], None] = lambda _: None
) -> Restored:
    """A deleted project or a mass deletion, and with `since` (UTC) all else that was deleted from then on."""
    try:
        with lock(servers.workspace, "undelete"):
            servers.backend("/connect", {})
            project_id = _living_project(servers, project_id)
            return _send_lost(servers, project_id, since, report)
    except LabelStudioError as error:
        raise InputError(f"{error} Restore again to go on where it stopped.") from error


def _living_project(servers: Servers, project_id: int) -> int:
    with servers.workspace.sessions() as session:
        project = session.get_one(Project, project_id)
        if not project.deleted_at:
            return project_id
        is_handed_over = project.restored_as and not deletion_in(session, project)
    if project.restored_as and is_handed_over:
        return _living_project(servers, project.restored_as)
    if _exists(servers, project_id):
        raise InputError(f"{project.name} is still in Label Studio. Give its interface <Labels> over a <Text> again.")
    heir = project.restored_as
    if not (heir and _exists(servers, heir)):
        heir = _create_heir(servers, project)
    servers.label_studio.call("PATCH", f"/projects/{heir}/", {"title": project.name})
    servers.synchronise(heir)
    with servers.workspace.sessions.begin() as session:
        hand_over(session, project_id, heir)
    return heir


def _exists(servers: Servers, project_id: int) -> bool:
    try:
        return bool(servers.label_studio.call("GET", f"/projects/{project_id}/", include="id"))
    except LabelStudioError as error:
        if error.status != 404:
            raise
        return False


def _create_heir(servers: Servers, project: Project) -> int:
    """Until its id is saved, it goes by a title that the next run would know."""
    title, call = f"restoring {project.id} of {project.deleted_at:%F %T}", servers.label_studio.call
    made = call("GET", "/projects/", title=title, include="id,created_at")["results"] or [
        call("POST", "/projects/", project.settings | {"title": title, "label_config": project.label_config})
    ]
    servers.workspace.follow(made[0]["id"], made[0]["created_at"])
    with servers.workspace.sessions.begin() as session:
        project_to_change(session, project.id).restored_as = made[0]["id"]
    return made[0]["id"]


def _send_lost(servers: Servers, project_id: int, since: datetime | None, report: Callable[[str], None]) -> Restored:
    sessions = servers.workspace.sessions
    with turn(servers, project_id, "import") as add_tasks:
        servers.synchronise(project_id)
        accounts = {user["email"]: user["id"] for user in servers.label_studio.call("GET", "/users/")}
        with sessions.begin() as session:
            if since:
                reclaim(session, project_id, since)
            _adopt_reimported(session, project_id)
            redone = _drop_redone(session, project_id)
            labelled = select(Annotation.task_key).filter_by(project_id=project_id, fate=LOST)
            affected = select(Task.key).filter_by(project_id=project_id).order_by(Task.created_at, Task.id)
            keys = session.scalars(affected.where((Task.fate == LOST) | Task.key.in_(labelled))).all()
        tasks = annotations = 0
        for start in range(0, len(keys), CHUNK):
            with sessions() as session:
                lost = _lost_annotations(session, keys[start : start + CHUNK])
                starred = select(Annotation.task_key).filter_by(deleted_at=None, ground_truth=True)
                settled = set(session.scalars(starred.where(Annotation.task_key.in_(keys[start : start + CHUNK]))))
            if gone := [_task(task, theirs, accounts) for task, theirs in lost.items() if task.deleted_at]:
                add_tasks(gone)
            for task, theirs in lost.items():
                for annotation in () if task.deleted_at else theirs:
                    _add_annotation(servers, task, annotation, accounts, task.key in settled)
            tasks, annotations = tasks + len(gone), annotations + sum(map(len, lost.values()))
            report(f"Restoring: {start + len(lost):,} of {len(keys):,} tasks")
        servers.synchronise(project_id)
        with sessions.begin() as session:
            update_pause(session, project_id)
    return Restored(project_id, tasks, annotations, redone)


def _adopt_reimported(session: Session, project_id: int) -> None:
    """Where someone has imported a lost task again, the new task stands for it, and gets its annotations."""
    tasks = select(Task).filter_by(project_id=project_id).order_by(Task.created_at, Task.key)
    if not (lost := session.scalars(tasks.filter_by(fate=LOST)).all()):
        return
    newer = tasks.where(Task.deleted_at.is_(None) | (Task.fate == LOST), Task.created_at > lost[0].created_at)
    twins: dict[str, list[Task]] = {}
    for task in session.scalars(newer):
        twins.setdefault(_content(task), []).append(task)
    for task in lost:  # oldest first, so a twin that is lost too passes on what it was given
        same = twins.get(_content(task), [])
        if (index := bisect_right(same, _earliest_reimport(task), key=lambda twin: twin.created_at)) < len(same):
            task.fate, twin = CONFIRMED, same.pop(index)
            session.execute(update(Annotation).filter_by(task_key=task.key, fate=LOST).values(task_key=twin.key))
            session.execute(
                update(Task).filter_by(project_id=project_id, original_key=task.key).values(original_key=twin.key)
            )


def _earliest_reimport(task: Task) -> datetime:
    """A twin from before this stood beside the task. `deleted_at` is only when the mirror noticed that it was gone."""
    return max(last_seen(task), min(task.created_at + ONE_IMPORT, task.deleted_at or task.created_at))


def _content(task: Task) -> str:
    """Label Studio names the batch of an upload anew each time, so that is left out."""
    return json.dumps({key: value for key, value in task.data.items() if key != "batch"}, sort_keys=True)


def _drop_redone(session: Session, project_id: int) -> int:
    """A task whose annotation is deleted is served again, and nobody should end up with two votes."""
    later = aliased(Annotation)
    is_living = later.deleted_at.is_(None) & (later.restored_at.is_(None) | (later.created_at > Annotation.deleted_at))
    was_lost_later = (later.fate == LOST) & (later.deleted_at > Annotation.deleted_at)
    redone = select(later.key).where(is_living | was_lost_later)
    redone = redone.filter_by(
        task_key=Annotation.task_key, annotator=Annotation.annotator, ruling=Annotation.ruling, skipped=False
    )
    lost = update(Annotation).filter_by(project_id=project_id, fate=LOST).values(fate=CONFIRMED)
    dropped = lost.where(redone.where(later.created_at > Annotation.created_at).exists()).returning(Annotation.key)
    return len(session.scalars(dropped, execution_options={"synchronize_session": False}).all())


def _lost_annotations(session: Session, keys: Sequence[int]) -> dict[Task, list[Annotation]]:
    """By task, in the order of `keys`, and oldest first."""
    tasks = {task.key: task for task in session.scalars(select(Task).where(Task.key.in_(keys)))}
    lost: dict[Task, list[Annotation]] = {tasks[key]: [] for key in keys}
    query = select(Annotation).filter_by(fate=LOST).where(Annotation.task_key.in_(keys))
    for annotation in session.scalars(query.order_by(Annotation.updated_at, Annotation.id)):
        lost[tasks[annotation.task_key]].append(annotation)
    return lost


def _task(task: Task, annotations: Sequence[Annotation], accounts: Accounts) -> Json:
    return {
        "data": ({"batch": task.batch} if task.batch else {}) | task.data,
        "meta": {RESTORED: task.key},
        # An import saves an annotation's `id` as its `import_id`.
        "annotations": [_annotation(annotation, accounts) | {"id": -annotation.key} for annotation in annotations],
    }


def _annotation(annotation: Annotation, accounts: Accounts) -> Json:
    """Where its author's account is gone, Label Studio credits ours, and only the mirror keeps the name."""
    author = {"completed_by": accounts[annotation.annotator]} if annotation.annotator in accounts else {}
    return author | {
        "result": annotation.result,
        "was_cancelled": annotation.skipped,
        "ground_truth": annotation.ground_truth,
        "lead_time": annotation.seconds,
    }


def _add_annotation(servers: Servers, task: Task, annotation: Annotation, accounts: Accounts, settled: bool) -> None:
    """To a task that is still there. If that has been `settled` since, the newer ground truth stands."""
    body = _annotation(annotation, accounts) | {
        "ground_truth": annotation.ground_truth and not settled,
        "last_action": RULING if annotation.ruling else None,
        "import_id": -annotation.key,
        "unique_id": str(uuid5(NAMESPACE_URL, f"{annotation.key} {annotation.deleted_at}")),
    }
    try:
        servers.label_studio.call("POST", f"/tasks/{task.id}/annotations/", body)
    except LabelStudioError as error:
        if error.status != 409:  # a run that was killed had sent it
            raise
