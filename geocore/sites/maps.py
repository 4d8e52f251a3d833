"""A map as one HTML page that needs no network. Python counts and shapes; data/web/sitemap.js only draws."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, cast

import folium
import numpy as np
import pandas as pd
import shapely
from branca.element import Element, Figure

from geocore.places.boundaries import load_boundaries
from geocore.sites.divisions import address_of, parts_of, unit_of
from geocore.sites.ledger import AREAS, POINT
from geocore.sites.tables import SITE_ROLES, Filters, in_order, select, tally, total

COUNTRY = ""
GRID = 10_000  # outlines are sent as steps of 1/GRID degree, about 10 m
MOST_SITES, MOST_CLAUSES = 12_000, 16_000  # in one file, which keeps it under 5 MB


@dataclass(frozen=True)
class Look:
    language: str = "en"
    tiles: bool = False  # OpenStreetMap's, which tells its servers what part of the map is being looked at
    masked: bool = True
    note: str = ""
    measure: str | None = None  # "cases" or "sites"; by default cases, unless some are unknown


def whole_map(mentions: pd.DataFrame, look: Look) -> str:
    """Every level, a layer for each role, and a time slider."""
    layers = {role.value: select(mentions, Filters([role.value])) for role in SITE_ROLES}
    layers = {role: chosen for role, chosen in layers.items() if len(chosen)} or {"residence": mentions[:0]}
    days = in_order({day for chosen in layers.values() for day in chosen["day"].dropna()})
    occupied = {code for chosen in layers.values() for column in AREAS for code in chosen[column].unique()}
    share = {role: len(chosen) / max(1, sum(map(len, layers.values()))) for role, chosen in layers.items()}
    data = {
        "start": common_area(next(iter(layers.values()))),
        "days": days,
        "areas": _areas(sorted(occupied | {COUNTRY})),
        "layers": [
            {"roles": [role], "counts": _counts(chosen, range(len(AREAS) + 1), days)}
            | _sites(chosen, look, share[role], days)
            for role, chosen in layers.items()
        ],
    }
    return _page(data, look)


def area_map(chosen: pd.DataFrame, filters: Filters, look: Look, placing: bool = False) -> str:
    """One area, for a page that does the drilling: the map posts clicks to the window that holds it."""
    area, depth = filters.area or COUNTRY, len(address_of(filters.area).areas)
    layer = {"roles": list(filters.roles), "counts": _counts(chosen, {max(depth - 1, 0), depth}, [])}
    pinned = chosen[chosen["precision"] == POINT]
    data = {"start": area, "days": [], "areas": _areas([area]), "layers": [layer | _sites(pinned, look, 0.2, [])]}
    return _page(data | {"embedded": True, "placing": placing}, look)


def route_map(stops: pd.DataFrame, look: Look) -> str:
    """A case's numbered stops, as `route_of` gives them."""
    placed = stops[stops["lon"].notna()]
    columns = placed[["number", "lon", "lat", "precision", "masked_clause" if look.masked else "clause"]]
    route = [
        {"number": number, "at": [lat, lon], "exact": precision == POINT, "clause": clause}
        for number, lon, lat, precision, clause in columns.itertuples(index=False)
    ]
    area, layer = common_area(placed), {"roles": [], "counts": {COUNTRY: [0, 0, False]}, "sites": []}
    return _page(
        {"start": area, "days": [], "areas": _areas([area]), "layers": [layer], "embedded": True, "route": route}, look
    )


def common_area(mentions: pd.DataFrame) -> str:
    """The smallest area that holds them all."""
    area = COUNTRY
    for column in AREAS[:2]:
        codes = mentions[column][mentions[AREAS[0]] != ""].unique()
        if len(codes) != 1 or not codes[0]:
            break
        area = codes[0]
    return area


def _counts(mentions: pd.DataFrame, depths: Sequence[int] | set[int], days: list[str]) -> dict[str, Any]:
    """By area, and by AREA? for what lies in none of its parts: the count, then when each site and case came."""
    counts = {COUNTRY: [*total(mentions), *_arrivals(mentions.assign(key=COUNTRY), days).get(COUNTRY, ())]}
    for depth in (depth for depth in depths if depth < len(AREAS)):
        inside = mentions[mentions[AREAS[depth - 1]] != ""] if depth else mentions
        parents = inside[AREAS[depth - 1]] if depth else COUNTRY
        keyed = inside[["site_id", "is_named", "case", "day"]].assign(
            key=inside[AREAS[depth]].where(inside[AREAS[depth]] != "", parents + "?")
        )
        arrivals = _arrivals(keyed, days)
        counts |= {key: [*count, *arrivals.get(key, ())] for key, count in tally(keyed, ["key"]).items()}
    return counts


def _arrivals(keyed: pd.DataFrame, days: list[str]) -> dict[str, list[list[int]]]:
    """For sites and for cases: a day's number, how many were first seen on it, the next day's number…"""
    arrivals: dict[str, list[list[int]]] = defaultdict(lambda: [[], []])
    if days:
        dated = keyed.assign(day=keyed["day"].map({day: number for number, day in enumerate(days)})).dropna(
            subset="day"
        )
        for slot, (rows, column) in enumerate([(dated[dated["is_named"]], "site_id"), (dated, "case")]):
            firsts = rows.groupby(["key", column])["day"].min().reset_index()
            for (key, day), count in firsts.groupby(["key", "day"]).size().items():
                arrivals[key][slot] += [int(day), count]
    return arrivals


