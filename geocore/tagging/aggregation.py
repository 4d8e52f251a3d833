"""The AGG layer: fragments of one entity become one span (Ling, Xu and Wang, 2023)."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from geocore.quality.scores import score_spans
from geocore.records import Record, Span

# For each label that AGG is on for, how many characters may lie between two fragments.
Gaps = Mapping[str, int]
GAPS_TO_TRY = (None, 0, 1, 2)
# A smaller gain in a label's F1 is a span or two, and as likely a loss on other text.
WORTHWHILE = 0.01
_BETWEEN_PARTS = " \t\r\n\u00a0\u3000，,、；;"
_has_parts = re.compile(f"[{_BETWEEN_PARTS}]").search


def aggregate(text: str, spans: Sequence[Span], gaps: Gaps) -> list[Span]:
    """Merges contained, intersecting and adjacent spans of a label, but never across a separator or another entity.

    A merged span is as sure as its least sure fragment.
    """
    gapped = [span.label for span in spans if span.label in gaps]
    if len(gapped) == len(set(gapped)):  # most texts
        return list(spans)
    merged: list[Span] = []
    latest: dict[str, int] = {}
    reach = 0
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        left = merged[latest[span.label]] if span.label in latest and span.label in gaps else None
        if left and (span.start <= left.end or _bridges(text, left.end, span.start, gaps[span.label], reach)):
            score = min((part.score for part in (left, span) if part.score is not None), default=None)
            merged[latest[span.label]] = Span(left.start, max(left.end, span.end), span.label, score)
        else:
            latest[span.label] = len(merged)
            merged.append(span)
        reach = max(reach, span.end)
    return merged


def trim(text: str, spans: list[Span]) -> list[Span]:
    """No name starts or ends with a space or a comma, though a tagger that has seen few may think so."""

    def trimmed(span: Span) -> Span:
        name = text[span.start : span.end]
        core = name.strip(_BETWEEN_PARTS)
        if core == name or not core:
            return span
        start = span.start + name.index(core)
        return span._replace(start=start, end=start + len(core))

    return list(map(trimmed, spans)) if _has_parts(text) else spans


def is_separator(character: str) -> bool:
    """Punctuation, symbols, spaces and control characters."""
    return unicodedata.category(character)[0] in "PSZC"


def _bridges(text: str, start: int, end: int, gap: int, reach: int) -> bool:
    """`reach` is where the furthest span so far ends: past `start`, another entity lies in the gap."""
    return end - start <= gap and reach <= start and not any(map(is_separator, text[start:end]))


def choose_gaps(gold: Sequence[Record], fragments: Sequence[list[Span]], start: Gaps) -> dict[str, int]:
    """Changes a label's setting from `start` only where that scores clearly better against `gold`."""

    def f1(label: str, gap: int | None) -> float:
        gaps = {} if gap is None else {label: gap}
        found = (aggregate(record.text, spans, gaps) for record, spans in zip(gold, fragments, strict=True))
        return score_spans([record.spans for record in gold], found).labels[label].f1

    chosen = dict(start)
    for label in sorted({span.label for spans in fragments for span in spans}):
        best = max(dict.fromkeys([start.get(label), *GAPS_TO_TRY]), key=lambda gap: f1(label, gap))
        if f1(label, best) < f1(label, start.get(label)) + WORTHWHILE:
            continue
        if best is None:
            chosen.pop(label, None)
        else:
            chosen[label] = best
    return chosen
