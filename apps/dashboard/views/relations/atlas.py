"""A small map of the units that a text names. It needs no network."""

from typing import Any

import shapely
import streamlit as st

from apps.dashboard.language import t
from geocore.places.boundaries import load_boundaries
from geocore.places.gazetteer import Unit, load_gazetteer
from geocore.places.naming import Level

MOST_UNITS = 60
DETAIL = 400  # outlines are simplified to this fraction of the map's width


def show_places(units: list[Unit]) -> None:
    units = sorted(dict.fromkeys(units), key=lambda unit: unit.level)[:MOST_UNITS]
    if not units:
        st.info(t("The text names none of China's divisions.", "文本中没有可定位的中国行政区划。"))
        return
    st.vega_lite_chart(spec=_chart(units), theme=None)
    st.caption(
        t(
            f"Divisions only, up to {MOST_UNITS}. A township is shown at its district. Point at a dot for its name.",
            f"只显示行政区划，最多 {MOST_UNITS} 个。乡镇标在所属区县处，指向圆点可看名称。",
        )
    )


def _chart(units: list[Unit]) -> dict[str, Any]:
    boundaries, names = load_boundaries(), dict[Unit, list[str]]()
    for unit in units:
        names.setdefault(boundaries.drawn_as(unit), []).append(unit.name)
    shapes = [boundaries.shapes[unit.code] for unit in names]
    holders = {above for unit in names for above in unit.chain[:-1]}
    west, south, east, north = shapely.total_bounds([boundaries.shapes[u.code] for u in names if u not in holders])
    width = max(east - west, north - south)
    view = shapely.box(west, south, east, north).buffer(width / 6).envelope
    provinces = [boundaries.shapes[unit.code] for unit in load_gazetteer().units(Level.PROVINCE)]

    def outlines(drawn: list[shapely.Geometry], **style: Any) -> dict[str, Any]:
        near = (shape.simplify(width / DETAIL) for shape in drawn if shape.intersects(view.buffer(width)))
        return {"data": {"values": list(map(_feature, near))}, "mark": {"type": "geoshape", "clip": True, **style}}

    points = [
        dict(zip(("lon", "lat"), boundaries.inner_point(unit), strict=True)) | {"name": " ".join(shown)}
        for unit, shown in reversed(names.items())
    ]
    labelled = _apart(points, width)
    return {
        "height": 420,
        "padding": dict.fromkeys(("left", "right", "top", "bottom"), 0),
        "autosize": {"type": "fit", "contains": "padding"},
        "background": "#eef3f7",
        "projection": {"type": "mercator", "fit": _feature(view)},
        "layer": [
            outlines(provinces, fill="white", stroke="#b8c2cc"),
            outlines(boundaries.national_lines, filled=False, stroke="#8895a2"),
            outlines(shapes, fill="#0b5cad", fillOpacity=0.13, stroke="#0b5cad", strokeWidth=0.7),
            _marks(points, "tooltip", type="circle", color="#0b5cad", size=40, opacity=1),
            _marks(labelled, "text", type="text", dy=-11, limit=130, fontSize=12, color="#1f2933"),
        ],
    }


def _marks(points: list[dict[str, Any]], channel: str, **style: Any) -> dict[str, Any]:
    encoding = {"longitude": {"field": "lon"}, "latitude": {"field": "lat"}, channel: {"field": "name"}}
    return {"data": {"values": points}, "encoding": encoding, "mark": {"clip": True, **style}}


def _apart(points: list[dict[str, Any]], width: float) -> list[dict[str, Any]]:
    """Those whose names would not be written over an earlier one's."""
    kept: list[dict[str, Any]] = []
    for point in points:
        if all(abs(point["lon"] - k["lon"]) > width / 5 or abs(point["lat"] - k["lat"]) > width / 20 for k in kept):
            kept.append(point)
    return kept


def _feature(shape: shapely.Geometry) -> dict[str, Any]:
    """Vega takes a ring that runs anticlockwise for the rest of the globe."""
    return {"type": "Feature", "geometry": shapely.orient_polygons(shape, exterior_cw=True).__geo_interface__}
