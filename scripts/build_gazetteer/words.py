"""Where names of places and ordinary words meet, by jieba's dictionary."""

import re
from collections.abc import Mapping
from importlib.resources import files

from geocore.places.naming import Level, Name

WELL_KNOWN = 100  # occurrences in the dictionary
PROPER_NOUNS = ("ns", "nr", "nrt")
NOUNS_AND_IDIOMS = ("n", "i", "l")


def _dictionary() -> list[list[str]]:
    """Word, count and part of speech."""
    return [line.split() for line in files("jieba").joinpath("dict.txt").read_text(encoding="utf-8").splitlines()]


def familiar_stems(names: list[Name], curated: Mapping[str, str]) -> dict[str, str]:
    """Townships are too many to list: theirs are the stems that are well known, and not as proper nouns."""
    words = {word for word, count, tag in _dictionary() if int(count) >= WELL_KNOWN and tag not in PROPER_NOUNS}
    only_townships = {name.stem for name in names} - {name.stem for name in names if name.level < Level.TOWNSHIP}
    words |= {stem for stem in only_townships if re.fullmatch(".+(新村|.[园苑城])", stem)}  # as estates are named
    listed = {word: familiarity for familiarity, line in curated.items() for word in line.split()}
    return dict.fromkeys(sorted(words & only_townships), "ordinary") | listed


def decoys(names: list[Name], familiar: Mapping[str, str]) -> list[str]:
    """Words that hold a trusted stem by chance: 三明治, 大同小异."""
    stems = {name.stem for name in names}
    trusted = {name.stem for name in names if name.level < Level.TOWNSHIP and name.stem not in familiar}
    return sorted(
        word
        for word, count, tag in _dictionary()
        if tag in NOUNS_AND_IDIOMS and int(count) >= 10 and len(word) in (3, 4) and word not in stems
        if word[-1] not in "省市区县旗盟州镇乡人站场" and "市" not in word
        if any(word[start : start + 2] in trusted for start in range(len(word) - 1))
    )
