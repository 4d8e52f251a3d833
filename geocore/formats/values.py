"""A cell's value to and from JSON, and as text."""

import json
from datetime import date, time
from enum import Enum
from typing import Any

import msgspec

from geocore.errors import InputError
from geocore.formats.limits import NESTING


def plain(value: Any) -> Any:
    """What NumPy, pandas or an enumeration holds, as one of Python's own types. Anything else becomes text."""
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, date | time):
        return value.isoformat()
    return value.tolist() if hasattr(value, "tolist") else str(value)


ENCODER = msgspec.json.Encoder(enc_hook=plain, decimal_format="number")
_decode = msgspec.json.Decoder().decode


def as_json(value: Any) -> Any:
    """`value` in the types that JSON has."""
    return _decode(ENCODER.encode(value))


def as_text(value: Any) -> str | None:
    if value is None or value != value:  # only NaN differs from itself
        return None
    if isinstance(value, list | tuple | dict):
        return ENCODER.encode(value).decode()
    return as_json(value) if isinstance(value, bytes) else str(value)


def parse_json(text: str, origin: str) -> Any:
    try:
        try:
            value = _decode(text)
        except msgspec.DecodeError:
            value = json.loads(text)  # takes the NaN that Python writes, and says better what is wrong
            ENCODER.encode(value)  # half a surrogate pair could never be written out again
        if len(text) > 2 * NESTING and text.count("[") + text.count("{") > NESTING:
            _check_nesting(value)
    except ValueError as error:
        raise InputError(f"{origin}: this is not valid JSON ({error}). Fix it or remove it.") from error
    except RecursionError as error:
        raise InputError(f"{origin}: the JSON is nested more than {NESTING} deep. Flatten it.") from error
    return value


def _check_nesting(value: Any) -> None:
    level = [value]
    for _ in range(NESTING + 1):
        level = [item.values() if type(item) is dict else item for item in level if type(item) in (dict, list)]
        if not level:
            return
        level = [item for items in level for item in items]
    raise RecursionError
