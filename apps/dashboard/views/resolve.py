"""Resolve addresses: upload a spreadsheet, review the doubtful rows, download the result."""

from collections import Counter, defaultdict
from math import ceil
from pathlib import Path

import pandas as pd
import streamlit as st

from apps.dashboard.context import workspace
from apps.dashboard.language import literal, t
from geocore.errors import InputError
from geocore.formats import Source, rows_as_bytes
from geocore.formats.table import EXTENSIONS, Table, check_has_header, read_table
from geocore.places.additions import resolver_with
from geocore.places.gazetteer import Unit
from geocore.places.resolution import Resolution, Resolutions, Status
from geocore.places.resolver import Resolver
from geocore.places.review import reviewed_places
from geocore.places.rows import beside, cells

PAGE_SIZE, PREVIEW_ROWS, SAMPLE_ROWS = 5, 1000, 200

Case = tuple[str, str]  # an address and its context columns: rows that share both are reviewed once


def show() -> None:
    st.title(t("Resolve addresses", "地址解析"))
    upload = st.file_uploader(t("A spreadsheet of addresses", "含地址的表格"), EXTENSIONS, key="resolve_file")
    if upload is None:
        st.caption(t("Each row gets its province, city, district and township.", "为每一行补上省、市、区县和乡镇。"))
        return
    table = _table(upload.name, upload.getvalue())
    if not table.rows:
        raise InputError(t(f"{upload.name} has no rows under a header.", f"{upload.name} 的表头下没有数据。"))
    resolver, cases, within, parts = _settings(table, upload.name)
    if not cases:
        st.info(t("Choose the column that holds the address.", "请选择地址所在的列。"))
        return

    texts, contexts = [text for text, _ in cases], [context or within for _, context in cases]
    found = resolver.resolve(texts, contexts)
    choices: dict[Case, Unit] = st.session_state.setdefault(f"resolve_choices_{upload.file_id}", {})
    chosen = {row: choices[case] for row, case in enumerate(cases) if case in choices}
    chosen = {row: unit for row, unit in chosen.items() if unit.code in resolver.gazetteer}
    result = resolver.settle(texts, contexts, chosen) if chosen else found
    _counts(Counter(result.columns()["status"]))
    with st.container(horizontal=True):
        for extension, name in ((".xlsx", "Excel"), (".csv", "CSV"), (".parquet", "Parquet")):

            def download(extension: str = extension) -> bytes:
                given = Source(upload.name, upload.getvalue())
                return rows_as_bytes(beside(table.rows, result.columns(parts)), extension, like=given)

            file_name = f"{Path(upload.name).stem}_resolved{extension}"
            st.download_button(t(f"Download {name}", f"下载 {name}"), download, file_name, on_click="ignore")

    if doubtful := found.doubtful():
        st.subheader(t("Review", "待核对"))
        _review(resolver, found, doubtful, cases, table.lines, choices)

    st.subheader(t("Result", "结果"))
    shown = {row: unit for row, unit in chosen.items() if row < PREVIEW_ROWS}
    head = resolver.settle(texts[:PREVIEW_ROWS], contexts[:PREVIEW_ROWS], shown).columns(parts)
    head["candidates"][:] = ["; ".join(paths) for paths in head["candidates"]]
    st.dataframe(
        pd.DataFrame(beside(table.rows[:PREVIEW_ROWS], head), dtype=object).fillna("").astype(str), hide_index=True
    )
    if len(cases) > PREVIEW_ROWS:
        total = f"{len(cases):,}"
        st.caption(t(f"The first {PREVIEW_ROWS:,} of {total} rows.", f"共 {total} 行，显示前 {PREVIEW_ROWS:,} 行。"))


@st.cache_resource(max_entries=4, ttl="1h", show_spinner=False)
def _table(name: str, data: bytes) -> Table:
    table = read_table(Source(name, data), empty=None)
    check_has_header(table.header, name)
    return table


@st.cache_resource(max_entries=4, ttl="1h", show_spinner=False)
def _resolver(*sources: Source | None) -> Resolver:
    return resolver_with(*sources)


def team_resolver(units: Source | None = None) -> Resolver:
    """With the places that were accepted on the Relations page. The page also runs without a workspace."""
    try:
        folder = workspace().folder
    except InputError:
        return _resolver(units)
    return _resolver(units, reviewed_places(folder))


