"""Label Studio's JSON: a list of tasks, whose annotations and predictions each hold a `result`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, BinaryIO

from geocore.bootstrap.provenance import checked, is_suggested
from geocore.errors import InputError
from geocore.formats.columns import text_columns, to_record
from geocore.formats.source import Source
from geocore.formats.values import ENCODER, parse_json
from geocore.records import Record, Span, Triple
from geocore.relations.types import SYMMETRIC

Result = list[dict[str, Any]]


def to_result(record: Record, control: str = "label", target: str = "text") -> Result:
    """`control` and `target` are the names of the configuration's <Labels> and <Text>."""
    result: Result = []
    for number, (start, end, label, score, _) in enumerate(record.spans):
        value = {"start": start, "end": end, "text": record.text[start:end], "labels": [label]}
        region = {"id": f"s{number}", "type": "labels", "from_name": control, "to_name": target, "value": value}
        result.append(region if score is None else region | {"score": score})
    # Label Studio drops a second arrow from one span to another, so a symmetric type joins any that the pair has.
    types = defaultdict[tuple[int, int], list[str]](list)
    for head, tail, label, *_ in sorted(record.relations, key=lambda relation: relation.label in SYMMETRIC):
        types[(tail, head) if label in SYMMETRIC and (tail, head) in types else (head, tail)].append(label)
    for (head, tail), labels in types.items():
        ends = {"from_id": f"s{head}", "to_id": f"s{tail}"}
        direction = "bi" if SYMMETRIC.issuperset(labels) else "right"
        result.append({"type": "relation", **ends, "direction": direction, "labels": labels})
    return result


def from_result(text: str, result: Any, origin: str, control: str | None = None) -> Record:
    """Spans in the order of the text. Other kinds of control, such as a comment box, are passed over."""
    try:
        regions = sorted(
            (
                (item["value"]["start"], item["value"]["end"], label, str(item.get("id")))
                for item in result
                if item["type"] == "labels" and control in (None, item["from_name"])
                for label in item["value"]["labels"] or [None]
            ),
        )
        # The same span drawn twice is one span.
        index = {key: number for number, key in enumerate(dict.fromkeys(region[:3] for region in regions))}
        place = {region[3]: index[region[:3]] for region in regions}
        others = {item.get("id") for item in result if item["type"] != "relation"}.difference(place)
        links = (i for i in result if i["type"] == "relation" and others.isdisjoint((i["from_id"], i["to_id"])))
        arrows = (arrow for link in links for arrow in _arrows(link, place))
        relations = [dict(zip(("head", "tail", "label"), arrow, strict=True)) for arrow in dict.fromkeys(arrows)]
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{origin}: a region is incomplete ({error!r}). Delete it and draw it again.") from error
    spans = [dict(zip(Span._fields, key, strict=False)) for key in index]
    return Record.from_dict({"text": text, "spans": spans, "relations": relations}, origin)


def _arrows(item: dict[str, Any], place: dict[str, int]) -> Iterator[tuple[int, int, str]]:
    """Flipping an arrow changes only its `direction`. One without a type says nothing that can be kept."""
    first, second, direction = place[item["from_id"]], place[item["to_id"]], item.get("direction")
    for label in item.get("labels") or ():
        if direction != "left":
            yield first, second, label
        if direction == "left" or (direction == "bi" and label not in SYMMETRIC):
            yield second, first, label


def settle(annotations: Sequence[tuple[Record, bool]]) -> Record | None:
    """The labels of a task, from its annotations and whether each is ground truth. None where there is no majority."""
    votes = [record for record, ground_truth in annotations if ground_truth] or [record for record, _ in annotations]

    def opinion(record: Record) -> tuple[frozenset[Span], frozenset[Triple]]:
        return frozenset(record.spans), frozenset(record.triples())

    counts = Counter(map(opinion, votes))
    return next((record for record in votes if 2 * counts[opinion(record)] > len(votes)), None)


def read(source: Source, columns: Sequence[str]) -> Iterator[Record]:
    """An export of tasks, or a plain list of records."""
    tasks = parse_json(source.text(), source.name)
    if not isinstance(tasks, list) or not all(isinstance(task, dict) for task in tasks):
        raise InputError(f"{source.name}: expected a list of tasks or records. If it has one a line, name it .jsonl.")
    for number, task in enumerate(tasks, 1):
        origin = f"{source.name}, task {task.get('id', number)}"
        data = task["data"] if isinstance(task.get("data"), dict) else task
        record = to_record(data, text_columns(columns, list(data), origin), origin)
        annotations = task.get("annotations") or [] if data is not task else []
        is_whole = isinstance(annotations, list) and all(isinstance(annotation, dict) for annotation in annotations)
        if not is_whole or (data is task and "annotation_id" in task and "spans" not in task):
            raise InputError(
                f"{origin}: the annotations are not whole. Export from Label Studio as JSON, not JSON-MIN."
            )
        submitted = [
            (from_result(record.text, annotation.get("result"), origin), bool(annotation.get("ground_truth")))
            for annotation in annotations
            if not annotation.get("was_cancelled")
        ]
        if submitted:
            if (labels := settle(submitted)) is None:
                raise InputError(f"{origin}: its annotations disagree, with no majority. Mark one as ground truth.")
            record = replace(checked(record), spans=labels.spans, relations=labels.relations)
        elif is_suggested(record) and isinstance(predictions := task.get("predictions"), list):
            for prediction in (prediction for prediction in predictions[:1] if isinstance(prediction, dict)):
                labels = from_result(record.text, prediction.get("result"), origin)
                record.spans, record.relations = labels.spans, labels.relations
        yield record


def to_task(record: Record) -> dict[str, Any]:
    task: dict[str, Any] = {"data": {"text": record.text, **record.extra}}
    if is_suggested(record):
        return task | {"predictions": [{"result": to_result(record)}]}
    return task | {"annotations": [{"result": to_result(record), "ground_truth": False}]} if record.spans else task


def write(records: Iterable[Record], file: BinaryIO) -> None:
    file.write(ENCODER.encode(list(map(to_task, records))))
