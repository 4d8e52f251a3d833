"""One case's route, and what cases have in common."""

import streamlit as st

from apps.dashboard.language import t
from apps.dashboard.views.sites import editing
from apps.dashboard.views.sites.desk import MOST_ROWS, Desk, pick_row, show_table
from apps.dashboard.views.sites.frame import show_map
from geocore.sites.exports import case_rows
from geocore.sites.maps import route_map
from geocore.sites.shapes import Role
from geocore.sites.tables import Filters, route_of, select, shared_sites, shared_vehicles


def show(desk: Desk) -> None:
    cases = desk.snapshot.ledger.cases
    if cases.empty:
        st.info(
            t(
                "These reports tie no site to a case, so there are no routes.",
                "这些通报未将场所与具体病例对应，因此没有行动轨迹。",
            )
        )
        return
    search = st.text_input(
        t("Find a case, publisher, train or flight", "查找病例、发布地、车次或航班"), width=400
    ).strip()
    rows = [
        row
        for row in desk.remembered("cases", lambda: case_rows(cases))
        if not search or any(search in (cell or "") for cell in row.values())
    ]
    st.caption(t("Click a case to see its route.", "点击病例查看行动轨迹。"))
    columns = ["case", "publisher", "kind", "onset", "diagnosed", "vehicles"]
    for row in pick_row(rows, columns, desk.key(f"cases_{search}_{desk.investigation.revision}"), height=250):
        _route(desk, rows[row]["case"])

    st.subheader(t("Sites that cases share", "病例的共同场所"))
    roles = [Role.RESIDENCE, Role.VISIT, Role.TRANSIT]
    shared = desk.remembered("shared", lambda: shared_sites(select(desk.mentions, Filters(roles)), MOST_ROWS + 1))
    st.caption(
        t("Hospitals are left out.", "不含就诊与隔离场所。")
        if shared
        else t("None, hospitals apart.", "除就诊与隔离场所外，没有共同场所。")
    )
    if shared:
        columns = ["site", "city", "district", "cases", "roles", "first_date", "last_date", "case_ids"]
        for row in pick_row(shared, columns, desk.key(f"shared_{desk.investigation.revision}")):
            editing.show(desk, shared[row]["site_id"])
    st.subheader(t("Trains and flights that cases share", "病例的共同车次与航班"))
    if vehicles := desk.remembered("vehicles", lambda: shared_vehicles(cases)):
        show_table(vehicles, ["vehicle", "date", "cases", "case_ids"])
    else:
        st.caption(t("No two cases took the same one on the same day.", "没有病例在同一天乘坐同一车次或航班。"))


def _route(desk: Desk, case: str) -> None:
    stops = route_of(desk.mentions, case)
    if stops.empty:
        st.info(t("The report names no site for this case.", "通报未写明该病例的任何场所。"))
        return
    left, right = st.columns(2)
    with left:
        show_map(route_map(stops, desk.look()), desk.key("route"), 460)
    with right:
        show_table(stops.to_dict("records"), ["number", "date", "site", "role", desk.clause], height=460)
