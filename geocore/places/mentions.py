"""Finds the stems of names in a batch of texts, and looks at what surrounds each."""

from functools import cache
from typing import NamedTuple

import numpy as np

from geocore.places.folding import END, FIRST_HAN, FoldedTexts, fold, run_starts
from geocore.places.index import NameIndex
from geocore.places.lexicon import Lexicon
from geocore.places.naming import SUFFIXES, Level
from geocore.places.scales import pack
from geocore.places.weights import FOLLOWERS, NAMESAKE, NAMESAKE_IF_LAST, SWAPS

MOST_MENTIONS = 50  # read in one text: pairing them is quadratic, and no address has this many
LONGEST_NAME = 7  # of an estate, after its first word
_TOWNSHIP_SUFFIXES = sum(1 << group for group in SWAPS[Level.TOWNSHIP])


class Mentions(NamedTuple):
    """Parallel arrays. `end` takes in any suffix that follows, whether or not it suits a given unit."""

    text: np.ndarray
    start: np.ndarray
    stem_end: np.ndarray
    end: np.ndarray
    stem: np.ndarray
    setting: np.ndarray


class Found(NamedTuple):
    """The mentions, and masks for whether each is worth trying as a township."""

    mentions: Mentions
    township_inside: np.ndarray  # in a province that the text names
    township_anywhere: np.ndarray


def find_mentions(index: NameIndex, texts: FoldedTexts) -> Found:
    codes, lengths = texts.codes, texts.ends - texts.starts
    matches = index.stems.scan(codes), index.stems.find(codes, texts.starts[lengths == 1])
    start, stem_end, stem = map(np.concatenate, zip(*matches, strict=True))
    order = np.argsort(start, kind="stable")
    if lengths.max() > MOST_MENTIONS:
        order = order[np.arange(len(order)) - run_starts(texts.owners.take(start.take(order))) < MOST_MENTIONS]
    start, stem_end, stem = start.take(order), stem_end.take(order), stem.take(order)

    follower, end = _followed_by(texts, stem_end)
    opens, closes, after_break = codes.take(start - 1) == END, _closes(texts, end), texts.breaks.take(start)
    claimed = index.division_suffixes.take(stem) >> follower & 1 != 0
    like_township = _TOWNSHIP_SUFFIXES >> follower.astype(np.int32) & 1 != 0
    is_division = index.townships.take(stem) > index.first.take(stem)
    letters = stem_end - start
    whole_text = opens & (codes.take(end) == END)
    broken = (texts.origins.take(stem_end - 1) - texts.origins.take(start) >= letters) & ~(claimed | whole_text)

    # Mentions are in order of start, and then of length.
    reach = np.where(claimed | like_township, end, stem_end) * ((is_division | like_township | (letters > 2)) & ~broken)
    inside_earlier, firsts = np.zeros(len(start), bool), run_starts(start)
    for _ in range(2):  # what is itself inside a name hides nothing: the 市北 of 北京市北京市
        inside_earlier = np.append(0, np.maximum.accumulate(reach * ~inside_earlier)).take(firsts) > start
    begins_longer = (np.append(start[1:], -1) == start) & (np.roll(reach, -1) >= end + claimed)
    overlapped = inside_earlier | broken

    last, last_but_one = codes.take(start - 1), codes.take(start - 2, mode="wrap")
    after_zone = (last == ord("区")) & ((last_but_one == ord("发")) | (last_but_one == ord("新")))
    after_break |= _prepositions().take(last)
    after_division = np.zeros(len(codes), bool)
    after_division[stem_end * is_division] = after_division[end * is_division] = True  # nothing ends at 0
    anywhere = (like_township | whole_text) & ~overlapped
    inside = (
        like_township | whole_text | (letters > 3) | ~claimed & (after_division.take(start) | after_break | after_zone)
    )

    # 中国 before a division is part of its mention, so that it still opens the text or follows another.
    national = np.flatnonzero(is_division & (last == ord("国")) & (last_but_one == ord("中")))
    start[national] -= 2
    opens[national], after_break[national] = codes.take(start.take(national) - 1) == END, True

    begins_name = np.zeros(len(start), bool)
    bare = np.flatnonzero(is_division & after_break & ~claimed & ~closes)
    begins_name[bare] = _only_a_name_follows(codes, end[bare])

    flags = {"opens": opens, "after_break": after_break, "after_zone": after_zone, "closes": closes}
    setting = pack(
        follower, claimed=claimed, overlapped=overlapped, begins_name=begins_name, begins_longer=begins_longer, **flags
    )
    return Found(Mentions(texts.owners.take(start), start, stem_end, end, stem, setting), inside, anywhere)


def find_misspelt(index: NameIndex, texts: FoldedTexts, places: np.ndarray) -> Mentions:
    start, stem_end, stem = index.misspellings.find(texts.codes, places)
    follower, end = _followed_by(texts, stem_end)
    opens = texts.codes.take(start - 1) == END
    setting = pack(follower, opens=opens, after_break=opens, closes=_closes(texts, end), misspelt=True)
    return Mentions(texts.owners.take(start), start, stem_end, end, stem, setting)


@cache
def _prepositions() -> np.ndarray:
    return np.isin(np.arange(2**16), fold("从在去到赴自于往住"))


@cache
def _followers() -> tuple[Lexicon, np.ndarray]:
    return Lexicon(list(FOLLOWERS)), np.array(list(FOLLOWERS.values()), np.int8)


def _followed_by(texts: FoldedTexts, stem_ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The kind of the longest follower after each stem, and where the mention ends if that is a suffix."""
    lexicon, word_kinds = _followers()
    starts, ends, words = lexicon.find(texts.codes, stem_ends)
    kind = word_kinds.take(words)
    weak = np.flatnonzero(kind == NAMESAKE_IF_LAST)
    kind[weak] = NAMESAKE * (texts.codes.take(ends.take(weak)) < FIRST_HAN)
    kinds, lengths = np.zeros((2, len(texts.codes)), np.int8)
    kinds[starts], lengths[starts] = kind, (ends - starts) * (kind > 0) * (kind < len(SUFFIXES))
    return kinds.take(stem_ends), stem_ends + lengths.take(stem_ends)


def _only_a_name_follows(codes: np.ndarray, ends: np.ndarray) -> np.ndarray:
    tails = codes.take(ends[:, None] + np.arange(LONGEST_NAME + 1), mode="clip")
    stops = (tails < FIRST_HAN) | np.isin(tails, fold("路街道村镇乡区"))
    return tails[np.arange(len(ends)), stops.argmax(axis=1)] == END


def _closes(texts: FoldedTexts, ends: np.ndarray) -> np.ndarray:
    return texts.breaks.take(ends) | (texts.codes.take(ends) == END)
