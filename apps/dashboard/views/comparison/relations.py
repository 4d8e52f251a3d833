"""The relations' figures of one comparison."""

import altair as alt
import streamlit as st

from apps.dashboard.language import t
from apps.dashboard.views.comparison.charts import PERCENT, Rows, bars, curves, summary


def show(rows: Rows) -> None:
    given = t("F1, spans given", "F1（给定实体）")
    summary(rows, {given: [f"{100 * row['relations']['on_labelled_spans']['f1']:.1f}" for row in rows]})
    st.caption(
        t(
            "From raw text: both spans, the type and the order must match. In brackets: 95% bootstrap intervals.",
            "从原始文本出发：两端实体、类型和方向须全部一致。括号内为 95% 自助法置信区间。",
        )
    )
    sides = {False: t("On predicted spans", "基于预测的实体"), True: t("On labelled spans", "基于已标注的实体")}
    on_labelled = st.segmented_control(
        t("Spans", "实体"), list(sides), default=False, format_func=sides.__getitem__, label_visibility="collapsed"
    )
    scores = {row["name"]: row["relations"]["on_labelled_spans"] if on_labelled else row["relations"] for row in rows}
    families = {
        "topological": t("Topological", "拓扑"),
        "directional": t("Directional", "方向"),
        "distance": t("Distance", "距离"),
    }
    kinds = {
        "reversed": t("Arrow reversed", "箭头反向"),
        "direction": t("Wrong direction", "方位错误"),
        "type": t("Wrong type", "类型错误"),
        "span": t("A span not found", "实体未找到"),
        "missed": t("Missed", "遗漏"),
        "spurious": t("Spurious", "多标"),
    }
    tabs = st.tabs(
        [
            t("By family", "按大类"),
            t("By type", "按类型"),
            t("Kinds of error", "错误类型"),
            t("Learning curves", "学习曲线"),
        ]
    )
    for tab, key in zip(tabs, ("families", "labels"), strict=False):
        points = [
            (name, f"{families.get(group, group) if key == 'families' else group} ({part['support']:,})", part["f1"])
            for name, whole in scores.items()
            for group, part in sorted(whole[key].items(), key=lambda item: -item[1]["support"])
            if part["support"]
        ]
        tab.altair_chart(bars(points, alt.Y("value", title="F1", axis=PERCENT)), width="stretch")
        tab.caption(t("In brackets: how many labelled relations.", "括号内为已标注的关系数。"))
    points = [(row["name"], kinds[kind], count) for row in rows for kind, count in row["relations"]["errors"].items()]
    tabs[2].altair_chart(bars(points, alt.Y("value", title=t("Errors", "错误数"))), width="stretch")
    tabs[2].caption(t("On predicted spans.", "基于预测的实体。"))
    tabs[3].altair_chart(curves(rows), width="stretch")
