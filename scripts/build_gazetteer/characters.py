"""Which characters count as the same, and which are mistaken for each other."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from itertools import chain

import opencc

from scripts.build_gazetteer.sources import Sources

LOOK_ALIKE = 0.6  # of quhua's similarity score; below it, characters merely share a radical
COMMON_HAN = range(0x4E00, 0xA000)


def folds(curated: Mapping[str, str]) -> dict[str, str]:
    """Each variant's plain form: full-width, radical, compatibility and traditional characters."""
    simplify = opencc.OpenCC("t2s").convert
    listed = {variant: plain for plain, variants in curated.items() for variant in variants}
    table = {}
    for code in chain(range(0x2E80, 0xA000), range(0xF900, 0xFFF0), range(0x2F800, 0x2FA1E)):
        plain = unicodedata.normalize("NFKC", chr(code))
        for _ in range(2):  # a variant may lead to a traditional character, and the other way round
            plain = simplify(listed.get(plain, plain))
        if len(plain) == 1 and plain != chr(code):
            table[chr(code)] = plain
    return table


def confusions(sources: Sources, used: set[str], curated: list[str]) -> dict[str, str]:
    """For each character in `used`, those that sound or look like it."""
    readings = sources.json("pypinyin/pinyin_dict.json")
    sounds = {chr(code): _sounds(readings[str(code)]) for code in COMMON_HAN if str(code) in readings}
    everyday = defaultdict(set)
    for character, (first, *_) in sounds.items():
        if _is_everyday(character):
            everyday[first].add(character)
    alike = defaultdict(set)
    for one, others in sources.json("data/form_similar_v1.json")["table"].items():
        for other, score in others:
            if score >= LOOK_ALIKE:
                alike[one].add(other)
                alike[other].add(one)
    for group in [*curated, *_by_phonetic(sources)]:
        for character in group:
            alike[character] |= set(group)
    return {
        right: "".join(sorted(alike[right].union(*(everyday[sound] for sound in sounds.get(right, [])[:2])) - {right}))
        for right in sorted(used)
    }


def _is_everyday(character: str) -> bool:
    return len(character.encode("gb2312", "ignore")) == 2


def _by_phonetic(sources: Sources) -> list[str]:
    """Groups of characters that differ only in their radical: 少, 沙, 纱, 砂."""
    groups: dict[str, set[str]] = defaultdict(set)
    for line in sources.zipped("jionlp/dictionary/chinese_char_dictionary.zip").splitlines():
        character, radical, _, _, components, *_ = line.split("\t")
        if _is_everyday(character) and radical in components and (rest := components.replace(radical, "", 1)):
            groups[rest] |= {character, *([rest] if len(rest) == 1 else [])}
    return ["".join(group) for group in groups.values()]


def _sounds(readings: str) -> list[str]:
    """Without tones, and without the h of zh, ch and sh and the final g, which southern speakers do not hear."""
    plain = unicodedata.normalize("NFD", readings).encode("ascii", "ignore").decode()
    return list(dict.fromkeys(re.sub("(?<=[zcs])h|(?<=[ie]n)g", "", sound) for sound in plain.split(",")))
