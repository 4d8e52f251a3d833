"""The figures of one comparison."""

from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from apps.dashboard.language import literal, t
from geocore.tagging.comparison import winner

Rows = list[dict[str, Any]]
PERCENT = alt.Axis(format="%")


def show(rows: Rows) -> None:
    _verdict(rows)
    _summary(rows)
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
            t("Learning curves", "学习曲线"),
        ]
    )
    for tab, key, names in zip(tabs, ("labels", "by_length", "by_novelty"), ({}, {}, novelty), strict=False):
        points = [
            (row["name"], f"{names.get(group, group)} ({scores['support']:,})", scores["f1"])
            for row in rows
            for group, scores in row[key].items()
        ]
        tab.altair_chart(_bars(points, alt.Y("value", title="F1", axis=PERCENT)), width="stretch")
        tab.caption(t("In brackets: how many labelled spans.", "括号内为已标注的实体数。"))
    points = [(row["name"], kinds[kind], count) for row in rows for kind, count in row["errors"].items()]
    tabs[3].altair_chart(_bars(points, alt.Y("value", title=t("Errors", "错误数"))), width="stretch")
    curves = pd.DataFrame(
        [(row["name"], *point) for row in rows for point in row["curve"]], columns=["name", "size", "f1"]
    )
    lines = (
        alt.Chart(curves)
        .mark_line(point=True)
        .encode(
            alt.X("size", title=t("Training records", "训练记录数")),
            alt.Y("f1", title="F1", axis=PERCENT, scale=alt.Scale(zero=False)),
            alt.Color("name", title=None, sort=None),
            tooltip=["name", "size", alt.Tooltip("f1", format=".1%")],
        )
    )
    tabs[4].altair_chart(lines, width="stretch")


def _verdict(rows: Rows) -> None:
    best = winner(rows)
    name, score = f"**{literal(best['name'])}**", f"{best['f1']:.1%}"
    said = t(
        f"{name} scores best: F1 {score} on {best['dev_records']:,} records that it did not train on.",
        f"{name} 得分最高：在未参与训练的 {best['dev_records']:,} 条记录上 F1 为 {score}。",
    )
    if rivals := [row for row in rows if row["method"] != best["method"]]:
        rival = winner(rivals)
        lead, other = f"{100 * (best['f1'] - rival['f1']):.1f}", literal(rival["name"])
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


def _summary(rows: Rows) -> None:
    def figure(row: dict[str, Any], name: str) -> str:
        low, high = row["intervals"][name]
        return f"{100 * row[name]:.1f}  ({100 * low:.1f}–{100 * high:.1f})"

    best = winner(rows)
    table = [
        {
            t("Method", "方法"): row["name"]
            + (t(", from {}", "，基于 {}").format(row["started_from"]) if row["started_from"] else ""),
            "F1": figure(row, "f1"),
            t("Precision", "精确率"): figure(row, "precision"),
            t("Recall", "召回率"): figure(row, "recall"),
            t("Behind the best?", "落后于最佳？"): ""
            if row is best
            else t("Yes", "是")
            if row["behind_best"][0] > 0
            else t("Not clearly", "不显著"),
            t("Training, s", "训练（秒）"): row["train_seconds"],
            t("Characters/s", "字/秒"): f"{row['characters_per_second']:,}",
            "MB": row["megabytes"],
        }
        for row in rows
    ]
    st.dataframe(table, hide_index=True)
    st.caption(
        t(
            "Exact spans. In brackets: 95% bootstrap intervals. +agg merges fragments of one entity, where that helps.",
            "按实体完全匹配计分，括号内为 95% 自助法置信区间。+agg 表示在有帮助时合并同一实体的碎片。",
        )
    )


def _bars(points: list[tuple[str, str, float]], height: alt.Y) -> alt.Chart:
    chart = alt.Chart(pd.DataFrame(points, columns=["name", "group", "value"])).mark_bar()
    crowded = len({group for _, group, _ in points}) > 8
    return chart.encode(
        alt.X("group", title=None, sort=None, axis=alt.Axis(labelAngle=-45 if crowded else 0, labelOverlap=False)),
        height,
        alt.XOffset("name", sort=None),
        alt.Color("name", title=None, sort=None, legend=alt.Legend(orient="top")),
        tooltip=["name", "group", "value"],
    )
