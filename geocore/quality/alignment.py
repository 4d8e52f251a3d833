"""Pairs the spans of two annotations of one text."""

from collections.abc import Sequence

Key = tuple[int, int, str]
Match = tuple[str | None, str | None, bool]  # each side's label, None where it has no span; and whether they are equal


def align(first: Sequence[Key], second: Sequence[Key]) -> list[Match]:
    """One to one: equal spans, then those that overlap and share a label, then any others that overlap."""
    equal = set(first).intersection(second)
    matches: list[Match] = [(label, label, True) for _, _, label in equal]
    if len(equal) == len(first) == len(second):
        return matches
    ours, theirs = (sorted(set(side) - equal) for side in (first, second))
    for same_label in True, False:
        for span in list(ours):
            overlapping = (other for other in theirs if span[0] < other[1] and other[0] < span[1])
            if other := next((other for other in overlapping if not same_label or other[2] == span[2]), None):
                matches.append((span[2], other[2], False))
                ours.remove(span)
                theirs.remove(other)
    return matches + [(span[2], None, False) for span in ours] + [(None, span[2], False) for span in theirs]
