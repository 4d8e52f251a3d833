"""What the dictionary makes of the records."""

from collections.abc import Iterable
from functools import partial

import streamlit as st

from apps.dashboard.language import t
from apps.dashboard.views.bootstrap import adding
from geocore.bootstrap.autolabel import Outcome, with_reason
from geocore.bootstrap.dictionary import LABELS, Flaw
from geocore.formats import rows_as_bytes
from geocore.records import Record
from geocore.workspace.campaigns import Campaign, Survey


@st.cache_data(max_entries=8, show_spinner=False)
def _survey(_campaign: Campaign, campaign_id: int, revision: tuple[int, int]) -> Survey:
    return _campaign.survey()


def show(campaign: Campaign) -> None:
    with st.spinner(t("Matching", "正在匹配")):
        counts, examples = _survey(campaign, campaign.id, campaign.revision)
    dictionary = campaign.dictionary()
    figures = {
        t("Records", "记录"): counts.total(),
        t("Labelled", "已自动标注"): counts[Outcome.KEPT],
        t("Set aside", "暂不标注"): counts.total() - counts[Outcome.KEPT],
        t("Names in the dictionary", "词典中的名称"): len(dictionary.names),
    }
    for column, (title, figure) in zip(st.columns(len(figures)), figures.items(), strict=True):
        column.metric(title, f"{figure:,}")
    outcomes = {outcome: f"{title} {counts[outcome]:,}" for outcome, title in _outcomes().items() if counts[outcome]}
    shown = st.radio(t("Examples", "样例"), list(outcomes), format_func=outcomes.__getitem__, horizontal=True)
    st.dataframe(list(map(_row, examples[shown])), height=280)
    with st.container(horizontal=True):
        for title, name, is_kept in (
            (t("Download the labelled records", "下载已标注的记录"), "labelled.jsonl", True),
            (t("Download the rest, with reasons", "下载其余记录及原因"), "set-aside.csv", False),
        ):
            st.download_button(title, partial(_file, campaign, is_kept), name, on_click="ignore")
    if left_out := dictionary.left_out:
        with st.expander(
            t(f"Listed names that do not fire: {len(left_out):,}", f"不参与匹配的名称：{len(left_out):,}")
        ):
            flaws = _flaws()
            st.dataframe([{t("Name", "名称"): name, t("Why", "原因"): flaws[flaw]} for name, flaw in left_out])
    with st.expander(t("Add records or names", "添加记录或名称")):
        adding.show(campaign)


def _row(record: Record) -> dict[str, str]:
    found = {label: [record.text[s.start : s.end] for s in record.spans if s.label == label] for label in LABELS}
    return {t("Text", "文本"): record.text} | {
        label: " | ".join(texts) for label, texts in found.items() if record.spans
    }


def _file(campaign: Campaign, is_kept: bool) -> bytes:
    chosen = ((outcome, record) for outcome, record in campaign.autolabel() if (outcome == Outcome.KEPT) == is_kept)
    records: Iterable[Record] = (record if is_kept else with_reason(outcome, record) for outcome, record in chosen)
    return rows_as_bytes((record.to_dict() for record in records), ".jsonl" if is_kept else ".csv")


def _outcomes() -> dict[Outcome, str]:
    return {
        Outcome.KEPT: t("Labelled", "已标注"),
        Outcome.NO_COMMUNITY: t("No community", "没有小区"),
        Outcome.SEVERAL: t("Several communities", "多个小区"),
        Outcome.DUPLICATE: t("Duplicate", "重复"),
        Outcome.EMPTY: t("Empty", "空白"),
        Outcome.GARBLED: t("Garbled", "乱码"),
    }


def _flaws() -> dict[Flaw, str]:
    return {
        Flaw.DUPLICATE: t("Duplicate", "重复"),
        Flaw.NOT_A_NAME: t("Not a name", "不是名称"),
        Flaw.ROAD: t("A road", "是道路"),
        Flaw.DIVISION: t("A division", "是行政区划"),
        Flaw.COMMON_WORD: t("A common word: only as part of a longer name", "常用词：只作为较长名称的一部分"),
    }
