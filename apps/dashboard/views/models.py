"""A project's model versions, why each was promoted or refused, and rolling back."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from apps.dashboard.context import choose_project, invite_to_label, workspace
from apps.dashboard.language import literal, t
from geocore.records import Record
from geocore.workspace import versions
from geocore.workspace.projects import labelled_records
from geocore.workspace.retraining import HOLD_BACK_ONE_IN, is_due, shortfall
from geocore.workspace.tables import Project


def show() -> None:
    st.title(t("Model versions", "模型版本"))
    project = choose_project()
    with workspace().sessions() as session:
        records, rows = labelled_records(session, project.id), versions.history(workspace(), session, project)
    serving, method, labelled = st.columns(3)
    serving.metric(t("Serving", "当前版本"), versions.version_name(project.live_version))
    method.metric(t("Method", "方法"), literal(project.method))
    labelled.metric(t("Labelled tasks", "已标注任务"), f"{len(records):,}")
    if not records and len(rows) == 1:
        invite_to_label(project)
        return
    (st.error if project.failure else st.info)(next_step(project, records))
    _table(rows)
    if len(rows) > 1:
        _roll_back(project, [row["version"] for row in rows if row["state"] != "refused"])


def next_step(project: Project, records: Sequence[Record]) -> str:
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
    return t("Every annotation so far has been tried in training.", "目前所有标注都已参与过训练。")


def _table(rows: list[dict]) -> None:
    states = {
        "live": t("Serving", "使用中"),
        "pinned": t("Serving, pinned", "使用中（已固定）"),
        "kept": t("Kept", "已保留"),
        "refused": t("Refused: no better", "未采用：没有更好"),
    }
    columns: dict[str, Any] = {
        "version": st.column_config.NumberColumn(t("Version", "版本"), format="v%d"),
        "state": t("State", "状态"),
        "f1": st.column_config.NumberColumn("F1", format="percent"),
        "rival": st.column_config.NumberColumn(t("Against", "对比版本"), format="v%d"),
        "rival_f1": st.column_config.NumberColumn(t("Its F1", "对比版本的 F1"), format="percent"),
        "trained_on": t("Trained on", "训练任务数"),
        "held_back": t("Held back", "留出任务数"),
        "created": st.column_config.DatetimeColumn(t("Trained (UTC)", "训练时间（UTC）"), format="YYYY-MM-DD HH:mm"),
    }
    shown = [row | {"state": states[row["state"]]} for row in reversed(rows)]
    st.dataframe(shown, hide_index=True, column_config=columns, column_order=list(columns), placeholder="")
    st.caption(
        t(
            "v0 is the model that the project started with. One task in five is held back from training. "
            "A candidate goes live only if its F1 on those beats the live version's.",
            "v0 是项目的初始模型。每五个任务留出一个不参与训练；候选模型只有在这些任务上的 F1 高于当前版本才会上线。",
        )
    )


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
