"""The value and unit of a distance, read from the text around its two places."""

import re
import unicodedata
from typing import Any

from geocore.records import Record, Relation

UNITS = {
    "公里": "km",
    "千米": "km",
    "km": "km",
    "米": "m",
    "m": "m",
    "海里": "nmi",
    "英里": "mi",
    "华里": "li",
    "里": "li",
}
REACH = 30  # characters on either side of the later place

_DIGITS = dict(zip("零一二三四五六七八九两", [*range(10), 2], strict=True))
_POWERS = {"十": 10, "百": 100, "千": 1000}
_NUMBER = r"\d+(?:[,，]\d{3})*(?:[.．]\d+)?万?|[零一二三四五六七八九两十百千万]+?"
_QUANTITY = re.compile(
    r"(?P<size>(?:海拔|高程|[长宽高深厚]度?|落差)[约达为仅]{0,2})?(?P<vague>[数几])?"
    rf"(?P<value>{_NUMBER})(?:\s?[～~至到—－-]\s?(?P<upper>{_NUMBER}))?[余多]?\s?(?P<unit>{'|'.join(UNITS)})(?![a-z²/])",
    re.IGNORECASE,
)
_HEIGHT = re.compile(r"[（(][\d.．]+米[）)]")  # after a peak's name


def measure(record: Record, relation: Relation) -> dict[str, Any] | None:
    """The figure nearest the later place, in its own clause if there is one. A range also has an `upper` end.

    A height or a length is no distance, and 数十公里 has no value.
    """
    first, later = sorted((record.spans[relation.head], record.spans[relation.tail]), key=lambda span: span.start)

    def remoteness(found: re.Match[str]) -> tuple[int, int]:
        between = record.text[min(found.end(), later.end) : max(found.start(), later.start)]
        return sum(map(between.count, "，；。、,;和与及")), len(between)

    quantities = [
        found
        for start, end in ((max(first.end, later.start - 4 * REACH), later.start), (later.end, later.end + REACH))
        for found in _QUANTITY.finditer(record.text, start, end)
        if not found["size"] and not _HEIGHT.match(record.text, max(found.start() - 1, 0))
    ]
    nearest = min(quantities, key=remoteness, default=None)
    if nearest is None or nearest["vague"]:
        return None
    upper = {"upper": _number(nearest["upper"])} if nearest["upper"] else {}
    return {"value": _number(nearest["value"]), **upper, "unit": UNITS[nearest["unit"].lower()]}


def _number(written: str) -> float:
    myriads, sign, rest = written.partition("万")
    if sign:
        value = (_number(myriads) or 1) * 10_000 + _number(rest)
    elif written[:1].isdigit():
        value = float(unicodedata.normalize("NFKC", written).replace(",", ""))
    else:
        value = digit = 0
        for character in written:
            if character in _POWERS:
                value, digit = value + (digit or 1) * _POWERS[character], 0
            else:
                digit = _DIGITS[character]
        value += digit
    return int(value) if value == int(value) else value
