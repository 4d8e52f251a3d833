"""The figures of one comparison."""

import altair as alt
import streamlit as st

from apps.dashboard.language import literal, t
from apps.dashboard.views.comparison import relations
from apps.dashboard.views.comparison.charts import PERCENT, Rows, bars, curves, summary
from geocore.tagging.comparison import deciding, winner


def show(rows: Rows) -> None:
    _verdict(rows)
    if "relations" in rows[0]:
        relations.show(rows)
        st.subheader(t("Their spans", "各方法的实体识别"), anchor=False)
        st.caption("F1: " + " · ".join(literal(f"{row['name']} {100 * row['f1']:.1f}") for row in rows))
    else:
        summary(rows, {})
        st.caption(
            t(
                "Exact spans. In brackets: 95% bootstrap intervals. +agg merges fragments, where that helps.",
                "按实体完全匹配计分，括号内为 95% 自助法置信区间。+agg 表示在有帮助时合并同一实体的碎片。",
            )
        )
    _spans(rows, with_curves="relations" not in rows[0])


def _spans(rows: Rows, with_curves: bool) -> None:
    kinds = {
        "boundary": t("Wrong boundary", "边界错误"),
        "label": t("Wrong label", "标签错误"),
        "missed": t("Missed", "遗漏"),
        "spurious": t("Spurious", "多标"),
    }
    novelty = {"seen": t("Seen in training", "训练中见过"), "unseen": t("Unseen", "未见过")}
    tabs = st.tabs(
        [
            t("By label", "按标签"),
            t("By text length", "按文本长度"),
            t("Seen and unseen names", "见过与未见过的名称"),
            t("Kinds of error", "错误类型"),
            *[t("Learning curves", "学习曲线")] * with_curves,
        ]
    )
    for tab, key, names in zip(tabs, ("labels", "by_length", "by_novelty"), ({}, {}, novelty), strict=False):
        points = [
            (row["name"], f"{names.get(group, group)} ({scores['support']:,})", scores["f1"])
            for row in rows
            for group, scores in row[key].items()
        ]
        tab.altair_chart(bars(points, alt.Y("value", title="F1", axis=PERCENT)), width="stretch")
        tab.caption(t("In brackets: how many labelled spans.", "括号内为已标注的实体数。"))
    points = [(row["name"], kinds[kind], count) for row in rows for kind, count in row["errors"].items()]
    tabs[3].altair_chart(bars(points, alt.Y("value", title=t("Errors", "错误数"))), width="stretch")
    if with_curves:
        tabs[4].altair_chart(curves(rows), width="stretch")


def _verdict(rows: Rows) -> None:
    best = winner(rows)
    name, score = f"**{literal(best['name'])}**", f"{deciding(best)['f1']:.1%}"
    said = t(
        f"{name} scores best: F1 {score} on {best['dev_records']:,} records that it did not train on.",
        f"{name} 得分最高：在未参与训练的 {best['dev_records']:,} 条记录上 F1 为 {score}。",
    )
    if rivals := [row for row in rows if row["method"] != best["method"]]:
        rival = winner(rivals)
        lead, other = f"{100 * (deciding(best)['f1'] - deciding(rival)['f1']):.1f}", literal(rival["name"])
        if rival["behind_best"][0] > 0:
            said += t(
                f" Its lead of {lead} points over {other} is real.", f"它比 {other} 高 {lead} 个百分点，差异显著。"
            )
        else:
            said += t(
                f" Its lead of {lead} points over {other} could be chance.",
                f"它比 {other} 高 {lead} 个百分点，但可能出于偶然。",
            )
    st.success(said)
