"""A project's model versions, why each was promoted or refused, rolling back, and the learning curve."""

from collections.abc import Sequence

import altair as alt
import pandas as pd
import streamlit as st

from apps.dashboard.context import invite_to_label, workspace
from apps.dashboard.language import literal, t
from apps.dashboard.views.deletions import announce
from apps.dashboard.views.quality import jobs
from apps.dashboard.views.quality.frame import Desk, metrics, open_desk, section, wording
from apps.dashboard.views.quality.grids import grid
from geocore.records import Record
from geocore.workspace import versions
from geocore.workspace.deletions import deletion_in
from geocore.workspace.retraining import FEWEST_BLIND, HOLD_BACK_ONE_IN, is_due, shortfall
from geocore.workspace.tables import Project


def show() -> None:
    desk = open_desk(t("Model versions", "模型版本"), needs_work=False)
    project, records = desk.project, [submission.record for submission in desk.audit.training]
    with workspace().sessions() as session:
        rows = versions.history(workspace(), session, project)
        deletion = deletion_in(session, project)
    if deletion:
        announce(deletion)
    metrics(
        {
            t("Serving", "当前版本"): versions.version_name(project.live_version),
            t("Method", "方法"): literal(project.method),
            t("Tasks fit for training", "可用于训练的任务"): len(records),
        }
    )
    if not desk.audit.submitted and len(rows) == 1:
        invite_to_label(project)
        return
    if desk.audit.failed:
        held = len(desk.audit.settled) - len(records)
        st.warning(
            t(
                f"Tasks that the gate keeps out of training: {held:,}.",
                f"{held:,} 个任务因所在批次未通过验收而未用于训练。",
            )
        )
    if not project.paused:
        (st.error if project.failure else st.info)(_next_step(project, records))
    grid([wording().version(row) for row in reversed(rows)])
    st.caption(
        t(
            "One task in five is held back from training. A candidate goes live only if its F1 on those beats the live "
            f"version's. Once {FEWEST_BLIND} of them are blind, only the blind ones count.",
            "每五个任务留出一个不参与训练；候选模型只有在这些任务上的 F1 高于当前版本才会上线。"
            f"其中的盲标任务满 {FEWEST_BLIND} 个后，只按盲标任务评判。",
        )
    )
    if len(rows) > 1:
        _roll_back(project, [row["version"] for row in rows if row["state"] != "refused"])
    _curve(desk, too_few=bool(shortfall(records)))


def _next_step(project: Project, records: Sequence[Record]) -> str:
    if project.served_version is None:
        return t(
            "This project has another ML backend, so GeoAnno suggests nothing here.",
            "该项目连接了其他模型后端，GeoAnno 不提供预标注。",
        )
    if project.pinned:
        return t("This version is pinned, so nothing is retrained.", "当前版本已固定，暂不重新训练。")
    if missing := HOLD_BACK_ONE_IN * shortfall(records):
        return t(
            f"Submit about {missing} more tasks, and retraining starts.",
            f"再提交约 {missing} 个任务，即可开始重新训练。",
        )
    if project.failure:
        return t("Training failed and will be tried again. ", "训练失败，稍后重试。") + literal(project.failure)
    if is_due(project, records):
        return t("A candidate is being trained on the latest annotations.", "正在用最新的标注训练候选模型。")
    return t("Every task that is fit for training has been tried.", "可用于训练的任务都已参与过训练。")


def _roll_back(project: Project, kept: list[int]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number = st.selectbox(t("Version", "版本"), kept, kept.index(project.live_version), "v{}".format, width=160)
        pin = st.button(t("Serve and pin", "切换并固定"))
        unpin = project.pinned and st.button(t("Unpin", "取消固定"), type="primary")
    if pin or unpin:
        with workspace().sessions.begin() as session:
            current = session.get_one(Project, project.id)
            if pin:
                versions.pin(session, current, number)
            else:
                versions.unpin(current)
        st.rerun()


def _curve(desk: Desk, too_few: bool) -> None:
    section(
        "curve",
        t(
            "Would more labels help? Four models are trained, on an eighth, a quarter, a half and all of the tasks.",
            "继续标注还有用吗？分别用八分之一、四分之一、一半和全部任务训练四个模型。",
        ),
    )
    if curve := desk.studies.saved("curve"):
        st.info(f"{wording().curve(curve)} :gray[{curve['made']}]")
        x = alt.X("trained_on:Q", title=t("Tasks trained on", "训练任务数"), axis=alt.Axis(tickCount=8))
        y = alt.Y("f1:Q", title="F1", axis=alt.Axis(format="%"), scale=alt.Scale(zero=False))
        points = alt.Chart(pd.DataFrame(curve["points"]), height=260).encode(x)
        band = points.mark_area(opacity=0.2).encode(alt.Y("low:Q", title="F1"), y2="high:Q")
        st.altair_chart(points.mark_line(point=True).encode(y) + band)
    label = t("Draw it again", "重新绘制") if curve else t("Draw the learning curve", "绘制学习曲线")
    jobs.offer(desk, "curve", label, "--curve", "--no-suspects", disabled=too_few)
