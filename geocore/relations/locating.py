"""Which of a record's spans are the gazetteer's units."""

from geocore.places.gazetteer import Unit
from geocore.places.resolution import Resolution, Status
from geocore.places.resolver import Resolver
from geocore.records import Record


def locate(record: Record, resolver: Resolver) -> list[Unit | None]:
    """For each span, the unit of China that it names. Among namesakes, the one near a place that it is related to."""
    names = [record.text[span.start : span.end] if span.label == "ADM" else "" for span in record.spans]
    units = list(map(_named, resolver.resolve(names)))
    contexts: list[Unit | None] = [None] * len(names)
    for head, tail, *_ in record.relations:
        contexts[head], contexts[tail] = contexts[head] or units[tail], units[head] or contexts[tail]
    return [unit or _named(found) for unit, found in zip(units, resolver.resolve(names, contexts), strict=True)]


def _named(found: Resolution) -> Unit | None:
    """Only if the whole text is a name: 会稽郡 and 杭州湾 are no units."""
    return found.unit if found.status == Status.RESOLVED and not found.detail else None
