"""The annotations that a model finds least likely, each with its fix."""

import streamlit as st

from apps.dashboard import marks
from apps.dashboard.language import literal, t
from apps.dashboard.views.quality import jobs
from apps.dashboard.views.quality.adjudication import choice, paged, task_heading
from apps.dashboard.views.quality.frame import Desk, open_desk
from apps.dashboard.views.quality.grids import send_back
from geocore.quality.adjudication import corrected
from geocore.quality.suspects import CROSS_VALIDATION, Suspect


def show() -> None:
    desk = open_desk(t("Suspect labels", "可疑标注"))
    st.caption(
        t(
            "Ranked by how unlikely they are under a model that did not train on them. Your choice becomes the task's "
            "ground truth, and the annotator's own annotation stays as it is.",
            "由未在这些标注上训练过的模型按可疑程度排序。所选结果将成为该任务的标准答案，标注员的原标注保持不变。",
        )
    )
    saved = desk.studies.saved("suspects")
    jobs.offer(desk, "suspects", t("Look again", "重新查找") if saved else t("Find suspect labels", "查找可疑标注"))
    if not saved:
        return
    judge, suspects = desk.studies.suspects()
    if not judge:
        st.info(
            t("There are too few labels to judge them by. About 50 are needed.", "标注太少，无法判断，约需 50 条。")
        )
        return
    by = t("models of the other tasks", "其余任务训练的模型") if judge == CROSS_VALIDATION else literal(judge)
    st.caption(
        t(
            f"Left to review: {len(suspects):,}. Judged by {by}, {saved['made']}.",
            f"待复核 {len(suspects):,} 条。依据：{by}，{saved['made']}。",
        )
    )
    if not suspects:
        st.success(t("The model doubts no label.", "没有发现可疑标注。"))
        return
    for suspect in paged(desk, "suspects", suspects):
        with st.container(border=True):
            _suspect(desk, suspect)


def _suspect(desk: Desk, suspect: Suspect) -> None:
    submission, key = suspect.submission, desk.key("suspect", id(suspect.submission))
    task_id, fixed = submission.task_id, corrected(submission.record, suspect.wrong, suspect.right)
    task_heading(desk, task_id, t(f"score {suspect.score:.1f}", f"可疑度 {suspect.score:.1f}"))
    sides = (
        (submission.annotator, submission.record, t("It is right", "原标注无误")),
        (t("Suggested fix", "建议改为"), fixed, t("Use the fix", "采用建议")),
    )
    for number, (column, (name, record, label)) in enumerate(zip(st.columns(2), sides, strict=True)):
        with column:
            st.text(name)
            marks.draw(record, marks.shared([submission.record, fixed]))
            choice(desk, task_id, record, label, f"{key}-{number}")
    with st.popover(t("Neither: send it back", "都不对，退回"), type="tertiary"):
        send_back(desk, key, [submission])
