"""The doubtful sites, the fixes made so far, and sending reports to the annotators."""

import pandas as pd
import streamlit as st

from apps.dashboard.language import literal, t
from apps.dashboard.views.sites import editing
from apps.dashboard.views.sites.desk import MOST_ROWS, Desk, changing, pick_row
from apps.dashboard.views.sites.words import translated
from geocore.records import Record
from geocore.sites.divisions import unit_of
from geocore.sites.fixes import Change, Fix
from geocore.sites.review import doubts, missed_site_fix
from geocore.workspace.investigations import PROJECT
from ml_backend.importing import import_records

MOST_SENT = 200  # at a click, the gravest first


def show(desk: Desk) -> None:
    doubtful = desk.remembered("doubts", lambda: doubts(desk.mentions))
    search = st.text_input(t("Find any site or clause", "查找场所或原文"), width=400).strip()
    if search:
        listed = desk.mentions[[search in words for words in desk.mentions[desk.clause]]].assign(doubt=None)
    else:
        listed = doubtful
    rows = listed.drop_duplicates("spelling").head(MOST_ROWS + 1).to_dict("records")
    if rows:
        st.caption(t("Click a site to fix it.", "点击场所进行修正。"))
        columns = ["site", "role" if search else "doubt", "city", "district", desk.clause]
        key = desk.key(f"review_{search}_{desk.investigation.revision}")
        for row in pick_row(rows, columns, key):
            editing.show(desk, rows[row]["site_id"], rows[row]["spelling"])
    else:
        st.info(
            t("No clause has these words.", "没有包含这些文字的记录。")
            if search
            else t("No site is in doubt.", "没有待核对的场所。")
        )
    with st.form("sites_missed", clear_on_submit=True), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(t("A site that was missed, as the report writes it", "遗漏的场所（照原文填写）"))
        if st.form_submit_button(t("Add the site", "补充场所")):
            desk.save(lambda: missed_site_fix(name, [saved.report for saved in desk.snapshot.counted]))
    _send(desk, doubtful)
    _fixes(desk)


def _send(desk: Desk, doubtful: pd.DataFrame) -> None:
    reports = (desk.snapshot.counted[position] for position in doubtful["position"].unique())
    unsent = [saved for saved in reports if not saved.sent_at][:MOST_SENT]
    label = t(
        f"Send doubtful reports to Label Studio ({len(unsent)})", f"将存疑通报发送到 Label Studio（{len(unsent)}）"
    )
    meaning = t(
        "Always masked. What annotators correct there retrains the tagger.",
        "始终脱敏发送。标注员的修正将用于重新训练模型。",
    )
    if st.button(label, help=meaning, disabled=not unsent):
        with changing(
            t(f"Sent to the {PROJECT} project: {len(unsent)}.", f"已向 {PROJECT} 项目发送 {len(unsent)} 份。")
        ):
            records = [Record(saved.findings.masked_text, extra={"report": saved.report.id}) for saved in unsent]
            import_records(desk.investigation.workspace, PROJECT, records, desk.investigation.name)
            desk.investigation.mark_sent([saved.id for saved in unsent])


def _fixes(desk: Desk) -> None:
    fixes = dict(reversed(desk.snapshot.fixes.items()))
    if fixes:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            number = st.selectbox(
                t(f"Fixes so far ({len(fixes)})", f"已做的修正（{len(fixes)}）"),
                fixes,
                format_func=lambda number: _told(fixes[number]),
            )
            if st.button(t("Undo this fix", "撤销此修正")):
                with changing(t("Undone: ", "已撤销：") + literal(_told(fixes[number]))):
                    desk.investigation.undo_fix(number)


def _told(fix: Fix) -> str:
    told = f"{translated('change', fix.change)}: {fix.subject}"
    match fix.change:
        case Change.DIVISION:
            return f"{told} → {unit_of(fix.value).path}"
        case Change.POINT:
            return f"{told} → {fix.value[0]:.5f}, {fix.value[1]:.5f}"
        case Change.ROLE | Change.DATE:
            return f"{told} → {translated('role', fix.value) or t('none', '无')}"
    return told
