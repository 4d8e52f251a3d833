"""What a relation network is told of a sentence besides its characters: its phrases, its clauses and its cues."""

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from geocore.records import Record

# The words that name a relation's type outright. A network need only learn which pair each one is about.
_CUES = {
    "northeast": "东北",
    "southeast": "东南",
    "southwest": "西南",
    "northwest": "西北",
    "east": "东",
    "south": "南",
    "west": "西",
    "north": "北",
    "center": "中",
    "left": "左",
    "right": "右",
    "front": "[前面]",
    "behind": "[后背]",
    "distance": "(?<=[0-9０-９余多十百千万])(?:公里|千米|海里|[米里]|km)",
}
_CUE = re.compile("|".join(f"(?P<{label}>{pattern})" for label, pattern in _CUES.items()))
# Between two places of one phrase: a list (甲、乙和丙), a chain (浙江省湖州市) or another name (闽江（马江）).
_WITHIN_PHRASE = re.compile("[）)]?(?:[、和与及或的—－]|以及)?|[（(][今又古旧原即亦]?[名称]?")
_CLAUSE_END = re.compile("[，,；;：:]")
RULERS = 3  # a position is counted in spans, in phrases and in clauses


def lay_out(record: Record, labels: Sequence[str], types: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """A row a span: first and last character, label, the gaps before and after its phrase, and its RULERS positions.

    And a row a cue: last character, type, and its positions. Gap n lies before span n.
    """
    text, spans = record.text, record.spans
    gaps = list(zip([0, *(span.end for span in spans)], [*(span.start for span in spans), len(text)], strict=True))
    breaks = [n in (0, len(spans)) or not _WITHIN_PHRASE.fullmatch(text, *gap) for n, gap in enumerate(gaps)]
    phrase, edges = list(accumulate(breaks)), np.flatnonzero(breaks)
    clause_ends = [match.start() for match in _CLAUSE_END.finditer(text)]
    rows = [
        (start, end - 1, labels.index(label), *edges[phrase[n] - 1 :][:2], n, phrase[n], bisect(clause_ends, start))
        for n, (start, end, label, *_) in enumerate(spans)
    ]
    cues = [
        (cue.end() - 1, types.index(cue.lastgroup), n, phrase[n], bisect(clause_ends, cue.start()))
        for n, gap in enumerate(gaps)
        for cue in _CUE.finditer(text, *gap)
        if cue.lastgroup in types
    ]
    return np.array(rows, np.int64).reshape(-1, 5 + RULERS), np.array(cues, np.int64).reshape(-1, 2 + RULERS)
