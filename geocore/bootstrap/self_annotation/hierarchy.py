"""Places, each under its parent, and the ways in which their names are written."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from geocore.places.naming import spellings

CHINESE = re.compile("[\u3400-\u9fff]")
_DESIGNATOR = re.compile(r"^(?:Landkreis|Kreis|Regierungsbezirk|Stadt|Gemeinde|Freistaat|Land) | (?:County|District)$")
_QUALIFIER = re.compile(r" (?:am|an der|im|in der|in|ob der|bei) [A-ZÄÖÜ].*| ?[(（].*|, .*")
_VILLAGE = re.compile("(..+?)(?:村民?委员?会|村|社区(?:居民?委员?会)?)")


@dataclass(frozen=True, eq=False)
class Place:
    """`former` are the parents that it has left, which older texts still name."""

    key: str
    level: str
    parent: "Place | None" = None
    former: tuple["Place", ...] = ()

    @property
    def parents(self) -> tuple["Place", ...]:
        return (self.parent, *self.former) if self.parent else ()

    @cached_property
    def within(self) -> tuple["Place", ...]:
        return tuple(dict.fromkeys(above for parent in self.parents for above in (*parent.within, parent)))


class Form(IntEnum):
    """From the most trusted to the least."""

    FULL = 0
    VARIANT = 1  # a former name, an alias, or the wrong suffix
    SHORT = 2  # 杭州, Bad Kreuznach for its Landkreis


class Reading(NamedTuple):
    """A `doubtful` one is often not the place, and counts only where a sentence ties it to its parent."""

    place: Place
    form: Form
    doubtful: bool = False


class Hierarchy:
    def __init__(self) -> None:
        self.readings: dict[str, list[Reading]] = defaultdict(list)
        self._children: dict[tuple[Place | None, str, str], Place] = {}

    def child(self, parent: Place | None, level: str, name: str, key: str = "") -> Place:
        """The same place each time that it is asked for. Without a key of its own, it has its path."""
        if (parent, level, name) not in self._children:
            path = f"{parent.key}/{name}" if parent else name
            place = self._children[parent, level, name] = Place(key or path, level, parent)
            self.name(place, name)
        return self._children[parent, level, name]

    def name(self, place: Place, name: str, form: Form = Form.FULL) -> None:
        """Adds a name, with its short forms and inflections."""
        for written, own_form in ((name, form), *((short, Form.SHORT) for short in _short_forms(name))):
            doubtful = own_form is Form.SHORT and len(place.within) > 2
            for spelling in _inflected(written):
                self.readings[spelling].append(Reading(place, own_form, doubtful))


def _short_forms(name: str) -> Iterator[str]:
    bare = _QUALIFIER.sub("", name)
    if village := _VILLAGE.fullmatch(bare):
        forms = [village[1], village[1] + ("社区" if "社区" in bare else "村")]
    elif CHINESE.search(bare):
        forms = [bare, *(stem + ending for stem, suffix in spellings(bare) for ending in ("", suffix))]
    else:
        forms = [bare, _DESIGNATOR.sub("", name), _DESIGNATOR.sub("", bare)]
    return (form for form in dict.fromkeys(forms) if form != name)


def _inflected(name: str) -> list[str]:
    """German's genitive, its two words for a county, and Swiss spelling."""
    if len(name) < 2:
        return []
    if CHINESE.search(name):
        return [name]
    designator, _, rest = name.partition(" ")
    if designator in ("Landkreis", "Kreis") and rest:
        forms = [f"{word} {rest}" for word in ("Landkreis", "Landkreises", "Kreis", "Kreises")]
    else:
        forms = [name, name + ("es" if name.lower().endswith("kreis") else "s")]
    return list(dict.fromkeys(spelling for form in forms for spelling in (form, form.replace("ß", "ss"))))
