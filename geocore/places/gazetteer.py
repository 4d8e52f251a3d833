"""The units and their names, as compiled by scripts/build_gazetteer."""

import gzip
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from geocore.places.naming import Level, Name

NOWHERE = -1

Columns = dict[str, list[Any]]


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

    def __init__(self, unit_columns: Columns, name_columns: Columns) -> None:
        """The fields of `UnitRow`, parents first, and those of `Name`."""
        self._unit_columns, self.name_columns = unit_columns, name_columns
        self.codes, self.unit_names, levels, *related = (unit_columns[field] for field in UnitRow._fields)
        self.numbers = dict(zip(self.codes, range(len(levels)), strict=True)) | {"": NOWHERE}
        self.levels = np.array([*levels, NOWHERE])
        self._parents, *former = (np.array([*map(self.numbers.__getitem__, codes), NOWHERE]) for codes in related)
        # (unit, level): the unit that holds it today, and the one that used to.
        self.lineage = np.full((len(self.levels), len(Level)), NOWHERE)
        self._former_lineage = self.lineage.copy()
        for level in Level:
            here = np.flatnonzero(self.levels == level)
            self.lineage[here] = self.lineage[self._parents[here]]
            self.lineage[here, level] = here
            self._former_lineage[here] = self._former_lineage[self._parents[here]]
            for above, moved_from in zip((Level.CITY, Level.DISTRICT), former, strict=True):
                moved = here[moved_from[here] != NOWHERE]
                self._former_lineage[moved, above] = moved_from[moved]
        self.changed_district = self._former_lineage[:, Level.DISTRICT] != NOWHERE
        roots = [self.unit(int(number)) for number in np.flatnonzero(self.levels == Level.PROVINCE)]
        self.abroad = self._under([root for root in roots if root.abroad])
        self.in_municipality = self._under([root for root in roots if root.at(Level.CITY)])
        # Small numbers for the provinces; 0 for everywhere abroad.
        provinces = np.where(self.abroad, NOWHERE, self.lineage[:, Level.PROVINCE])
        self.province_numbers = np.unique(provinces, return_inverse=True)[1]

    def __reduce__(self) -> tuple[Any, ...]:
        return Gazetteer, (self._unit_columns, self.name_columns)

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

    def rows(self) -> Iterator[UnitRow]:
        return map(UnitRow, *(self._unit_columns[field] for field in UnitRow._fields))

    def names(self) -> Iterator[Name]:
        return map(Name, *(self.name_columns[field] for field in Name._fields))

    def name(self, row: int) -> Name:
        return Name(*(self.name_columns[field][row] for field in Name._fields))

    @cached_property
    def abbreviations(self) -> dict[str, list[Unit]]:
        """The one-character aliases (深, 莞, 蓉). The resolver reads one only when it is the whole text."""
        found: dict[str, list[Unit]] = {}
        for stem, code in zip(self.name_columns["stem"], self.name_columns["code"], strict=True):
            if len(stem) == 1:
                found.setdefault(stem, []).append(self[code])
        return found

    def holds(self, outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
        """Whether each unit of `outer` is, or lies above, that of `inner`."""
        return (self.lineage.take(inner * len(Level) + self.levels.take(outer)) == outer) & (outer != NOWHERE)

    def holds_or_held(self, outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
        cells = inner * len(Level) + self.levels.take(outer)
        return (self.lineage.take(cells) == outer) | (self._former_lineage.take(cells) == outer)

    def extended(self, units: Sequence[UnitRow], names: Sequence[Name]) -> "Gazetteer":
        def join(columns: Columns, rows: Sequence[UnitRow | Name]) -> Columns:
            return {field: [*column, *(getattr(row, field) for row in rows)] for field, column in columns.items()}

        return Gazetteer(join(self._unit_columns, units), join(self.name_columns, names))

    def _under(self, roots: list[Unit]) -> np.ndarray:
        return np.isin(self.lineage[:, Level.PROVINCE], [self.numbers[root.code] for root in roots])


class Language(NamedTuple):
    folds: dict[str, str]  # a variant character's plain form
    confusions: dict[str, str]  # what is typed by mistake for a character
    familiar: dict[str, str]  # stems that are often not the place
    decoys: list[str]  # words that hold a stem by chance


@cache
def load_gazetteer() -> Gazetteer:
    return Gazetteer(_read_columns("units.tsv.gz"), _read_columns("names.tsv.gz"))


@cache
def load_language() -> Language:
    return Language(**json.loads(_read("language.json.gz")))


def _read_columns(name: str) -> Columns:
    """The compiled tables quote nothing, so one split reads them: a list a row would double the time to start."""
    header, _, body = _read(name).partition("\n")
    fields, cells = header.split("\t"), body.replace("\n", "\t").split("\t")[:-1]
    columns = {field: cells[number :: len(fields)] for number, field in enumerate(fields)}
    return {field: [*map(int, cells)] if field in ("level", "until") else cells for field, cells in columns.items()}


def _read(name: str) -> str:
    return gzip.decompress(files("geocore.data").joinpath("gazetteer", name).read_bytes()).decode()
