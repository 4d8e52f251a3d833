"""Progress and its forecast, each person's throughput, and what becomes of the suggestions."""

import pandas as pd
import streamlit as st

from apps.dashboard.language import literal, t
from apps.dashboard.views.quality.frame import Desk, metrics, open_desk, section, wording
from apps.dashboard.views.quality.grids import figures
from geocore.quality import tables
from geocore.quality.progress import PACE_DAYS

DAYS_DRAWN = 60


def show() -> None:
    desk = open_desk(t("People and progress", "人员与进度"))
    audit, say, progress = desk.audit, wording(), desk.studies.progress()
    metrics(
        {say.heading((key, None)): progress[key] for key in ("done", "open", "tasks_a_day", "hours_left", "finish")}
    )
    st.caption(
        t(
            f"The forecast keeps the pace of the last {PACE_DAYS} days. Imported labels set no pace.",
            f"按最近 {PACE_DAYS} 天的速度预测，导入的标注不计入速度。",
        )
    )
    for row in tables.vigilance(audit):
        if row["careless"]:
            name, count, met = literal(row["annotator"]), row["overlooked"], row["known_wrong"]
            st.warning(
                t(
                    f"{name} submitted {count} of {met} suggestions that are known to be wrong without a change.",
                    f"{name} 遇到 {met} 份已知有误的预标注，其中 {count} 份未作改动就提交了。",
                ),
                icon=":material/flag:",
            )
    section("people")
    figures(desk, "people", tables.people(audit))
    if len(audit.days) > 1:
        daily = pd.Series({day: len(group) for day, group in audit.days.items()}, name=t("Annotations", "标注数"))
        st.bar_chart(daily.tail(DAYS_DRAWN), height=200, x_label="", y_label=t("Annotations a day", "每日标注数"))
    if tables.vigilance(audit):
        _suggestions(desk)


def _suggestions(desk: Desk) -> None:
    section(
        "vigilance",
        t(
            "A suggestion is known to be wrong if it differs from the task's ground truth, or from the majority of "
            "several annotators. Whoever accepts most of those, and at least three, is flagged.",
            "与标准答案或多人标注的多数意见不同的预标注，即为已知有误。照收过半且不少于三份的人会被标出。",
        ),
    )
    figures(desk, "vigilance", tables.vigilance(desk.audit))
    if rows := tables.acceptance(desk.audit):
        section(
            "acceptance",
            t("Counted in spans and relations, by model version and by label.", "按实体和关系计数，分模型版本和标签。"),
        )
        totals = [row for row in rows if row["label"] == tables.ALL]
        figures(desk, "versions", totals, hide=["label"])
        version = st.selectbox(
            t("By label, for version", "按标签查看的版本"),
            [row["version"] for row in totals],
            format_func=lambda name: wording().term(name) if name == tables.ALL else name,
            width=240,
        )
        chosen = [row for row in rows if row["version"] == version and row["label"] != tables.ALL]
        figures(desk, f"labels-{version}", chosen, hide=["version"])
