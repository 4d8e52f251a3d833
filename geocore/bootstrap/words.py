"""What the bootstrap knows of Chinese before anything is labelled: from jieba's dictionary and the gazetteer."""

from collections import Counter
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from geocore.places.gazetteer import load_gazetteer, load_language
from geocore.places.naming import Kind, Level

COMMON_COUNT, SURNAMES = 100, 700
HAN = "[一-鿿]"


class Words(NamedTuple):
    common: dict[str, str]  # each with its part of speech
    surnames: frozenset[str]
    characters: Counter[str]  # how often each is used


class Divisions(NamedTuple):
    full: frozenset[str]  # 三墩镇
    stems: frozenset[str]  # 三墩
    large: frozenset[str]  # the stems of provinces, cities and districts


@cache
def load_words() -> Words:
    spec = find_spec("jieba")  # its dictionary is all that is needed, and importing it takes a second
    assert spec and spec.origin
    common, initials, characters = {}, Counter[str](), Counter[str]()
    for line in Path(spec.origin).with_name("dict.txt").read_text(encoding="utf-8").splitlines():
        word, count, part = line.split()
        if len(word) == 1:
            characters[word] += int(count)
        elif int(count) >= COMMON_COUNT:
            common[word] = part
            characters.update(dict.fromkeys(word, int(count)))
        elif len(word) == 3 and part in ("nr", "nrfg"):
            initials[word[0]] += 1
    return Words(common, frozenset(initial for initial, _ in initials.most_common(SURNAMES)), characters)


@cache
def load_divisions() -> Divisions:
    names = [name for name in load_gazetteer().names() if name.kind != Kind.SITE and len(name.stem) > 1]
    return Divisions(
        frozenset(name.stem + name.suffix for name in names if name.suffix),
        frozenset(name.stem for name in names),
        frozenset(name.stem for name in names if name.level < Level.TOWNSHIP and name.code.isdecimal()),
    )


def fold(text: str) -> str:
    """Simplified, half-width and lower-case, a character for a character, so that offsets hold."""
    return text.translate(_folds())


@cache
def _folds() -> list[str]:
    """A list, since `translate` pays for an exception at each character that a dict lacks."""
    dots, spaces = dict.fromkeys("•・‧∙", "·"), dict.fromkeys("\u3000\xa0\u200b\ufeff", " ")
    folds = load_language().folds | dots | spaces
    plain = (folds.get(character, character) for character in map(chr, range(2**16)))
    return [character.lower() if character.isascii() else character for character in plain]
