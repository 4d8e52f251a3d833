"""The map, its filters, and the tables of what it shows."""

from functools import partial

import pandas as pd
import streamlit as st

from apps.dashboard.language import t
from apps.dashboard.views.sites import editing
from apps.dashboard.views.sites.desk import MOST_ROWS, Desk, changing, pick_row, show_table
from apps.dashboard.views.sites.frame import Click, ask_for_tiles, show_map
from apps.dashboard.views.sites.words import translated
from geocore.sites.divisions import parts_of, unit_of
from geocore.sites.maps import area_map, common_area
from geocore.sites.register import INFECTIOUS_AFTER, INFECTIOUS_BEFORE
from geocore.sites.shapes import Role
from geocore.sites.tables import SITE_ROLES, Filters, division_table, in_order, select, site_table, sites_only, total


def show(desk: Desk) -> None:
    with st.container():
        _ask_for_year(desk)
    filters, measure, tiles = _filters(desk)
    chosen = select(desk.mentions, filters)
    left, right = st.columns([3, 2])
    with left:
        show_map(area_map(chosen, filters, desk.look(tiles, measure)), desk.key("map"), heard=partial(_drill, desk))
    with right:
        count = total(chosen)
        with st.container(horizontal=True):
            st.metric(t("Cases", "病例"), str(translated("cases", count.shown_cases)))
            st.metric(t("Named sites", "具名场所"), str(count.sites))
        depth = len(unit_of(filters.area).chain) if filters.area else 0
        *rows, _ = division_table(chosen)
        show_table(rows, [*("province", "city", "district")[min(depth, 1) :], "cases", "sites"], len(rows), height=410)
        st.caption(
            t(
                "A case with sites in two districts is in both rows, and once in the total.",
                "涉及两个区县的病例在两行中都计入，合计只计一次。",
            )
        )
    if chosen.empty:
        st.info(
            t(
                "Nothing here passes these filters. Choose another role, area or dates.",
                "没有符合条件的记录，请换一个类型、地区或日期范围。",
            )
        )
    else:
        _sites(desk, chosen, filters)


def _drill(desk: Desk, click: Click) -> None:
    if "area" in click:
        st.session_state[desk.key("area")] = click["area"]


def _filters(desk: Desk) -> tuple[Filters, str | None, bool]:
    days, roles, start = desk.remembered("choices", lambda: _choices(desk.mentions))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        area = _area(desk, start)
        chosen_roles = st.pills(
            t("Role", "类型"),
            [role.value for role in SITE_ROLES],
            selection_mode="multi",
            default=roles,
            format_func=lambda role: translated("role", role),
            key=desk.key("roles"),
        )
        meaning = t(
            f"From {INFECTIOUS_BEFORE} days before onset to {INFECTIOUS_AFTER} days after onset or diagnosis. "
            "What has no date is left out.",
            f"发病前 {INFECTIOUS_BEFORE} 天至发病或诊断后 {INFECTIOUS_AFTER} 天；不含无日期的记录。",
        )
        infectious = st.toggle(t("While infectious", "仅传染期内"), help=meaning, key=desk.key("infectious"))
        with st.popover(t("More", "更多")):
            sources = st.multiselect(
                t("Sources", "来源"), desk.sources, placeholder=t("All", "全部"), key=desk.key("sources")
            )
            measures = {
                None: t("Cases, or sites where many are unknown", "病例数（多为不详时用场所数）"),
                "cases": t("Cases", "病例数"),
                "sites": t("Sites", "场所数"),
            }
            measure = st.radio(
                t("Shade by", "着色依据"), measures, format_func=measures.__getitem__, key=desk.key("measure")
            )
            tiles = ask_for_tiles("map")
    period = None
    if len(days) > 1:
        meaning = t(
            "A home is dated by its case's diagnosis, onset or report. A narrower range leaves out what has no date.",
            "居住地按病例的诊断、发病或通报日期计；缩小范围后不含无日期的记录。",
        )
        whole = (days[0], days[-1])
        period = st.select_slider(
            t("Dates", "日期"), days, whole, help=meaning, key=desk.key(f"days_{whole}_{len(days)}")
        )
        period = None if period == whole else period
    return Filters(chosen_roles, area or None, period, sources, infectious), measure, tiles


def _choices(mentions: pd.DataFrame) -> tuple[list[str], list[str], str]:
    """The slider's days, and the role and area to start with."""
    sites = select(mentions, Filters())
    present = set(sites["role"].unique())
    role = next((role.value for role in SITE_ROLES if role in present), Role.RESIDENCE.value)
    days = [day for day in in_order(sites["day"].dropna().unique()) if not day.startswith("--")]
    return days, [role], common_area(sites[sites["role"] == role])


def _area(desk: Desk, start: str) -> str:
    """The map's own drilling, for the keyboard: the areas above this one, then those inside it."""
    key = desk.key("area")
    # Streamlit forgets a widget's value while another view is shown.
    area = st.session_state.get(key, st.session_state.get(f"{key}_kept", start))
    st.session_state[key] = st.session_state[f"{key}_kept"] = area
    units = (*(unit_of(area).chain if area else ()), *parts_of(area or None))
    names = {"": t("China", "全国")} | {unit.code: unit.path for unit in units}
    return st.selectbox(t("Area", "地区"), names, format_func=names.__getitem__, key=key, width=260)


def _sites(desk: Desk, chosen: pd.DataFrame, filters: Filters) -> None:
    st.subheader(t("Sites", "场所"))
    st.caption(t("Click a site to read its clauses, or to fix it.", "点击场所可查看原文并修正。"))
    rows = site_table(chosen, MOST_ROWS + 1)
    columns = ["site", "province", "city", "district", "cases", "first_date", "last_date", "roles", "precision"]
    key = desk.key(f"sites_{filters}_{desk.investigation.revision}")
    for row in pick_row(rows, columns, key):
        editing.show(desk, rows[row]["site_id"])


def _ask_for_year(desk: Desk) -> None:
    yearless = desk.remembered(
        "yearless", lambda: sum(day.startswith("--") for day in sites_only(desk.mentions)["date"].dropna())
    )
    if yearless:
        with st.form("sites_year", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
            label = t(
                f"{yearless:,} dates have no year, so the slider leaves them out. Year of the undated reports:",
                f"{yearless:,} 个日期没有年份，无法按日期筛选。无日期通报的年份：",
            )
            year = st.number_input(label, 1900, 2200, None)
            if st.form_submit_button(t("Set the year", "设置年份")) and year:
                with changing(t("The year is set.", "年份已设置。")):
                    desk.investigation.set_year(year)