def _settings(table: Table, origin: str) -> tuple[Resolver, list[Case], Unit | None, bool]:
    left, middle, right = st.columns(3)
    with st.expander(t("More options", "更多选项")):
        parts = st.checkbox(
            t("Split out village, road, number, estate, building and room", "拆出村、路、门牌、小区、楼栋和房间"),
            key="resolve_parts",
        )
        label = t(
            "Your own units and aliases (columns: name, kind, place)", "自定义区划和别名（列：name、kind、place）"
        )
        units = st.file_uploader(label, EXTENSIONS, key="resolve_units")
    resolver = team_resolver(Source(units.name, units.getvalue()) if units else None)

    def details(column: str) -> int:
        sample = resolver.resolve(cells(table.rows[:SAMPLE_ROWS], [column], origin))
        return sum(len(found.evidence) + bool(found.evidence and found.detail) for found in sample)

    key, none = "|".join(table.header), t("None", "无")
    if f"resolve_columns_{key}" not in st.session_state:
        st.session_state[f"resolve_columns_{key}"] = [max(table.header, key=details)]
    columns = left.multiselect(
        t("Address column", "地址列"), table.header, key=f"resolve_columns_{key}", placeholder=none
    )
    hint = t(
        "Settles namesakes such as 南山区. It never overrides an address.",
        "用于区分南山区等重名，不会改动地址本身写明的地点。",
    )
    within = middle.text_input(
        t("Mostly within", "主要位于"), placeholder=t("e.g. 广东省", "例如：广东省"), help=hint, key="resolve_within"
    ).strip()
    label = t("Or within the place in these columns", "或位于这些列所写的地点")
    context_columns = right.multiselect(label, table.header, help=hint, key=f"resolve_contexts_{key}", placeholder=none)
    cases = zip(cells(table.rows, columns, origin), cells(table.rows, context_columns, origin), strict=True)
    return resolver, list(cases) if columns else [], resolver.place(within) if within else None, parts


def _counts(counts: Counter[str]) -> None:
    labels = {
        Status.RESOLVED: t("Resolved", "已解析"),
        Status.AMBIGUOUS: t("Ambiguous", "有歧义"),
        Status.CONFLICT: t("Conflicting", "有矛盾"),
        Status.ABROAD: t("Abroad", "国外"),
        Status.NONE: t("No place", "无地点"),
    }
    for column, (status, label) in zip(st.columns(len(labels)), labels.items(), strict=True):
        column.metric(label, f"{counts[status]:,}", border=True)


def _review(
    resolver: Resolver,
    found: Resolutions,
    doubtful: list[int],
    cases: list[Case],
    lines: list[int],
    choices: dict[Case, Unit],
) -> None:
    """A card for each doubt. Rows with the same candidates share one, and can be settled singly or together."""
    candidates = found.columns()["candidates"]
    doubts: dict[object, list[int]] = defaultdict(list)
    for row in doubtful:
        doubts[candidates[row] or cases[row]].append(row)
    groups = sorted(doubts.values(), key=len, reverse=True)
    pages = ceil(len(groups) / PAGE_SIZE)
    label = t(f"Page (of {pages:,})", f"页码（共 {pages:,} 页）")
    page = st.number_input(label, 1, pages, width=200, key=f"resolve_page_{pages}") if pages > 1 else 1
    for rows in groups[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]:
        left, right = st.container(border=True).columns(2, vertical_alignment="center")
        row, group = rows[0], [cases[row] for row in rows]
        if len(rows) > 1:
            label, key = (
                t(f"Row (of {len(rows):,} alike)", f"第几行（同类共 {len(rows):,} 行）"),
                f"resolve_row_{group[0]}",
            )
            row = rows[right.number_input(label, 1, len(rows), width=200, key=f"{key}_{len(rows)}") - 1]
        settled = sum(case in choices for case in group)
        where = t(f"Line {lines[row]}", f"第 {lines[row]} 行")
        progress = t(f"{settled:,} of {len(rows):,} settled", f"已核对 {settled:,}/{len(rows):,}")
        left.text(found[row].text[:200])
        left.caption(literal(f"{where} · {_reason(found[row])} · {progress}"))
        with right:
            _choose(resolver, found[row], cases[row], choices)
            if cases[row] in choices and settled < len(rows):
                rest = {case: choices[cases[row]] for case in group if case not in choices}
                label = t(f"The same for the other {len(rows) - settled:,}", f"其余 {len(rows) - settled:,} 行同此")
                st.button(label, key=f"resolve_rest_{group[0]}", on_click=choices.update, args=(rest,))


def _reason(found: Resolution) -> str:
    words = "、".join(found.text[evidence.start : evidence.end] for evidence in found.dissent)
    if words:
        return t(f"{words} does not agree with the rest", f"{words}与其余部分不符")
    return t(f"{len(found.candidates)} places fit", f"有 {len(found.candidates)} 个同名地点")


def _choose(resolver: Resolver, found: Resolution, case: Case, choices: dict[Case, Unit]) -> None:
    units = [*found.candidates, None if found.candidates else found.unit, *(e.unit for e in found.dissent)]
    options = {unit.path: unit for unit in [*units, choices.get(case)] if unit}
    current = choices[case].path if case in choices else None
    key = f"resolve_choice_{case}_{current}"  # a new box for each answer, since a typed one is shown by its full name

    def choose() -> None:
        path = st.session_state.pop(key)
        try:
            if path:
                choices[case] = options.get(path) or resolver.place(path)
            else:
                choices.pop(case, None)
        except InputError as error:
            st.toast(literal(error), duration="long")

    st.session_state.setdefault(key, current)
    st.selectbox(
        t("The right place", "正确的地点"),
        options,
        index=None,
        key=key,
        on_change=choose,
        placeholder=t("Choose or type the right place", "选择或输入正确的地点"),
        accept_new_options=True,
        label_visibility="collapsed",
    )
