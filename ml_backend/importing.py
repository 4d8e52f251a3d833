"""Puts records into Label Studio as tasks, and makes the shipped projects."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from importlib.resources import files

from sqlalchemy import select

from geocore.bootstrap.provenance import MARK, checked, is_suggested
from geocore.errors import InputError
from geocore.formats import Source, read_records
from geocore.formats.label_studio import to_result
from geocore.formats.values import as_json
from geocore.records import Record, add_columns, move_aside
from geocore.workspace import Workspace
from geocore.workspace.open_tasks import WEAK
from geocore.workspace.projects import SAMPLES, find_project
from geocore.workspace.tables import Project, Task
from ml_backend.client import Json, LabelStudioError, where
from ml_backend.label_config import SpanConfig, read_config
from ml_backend.running import Servers
from ml_backend.turns import CHUNK, turn

SHIPPED = {
    "delivery": "快递记录：姓名、电话、地址 · Names, phone numbers and addresses in delivery records",
    "address": "地址要素 · The 21 elements of an address",
    "place-names": "地名分类 · Names of organizations, living services, special places and villages",
    "geography": "地名及其空间关系 · Places, and the spatial relations between them",
    "outbreak": "病例报告中的地点 · Places in case reports",
}


def import_records(
    workspace: Workspace,
    project: str,
    records: Sequence[Record],
    name: str,
    as_annotations: bool = False,
    report: Callable[[str], None] = lambda message: None,
    servers: Servers | None = None,
) -> int:
    """Returns how many tasks were added, each with a pre-annotation or, `as_annotations`, its spans as submitted.

    A batch is known by its name and content. Importing it again adds only what an interrupted run left out.
    """
    servers = servers or Servers.find(workspace)
    servers.backend("/connect", {})
    with workspace.sessions() as session:
        found = find_project(session, project)
    config = read_config(found.label_config)
    assert config, "only projects that label text are mirrored"
    records = [record for record in records if record.text.strip()]
    content = json.dumps([record.to_dict() for record in records], default=str)
    batch = f"{name} #{hashlib.sha256(content.encode()).hexdigest()[:8]}"
    tasks = [_task(record, config, batch, as_annotations) for record in records]
    try:
        with turn(servers, found.id, "import") as add_tasks:
            if servers.label_studio.totals(found.id, where("data.batch", "equal", "String", batch))[0]:
                tasks = _missing(servers, found.id, batch, tasks)
            for start in range(0, len(tasks), CHUNK):
                chunk = tasks[start : start + CHUNK]
                if not as_annotations:
                    _pre_annotate(servers, found, chunk)
                add_tasks(chunk)
                report(f"{name}: {start + len(chunk):,} of {len(tasks):,}")
    except (LabelStudioError, InputError) as error:
        raise InputError(f"{name}: {error} Run the import again to go on where it stopped.") from error
    return len(tasks)


def _pre_annotate(servers: Servers, project: Project, tasks: list[Json]) -> None:
    predictions = servers.backend("/predict", {"project": project.id, "tasks": tasks})["results"]
    for task, prediction in zip(tasks, predictions, strict=True):
        task["predictions"] = [prediction] if prediction["result"] or project.base_model or project.live_version else []


def _missing(servers: Servers, project_id: int, batch: str, tasks: list[Json]) -> list[Json]:
    key = partial(json.dumps, sort_keys=True)
    servers.synchronise(project_id)
    with servers.workspace.sessions() as session:
        query = select(Task.data).filter_by(project_id=project_id, batch=batch, deleted_at=None)
        present = Counter(map(key, session.scalars(query)))
    missing = []
    for task in tasks:
        present[data := key(task["data"])] -= 1
        if present[data] < 0:
            missing.append(task)
    return missing


def _task(record: Record, config: SpanConfig, batch: str, as_annotation: bool) -> Json:
    if as_annotation and is_suggested(record):
        raise InputError(
            f"{record.origin}: these labels are the {record.extra[MARK]}'s, and nobody has checked them. "
            "Leave out --annotations, and they go in as predictions."
        )
    theirs = {key: value for key, value in checked(record).extra.items() if (key, value) != (config.field, record.text)}
    data = as_json({config.field: record.text, **add_columns(move_aside(theirs, [config.field]), {"batch": batch})})
    if not as_annotation:
        weak = [list(span.key) for span in record.spans if is_suggested(record)]
        return {"data": data | {WEAK: weak} if weak else data}
    if unknown := config.lacks(record):
        raise InputError(f"{record.origin}: the project has no label {', '.join(unknown)}. Add it in Label Studio.")
    result = to_result(record, config.control, config.target)
    return {"data": data, "annotations": [{"result": result, "ground_truth": False}]}


def create_shipped_projects(servers: Servers) -> None:
    """Each only once in a workspace, so that a project or a sample that someone deletes stays deleted."""
    for name, description in reversed(SHIPPED.items()):  # Label Studio lists the newest first
        marker = servers.workspace.label_studio / f"{name}.created"
        if marker.exists():
            continue
        if name not in (project["title"] for project in servers.label_studio.projects()):
            config = files("geocore.label_config").joinpath(f"{name}.xml").read_text(encoding="utf-8")
            servers.label_studio.call(
                "POST", "/projects/", {"title": name, "description": description, "label_config": config}
            )
        samples = list(
            read_records(Source(f"{name}.txt", files("geocore.data").joinpath(f"samples/{name}.txt").read_bytes()))
        )
        for record in samples:
            record.extra["sample"] = True
        import_records(servers.workspace, name, samples, SAMPLES, servers=servers)
        marker.touch()
