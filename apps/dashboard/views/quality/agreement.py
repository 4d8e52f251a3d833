"""How far annotators agree with each other and with the ground truth, and setting up the overlap that shows it."""

from contextlib import suppress

import streamlit as st

from apps.dashboard.language import t
from apps.dashboard.views.quality.frame import Desk, metrics, open_desk, section, servers, wording
from apps.dashboard.views.quality.grids import figures
from geocore.quality import tables
from geocore.quality.agreement import FEWEST_SHARED, overlap_needed
from geocore.quality.documents import too_few_shared
from geocore.quality.submissions import Mode
from ml_backend.client import LabelStudioError
from ml_backend.reviewing import Reviewer


def show() -> None:
    desk = open_desk(t("Agreement", "一致性"))
    audit, say = desk.audit, wording()
    whole = tables.agreement(audit)[0]
    if too_few := whole["tasks"] < FEWEST_SHARED:
        st.warning(too_few_shared(whole["tasks"], say))
        _overlap(desk)
    if whole["tasks"]:
        forms = {"tasks": "{:,}", "exact_f1": "{:.1%}", "tolerant_f1": "{:.1%}", "kappa": "{:.3f}", "alpha": "{:.3f}"}
        metrics({say.heading((k, None)): None if whole[k] is None else f.format(whole[k]) for k, f in forms.items()})
        _between_annotators(desk)
    section(
        "accuracy",
        t(
            "Against adjudicated tasks, and any that are starred in Label Studio.",
            "对照已裁定或在 Label Studio 中标星的任务。",
        ),
    )
    if rows := tables.accuracy(audit):
        figures(desk, "accuracy", rows)
    else:
        st.info(t("Nobody has labelled a task that has a ground truth yet.", "还没有人标注过带标准答案的任务。"))
    if not too_few:
        with st.expander(t("Change the overlap", "调整重复标注")):
            _overlap(desk)


def _between_annotators(desk: Desk) -> None:
    st.subheader(t("Blind and assisted", "盲标与有预标注"), anchor=False)
    st.caption(
        t(
            "People who are shown the same suggestion agree more than they otherwise would, so trust the blind row. "
            "Tolerant F1 forgives boundaries. κ and α count characters.",
            "看到同一份预标注的人更容易一致，请以盲标一行为准。宽松 F1 不计边界差异；κ 和 α 按字计算。",
        )
    )
    figures(desk, "agreement", tables.agreement(desk.audit))
    if (blind := desk.audit.agreement.in_mode(Mode.BLIND).tasks) < FEWEST_SHARED:
        st.caption(
            t(f"With only {blind} tasks, the blind row is still rough.", f"盲标一行只有 {blind} 个任务，仅供参考。")
        )
    section("pairs")
    figures(desk, "pairs", tables.pairs(desk.audit))
    if rows := tables.confusion(desk.audit):
        section(
            "confusion",
            t(
                "How often one annotator gave a stretch the row's label and the other the column's. ∅ is no span.",
                "一人标为行标签、另一人标为列标签的次数。∅ 表示没有标注。",
            ),
        )
        figures(desk, "confusion", rows, shade=True, height="content")


def _overlap(desk: Desk) -> None:
    people, share = 1, 0
    if running := servers():
        with suppress(LabelStudioError):
            people, share = Reviewer(running, desk.project).overlap()
    if people > 1:
        st.caption(t(f"{share}% of the tasks go to {people} people.", f"目前 {share}% 的任务由 {people} 人分别标注。"))
    else:
        people, share = 2, overlap_needed(desk.studies.progress()["tasks"])
    if len(desk.audit.annotators) < 2:
        st.caption(
            t(
                "First invite a second annotator, with the link on the **Access** page.",
                "请先用**访问权限**页的链接邀请第二位标注员。",
            )
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.number_input(
            t("Tasks to repeat (%)", "重复标注的任务（%）"), 1, 100, max(share, 1), key=desk.key("share"), width=200
        )
        st.number_input(
            t("People on each", "每个任务的人数"), 1, 100, min(people, 100), key=desk.key("people"), width=200
        )
        desk.button(
            t("Set up the overlap", "设置重复标注"),
            lambda reviewer: reviewer.set_overlap(*(st.session_state[desk.key(name)] for name in ("people", "share"))),
            t("Label Studio will serve those tasks again.", "Label Studio 将再次分配这些任务。"),
            type="primary",
        )
