"""Epidemic sites: a saved investigation, its map and tables, and the analyst's review."""

import streamlit as st

from apps.dashboard.context import workspace
from apps.dashboard.language import literal, t
from apps.dashboard.views.sites import adding, cases, downloads, explore, reports, review
from apps.dashboard.views.sites.desk import SAMPLES, Desk, show_notices
from geocore.workspace.investigations import Investigation, list_investigations


def show() -> None:
    st.title(t("Epidemic sites", "疫情场所"))
    investigation = _choose()
    show_notices()
    if investigation is None:
        st.info(
            t(
                "Add case reports or notices below to see where cases live and where they went, "
                "or try the invented samples.",
                "在下方添加病例通报，即可查看病例的居住地和活动场所；也可以先试用虚构样例。",
            )
        )
        adding.offer_samples()
        adding.show(None)
        return
    desk = Desk.open(
        investigation, masked=not st.sidebar.toggle(t("Show personal details", "显示个人信息"), key="sites_unmasked")
    )
    if desk.has_samples:
        st.warning(
            t(
                "These reports include invented samples. They describe no real case.",
                "包含虚构样例，不涉及任何真实病例。",
            )
        )
    views = {
        "map": (t("Map", "地图"), explore.show),
        "cases": (t("Cases", "病例"), cases.show),
        "review": (t("Review", "核对"), review.show),
        "reports": (t("Reports", "通报"), reports.show),
        "add": (t("Add reports", "添加通报"), lambda desk: adding.show(desk.investigation)),
        "export": (t("Export", "导出"), downloads.show),
    }
    st.session_state["sites_view"] = st.session_state.pop("sites_next_view", None) or st.session_state.get(
        "sites_view", "map"
    )
    view = st.segmented_control(
        "View",
        views,
        format_func=lambda name: views[name][0],
        key="sites_view",
        required=True,
        label_visibility="collapsed",
    )
    if view not in ("add", "reports") and desk.mentions.empty:
        st.info(
            t(
                "No place has been found yet. Add reports, or see which were read under Reports.",
                "尚未发现任何地点。请添加通报，或在“通报”中查看已读取的内容。",
            )
        )
        return
    views[view or "map"][1](desk)


def _choose() -> Investigation | None:
    """The choice is kept in the address, so that a bookmark or a reload comes back to it."""
    saved = {str(one.id): one for one in list_investigations(workspace())}
    if not saved:
        return None
    names = {
        number: t("Invented samples", "虚构样例") if one.name == SAMPLES else one.name for number, one in saved.items()
    }
    names["new"] = t("+ New investigation", "+ 新建调查")
    wanted = (
        st.session_state.pop("sites_next", None)
        or st.session_state.get("sites_investigation")
        or st.query_params.get("investigation")
    )
    st.session_state["sites_investigation"] = wanted if wanted in names else next(iter(saved))
    chosen = st.sidebar.selectbox(
        t("Investigation", "调查"), names, format_func=names.__getitem__, key="sites_investigation"
    )
    st.query_params["investigation"] = chosen
    if chosen in saved:
        st.caption(literal(names[chosen]))
    return saved.get(chosen)
