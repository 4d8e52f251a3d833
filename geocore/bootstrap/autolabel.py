"""Labels the records that name exactly one community of a dictionary (Ling, Xu and Wang, 2023, section 3.2)."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import StrEnum

from geocore.bootstrap.dictionary import Dictionary
from geocore.bootstrap.fields import label_fields
from geocore.bootstrap.provenance import suggested
from geocore.bootstrap.words import fold
from geocore.records import Record, add_columns

DICTIONARY = "dictionary"


class Outcome(StrEnum):
    KEPT = "kept"
    NO_COMMUNITY = "no community"
    SEVERAL = "several communities"
    DUPLICATE = "duplicate"
    EMPTY = "empty"
    GARBLED = "garbled"


UNUSABLE = Outcome.DUPLICATE, Outcome.EMPTY, Outcome.GARBLED


def with_reason(outcome: Outcome, record: Record) -> Record:
    return replace(record, extra=add_columns(record.extra, {"reason": str(outcome), "origin": record.origin}))


def autolabel(records: Iterable[Record], dictionary: Dictionary) -> Iterator[tuple[Outcome, Record]]:
    """Every record, in order: with its labels if it is kept, and as it came if not. Texts are never changed."""
    seen = set[int]()
    for record in records:
        plain = fold(record.text)
        key = hash("".join(plain.split()))
        if not any(map(str.isalnum, plain)):
            yield Outcome.EMPTY, record
        elif "\ufffd" in plain or "锟斤拷" in plain:  # what is left of text that was read in the wrong encoding
            yield Outcome.GARBLED, record
        elif key in seen:
            yield Outcome.DUPLICATE, record
        elif len(communities := dictionary.find(plain)) == 1:
            yield Outcome.KEPT, suggested(record, label_fields(plain, communities[0]), DICTIONARY)
        else:
            yield Outcome.SEVERAL if communities else Outcome.NO_COMMUNITY, record
        seen.add(key)
