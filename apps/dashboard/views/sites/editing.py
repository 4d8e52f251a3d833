"""One site: its clauses, and the ways to fix it."""

from datetime import date

import pandas as pd
import streamlit as st

from apps.dashboard.language import literal, t
from apps.dashboard.views.sites.desk import MOST_ROWS, Desk, show_table
from apps.dashboard.views.sites.frame import ask_for_tiles, show_map
from apps.dashboard.views.sites.words import translated
from geocore.places.coordinates import Datum, to_wgs84
from geocore.sites import review
from geocore.sites.divisions import parts_of, unit_of
from geocore.sites.fixes import Change
from geocore.sites.ledger import AREAS
from geocore.sites.maps import area_map
from geocore.sites.shapes import Role
from geocore.sites.tables import Filters


def show(desk: Desk, site_id: str, spelling: str | None = None) -> None:
    """Of a bare division, only the mentions with this spelling, if one is given."""
    site = desk.mentions[desk.mentions["site_id"] == site_id]
    site = site[site["spelling"] == spelling] if spelling and not site["is_named"].any() else site
    first = site.iloc[0]
    area = next(filter(None, first[AREAS[::-1]]), None)
    with st.container(border=True):
        st.markdown(f"**{literal(first['site'])}** · {unit_of(area).path if area else t('No division', '无法定位')}")
        rows = site.head(MOST_ROWS + 1).to_dict("records")
        show_table(rows, [desk.clause, "role", "date", "case", "basis", "report"], height=250)
        editors = {
            t("Division", "区划"): _division,
            t("Role", "类型"): _role,
            t("Date", "日期"): _date,
            t("Merge", "合并"): _merge,
            t("Point", "坐标"): _point,
        }
        chosen = st.radio(t("Fix its", "修正"), editors, horizontal=True)
        editors[chosen](desk, site, area)


def _division(desk: Desk, site: pd.DataFrame, area: str | None) -> None:
    unit = unit_of(area) if area else None
    nearby = [unit, *(parts_of(unit.code) or (parts_of(unit.parent.code) if unit.parent else []))] if unit else []
    options = dict.fromkeys([*(path for paths in site["candidates"] for path in paths), *(one.path for one in nearby)])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint = t("Choose one, or type any place", "选择或输入地点")
        place = st.selectbox(
            t("The right division", "正确的区划"), options, None, placeholder=hint, accept_new_options=True
        )
        if st.button(t("Save the division", "保存区划"), type="primary", disabled=not place) and place:
            desk.save(lambda: review.division_fix(site, place))
        if area and st.button(t("It is right as it is", "无需修改")):
            desk.save(lambda: review.division_fix(site, area))


def _clause(desk: Desk, site: pd.DataFrame, whole_site: bool) -> pd.Series | None:
    shown = site.head(MOST_ROWS)
    names = {
        row: f"{case or report}: {words}"
        for row, case, report, words in zip(
            shown.index, shown["case"], shown["report"], shown[desk.clause], strict=True
        )
    }
    names = ({-1: t("Every mention of this site", "该场所的所有记录")} if whole_site else {}) | names
    row = st.selectbox(t("For", "适用于"), names, format_func=names.__getitem__)
    return None if row < 0 else site.loc[row]


def _role(desk: Desk, site: pd.DataFrame, area: str | None) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        mention = _clause(desk, site, whole_site=True)
        role = st.selectbox(
            t("The right role", "正确的类型"),
            [role.value for role in Role],
            format_func=lambda role: translated("role", role),
            width=220,
        )
        if st.button(t("Save the role", "保存类型"), type="primary"):
            desk.save(
                lambda: (
                    review.site_fix(site, Change.ROLE, role)
                    if mention is None
                    else review.mention_fix(mention, Change.ROLE, role)
                )
            )


def _date(desk: Desk, site: pd.DataFrame, area: str | None) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        mention = _clause(desk, site, whole_site=False)
        assert mention is not None
        known = date.fromisoformat(mention["date"]) if mention["date"] and mention["date"][0] != "-" else None
        day = st.date_input(
            t("The right date", "正确的日期"), known, "1900-01-01", "2200-12-31", format="YYYY-MM-DD", width=220
        )
        if st.button(t("Save the date", "保存日期"), type="primary", disabled=not day) and day:
            desk.save(lambda: review.mention_fix(mention, Change.DATE, day.isoformat()))
        if st.button(t("It has no date", "日期不详")):
            desk.save(lambda: review.mention_fix(mention, Change.DATE, None))


def _merge(desk: Desk, site: pd.DataFrame, area: str | None) -> None:
    """Only with sites of its own city, so that namesakes elsewhere are never offered."""
    first, others = site.iloc[0], desk.mentions[desk.mentions["is_named"]]
    for level in ("province", "city"):
        others = others[others[level] == first[level]] if first[level] else others
    others = others[others["site_id"] != first["site_id"]].drop_duplicates("site_id")
    names = {
        number: f"{name} ({district or city or '?'})"
        for number, name, district, city in others[["site_id", "site", "district", "city"]].itertuples(index=False)
    }
    likeness = {number: len(set(name) & set(first["site"])) for number, name in names.items()}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        options = sorted(names, key=lambda number: -likeness[number])[:MOST_ROWS]
        into = st.selectbox(
            t("It is the same site as", "与此场所相同"),
            options,
            None,
            names.__getitem__,
            placeholder=t("Choose a site", "选择场所"),
        )
        if st.button(t("Merge them", "合并场所"), type="primary", disabled=not into):
            desk.save(lambda: review.merge_fix(site, desk.mentions[desk.mentions["site_id"] == into]))


def _point(desk: Desk, site: pd.DataFrame, area: str | None) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        lon = st.number_input(t("Longitude", "经度"), value=None, format="%.6f")
        lat = st.number_input(t("Latitude", "纬度"), value=None, format="%.6f")
        datum = choose_datum()
        if (
            st.button(t("Save the point", "保存坐标"), type="primary", disabled=None in (lon, lat, datum))
            and lon
            and lat
            and datum
        ):
            desk.save(lambda: review.point_fix(site, *to_wgs84(lon, lat, datum)))
    if area:
        st.caption(t("Or click the site on the map.", "或在地图上点选该场所。"))
        page = area_map(site, Filters(area=area), desk.look(ask_for_tiles("placing")), placing=True)
        if point := show_map(page, desk.key("placing"), 420).get("point"):
            desk.save(lambda: review.point_fix(site, *point))


def choose_datum() -> Datum | None:
    """There is no default: the wrong one moves a point by hundreds of metres, and nothing would show it."""
    names = {
        Datum.WGS84: "WGS 84 (GPS)",
        Datum.GCJ02: t("GCJ-02 (Amap, Tencent)", "GCJ-02（高德、腾讯）"),
        Datum.BD09: t("BD-09 (Baidu)", "BD-09（百度）"),
    }
    return st.selectbox(
        t("Coordinates from", "坐标系"), names, None, names.__getitem__, placeholder=t("Choose", "请选择")
    )
