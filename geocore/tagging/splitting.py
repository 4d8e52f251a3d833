"""Holding records back by a hash of their text, so that a text stays on its side whatever is added or repeated."""

import hashlib
from collections.abc import Iterable

from geocore.records import Record


def is_held_back(text: str, one_in: int, salt: str = "") -> bool:
    digest = hashlib.sha256((salt + "".join(text.split())).encode(errors="replace")).digest()
    return int.from_bytes(digest[:8]) % one_in == 0


def hold_back(records: Iterable[Record], one_in: int, salt: str = "") -> tuple[list[Record], list[Record]]:
    """The records to train on, and those held back."""
    sides: tuple[list[Record], list[Record]] = [], []
    for record in records:
        sides[is_held_back(record.text, one_in, salt)].append(record)
    return sides
