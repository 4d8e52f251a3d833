"""Accepts and rejects proposed names, many at a time."""

import streamlit as st

from apps.dashboard.language import t
from apps.dashboard.views.bootstrap.notices import finish, turn
from geocore.bootstrap.words import fold
from geocore.workspace.campaigns import ACCEPTED, PROPOSED, REJECTED, Campaign


def show(campaign: Campaign) -> None:
    states = {PROPOSED: t("Proposed", "待审核"), ACCEPTED: t("Accepted", "已接受"), REJECTED: t("Rejected", "已拒绝")}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        state = st.radio(t("Names", "名称"), list(states), format_func=states.__getitem__, horizontal=True)
        count = st.number_input(
            t("Mentions, at least", "最少出现次数"), 1, value=1, width=160, disabled=state != PROPOSED
        )
        score = st.number_input(
            t("Confidence, at least", "最低置信度"), 0.0, 1.0, 0.9, 0.05, width=160, disabled=state != PROPOSED
        )
        wanted = fold(st.text_input(t("Containing", "包含文字"), width=200).strip())
    rows = campaign.proposals(count, score) if state == PROPOSED else campaign.names(state)
    rows = [row for row in rows if wanted in row.name]
    if not rows:
        st.write(
            t("There are no such names. A round proposes new ones.", "没有符合条件的名称。训练一轮后会提出新名称。")
        )
        return
    table = [
        {
            t("Name", "名称"): row.name,
            t("Mentions", "出现次数"): row.evidence.get("count"),
            t("By people", "人工标注"): row.evidence.get("by_people"),
            t("Confidence", "置信度"): round(row.evidence["score"], 2) if row.evidence else None,
            t("Examples", "例句"): " | ".join(row.evidence.get("examples", ())),
        }
        for row in rows
    ]
    # A selection is by position, so it must not outlive the list that it was made in.
    key = f"campaign_table_{turn()}_{hash(tuple(row.name for row in rows))}"
    selected = st.dataframe(table, on_select="rerun", selection_mode="multi-row", key=key, height=320).selection.rows
    names = [rows[position].name for position in selected] or [row.name for row in rows]
    which = f"{len(names):,}"
    which = (
        t(f"{which} selected", f"所选的 {which} 个") if selected else t(f"all {which} listed", f"列出的全部 {which} 个")
    )
    with st.container(horizontal=True):
        accept = state != ACCEPTED and st.button(t(f"Accept {which}", f"接受{which}"), type="primary")
        reject = state != REJECTED and st.button(t(f"Reject {which}", f"拒绝{which}"))
    st.caption(t("Both are remembered, and can be changed here later.", "接受和拒绝都会被记住，之后仍可在此更改。"))
    if accept or reject:
        decided = campaign.decide(names, accept)
        finish(f"{states[ACCEPTED if accept else REJECTED]}{t(': ', '：')}{decided:,}")
