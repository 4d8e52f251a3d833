"""The words that name a relation's type outright. A network need only learn which pair each one is about."""

import re
from collections.abc import Sequence

from geocore.records import Record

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


def find_cues(record: Record, types: Sequence[str]) -> list[tuple[int, int, int]]:
    """Of each cue outside the spans: its last character, the number of spans before it, and its type's index."""
    ends, starts = [0, *(span.end for span in record.spans)], [*(span.start for span in record.spans), len(record.text)]
    return [
        (match.end() - 1, gap, types.index(match.lastgroup))
        for gap, (start, end) in enumerate(zip(ends, starts, strict=True))
        for match in _CUE.finditer(record.text, start, end)
        if match.lastgroup in types
    ]
