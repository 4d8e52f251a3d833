"""Which batches pass and why, coverage, the problem tally, and the project's thresholds."""

from functools import partial
from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from apps.dashboard.language import literal, t
from apps.dashboard.views.quality.frame import Desk, metrics, open_desk, section, wording
from apps.dashboard.views.quality.grids import figures, listing
from geocore.quality import tables
from geocore.quality.gate import FEWEST_TO_FAIL
from geocore.quality.policy import LEAST_COVERAGE
from geocore.workspace.tables import Project

MOST_CARDS = 5


def show() -> None:
    desk = open_desk(t("Gate and coverage", "验收与覆盖率"))
    audit = desk.audit
    metrics(
        {
            t("Annotations", "标注数"): len(audit.whole),
            t("With a problem", "有问题"): sum(submission in audit.findings for submission in audit.current),
            t("Batches failed", "未通过的批次"): f"{len(audit.failed)} / {len(audit.batches)}",
            t("Tasks fit for training", "可用于训练的任务"): len(audit.training),
        }
    )
    for row in [row for row in tables.gate(audit) if row["verdict"] == "failed"][:MOST_CARDS]:
        _failed(desk, row)
    if audit.batches:
        section(
            "gate",
            t("Click any figure in these tables to list the tasks behind it.", "点击表中任一数字即可列出对应的任务。"),
        )
        figures(desk, "gate", tables.gate(audit))
    for row in tables.gate(audit):
        if row["verdict"] == "accepted":
            name = literal(wording().batch(row["batch"]))
            label = t(f"Hold {name} back again", f"撤销对 {name} 的放行")
            st.button(
                label, desk.key("hold", row["batch"]), on_click=desk.change, args=[partial(_accept, row["batch"], [])]
            )
    _thresholds(desk)
    section("problems")
    figures(desk, "problems", tables.problems(audit))
    section(
        "coverage",
        t("The share of annotations that use a label at least once.", "至少用到该标签一次的标注所占的比例。"),
    )
    figures(desk, "coverage", tables.coverage(audit))
    _breakdown(desk)


def _failed(desk: Desk, row: tables.Row) -> None:
    say, batch = wording(), row["batch"]
    name, reasons = literal(say.batch(batch)), "".join(f"\n- {literal(say.reason(r))}" for r in row["reasons"])
    st.error(t(f"**{name}** fails, and is kept out of training.", f"**{name}** 未通过验收，暂不用于训练。") + reasons)
    keys = [reason.key for reason in desk.audit.verdicts[batch].reasons]
    with st.container(horizontal=True, vertical_alignment="center"):
        accept = partial(_accept, batch, keys)
        st.button(t("Accept it anyway", "仍然放行"), desk.key("accept", batch), on_click=desk.change, args=[accept])
        is_open = st.toggle(t("Show the tasks to fix", "查看需要修改的任务"), key=desk.key("fix", batch))
    if is_open:
        listing(desk, f"fix-{batch}", say.batch(batch), row.behind("reasons", None))


def _accept(batch: str, reasons: list[str], project: Project) -> None:
    project.accepted_batches = project.accepted_batches | {batch: reasons}


def _thresholds(desk: Desk) -> None:
    policy, labels, say = desk.audit.policy, desk.project.labels, wording()

    def percentages(name: str, shares: dict[str, float], describe: Any) -> dict[str, float]:
        columns = st.columns(4)
        return {
            key: columns[i % 4].number_input(describe(key), 0, 100, round(100 * share), key=desk.key(name, key)) / 100
            for i, (key, share) in enumerate(shares.items())
        }

    with st.expander(t("Key labels and thresholds", "关键标签与阈值")):
        left, right = st.columns(2)
        keys = left.multiselect(t("Key labels", "关键标签"), labels, list(policy.key_labels), key=desk.key("keys"))
        question = t("Labels that name the community", "表示小区的标签")
        single = right.multiselect(question, labels, list(policy.single_labels), key=desk.key("single"))
        least = {label: policy.key_labels.get(label, LEAST_COVERAGE) for label in keys}
        least = percentages("least", least, lambda key: literal(key) + t(": least coverage (%)", "：最低覆盖率（%）"))
        st.caption(
            t(
                "The greatest percentage of a batch's annotations that may have each problem. "
                f"Fewer than {FEWEST_TO_FAIL} cases fail a batch only if they are all of it, or the limit is 0.",
                f"一个批次中每类问题最多可占的百分比。不足 {FEWEST_TO_FAIL} 条时不判为未通过，除非整批如此或上限为 0。",
            )
        )
        limits = percentages("limit", dict(policy.limits), say.term)
        if st.button(t("Save thresholds", "保存阈值"), type="primary"):
            chosen = {"key_labels": least, "single_labels": single, "limits": limits}
            desk.change(lambda project: setattr(project, "policy", chosen))
            st.rerun()


def _breakdown(desk: Desk) -> None:
    say, views = wording(), {"annotators": tables.annotators, "batches": tables.batches, "days": tables.days}
    st.subheader(t("Who, where and when", "分项统计"), anchor=False)
    view = st.segmented_control(
        t("Break down", "分项"), list(views), default="annotators", format_func=say.title, label_visibility="collapsed"
    )
    rows = views[view := view or "annotators"](desk.audit)
    st.caption(
        t(
            "Problems are counts, and labels are coverage: a click on one lists the annotations without it.",
            "问题列为条数，标签列为覆盖率；点击覆盖率可列出缺少该标签的标注。",
        )
    )
    if view == "days" and rows:
        _over_time(desk, rows)
    if rows:
        figures(desk, view, rows)


def _over_time(desk: Desk, rows: list[tables.Row]) -> None:
    common = [label for label, _ in desk.audit.whole.having.most_common(5) if label in desk.project.labels]
    shown = list(desk.audit.policy.key_labels) or common
    labels = st.multiselect(t("Labels", "标签"), desk.project.labels, shown, key=desk.key("lines"))
    points = [(row["day"], label, row["coverage"][label]) for row in rows for label in labels]
    chart = alt.Chart(pd.DataFrame(points, columns=["day", "label", "coverage"]), height=240).mark_line(point=True)
    st.altair_chart(
        chart.encode(
            alt.X("day:O", title=None, axis=alt.Axis(labelAngle=0, labelOverlap=True)),
            alt.Y("coverage:Q", title=None, axis=alt.Axis(format="%"), scale=alt.Scale(domain=[0, 1])),
            alt.Color("label:N", title=None),
        )
    )
