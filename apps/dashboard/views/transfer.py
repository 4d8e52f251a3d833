"""Import and export without a terminal. Label Studio reads only UTF-8, and exports unreviewed work."""

from functools import partial

import streamlit as st

from apps.dashboard.context import choose_project, workspace
from apps.dashboard.language import t
from apps.dashboard.uploads import TEXT_FILES, choose_columns, source_of
from apps.dashboard.views.quality.frame import Desk, servers, study, warn_if_down
from geocore.errors import InputError
from geocore.formats import read_records, rows_as_bytes
from geocore.formats.columns import TEXT_NAMES
from geocore.workspace.projects import exported
from ml_backend.importing import import_records

DOWNLOADS = {".jsonl": "JSON Lines", ".csv": "CSV", ".parquet": "Parquet"}


def show() -> None:
    st.title(t("Import and export", "导入与导出"), anchor=False)
    desk = Desk(study(choose_project()), None)
    warn_if_down()
    _export(desk)
    _import(desk)


def _export(desk: Desk) -> None:
    st.subheader(t("Labels out", "导出标注"), anchor=False)
    count = len(desk.audit.settled)
    st.caption(
        t(
            f"Settled tasks: {count:,}. One that is disputed, malformed or sent back is left out.",
            f"已确定的任务：{count:,}。有分歧、有格式问题或已退回的任务不会导出。",
        )
    )

    def labels(extension: str) -> bytes:
        with workspace().sessions() as session:
            records = exported(session, desk.project.id, list(desk.audit.settled))
        return rows_as_bytes((record.to_dict() for record in records), extension)

    with st.container(horizontal=True):
        for extension, name in DOWNLOADS.items():
            label, file = t(f"Download {name}", f"下载 {name}"), f"labels-{desk.project.id}{extension}"
            st.download_button(label, partial(labels, extension), file, on_click="ignore", disabled=not count)


def _import(desk: Desk) -> None:
    st.subheader(t("Texts in", "导入文本"), anchor=False)
    source = source_of(st.file_uploader(t("A table, or a text a line", "表格，或每行一条的文本"), TEXT_FILES))
    columns = choose_columns(source, TEXT_NAMES, t("The columns of the text", "文本所在的列"))
    if not st.button(t("Import", "导入"), type="primary", disabled=not (source and servers())) or not source:
        return
    with st.spinner(t("Importing", "正在导入")):
        records = [record for record in read_records(source, columns) if record.text.strip()]
        if not records:
            raise InputError(t(f"{source.name} has no text in it.", f"{source.name} 中没有文本。"))
        added = import_records(workspace(), str(desk.project.id), records, source.name)
    there = len(records) - added
    st.success(t(f"Tasks added: {added:,}. Already there: {there:,}.", f"新增任务 {added:,} 个，已有 {there:,} 个。"))
