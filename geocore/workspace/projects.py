"""Reads projects and their submitted labels from the mirror."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields, replace
from functools import lru_cache
from itertools import starmap
from typing import Any

from sqlalchemy import Select, func, select, update
from sqlalchemy.orm import Session

from geocore.errors import InputError
from geocore.quality.audit import Audit
from geocore.quality.policy import Policy
from geocore.quality.submissions import LabelledTask, Submission, by_task
from geocore.records import Record, Relation, Span, add_columns, move_aside
from geocore.workspace.tables import Annotation, Project, Task

OWN_KEYS = "geoanno_"  # starts the keys of a task's data that are ours, and no part of the user's record
SAMPLES = "虚构样例 invented samples"  # starts the name of the shipped batches
_span = lru_cache(maxsize=2**16)(Span)  # the same few thousand recur, and sharing them saves time and memory


def list_projects(session: Session) -> Sequence[Project]:
    return session.scalars(select(Project).where(Project.deleted_at.is_(None)).order_by(Project.id)).all()


def project_keys(projects: Sequence[Project]) -> dict[str, Project]:
    """Each project by its name. Titles can repeat in Label Studio, so later namesakes carry their id."""
    keys: dict[str, Project] = {}
    for project in projects:
        keys[f"{project.name} #{project.id}" if project.name in keys else project.name] = project
    return keys


def find_project(session: Session, name_or_id: str) -> Project:
    keys = project_keys(list_projects(session))
    project = keys.get(name_or_id) or next((p for p in keys.values() if str(p.id) == name_or_id), None)
    if project is None:
        raise InputError(f"There is no project {name_or_id!r}. The projects are: {', '.join(keys) or 'none yet'}.")
    return project


def project_to_change(session: Session, project_id: int) -> Project:
    """Others who change it wait until this transaction ends. A write locks on SQLite too, unlike FOR UPDATE."""
    session.execute(update(Project).filter_by(id=project_id).values(name=Project.name))
    return session.get_one(Project, project_id, populate_existing=True)


def count_tasks(session: Session, project_id: int) -> tuple[int, int]:
    """How many there are, and how many of them are open."""
    counts = select(func.count(), func.count().filter(Task.is_open)).filter_by(project_id=project_id, deleted_at=None)
    return session.execute(counts).one()


def select_annotations(project_id: int) -> Select:
    """The arguments of `to_submission`, in the order in which annotations were last saved. Drafts are not mirrored."""
    rest = (getattr(Annotation, field.name) for field in fields(Submission)[4:])
    columns = Task.id, Annotation.annotator, Task.text, Annotation.spans, Annotation.relations, Task.batch, *rest
    query = select(*columns).join_from(Annotation, Task).where(Annotation.project_id == project_id)
    return query.order_by(Annotation.updated_at, Annotation.id)


def to_submission(task_id: int, annotator: str, text: str, spans: list, relations: list, *rest: Any) -> Submission:
    labels = list(starmap(_span, spans)), list(starmap(Relation, relations))
    return Submission(task_id, annotator, Record(text, *labels, origin=f"task {task_id}"), *rest)


def submissions(session: Session, project_id: int, task_ids: Collection[int] | None = None) -> list[Submission]:
    """The annotations that were neither skipped nor deleted."""
    query = select_annotations(project_id).where(Annotation.deleted_at.is_(None), ~Annotation.skipped)
    if task_ids is not None:
        query = query.where(Task.project_id == project_id, Task.id.in_(task_ids))
    return list(starmap(to_submission, session.execute(query)))


def audit_of(project: Project, tasks: Mapping[int, LabelledTask]) -> Audit:
    return Audit(tasks, project.labels, Policy.of(project.labels, project.policy), project.accepted_batches)


def training_set(session: Session, project_id: int) -> list[Submission]:
    """What a project's models train on, in the order of its tasks: see `Audit.training`."""
    tasks = dict(sorted(by_task(submissions(session, project_id)).items()))
    return audit_of(session.get_one(Project, project_id), tasks).training


def labelled_records(session: Session, project_id: int) -> list[Record]:
    return [submission.record for submission in training_set(session, project_id)]


def exported(session: Session, project_id: int, submitted: Sequence[Submission]) -> list[Record]:
    """Their records with the keys that were imported, and the task and annotator."""
    data = dict(session.execute(select(Task.id, Task.data).filter_by(project_id=project_id, deleted_at=None)).all())
    records = []
    for submission in sorted(submitted, key=lambda submission: submission.task_id):
        task_id, record = submission.task_id, submission.record
        theirs = {
            key: value
            for key, value in data[task_id].items()
            if (key, value) != ("text", record.text) and not key.startswith(OWN_KEYS)
        }
        marks = {name: getattr(submission, name) for name in ("problem", "ground_truth", "ruling", "sent_back")}
        ours = {"task": task_id, "annotator": submission.annotator} | {k: mark for k, mark in marks.items() if mark}
        extra = add_columns(move_aside({"id": str(task_id)} | theirs, ("text", "spans", "relations")), ours)
        records.append(replace(record, extra=extra))
    return records
