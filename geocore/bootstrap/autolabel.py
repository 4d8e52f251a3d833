"""Labels the records that name exactly one community of a dictionary (Ling, Xu and Wang, 2023, section 3.2)."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from geocore.bootstrap.dictionary import Dictionary
from geocore.bootstrap.fields import label_fields
from geocore.bootstrap.provenance import suggested
from geocore.bootstrap.words import fold
from geocore.errors import InputError
from geocore.records import Record, add_columns

DICTIONARY = "dictionary"
SEEN_KILOBYTES = 16_000  # of the texts' hashes in memory; the rest are in a temporary file


class Outcome(StrEnum):
    KEPT = "kept"
    NO_COMMUNITY = "no community"
    SEVERAL = "several communities"
    DUPLICATE = "duplicate"
    EMPTY = "empty"
    GARBLED = "garbled"


UNUSABLE = Outcome.DUPLICATE, Outcome.EMPTY, Outcome.GARBLED


class Screened(NamedTuple):
    record: Record
    is_repeat: bool

    @property
    def text(self) -> str:
        return self.record.text


def with_reason(outcome: Outcome, record: Record) -> Record:
    return replace(record, extra=add_columns(record.extra, {"reason": str(outcome), "origin": record.origin}))


def autolabel(records: Iterable[Record], dictionary: Dictionary) -> Iterator[tuple[Outcome, Record]]:
    """Every record, in order: with its labels if it is kept, and as it came if not. Texts are never changed."""
    return (label(screened, dictionary) for screened in screen(records))


def screen(records: Iterable[Record]) -> Iterator[Screened]:
    """Marks each text that has come before, whatever its spaces, width and case: all that depends on other records."""
    with closing(sqlite3.connect("", check_same_thread=False)) as seen:
        seen.executescript(f"PRAGMA cache_size = -{SEEN_KILOBYTES}; CREATE TABLE seen (hash INTEGER PRIMARY KEY)")
        add = seen.cursor().execute
        try:
            for record in records:
                key = hash("".join(fold(record.text).split()))
                yield Screened(record, not add("INSERT OR IGNORE INTO seen VALUES (?)", (key,)).rowcount)
        except sqlite3.OperationalError as error:
            raise InputError(
                f"The temporary file that finds duplicates cannot be written ({error}). Set TMPDIR to another folder."
            ) from error


def label(screened: Screened, dictionary: Dictionary) -> tuple[Outcome, Record]:
    record, is_repeat = screened
    plain = fold(record.text)
    if not any(map(str.isalnum, plain)):
        return Outcome.EMPTY, record
    if "\ufffd" in plain or "锟斤拷" in plain:  # what is left of text that was read in the wrong encoding
        return Outcome.GARBLED, record
    if is_repeat:
        return Outcome.DUPLICATE, record
    if len(communities := dictionary.find(plain)) == 1:
        return Outcome.KEPT, suggested(record, label_fields(plain, communities[0]), DICTIONARY)
    return Outcome.SEVERAL if communities else Outcome.NO_COMMUNITY, record
