"""Splits what follows the divisions into village, road, number, estate, building and room, by their last words."""

import re
from typing import NamedTuple

from geocore.places.gazetteer import load_language


class Parts(NamedTuple):
    village: str | None = None
    road: str | None = None
    number: str | None = None
    estate: str | None = None
    building: str | None = None
    room: str | None = None


def split_detail(detail: str) -> Parts:
    return Parts()
