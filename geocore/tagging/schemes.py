"""Spans as one tag a character, and back."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from geocore.records import Span


class Scheme(NamedTuple):
    begin: str
    inside: str
    end: str
    single: str


SCHEMES = {
    "bio": Scheme("B", "I", "I", "B"),
    "bios": Scheme("B", "I", "I", "S"),
    "bioes": Scheme("B", "I", "E", "S"),
    "bmes": Scheme("B", "M", "E", "S"),
}
OUTSIDE = "O"


def spans_to_tags(length: int, spans: Iterable[Span], scheme: str = "bioes") -> list[str]:
    """The spans must not overlap: see `Record.check_no_overlap`."""
    marks, tags = SCHEMES[scheme], [OUTSIDE] * length
    for start, end, label, *_ in spans:
        row = [marks.single] if end - start == 1 else [marks.begin, *marks.inside * (end - start - 2), marks.end]
        tags[start:end] = [f"{mark}-{label}" for mark in row]
    return tags


def tags_to_spans(tags: Sequence[str]) -> list[Span]:
    """Reads any of the schemes. A tag that continues nothing starts a span."""
    spans: list[Span] = []
    open_label = None
    for position, tag in enumerate(tags):
        mark, _, label = tag.partition("-")
        if mark in "IME" and label == open_label:
            spans[-1] = Span(spans[-1].start, position + 1, label)
        elif tag != OUTSIDE:
            spans.append(Span(position, position + 1, label))
        open_label = label if mark in "BIM" else None
    return spans


def tag_names(labels: Sequence[str]) -> list[str]:
    """The networks' outputs: O, then B, I, E and S of each label, so that a new label only adds to the end."""
    return [OUTSIDE, *(f"{mark}-{label}" for label in labels for mark in "BIES")]


def legal_moves(label_count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which of `tag_names` may come first, may follow which (row to column), and may come last."""
    marks = np.array([OUTSIDE, *"BIES" * label_count])
    label = (np.arange(len(marks)) - 1) // 4
    opens, closes = np.isin(marks, [*"OBS"]), np.isin(marks, [*"OES"])
    continues = np.outer(~closes, ~opens) & np.equal.outer(label, label)
    return opens, np.outer(closes, opens) | continues, closes
