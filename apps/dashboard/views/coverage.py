"""Coverage per label and per annotator, and the annotations that training leaves out."""

from collections import defaultdict
from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from apps.dashboard.context import choose_project, invite_to_label, label_studio_link, workspace
from apps.dashboard.language import t
from geocore.quality.coverage import coverage
from geocore.workspace.projects import Submission, settled, submissions
from geocore.workspace.tables import Project


def show() -> None:
    st.title(t("Coverage", "标签覆盖率"))
    project = choose_project()
    with workspace().sessions() as session:
        submitted = submissions(session, project.id)
    if not submitted:
        invite_to_label(project)
        return
    sound = [submission for submission in submitted if not submission.problem]
    figures = {
        t("Annotations", "标注数"): len(submitted),
        t("Spans", "实体数"): sum(len(submission.record.spans) for submission in sound),
        t("Annotators", "标注员"): len({submission.annotator for submission in submitted}),
        t("Set aside", "已搁置"): len(submitted) - len(sound),
    }
    for column, (name, figure) in zip(st.columns(4), figures.items(), strict=True):
        column.metric(name, f"{figure:,}")
    if sound:
        _by_label(project, sound)
        _by_annotator(project, sound)
    _left_out(project, submitted)


def _by_label(project: Project, sound: list[Submission]) -> None:
    st.subheader(t("By label", "按标签"), anchor=False)
    st.caption(t("The share of annotations that use a label at least once.", "至少用到该标签一次的标注所占的比例。"))
    table = pd.DataFrame(coverage([submission.record for submission in sound], project.labels))
    table["note"] = [f"{row.coverage:.0%}  ({row.records:,} / {len(sound):,})" for row in table.itertuples()]
    axis = alt.Axis(format="%", values=[0, 0.25, 0.5, 0.75, 1])
    bars = alt.Chart(table).encode(
        alt.X("coverage", title=None, scale=alt.Scale(domain=[0, 1.15], nice=False), axis=axis),
        alt.Y("label", title=None, sort=None),
        tooltip=["label", "records", "spans"],
    )
    notes = bars.mark_text(align="left", dx=6, color="gray").encode(text="note")
    st.altair_chart((bars.mark_bar() + notes).properties(height=alt.Step(28)), width="stretch")


def _by_annotator(project: Project, sound: list[Submission]) -> None:
    st.subheader(t("By annotator", "按标注员"), anchor=False)
    work = defaultdict(list)
    for submission in sound:
        work[submission.annotator].append(submission.record)
    rows = [
        [name, len(records), *(row["coverage"] for row in coverage(records, project.labels))]
        for name, records in sorted(work.items())
    ]
    # Columns go by position, since a label may have any name.
    shares = [
        st.column_config.ProgressColumn(label, format="percent", min_value=0, max_value=1, color="blue")
        for label in project.labels
    ]
    columns: list[Any] = [t("Annotator", "标注员"), t("Annotations", "标注数"), *shares]
    names = [f"column {position}" for position in range(len(columns))]
    st.dataframe(
        pd.DataFrame(rows, columns=names), hide_index=True, column_config=dict(zip(names, columns, strict=True))
    )


def _left_out(project: Project, submitted: list[Submission]) -> None:
    used = settled(submitted)
    disputed = t(
        "The annotations disagree. Star one as ground truth.", "标注不一致且没有多数。请将其中一条标星为标准答案。"
    )
    rows = [
        {
            "task": label_studio_link(project.id, s.task_id),
            "who": s.annotator,
            "why": s.problem or disputed,
            "text": s.record.text,
        }
        for s in submitted
        if s.problem or s.task_id not in used
    ]
    if rows:
        st.subheader(t("Left out of training", "未用于训练"), anchor=False)
        columns: dict[str, Any] = {
            "task": st.column_config.LinkColumn(t("Task", "任务"), display_text=r"task=(\d+)"),
            "who": t("Annotator", "标注员"),
            "why": t("Why", "原因"),
            "text": t("Text", "文本"),
        }
        st.dataframe(rows, hide_index=True, column_config=columns)
