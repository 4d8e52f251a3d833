"""A text with its labels drawn in."""

from collections.abc import Collection, Iterable
from html import escape

import streamlit as st

from geocore.records import Record

STYLE = """<style>
.marked { line-height: 2.1; overflow-wrap: anywhere; white-space: pre-wrap; }
.marked mark { color: inherit; background: #8883; border-radius: 3px; padding: 2px; margin: 0 1px; }
.marked mark.differs { background: #f08c0050; box-shadow: 0 2px #f08c00; }
.marked small { opacity: 0.75; font-size: 0.7em; margin-left: 3px; }
</style>"""


def marked(text: str, spans: Iterable[tuple], triples: Iterable[tuple], common: Collection[tuple]) -> str:
    """Spans and relations that are not `common` stand out."""

    def mark(key: tuple, words: str) -> str:
        return (
            f'<mark class="{"" if key in common else "differs"}">{escape(words)}<small>{escape(key[2])}</small></mark>'
        )

    html, read = "", 0
    for start, end, label in sorted(spans):
        html += escape(text[read:start]) + mark((start, end, label), text[start:end])
        read = max(read, end)
    html += escape(text[read:])
    for head, tail, label in sorted(triples):
        html += "<br>" + mark((head, tail, label), f"{text[head[0] : head[1]]} → {text[tail[0] : tail[1]]}")
    return f'<div class="marked">{html}</div>'


def draw(record: Record, common: Collection[tuple]) -> None:
    st.html(STYLE + marked(record.text, (span.key for span in record.spans), record.triples(), common))


def shared(records: Collection[Record]) -> set[tuple]:
    return set.intersection(*({*(span.key for span in record.spans), *record.triples()} for record in records))
