"""Reads a file's annotations as a project's are read: a fault in the labels is a finding, and stops nothing."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from geocore.errors import InputError
from geocore.formats import Source, jsonl, read_records
from geocore.formats.columns import text_columns, to_record
from geocore.formats.label_studio import from_result
from geocore.formats.values import parse_json
from geocore.quality.submissions import Submission
from geocore.records import Record

_FLAGS = ("ground_truth", "skipped", "sent_back", "ruling")
_UNTYPED = "geoanno_untyped_relations"


def read_submissions(path: str, columns: Sequence[str] = ()) -> list[Submission]:
    """Records with an `annotator` are rival annotations where they share a `task` or, without one, their text."""
    suffix, tasks, found = Path(path).suffix.lower(), dict[Any, int](), []
    reader = {".jsonl": _read_lines, ".json": _read_export}.get(suffix)
    records = reader(Source.open(path), columns) if reader else read_records(path, columns)
    for number, record in enumerate(records, 1):
        extra = record.extra
        extra.setdefault("id", str(number))
        annotator, seconds = str(extra.get("annotator") or ""), extra.get("lead_time")
        task = (str(extra.get("task")), record.text) if annotator else number
        flags: dict[str, Any] = {flag: str(extra.get(flag)).lower() in ("true", "1") for flag in _FLAGS}
        submission = Submission(
            tasks.setdefault(task, len(tasks) + 1),
            annotator,
            record,
            str(extra.get("batch") or Path(path).name),
            problem=str(extra["problem"]) if annotator and extra.get("problem") else None,
            untyped_relations=extra.pop(_UNTYPED, 0),
            seconds=seconds if isinstance(seconds, int | float) else None,
            created_at=_time(extra.get("created_at")),
            **flags,
        )
        try:
            record.check_no_overlap()
        except InputError as error:
            submission.problem = str(error)
        found.append(submission)
    if not any(submission.record.spans for submission in found):
        raise InputError(f"{path}: there are no spans in it. Give a file of labelled records, or a project's name.")
    return found


def count_untyped(result: Any) -> int:
    """The arrows in a Label Studio result that were drawn and given no type."""
    items = [item for item in result if isinstance(item, dict)] if isinstance(result, list) else []
    return sum(item.get("type") == "relation" and not item.get("labels") for item in items)


def _read_lines(source: Source, columns: Sequence[str]) -> Iterator[Record]:
    for origin, row in jsonl.read_rows(source):
        if isinstance(relations := row.get("relations"), list):
            typed = [relation for relation in relations if not isinstance(relation, dict) or relation.get("label")]
            row |= {"relations": typed, _UNTYPED: len(relations) - len(typed)}
        yield to_record(row, text_columns(columns, list(row), origin), origin)


def _read_export(source: Source, columns: Sequence[str]) -> Iterator[Record]:
    """Every annotation of a Label Studio export, where `read_records` gives one a task."""
    tasks = parse_json(source.text(), source.name)
    if not (isinstance(tasks, list) and all(map(_is_task, tasks))):
        yield from read_records(source, columns)
        return
    for number, task in enumerate(tasks, 1):
        origin = f"{source.name}, task {task.get('id', number)}"
        record = to_record(task["data"], text_columns(columns, list(task["data"]), origin), origin)
        for annotation in task.get("annotations", []):
            author, result = annotation.get("completed_by"), annotation.get("result") or []
            extra = {"id": str(task.get("id", number))} | record.extra | {"task": number}
            extra |= {key: annotation.get(key) for key in ("lead_time", "created_at", "ground_truth")}
            extra |= {"skipped": annotation.get("was_cancelled"), _UNTYPED: count_untyped(result)}
            extra["annotator"] = author.get("email") if isinstance(author, dict) else f"user {author}"
            try:
                yield replace(from_result(record.text, result, origin), extra=extra)
            except InputError as error:
                yield Record(record.text, extra=extra | {"problem": str(error)}, origin=origin)


def _is_task(task: Any) -> bool:
    annotations = task.get("annotations", []) if isinstance(task, dict) else None
    is_whole = isinstance(annotations, list) and all(isinstance(annotation, dict) for annotation in annotations)
    return is_whole and isinstance(task.get("data"), dict)


def _time(stamp: Any) -> datetime | None:
    with suppress(ValueError, TypeError, OverflowError):
        return datetime.fromisoformat(stamp).astimezone(UTC).replace(tzinfo=None)
    return None
