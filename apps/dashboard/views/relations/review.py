"""Accepts or rejects the places that the gazetteer lacks."""

from math import ceil

import streamlit as st

from apps.dashboard.context import workspace
from apps.dashboard.language import literal, t
from geocore.places.additions import ACCEPTED
from geocore.places.review import REJECTED, WAITING, Proposal, Review

PAGE_SIZE = 10


def show() -> None:
    review = Review(workspace().folder)
    proposals = review.proposals()
    if not proposals:
        st.info(
            t(
                "Nothing has been offered yet. Explore a text that names a village or a site, and offer its new "
                "places. For a whole file, run `geoanno propose FILE`.",
                "还没有待审核的地名。请在“探索”中粘贴提到村庄或场所的文本，再提交其中的新地名；"
                "整个文件可运行 `geoanno propose FILE`。",
            )
        )
        return
    st.caption(t("Address resolution knows a place as soon as it is accepted.", "地名一经接受，地址解析即可识别。"))
    titles = {WAITING: t("Waiting", "待审核"), ACCEPTED: t("Accepted", "已接受"), REJECTED: t("Rejected", "已拒绝")}
    verdict = st.radio(
        t("Show", "显示"), titles, format_func=titles.__getitem__, horizontal=True, key="relations_verdict"
    )
    chosen = [proposal for proposal in proposals if proposal.verdict == verdict]
    st.caption(t(f"{len(chosen):,} of {len(proposals):,} places", f"{len(chosen):,} 个，共 {len(proposals):,} 个"))
    pages = ceil(len(chosen) / PAGE_SIZE)
    page = min(st.number_input(t("Page", "页码"), 1, width=200, key=f"relations_{verdict}"), pages) if pages > 1 else 1
    for proposal in chosen[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]:
        _card(review, proposal)


def _card(review: Review, proposal: Proposal) -> None:
    left, right = st.container(border=True).columns([3, 1], vertical_alignment="center")
    name, within = literal(proposal.name), literal(proposal.within)
    left.markdown(t(f"**{name}** lies in {within}", f"**{name}** 位于{within}"))
    kind = t("As a township", "作为乡镇") if proposal.kind == "unit" else t("As a place within it", "作为其中的地点")
    left.caption(literal(f"{kind} · {t('confidence', '置信度')} {proposal.score} · {proposal.sentence}"))
    waiting = {ACCEPTED: t("Accept", "接受"), REJECTED: t("Reject", "拒绝")}
    with right.container(horizontal=True, horizontal_alignment="right"):
        for verdict, label in (waiting if proposal.verdict == WAITING else {WAITING: t("Undo", "撤销")}).items():
            st.button(
                label, key=f"relations_{verdict}_{proposal.key}", on_click=review.decide, args=(proposal, verdict)
            )
