"""A project's open tasks: the weak labels that they came with, and which of them to serve next."""

import random
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from geocore.bootstrap.selection import choose
from geocore.errors import InputError
from geocore.records import Record, Span
from geocore.tagging.model import Model
from geocore.workspace.projects import OWN_KEYS
from geocore.workspace.tables import Task

WEAK = f"{OWN_KEYS}weak_labels"  # in a task's data: [start, end, label] from a dictionary or a model
QUEUE_LENGTH = 200  # more than a team labels between two retrainings


class OpenTask(NamedTuple):
    id: int
    text: str
    data: dict[str, Any]


def open_tasks(session: Session, project_id: int) -> list[OpenTask]:
    query = select(Task.id, Task.text, Task.data).filter_by(project_id=project_id, is_open=True).order_by(Task.id)
    return list(map(OpenTask._make, session.execute(query)))


def weak_spans(text: str, data: Mapping[str, Any], labels: Collection[str]) -> list[Span]:
    with suppress(InputError, TypeError):  # anyone can edit a task's data
        spans = [dict(zip(Span._fields, key, strict=False)) for key in data.get(WEAK, ())]
        record = Record.from_dict({"text": text, "spans": spans})
        record.check_no_overlap()
        return [span for span in record.spans if span.label in labels]
    return []


def weak_records(tasks: Sequence[OpenTask], labels: Collection[str]) -> list[Record]:
    """Shuffled, so that the first few are a fair sample."""
    records = [Record(text, spans) for _, text, data in tasks if (spans := weak_spans(text, data, labels))]
    return random.Random(0).sample(records, len(records))


def choose_queue(model: Model, tasks: Sequence[OpenTask], labelled: Sequence[Record]) -> list[int]:
    chosen = choose(model, [task.text for task in tasks], [record.text for record in labelled], QUEUE_LENGTH)
    return [tasks[index].id for index in chosen]
