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
            f"Divisions only, up to {MOST_UNITS}. A township is shown at its district.",
            f"只显示行政区划，最多 {MOST_UNITS} 个。乡镇标在所属区县处。",
        )
    )


def _chart(units: list[Unit]) -> dict[str, Any]:
    boundaries, names = load_boundaries(), dict[Unit, list[str]]()
    for unit in units:
        names.setdefault(boundaries.drawn_as(unit), []).append(unit.name)
    shapes = [boundaries.shapes[unit.code] for unit in names]
    west, south, east, north = shapely.total_bounds(shapes)
    width = max(east - west, north - south)
    view = shapely.box(west, south, east, north).buffer(width / 12).envelope
    provinces = [boundaries.shapes[unit.code] for unit in load_gazetteer().units(Level.PROVINCE)]

    def outlines(drawn: list[shapely.Geometry], **style: Any) -> dict[str, Any]:
        near = (shape.simplify(width / DETAIL) for shape in drawn if shape.intersects(view.buffer(width)))
        return {"data": {"values": list(map(_feature, near))}, "mark": {"type": "geoshape", "clip": True, **style}}

    points = [
        dict(zip(("lon", "lat"), boundaries.inner_point(unit), strict=True)) | {"name": " ".join(shown[:3])}
        for unit, shown in names.items()
    ]
    placed = {
        "data": {"values": points},
        "encoding": {"longitude": {"field": "lon"}, "latitude": {"field": "lat"}, "text": {"field": "name"}},
    }
    return {
        "height": 420,
        "background": "#eef3f7",
        "projection": {"type": "mercator", "fit": _feature(view)},
        "layer": [
            outlines(provinces, fill="white", stroke="#b8c2cc"),
            outlines(boundaries.national_lines, filled=False, stroke="#8895a2"),
            outlines(shapes, fill="#0b5cad", fillOpacity=0.13, stroke="#0b5cad", strokeWidth=0.7),
            placed | {"mark": {"type": "text", "fontSize": 12, "stroke": "white", "strokeWidth": 3, "opacity": 0.7}},
            placed | {"mark": {"type": "text", "fontSize": 12, "color": "#1f2933"}},
        ],
    }


def _feature(shape: shapely.Geometry) -> dict[str, Any]:
    """Vega takes a ring that runs anticlockwise for the rest of the globe."""
    return {"type": "Feature", "geometry": shapely.orient_polygons(shape, exterior_cw=True).__geo_interface__}
