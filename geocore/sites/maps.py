"""A map as one HTML page that needs no network. Python counts and shapes; data/web/sitemap.js only draws."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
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
MOST_BYTES = 4_500_000  # of data in one file, which keeps it under 5 MB
PIN_BYTES = 400_000  # of pinned sites and their clauses, in a map of one area
FEW = 0.2  # if more of the mentions than this are tied to no case, shading by cases would mislead


@dataclass(frozen=True)
class Look:
    language: str = "en"
    tiles: bool = False  # OpenStreetMap's, which tells its servers what part of the map is being looked at
    masked: bool = True
    note: str = ""
    measure: str | None = None  # "cases" or "sites"; by default, whichever the reports support


def whole_map(mentions: pd.DataFrame, look: Look) -> str:
    """Every level, a layer for each role, and a time slider."""
    layers = {role.value: select(mentions, Filters([role.value])) for role in SITE_ROLES}
    layers = {role: chosen for role, chosen in layers.items() if len(chosen)} or {"residence": mentions[:0]}
    days = in_order({day for chosen in layers.values() for day in chosen["day"].dropna()})
    occupied = {code for chosen in layers.values() for column in AREAS for code in chosen[column].unique()}
    drawn = [_layer([role], chosen, range(len(AREAS)), days) for role, chosen in layers.items()]
    areas = _areas(sorted(occupied | {COUNTRY}))
    data = {"start": common_area(next(iter(layers.values()))), "days": days, "areas": areas, "layers": drawn}
    room, remaining = MOST_BYTES - len(_json(data).encode()), sum(map(len, layers.values()))
    for layer, chosen in reversed(list(zip(drawn, layers.values(), strict=True))):  # homes get what the rest leave
        layer |= _sites(chosen, look, room * len(chosen) // max(remaining, 1), days)
        room, remaining = room - len(_json(layer["sites"]).encode()), remaining - len(chosen)
    return _page(data, look)


def area_map(chosen: pd.DataFrame, filters: Filters, look: Look, placing: bool = False) -> str:
    """One area, for a page that does the drilling: the map posts clicks to the window that holds it."""
    area, depth = filters.area or COUNTRY, len(address_of(filters.area).areas)
    pinned = chosen[chosen["precision"] == POINT] if area else chosen[:0]
    layer = _layer(list(filters.roles), chosen, {max(depth - 1, 0), depth}, []) | _sites(pinned, look, PIN_BYTES, [])
    return _page(
        {"start": area, "areas": _areas([area]), "layers": [layer], "embedded": True, "placing": placing}, look
    )


def route_map(stops: pd.DataFrame, look: Look) -> str:
    """A case's numbered stops, as `route_of` gives them."""
    placed = stops[stops["lon"].notna()]
    columns = placed[["number", "site", "lon", "lat", "precision", "masked_clause" if look.masked else "clause"]]
    route = [
        {"number": number, "site": site, "at": [lat, lon], "exact": precision == POINT, "clause": clause}
        for number, site, lon, lat, precision, clause in columns.itertuples(index=False)
    ]
    area, layer = common_area(placed), _layer([], placed[:0], [], []) | _sites(placed[:0], look, 0, [])
    return _page({"start": area, "areas": _areas([area]), "layers": [layer], "embedded": True, "route": route}, look)


def common_area(mentions: pd.DataFrame) -> str:
    """The smallest area that holds them all."""
    area = COUNTRY
    for column in AREAS[:2]:
        codes = mentions[column][mentions[AREAS[0]] != ""].unique()
        if len(codes) != 1 or not codes[0]:
            break
        area = codes[0]
    return area


def _layer(roles: list[str], mentions: pd.DataFrame, depths: Iterable[int], days: list[str]) -> dict[str, Any]:
    measure = "sites" if mentions["case"].isna().sum() > FEW * len(mentions) else "cases"
    return {"roles": roles, "measure": measure, "counts": _counts(mentions, depths, days)}


def _counts(mentions: pd.DataFrame, depths: Iterable[int], days: list[str]) -> dict[str, Any]:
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


def _sites(mentions: pd.DataFrame, look: Look, room: int, days: list[str]) -> dict[str, Any]:
    """In about `room` bytes: each site's first clause, those with the most cases first, then each one's second…"""
    counts, numbers = tally(mentions, ["site_id"]), {day: number for number, day in enumerate(days)}
    by_site = mentions.assign(day=mentions["day"].map(numbers).astype(float)).groupby("site_id", sort=False)
    first_days, sizes = by_site["day"].min().dropna().astype(int).to_dict(), by_site.size().to_dict()
    order = np.lexsort(([-counts[site].cases for site in mentions["site_id"]], by_site.cumcount()))
    sites: dict[str, list[Any]] = {}
    for row in mentions.iloc[order[: room // 20]].itertuples():
        added = clause = [row.masked_clause if look.masked else row.clause, row.date, row.case or row.report]
        if row.site_id in sites:
            sites[row.site_id][-1].append(clause)
        else:
            name, area = row.site if row.is_named else None, row.area2 or row.area1 or row.area0
            pin, cases = [row.lat, row.lon] if row.precision == POINT else None, counts[row.site_id].shown_cases
            added = sites[row.site_id] = [
                name,
                area,
                pin,
                cases,
                first_days.get(row.site_id),
                sizes[row.site_id],
                [clause],
            ]
        room -= len(_json(added).encode()) + 1
        if room < 0:
            break
    return {"sites": list(sites.values()), "unlisted": len(counts) - len(sites)}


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
    images = "data: https://tile.openstreetmap.org" if look.tiles else "data:"
    policy = f"default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src {images}"
    page = cast(Figure, chart.get_root())
    page.title = "GeoAnno"
    page.header.add_child(_Verbatim(f'<meta http-equiv="Content-Security-Policy" content="{policy}">{_assets()}'))
    page.html.add_child(_Verbatim(f'<script type="application/json" id="data">{_json(data)}</script>'))
    page.script.add_child(_Verbatim(f'addEventListener("DOMContentLoaded", () => showSites({chart.get_name()}));'))
    return page.render()


def _json(data: Any) -> str:
    """Safe inside a script element, whatever a report says."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


@cache
def _assets() -> str:
    leaflet, own = files("xstatic.pkg.leaflet") / "data", files("geocore.data") / "web"
    styles = [(folder / name).read_text("utf-8") for folder, name in ((leaflet, "leaflet.css"), (own, "sitemap.css"))]
    scripts = [(folder / name).read_text("utf-8") for folder, name in ((leaflet, "leaflet.js"), (own, "sitemap.js"))]
    return "".join(
        [*(f"<style>{style}</style>" for style in styles), *(f"<script>{script}</script>" for script in scripts)]
    )
