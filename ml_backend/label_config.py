"""What a project's labelling configuration says about its spans and relations."""

from functools import lru_cache
from typing import Any, NamedTuple

from lxml import etree

from geocore.formats.label_studio import to_result
from geocore.records import Record


class SpanConfig(NamedTuple):
    control: str  # the name of the <Labels>
    target: str  # the name of the <Text>
    field: str  # the key of a task's data that holds the text
    labels: tuple[str, ...]
    relation_types: tuple[str, ...] = ()

    def text_of(self, data: dict[str, Any]) -> str:
        # Label Studio files a plain text upload under $undefined$ when it does not yet know the key.
        text = data.get(self.field, data.get("$undefined$"))
        # PostgreSQL cannot store NUL in text. Its stand-in keeps the offsets.
        return "" if text is None or isinstance(text, list | dict) else str(text).replace("\0", "\ufffd")

    def lacks(self, record: Record) -> list[str]:
        """The record's labels and relation types that the project does not offer."""
        labels, types = ({part.label for part in parts} for parts in (record.spans, record.relations))
        return sorted(labels.difference(self.labels) | types.difference(self.relation_types))

    def prediction(self, record: Record, score: float, version: str) -> dict[str, Any]:
        return {"result": to_result(record, self.control, self.target), "score": score, "model_version": version}


@lru_cache(maxsize=256)
def read_config(xml: str) -> SpanConfig | None:
    """The first <Labels> over a <Text>. None if the project labels something else."""
    try:
        root = etree.fromstring(xml.encode(), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError:
        return None
    fields = {
        text.get("name"): text.get("value")[1:]
        for text in root.iter("Text")
        if text.get("value", "").startswith("$") and text.get("valueType", "text").lower() != "url"
    }
    types = tuple(filter(None, (relation.get("value") for relation in root.iter("Relation"))))
    for control in root.iter("Labels"):
        # A result holds a label's alias where it has one.
        labels = tuple(filter(None, (label.get("alias") or label.get("value") for label in control.iter("Label"))))
        if labels and (target := control.get("toName")) in fields:
            return SpanConfig(control.get("name"), target, fields[target], labels, types)
    return None
