"""The table and charts that spans and relations share."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from apps.dashboard.language import t
from geocore.tagging.comparison import deciding, winner

Rows = list[dict[str, Any]]
PERCENT = alt.Axis(format="%")


def summary(rows: Rows, more: Mapping[str, Sequence[str]]) -> None:
    def figures(name: str) -> list[str]:
        triples = ((scores[name], *scores["intervals"][name]) for scores in map(deciding, rows))
        return [f"{100 * score:.1f}  ({100 * low:.1f}–{100 * high:.1f})" for score, low, high in triples]

    best, behind = winner(rows), {True: t("Yes", "是"), False: t("Not clearly", "不显著")}
    table = {
        t("Method", "方法"): [
            row["name"] + (t(", from {}", "，基于 {}").format(row["started_from"]) if row["started_from"] else "")
            for row in rows
        ],
        "F1": figures("f1"),
        t("Precision", "精确率"): figures("precision"),
        t("Recall", "召回率"): figures("recall"),
        **more,
        t("Behind the best?", "落后于最佳？"): [
            "" if row is best else behind[row["behind_best"][0] > 0] for row in rows
        ],
        t("Training, s", "训练（秒）"): [row["train_seconds"] for row in rows],
        t("Characters/s", "字/秒"): [f"{row['characters_per_second']:,}" for row in rows],
        "MB": [row["megabytes"] for row in rows],
    }
    st.dataframe(pd.DataFrame(table), hide_index=True)


def bars(points: list[tuple[str, str, float]], height: alt.Y) -> alt.Chart:
    chart = alt.Chart(pd.DataFrame(points, columns=["name", "group", "value"])).mark_bar()
    crowded = len({group for _, group, _ in points}) > 8
    return chart.encode(
        alt.X("group", title=None, sort=None, axis=alt.Axis(labelAngle=-45 if crowded else 0, labelOverlap=False)),
        height,
        alt.XOffset("name", sort=None),
        alt.Color("name", title=None, sort=None, legend=alt.Legend(orient="top")),
        tooltip=["name", "group", "value"],
    )


def curves(rows: Rows) -> alt.Chart:
    points = [(row["name"], *point) for row in rows for point in row["curve"]]
    chart = alt.Chart(pd.DataFrame(points, columns=["name", "size", "f1"])).mark_line(point=True)
    return chart.encode(
        alt.X("size", title=t("Training records", "训练记录数")),
        alt.Y("f1", title="F1", axis=PERCENT, scale=alt.Scale(zero=False)),
        alt.Color("name", title=None, sort=None),
        tooltip=["name", "size", alt.Tooltip("f1", format=".1%")],
    )
