"""Reads back the mentions that `geoanno sites` wrote, perhaps after someone has edited them."""

from collections.abc import Mapping
from typing import Any, NoReturn

import pandas as pd

from geocore.errors import InputError
from geocore.formats import Source, jsonl, table
from geocore.formats.columns import fold
from geocore.places.coordinates import read_lon_lat
from geocore.places.gazetteer import load_gazetteer
from geocore.places.resolver import load_resolver
from geocore.sites.dates import whole_date
from geocore.sites.ledger import AREAS, POINT, area_columns
from geocore.sites.masking import mask, without_door
from geocore.sites.shapes import Role

_NEEDED = ("mention", "role", "province")
_COLUMNS = [
    *("report", "case", "role", "status", "date", "until", "day", "site_id", "site", "is_named", "precision"),
    *("lon", "lat", "clause", "masked_clause", *AREAS),
]


def read_mentions(source: Source) -> pd.DataFrame:
    if source.extension in table.EXTENSIONS:
        read = table.read_table(source, ["mention"])
        named = ({fold(name).replace(" ", "_"): cell for name, cell in row.items()} for row in read.rows)
        rows = list(zip(map(source.at, read.lines), named, strict=True))
    else:
        rows = list(jsonl.read_rows(source))
    # The names decide, not the code: they are what a person corrects.
    places = ["".join(str(row.get(level) or "") for level in ("province", "city", "district")) for _, row in rows]
    names, codes = list(set(places)), load_gazetteer().codes
    numbers = load_resolver().resolve(names).unit_numbers.tolist()
    areas = {
        name: area_columns(codes[number] if number >= 0 else None) for name, number in zip(names, numbers, strict=True)
    }
    mentions = [
        _mention(row, origin, place) | dict(zip(AREAS, areas[place], strict=True))
        for (origin, row), place in zip(rows, places, strict=True)
    ]
    return pd.DataFrame(mentions, columns=_COLUMNS, dtype=object).astype({"is_named": bool})


def _mention(row: Mapping[str, Any], origin: str, place: str) -> dict[str, Any]:
    if missing := [name for name in _NEEDED if name not in row]:
        raise InputError(f"{origin}: there is no {missing[0]!r}. Give a file that `geoanno sites` wrote.")
    cells: dict[str, Any] = {
        name: None if row.get(name) in (None, "") else str(row[name]).strip()
        for name in (*_COLUMNS, "mention", "detail")
    }
    cells["role"] = cells["role"] and fold(cells["role"])
    if cells["role"] not in tuple(Role):
        raise InputError(f"{origin}: {cells['role']!r} is not a role. Write one of {', '.join(Role)}.")
    if cells["precision"] == POINT:
        if not (position := read_lon_lat(cells["lon"], cells["lat"])):
            raise InputError(f"{origin}: a point needs a lon and a lat in China. Give them, or change its precision.")
        cells["lon"], cells["lat"] = position
    for name in ("date", "until", "day"):
        if cells[name] and not cells[name].startswith("--"):
            cells[name] = whole_date(cells[name]) or _not_a_date(cells[name], origin)
    mention, clause = cells["mention"] or "", cells["clause"] or ""
    is_home = cells["role"] == Role.RESIDENCE and cells["case"]
    site = cells["site"] or without_door(mask(mention, [(0, len(mention))] if is_home else []))
    homes = [(start, start + len(mention))] if is_home and (start := clause.find(mention)) >= 0 else []
    return cells | {
        "site": site,
        "site_id": cells["site_id"] or place + site,
        "is_named": (cells["is_named"] or "true").lower() in ("true", "1"),
        "day": cells["date"] or cells["day"],
        "masked_clause": cells["masked_clause"] or mask(clause, homes),
    }


def _not_a_date(cell: str, origin: str) -> NoReturn:
    raise InputError(f"{origin}: {cell!r} is not a date. Write it as 2020-01-28.")
