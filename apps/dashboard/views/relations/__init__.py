"""Relations: paste text and see its places and their relations; review the places that the gazetteer lacks."""

import streamlit as st

from apps.dashboard.language import t
from apps.dashboard.views.relations import explore, review


def show() -> None:
    st.title(t("Spatial relations", "空间关系"))
    views = {"explore": t("Explore", "探索"), "review": t("Review new places", "审核新地名")}
    view = st.segmented_control(
        t("View", "视图"),
        views,
        format_func=views.__getitem__,
        default="explore",
        required=True,
        key="relations_view",
        label_visibility="collapsed",
    )
    (review if view == "review" else explore).show()
