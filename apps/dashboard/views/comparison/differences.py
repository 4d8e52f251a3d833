"""The sentences that two methods tag differently, side by side."""

from html import escape
from typing import Any

import streamlit as st

from apps.dashboard import marks
from apps.dashboard.language import t
from geocore.records import Record

PAGE = 20
STYLE = """<style>
.differences { width: 100%; table-layout: fixed; border-collapse: collapse; }
.differences td, .differences th { padding: 6px 12px 6px 0; border-bottom: 1px solid #8884; text-align: left; }
.differences td { vertical-align: top; }
</style>"""


def show(rows: list[dict[str, Any]], dev: list[Record]) -> None:
    st.subheader(t("Where two methods differ", "两种方法的分歧"), anchor=False)
    found = {row["name"]: list(zip(row["found"], row["found_relations"], strict=True)) for row in rows}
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
        labelled = [span.key for span in dev[i].spans], dev[i].triples()
        html += "<tr>"
        for spans, triples in labelled, found[first][i], found[second][i]:
            keys = ((tuple(head), tuple(tail), label) for head, tail, label in triples)
            html += f"<td>{marks.marked(dev[i].text, map(tuple, spans), keys, marks.shared([dev[i]]))}</td>"
        html += "</tr>"
    if differing:
        st.html(f'{marks.STYLE}{STYLE}<table class="differences">{html}</table>')
