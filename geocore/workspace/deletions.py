"""Tells a mass deletion from an ordinary one, and holds it until a manager has it restored or confirms it."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, exists, func, select, update
from sqlalchemy.orm import Session

from geocore.errors import InputError
from geocore.workspace.campaign_tables import CampaignRow
from geocore.workspace.projects import SAMPLES, project_to_change
from geocore.workspace.tables import Annotation, ModelVersion, Project, Task, now

LOST, CONFIRMED = "lost", "confirmed"  # a row's `fate`: it awaits a decision, or it is to stay deleted
# A mass deletion takes, within the window, MANY tasks or annotations, or a SHARE of them that is at least FEWEST.
WINDOW, MANY, SHARE, FEWEST = timedelta(minutes=10), 100, 0.1, 10
PAUSED = "Retraining is paused after a mass deletion. See `geoanno deletions`."
# Clearing away samples, their labels and skips loses nobody's work.
WORK: dict[type[Task | Annotation], ColumnElement[bool]] = {
    Task: ~Task.batch.startswith(SAMPLES),
    Annotation: ~Annotation.skipped & ~exists().where(Task.key == Annotation.task_key, Task.batch.startswith(SAMPLES)),
}
INHERITED = ("base_model", "method", "live_version", "pinned", "trained_on", "policy", "accepted_batches", "is_ordered")


class Deletion(NamedTuple):
    """Of a whole project, if that has a `deleted_at`."""

    project: Project
    tasks: int
    annotations: int
    at: datetime  # when the last of it was noticed


def notice_deletions(session: Session, project_id: int) -> None:
    """Call it in the transaction that marks rows deleted, so that no training sees the gap without the pause."""
    since = now() - WINDOW
    for table, is_work in WORK.items():
        is_recent = (table.deleted_at >= since) & table.fate.is_distinct_from(CONFIRMED)
        counts = select(func.count().filter(is_recent), func.count().filter(table.deleted_at.is_(None)))
        gone, left = session.execute(counts.where(table.project_id == project_id, is_work)).one()
        if gone >= min(MANY, max(FEWEST, SHARE * (gone + left))):
            for lost in WORK:
                _change(session, lost, project_id, lost.deleted_at >= since, lost.fate.is_(None), fate=LOST)
            update_pause(session, project_id)
            return


def reclaim(session: Session, project_id: int, since: datetime) -> None:
    """Counts all that was deleted since then as lost, even if it was little, or was confirmed."""
    for table in WORK:
        _change(session, table, project_id, table.deleted_at >= since, fate=LOST)


def update_pause(session: Session, project_id: int) -> None:
    project = project_to_change(session, project_id)
    lost = exists().where(Annotation.project_id == project_id, Annotation.fate == LOST, WORK[Annotation])
    project.paused = bool(session.scalar(select(lost)))


def deletion_in(session: Session, project: Project) -> Deletion | None:
    """What `undelete` would bring back."""
    found = []
    for table, is_work in WORK.items():
        is_lost = (table.fate == LOST) | table.deleted_at.is_(None) if project.deleted_at else table.fate == LOST
        counts = select(func.count(), func.count().filter(is_work), func.max(table.deleted_at))
        found.append(session.execute(counts.where(table.project_id == project.id, is_lost)).one())
    (tasks, own_tasks, _), (_, annotations, _) = found
    times = list(filter(None, [project.deleted_at, *(last for *_, last in found)]))
    return Deletion(project, tasks, annotations, max(times)) if own_tasks or annotations else None


def waiting_deletions(session: Session) -> list[Deletion]:
    """The latest first."""
    undecided = select(Project).where(Project.fate.is_(None) | Project.deleted_at.is_(None))
    found = filter(None, (deletion_in(session, project) for project in session.scalars(undecided).all()))
    return sorted(found, key=lambda deletion: deletion.at, reverse=True)


def find_damaged(session: Session, name_or_id: str) -> Project:
    """Among deleted projects too. Of namesakes, the one with the latest deletion that awaits a decision."""
    projects: Sequence[Project] = session.scalars(select(Project).order_by(Project.id.desc())).all()
    for project in (*(deletion.project for deletion in waiting_deletions(session)), *projects):
        if name_or_id in (project.name, str(project.id)):
            return project
    raise InputError(f"There has never been a project {name_or_id!r}. `geoanno deletions` lists what can be restored.")


def confirm(session: Session, deletion: Deletion) -> None:
    """Only what the manager was shown: anything deleted since still waits. The mirror keeps its rows."""
    project = project_to_change(session, deletion.project.id)
    if deletion.project.deleted_at:
        project.fate = CONFIRMED
        return
    for table in WORK:
        _change(session, table, project.id, table.fate == LOST, table.deleted_at <= deletion.at, fate=CONFIRMED)
    update_pause(session, project.id)


def hand_over(session: Session, deleted_id: int, heir_id: int) -> None:
    """Gives a new, empty project all that a deleted one had. Its tasks and annotations arrive as lost."""
    deleted, heir = project_to_change(session, deleted_id), project_to_change(session, heir_id)
    for name in INHERITED:
        setattr(heir, name, getattr(deleted, name))
    heir.first_id = deleted.first_id or deleted.id
    _change(session, Task, deleted_id, is_open=False, staleness=0)
    for table in WORK:
        _change(session, table, deleted_id, table.deleted_at.is_(None), deleted_at=deleted.deleted_at, fate=LOST)
    for owned in Task, Annotation, ModelVersion, CampaignRow:
        session.execute(update(owned).filter_by(project_id=deleted_id).values(project_id=heir_id))
    update_pause(session, heir_id)


def _change(
    session: Session, table: type[Task | Annotation], project_id: int, *which: ColumnElement[bool], **values: Any
) -> None:
    if table is Annotation:  # readers see no difference, and revisions rise in order only from the mirror's thread
        values["revision"] = Annotation.revision
    change = update(table).where(table.project_id == project_id, *which).values(**values)
    session.execute(change, execution_options={"synchronize_session": False})
