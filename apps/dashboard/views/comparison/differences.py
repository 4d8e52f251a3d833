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
        labelled = sorted(span.key for span in dev[i].spans), sorted(dev[i].triples())
        sides = labelled, found[first][i], found[second][i]
        cells = (_marked(dev[i], spans) + _listed(dev[i], triples) for spans, triples in sides)
        html += "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"
    if differing:
        st.html(f'{STYLE}<table class="differences">{html}</table>')


def _marked(gold: Record, spans: Sequence[Sequence[Any]]) -> str:
    right, html, read = {span.key for span in gold.spans}, "", 0
    for start, end, label in spans:
        html += escape(gold.text[read:start]) + ("<mark>" if (start, end, label) in right else '<mark class="wrong">')
        html += f"{escape(gold.text[start:end])}<small>{escape(label)}</small></mark>"
        read = end
    return html + escape(gold.text[read:])


def _listed(gold: Record, triples: Sequence[Sequence[Any]]) -> str:
    right, html = gold.triples(), ""
    for head, tail, label in triples:
        said = escape(f"{gold.text[head[0] : head[1]]} {label} {gold.text[tail[0] : tail[1]]}")
        html += (
            f"<br>{said}" if (tuple(head), tuple(tail), label) in right else f'<br><mark class="wrong">{said}</mark>'
        )
    return html
