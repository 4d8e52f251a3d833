"""Relations that a model finds and the gazetteer lacks: a new name, inside a unit that is known."""

import re
from collections.abc import Iterable, Iterator
from itertools import combinations

from geocore.errors import InputError
from geocore.places.additions import tidy
from geocore.places.gazetteer import Unit
from geocore.places.naming import Level
from geocore.places.resolver import Resolver
from geocore.places.review import Proposal
from geocore.records import Record
from geocore.relations.locating import locate
from geocore.relations.triples import sentences_of
from geocore.tagging.model import Model, load_model

HOLDING = {"contains", *map("-".join, combinations([*(level.name.lower() for level in Level), "village"], 2))}
SITES = ("ADM", "POI", "MONUMENT", "FACILITY")  # rivers, ranges and railways do not stay in one unit
_TOWNSHIP = re.compile(".{2,}(?:[镇乡]|街道|苏木)")


def find_relations(records: list[Record], model: Model) -> list[Record]:
    """The shipped tagger finds the spans of records that have none: one taught by a gazetteer knows only its names."""
    if HOLDING.isdisjoint(model.relation_types):
        raise InputError(f"{model.folder} does not find what lies in what. Train one on the output of self-annotate.")
    if bare := [record for record in records if not record.spans]:
        for record, tagged in zip(bare, load_model("geography").tag(record.text for record in bare), strict=True):
            record.spans = tagged.spans
    return model.relate(records)


def propose(records: Iterable[Record], resolver: Resolver) -> list[Proposal]:
    """One for each name and parent, with its most confident sentence; the most confident first."""
    found = sorted((each for record in records for each in _proposals(record, resolver)), key=lambda each: each.score)
    return sorted({each.key: each for each in found}.values(), key=lambda each: each.score, reverse=True)


def _proposals(record: Record, resolver: Resolver) -> Iterator[Proposal]:
    held = [link for link in record.relations if link.label in HOLDING and record.spans[link.tail].label in SITES]
    if not held:
        return
    units, sentences = locate(record, resolver), sentences_of(record)
    for head, tail, _, score, _ in held:
        parent, span = units[head], record.spans[tail]
        name = tidy(record.text[span.start : span.end])
        # A province is too wide to be worth knowing, and a name of two characters would match all over the country.
        is_useful = parent and (parent.level > Level.PROVINCE or parent.at(Level.CITY)) and len(name) > 2
        if parent and is_useful and name.isalnum() and not _is_known(name, parent, resolver):
            kind = "unit" if parent.level == Level.DISTRICT and _TOWNSHIP.fullmatch(name) else "zone"
            yield Proposal(
                name, kind, parent.code, parent.path, f"{1 if score is None else score:.2f}", sentences[tail]
            )


def _is_known(name: str, parent: Unit, resolver: Resolver) -> bool:
    """Whether the whole name means something inside the parent, or is that of a county or more, anywhere."""
    written = parent.path + name
    inside, alone = resolver.resolve([written, name])
    return any(
        evidence.end == len(written) and evidence.start <= len(parent.path) and parent in evidence.unit.chain
        for evidence in inside.evidence
    ) or any(
        evidence.end - evidence.start == len(name) and evidence.name.level < Level.TOWNSHIP
        for evidence in alone.evidence
    )