def _sites(mentions: pd.DataFrame, look: Look, share: float, days: list[str]) -> dict[str, Any]:
    """The sites with the most cases, each with as many of its clauses as the file has room for."""
    counts = tally(mentions, ["site_id"])
    ranked = sorted(counts, key=lambda site: -counts[site].cases)[: int(MOST_SITES * share) + 500]
    mentions = mentions[mentions["site_id"].isin(ranked)]
    turn = mentions.groupby("site_id", sort=False).cumcount()
    room = int((turn.value_counts().sort_index().cumsum() <= MOST_CLAUSES * share + 500).sum())
    numbers = {day: number for number, day in enumerate(days)}
    sites: dict[str, list[Any]] = {}
    clause = "masked_clause" if look.masked else "clause"
    columns = [
        "site_id",
        "site",
        "is_named",
        *AREAS,
        "precision",
        "lon",
        "lat",
        "day",
        "date",
        "case",
        "report",
        clause,
    ]
    for site, name, is_named, *areas, precision, lon, lat, day, date, case, report, words in zip(
        *(mentions[c] for c in columns), strict=True
    ):
        if site not in sites:
            area = next(filter(None, reversed(areas)), COUNTRY)
            pin = [lat, lon] if precision == POINT else None
            sites[site] = [name if is_named else None, area, pin, counts[site].shown_cases, None, 0, []]
        entry = sites[site]
        if day in numbers and (entry[4] is None or numbers[day] < entry[4]):
            entry[4] = numbers[day]
        entry[5] += 1
        if entry[5] <= max(room, 1):
            entry[6].append([words, date, case or report])
    return {"sites": [sites[site] for site in ranked], "unlisted": len(counts) - len(ranked)}


def _areas(opened: Sequence[str]) -> dict[str, Any]:
    """Each area that can be opened, its parts, and the names above it."""
    areas: dict[str, Any] = {COUNTRY: {"name": None, "parent": None}}
    for code in opened:
        for unit in (*(unit_of(code).chain if code else ()), *parts_of(code or None)):
            areas.setdefault(unit.code, {"name": unit.name, "parent": unit.parent.code if unit.parent else COUNTRY})
    for code in opened:
        drawn = load_boundaries().drawn_as(unit_of(code)).code if code else COUNTRY
        areas[code] |= {"parts": [unit.code for unit in parts_of(code or None)], "drawn": drawn}
        for shown in filter(None, [drawn, *areas[code]["parts"]]):
            areas[shown] |= _outline(shown)
    if COUNTRY in opened:
        areas[COUNTRY]["lines"] = [
            _steps(line) for lines in load_boundaries().national_lines for line in shapely.get_parts(lines)
        ]
    return areas


@cache
def _outline(code: str) -> dict[str, Any]:
    """Polygons of rings. Simplifying keeps every island, however small."""
    shape = load_boundaries().shapes.get(code)
    if shape is None:
        return {}
    simpler = shape.simplify(min(shape.area**0.5 / 110, 0.015))
    lon, lat = load_boundaries().inner_point(unit_of(code))
    polygons = [[_steps(ring) for ring in shapely.get_rings(part)] for part in shapely.get_parts(simpler)]
    return {"outline": polygons, "middle": [round(lat, 3), round(lon, 3)]}


def _steps(line: shapely.Geometry) -> list[int]:
    return np.diff(np.rint(shapely.get_coordinates(line) * GRID).astype(int), axis=0, prepend=0).ravel().tolist()


class _Verbatim(Element):
    """Folium would read a plain element's text as a template, and run a report's {{ braces }}."""

    def __init__(self, content: str) -> None:
        super().__init__()
        self._content = content

    def render(self, **kwargs: Any) -> str:
        return self._content


def _page(data: dict[str, Any], look: Look) -> str:
    chart = folium.Map(tiles="OpenStreetMap" if look.tiles else None, zoom_snap=0.1, zoom_animation=False, max_zoom=17)
    chart.default_js, chart.default_css, chart.glyphicons_css = [], [], ""
    for element in (chart, *chart._children.values()):
        element._id = "sites"  # the same data then gives the same page, which a browser need not load again
    data |= {"language": look.language, "note": look.note, "tiles": look.tiles, "measure": look.measure, "grid": GRID}
    payload = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    images = "data: https://tile.openstreetmap.org" if look.tiles else "data:"
    policy = f"default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src {images}"
    page = cast(Figure, chart.get_root())
    page.title = "GeoAnno"
    page.header.add_child(_Verbatim(f'<meta http-equiv="Content-Security-Policy" content="{policy}">{_assets()}'))
    page.html.add_child(_Verbatim(f'<script type="application/json" id="data">{payload}</script>'))
    page.script.add_child(_Verbatim(f'addEventListener("DOMContentLoaded", () => showSites({chart.get_name()}));'))
    return page.render()


@cache
def _assets() -> str:
    leaflet, own = files("xstatic.pkg.leaflet") / "data", files("geocore.data") / "web"
    styles = [(folder / name).read_text("utf-8") for folder, name in ((leaflet, "leaflet.css"), (own, "sitemap.css"))]
    scripts = [(folder / name).read_text("utf-8") for folder, name in ((leaflet, "leaflet.js"), (own, "sitemap.js"))]
    return "".join(
        [*(f"<style>{style}</style>" for style in styles), *(f"<script>{script}</script>" for script in scripts)]
    )
