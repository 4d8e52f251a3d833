"""The sentences that two methods tag differently, side by side."""

from collections.abc import Sequence
from html import escape
from typing import Any

import streamlit as st

from apps.dashboard.language import t
from geocore.records import Record

PAGE = 20
STYLE = """<style>
.differences { width: 100%; table-layout: fixed; border-collapse: collapse; line-height: 1.9; overflow-wrap: anywhere; }
.differences td, .differences th { padding: 6px 12px 6px 0; border-bottom: 1px solid #8884; text-align: left; }
.differences td { vertical-align: top; }
.differences mark { color: inherit; background: #2f9e4430; border-radius: 3px; padding: 2px; margin: 0 1px; }
.differences mark.wrong { background: #e0313140; text-decoration: underline wavy #e03131; }
.differences small { opacity: 0.65; font-size: 0.65em; margin-left: 2px; }
</style>"""


def show(rows: list[dict[str, Any]], dev: list[Record]) -> None:
    st.subheader(t("Where two methods differ", "两种方法的分歧"), anchor=False)
    found = {row["name"]: row["found"] for row in rows}
    with st.container(horizontal=True):
        first = st.selectbox(t("One method", "方法一"), list(found), 0)
        second = st.selectbox(t("The other", "方法二"), list(found), len(found) - 1)
        differing = [i for i in range(len(dev)) if found[first][i] != found[second][i]]
        page = st.number_input(t("Page", "页码"), 1, max(1, -(-len(differing) // PAGE)))
    st.caption(
        t(f"{len(differing):,} of {len(dev):,} records differ.", f"{len(dev):,} 条记录中有 {len(differing):,} 条不同。")
    )
    html = "<tr>" + "".join(f"<th>{escape(name)}</th>" for name in (t("Labelled", "标注"), first, second)) + "</tr>"
    for i in differing[(page - 1) * PAGE : page * PAGE]:
        sides = sorted(span.key for span in dev[i].spans), found[first][i], found[second][i]
        html += "<tr>" + "".join(f"<td>{_marked(dev[i], spans)}</td>" for spans in sides) + "</tr>"
    if differing:
        st.html(f'{STYLE}<table class="differences">{html}</table>')


def _marked(gold: Record, spans: Sequence[Sequence[Any]]) -> str:
    right, html, read = {span.key for span in gold.spans}, "", 0
    for start, end, label in spans:
        html += escape(gold.text[read:start]) + ("<mark>" if (start, end, label) in right else '<mark class="wrong">')
        html += f"{escape(gold.text[start:end])}<small>{escape(label)}</small></mark>"
        read = end
    return html + escape(gold.text[read:])
