"""The units and their names, as compiled by scripts/build_gazetteer."""

import csv
import gzip
import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from geocore.places.naming import Kind, Level, Name

NOWHERE = -1


class UnitRow(NamedTuple):
    """`parent` is a code, and so are the city and the district that the unit was moved out of. Empty is none."""

    code: str
    name: str
    level: int
    parent: str = ""
    former_city: str = ""
    former_district: str = ""


@dataclass(frozen=True)
class Unit:
    """A division, or a foreign country (at the level of a province) or city."""

    code: str
    name: str
    level: Level
    parent: "Unit | None" = field(repr=False, compare=False)

    @property
    def chain(self) -> tuple["Unit", ...]:
        """From the province down to this unit."""
        return (*self.parent.chain, self) if self.parent else (self,)

    @property
    def path(self) -> str:
        return "".join(unit.name for unit in self.chain)

    @property
    def abroad(self) -> bool:
        return self.chain[0].code.isalpha()

    def at(self, level: Level) -> "Unit | None":
        """This unit's province, city, district or township. A municipality is its own city."""
        chain = self.chain
        if level == Level.CITY and chain[0].name.endswith("市"):
            return chain[0]
        return next((unit for unit in chain if unit.level == level), None)


class Gazetteer:
    """Units by code. The arrays are for resolving in bulk: they go by a unit's number, with a last row for NOWHERE."""

    def __init__(self, units: Sequence[Sequence], names: Sequence[Sequence]) -> None:
        """Rows as in `UnitRow`, parents first, and as in `Name`."""
        self._unit_rows, self._name_rows = units, names
        self.codes, self.unit_names, levels, *related = ([row[i] for row in units] for i in range(6))
        self.numbers = dict(zip(self.codes, range(len(units)), strict=True)) | {"": NOWHERE}
        self.levels = np.array([*map(int, levels), NOWHERE])
        self._parents, *former = (np.array([*map(self.numbers.__getitem__, codes), NOWHERE]) for codes in related)
        # (unit, level): the unit that holds it today, and the one that used to.
        self.lineage = np.full((len(self.levels), len(Level)), NOWHERE, np.int32)
        self.former_lineage = self.lineage.copy()
        for level in Level:
            here = np.flatnonzero(self.levels == level)
            self.lineage[here] = self.lineage[self._parents[here]]
            self.lineage[here, level] = here
            self.former_lineage[here] = self.former_lineage[self._parents[here]]
            for above, moved_from in zip((Level.CITY, Level.DISTRICT), former, strict=True):
                moved = here[moved_from[here] != NOWHERE]
                self.former_lineage[moved, above] = moved_from[moved]
        roots = [self.unit(int(number)) for number in np.flatnonzero(self.levels == Level.PROVINCE)]
        self.abroad = self._under([root for root in roots if root.abroad])
        self.in_municipality = self._under([root for root in roots if root.at(Level.CITY)])

    def __getitem__(self, code: str) -> Unit:
        if code not in self:
            raise KeyError(code)
        return self.unit(self.numbers[code])

    def __contains__(self, code: str) -> bool:
        return self.numbers.get(code, NOWHERE) != NOWHERE

    def unit(self, number: int) -> Unit:
        parent = int(self._parents[number])
        above = None if parent == NOWHERE else self.unit(parent)
        return Unit(self.codes[number], self.unit_names[number], Level(int(self.levels[number])), above)

    def units(self, level: Level) -> list[Unit]:
        """China's units of one level."""
        return [self.unit(number) for number in np.flatnonzero((self.levels == level) & ~self.abroad).tolist()]

    def children(self, unit: Unit) -> list[Unit]:
        return [self.unit(number) for number in np.flatnonzero(self._parents == self.numbers[unit.code]).tolist()]

    def names(self) -> Iterator[Name]:
        return map(self.name, range(len(self._name_rows)))

    def name(self, number: int) -> Name:
        stem, suffix, code, level, kind, until = self._name_rows[number]
        return Name(stem, suffix, code, Level(int(level)), Kind(kind), int(until))

    def name_column(self, column: str) -> list:
        index = Name._fields.index(column)
        return [row[index] for row in self._name_rows]

    @cached_property
    def abbreviations(self) -> dict[str, list[Unit]]:
        """The one-character aliases (深, 莞, 蓉). The resolver reads one only when it is the whole text."""
        found: dict[str, list[Unit]] = {}
        for stem, _, code, *_ in self._name_rows:
            if len(stem) == 1:
                found.setdefault(stem, []).append(self[code])
        return found

    def holds(self, outer: np.ndarray, inner: np.ndarray, formerly: bool = False) -> np.ndarray:
        """Whether each unit of `outer` is, or lies above, that of `inner`."""
        lineage = self.former_lineage if formerly else self.lineage
        return lineage.ravel().take(inner * len(Level) + self.levels.take(outer)) == outer

    def extended(self, units: Sequence[UnitRow], names: Sequence[Name]) -> "Gazetteer":
        return Gazetteer([*self._unit_rows, *units], [*self._name_rows, *names])

    def _under(self, roots: list[Unit]) -> np.ndarray:
        return np.isin(self.lineage[:, Level.PROVINCE], [self.numbers[root.code] for root in roots])


class Language(NamedTuple):
    folds: dict[str, str]  # a variant character's plain form
    confusions: dict[str, str]  # what is typed by mistake for a character
    familiar: dict[str, str]  # stems that are often not the place


@cache
def load_gazetteer() -> Gazetteer:
    units, names = (list(csv.reader(io.StringIO(_read(name))))[1:] for name in ("units.csv.gz", "names.csv.gz"))
    return Gazetteer(units, names)


@cache
def load_language() -> Language:
    return Language(**json.loads(_read("language.json.gz")))


def _read(name: str) -> str:
    return gzip.decompress(files("geocore.data").joinpath("gazetteer", name).read_bytes()).decode()
