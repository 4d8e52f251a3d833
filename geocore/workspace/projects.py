"""Reads projects and their submitted labels from the mirror."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from geocore.errors import InputError
from geocore.formats.label_studio import settle
from geocore.records import Record, Relation, Span, add_columns, move_aside
from geocore.workspace.tables import Annotation, Project, Task


class Submission(NamedTuple):
    """An annotation that was neither skipped nor deleted."""

    task_id: int
    annotator: str
    record: Record
    ground_truth: bool
    problem: str | None
    suggestion: dict[str, Any] | None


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


def count_tasks(session: Session, project_id: int) -> tuple[int, int]:
    """How many there are, and how many of them are open."""
    counts = select(func.count(), func.count().filter(Task.is_open)).filter_by(project_id=project_id, deleted_at=None)
    return session.execute(counts).one()


def submissions(session: Session, project_id: int, task_ids: Collection[int] | None = None) -> list[Submission]:
    """In the order in which they were last saved. Drafts are never mirrored."""
    columns = "annotator", "spans", "relations", "ground_truth", "problem", "suggestion"
    query = (
        select(Task.text, Task.id, *(getattr(Annotation, column) for column in columns))
        .join_from(Annotation, Task)
        .where(Annotation.project_id == project_id, Annotation.deleted_at.is_(None), ~Annotation.skipped)
        .order_by(Annotation.updated_at, Annotation.id)
    )
    if task_ids is not None:
        query = query.where(Task.project_id == project_id, Task.id.in_(task_ids))
    found = []
    for text, task_id, annotator, spans, relations, *rest in session.execute(query):
        labels = [Span(*span) for span in spans], [Relation(*relation) for relation in relations]
        found.append(Submission(task_id, annotator, Record(text, *labels, origin=f"task {task_id}"), *rest))
    return found


def settled(submitted: Sequence[Submission]) -> dict[int, Submission]:
    """By task, the sound annotation that is ground truth or has a majority. A disputed task is left out."""
    by_task = defaultdict(list)
    for submission in submitted:
        if not submission.problem:
            by_task[submission.task_id].append(submission)
    chosen = {task_id: settle([(s.record, s.ground_truth) for s in rivals]) for task_id, rivals in by_task.items()}
    return {s.task_id: s for s in submitted if s.record is chosen.get(s.task_id)}


def labelled_records(session: Session, project_id: int) -> list[Record]:
    """What a project's models train on, in the order of its tasks."""
    return [submission.record for _, submission in sorted(settled(submissions(session, project_id)).items())]


def exported(session: Session, project_id: int, submitted: Sequence[Submission]) -> list[Record]:
    """Their records with the keys that were imported, and the task and annotator."""
    data = dict(session.execute(select(Task.id, Task.data).filter_by(project_id=project_id, deleted_at=None)).all())
    records = []
    for task_id, annotator, record, _, problem, _ in sorted(submitted, key=lambda submission: submission.task_id):
        theirs = {key: value for key, value in data[task_id].items() if (key, value) != ("text", record.text)}
        ours = {"task": task_id, "annotator": annotator} | ({"problem": problem} if problem else {})
        extra = add_columns(move_aside({"id": str(task_id)} | theirs, ("text", "spans", "relations")), ours)
        records.append(replace(record, extra=extra))
    return records
