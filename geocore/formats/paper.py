"""Paper 002's JSON: records with `entities`, whose `indices` include the end, and `relations` between their ids."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, BinaryIO

import msgspec

from geocore.errors import InputError
from geocore.formats.columns import text_columns, to_record
from geocore.formats.source import Source
from geocore.formats.values import ENCODER, parse_json
from geocore.records import Record, add_columns
from geocore.relations.types import FAMILY_OF

EXTENSION = ".paper.json"
_ENTITY_KEYS = ("entityId", "content", "indices")
_RELATION_KEYS = ("relationId", "subjectId", "subject", "objectId", "object", "relationType")


def is_in(source: Source) -> bool:
    """By two keys that only this format has."""
    head = source.head()
    return '"entityId"' in head and '"indices"' in head


def read(source: Source, columns: Sequence[str]) -> Iterator[Record]:
    for origin, row in _objects(source):
        try:
            plain = _as_record(row, origin)
        except InputError:
            raise
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise InputError(
                f'{origin}: the record is incomplete ({error!r}). It needs "text"; an entity needs "entityId", "label" '
                'and two whole "indices"; and a relation needs "relationType" and the ids of two of these entities.'
            ) from error
        yield to_record(plain, text_columns(columns, list(plain), origin), origin)


def _objects(source: Source) -> Iterator[tuple[str, Any]]:
    """A list, one object, or an object a line."""
    lines = [(source.at(number), line) for number, line in enumerate(source.lines(), 1) if line.strip()]
    if lines and lines[0][1].lstrip().startswith("{") and lines[0][1].rstrip().endswith("}"):
        return ((origin, parse_json(line, origin)) for origin, line in lines)
    whole = parse_json(source.text(), source.name)
    rows = whole if isinstance(whole, list) else [whole]
    return ((f"{source.name}, record {number}", row) for number, row in enumerate(rows, 1))


def _as_record(row: Mapping[str, Any], origin: str) -> dict[str, Any]:
    text, entities = row["text"], sorted(row.get("entities") or (), key=lambda entity: entity["indices"])
    spans, numbers = [], {entity["entityId"]: number for number, entity in enumerate(entities)}
    if len(numbers) < len(entities):
        raise InputError(f'{origin}: two entities have the same "entityId". Give each its own.')
    for entity in entities:
        first, last = entity["indices"]
        if (found := text[first : last + 1]) != entity.get("content", found):
            raise InputError(
                f"{origin}: the indices [{first}, {last}] give {found!r}, not {entity['content']!r}. "
                "They count characters from 0, and include the last."
            )
        spans.append(_without(entity, _ENTITY_KEYS) | {"start": first, "end": last + 1})
    relations = [
        _without(relation, _RELATION_KEYS)
        | {"head": numbers[relation["subjectId"]], "tail": numbers[relation["objectId"]]}
        | {"label": _type(relation["relationType"])}
        for relation in row.get("relations") or ()
    ]
    ours = ({"id": row["_id"]} if "_id" in row else {}) | {"spans": spans, "relations": relations}
    return add_columns(_without(row, ("_id", "entities", "relations")), ours)


def _type(written: str) -> str:
    """The paper also writes Contains, touches and south west."""
    plain = re.sub(r"[\s_-]", "", written.lower())
    return next(
        (label for label in (plain, plain.removesuffix("es"), plain.removesuffix("s")) if label in FAMILY_OF), written
    )


def _without(row: Mapping[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    return {key: value for key, value in row.items() if key not in keys}


def write(records: Iterable[Record], file: BinaryIO) -> None:
    rows = [_as_paper(record, number) for number, record in enumerate(records, 1)]
    file.write(msgspec.json.format(ENCODER.encode(rows), indent=1))


def _as_paper(record: Record, number: int) -> dict[str, Any]:
    row, names = record.to_dict(), [record.text[span.start : span.end] for span in record.spans]
    entities = [
        {"entityId": f"E{index}", "content": names[index], "indices": [span["start"], span["end"] - 1]}
        | _without(span, ("start", "end", *_ENTITY_KEYS))
        for index, span in enumerate(row["spans"])
    ]
    relations = [
        {"relationId": f"R{index}", "subjectId": f"E{link['head']}", "subject": names[link["head"]]}
        | {"objectId": f"E{link['tail']}", "object": names[link["tail"]], "relationType": link["label"]}
        | _without(link, ("head", "tail", "label", *_RELATION_KEYS))
        for index, link in enumerate(row.get("relations", ()))
    ]
    ours = {"_id": row.get("id", f"J{number}"), "text": record.text, "entities": entities, "relations": relations}
    return add_columns(_without(row, ("id", "text", "spans", "relations")), ours)
