"""New names and F1 round by round, and what to take away."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import streamlit as st

from apps.dashboard.language import literal, t
from geocore.bootstrap.corpus import corpus_files, make_corpus
from geocore.formats import rows_as_bytes
from geocore.tagging.schemes import SCHEMES
from geocore.workspace.campaigns import Campaign, zipped

Rounds = Sequence[dict[str, Any]]


def show(campaign: Campaign) -> None:
    if rounds := campaign.rounds():
        _plot(rounds)
        show_table(rounds)
        st.caption(t("Use the model:", "使用模型："))
        st.code(f'geoanno tag FILE --model "{campaign.model_folder}"', "sh", wrap_lines=True)
    st.subheader(t("Corpus and dictionary", "语料与词典"))
    for batch, count in campaign.held_by_gate().items():
        st.warning(
            t(
                f"The corpus leaves out the corrections ({count:,}) of {literal(batch)}, which fails the gate.",
                f"批次 {literal(batch)} 未通过验收，其 {count:,} 条校对结果不在语料中。",
            )
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        scheme = st.selectbox(t("Tags", "标注体系"), list(SCHEMES), format_func=str.upper, width=130)
        copies = st.number_input(t("Variants of each training record", "每条训练记录的扩充数"), 0, 20, 0, width=230)
        seed = st.number_input(t("Seed of the split", "划分的随机种子"), 0, value=0, width=150)

        def corpus() -> bytes:
            parts = make_corpus(campaign.labelled(), 0.1, 0.1, seed, copies, campaign.dictionary().names)
            return zipped(corpus_files(parts, scheme))

        def dictionary() -> bytes:
            return rows_as_bytes(({"name": name} for name in campaign.dictionary().names), ".csv")

        st.download_button(t("Download the corpus", "下载语料"), corpus, "corpus.zip", on_click="ignore")
        st.download_button(t("Download the dictionary", "下载词典"), dictionary, "dictionary.csv", on_click="ignore")


def show_table(rounds: Rounds) -> None:
    headings = {
        "round": t("Round", "轮次"),
        "names": t("Dictionary", "词典名称数"),
        "kept": t("Labelled by it", "自动标注"),
        "corrected": t("Corrected", "已校对"),
        "proposed": t("New names", "新提出的名称"),
        "accepted": t("Accepted", "已接受"),
        "f1": "F1",
        "scored_on": t("Scored on", "评分记录数"),
    }
    rows = [{heading: figures[key] for key, heading in headings.items()} for figures in rounds]
    st.dataframe(rows, column_config={"F1": st.column_config.NumberColumn(format="percent")}, placeholder="–")
    if rounds[-1]["f1"] is None:
        st.caption(t("F1 needs 100 corrected records to be measured on.", "校对满 100 条后才能计算 F1。"))


def _plot(rounds: Rounds) -> None:
    """Apart, since many times more are proposed than anyone reads."""
    titles = {
        "accepted": t("Names accepted, per round", "每轮接受的名称"),
        "proposed": t("New names proposed, per round", "每轮新提出的名称"),
    }
    for column, (key, title) in zip(st.columns(2, gap="large"), titles.items(), strict=True):
        bars = alt.Chart(alt.Data(values=list(rounds)), title=title, height=220).mark_bar(size=32)
        across = alt.X("round:O", title=t("Round", "轮次"), axis=alt.Axis(labelAngle=0))
        column.altair_chart(bars.encode(across, alt.Y(f"{key}:Q", title=None, axis=alt.Axis(tickMinStep=1))))
