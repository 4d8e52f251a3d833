"""Users' own units and names, from a table with the columns name, kind, place and, if they like, code."""

import unicodedata
from pathlib import Path

from geocore.errors import InputError
from geocore.formats import Source
from geocore.formats.columns import find_column
from geocore.formats.table import read_table
from geocore.places.folding import fold
from geocore.places.gazetteer import Unit, UnitRow
from geocore.places.naming import LEVEL_SUFFIXES, Kind, Level, Name, names_for, spellings, zone_levels
from geocore.places.resolver import Resolver, load_resolver

COLUMNS = ("name", "kind", "place")
ACCEPTED = "accepted"
KINDS = {"unit": Kind.OFFICIAL, "alias": Kind.ALIAS, "former": Kind.FORMER, "zone": Kind.ZONE}


def resolver_with(*sources: Source | str | Path | None) -> Resolver:
    """`place` is the parent of a unit, and what any other kind of name means. It may be a unit of an earlier row."""
    resolver = load_resolver()
    additions = _Additions(resolver)
    for source in filter(None, sources):
        additions.read(source if isinstance(source, Source) else Source.open(source))
    return Resolver(resolver.gazetteer.extended(additions.units, additions.names)) if additions.names else resolver


def tidy(cell: object) -> str:
    """Spreadsheets write a code as 330199.0, and Chinese keyboards write letters full-width."""
    return " ".join(unicodedata.normalize("NFKC", str(cell)).split()).removesuffix(".0")


class _Additions:
    def __init__(self, resolver: Resolver) -> None:
        self.units: list[UnitRow] = []
        self.names: list[Name] = []
        self._resolver = resolver
        self._added: dict[str, Unit] = {}  # by code, name and path

    def read(self, source: Source) -> None:
        """Of a table with the column verdict, as a review leaves it, only the accepted rows count."""
        table = read_table(source, COLUMNS)
        if not table.header:
            raise InputError(f"{source.name}: the file is empty. It needs the columns {', '.join(COLUMNS)}.")
        coded = any(column.casefold() == "code" for column in table.header)
        columns = [find_column(name, table.header, source.name) for name in (*COLUMNS, *["code"] * coded)]
        for line, row in zip(table.lines, table.rows, strict=True):
            try:
                if row.get("verdict", ACCEPTED) == ACCEPTED:
                    self.add(*(tidy(row[column]) for column in columns))
            except InputError as error:
                raise InputError(f"{source.at(line)}: {error}") from error

    def add(self, name: str, kind_name: str, place_name: str, code: str = "") -> None:
        kind = KINDS.get(kind_name.casefold())
        if kind is None:
            raise InputError(f"the kind {kind_name!r} is not one of {', '.join(KINDS)}.")
        if not all(fold(stem).any() for stem, _ in spellings(name)):
            raise InputError("the name is empty. Fill it in, or remove the row.")
        place = self._added.get(place_name) or self._resolver.place(place_name)
        if kind is Kind.OFFICIAL:
            place = self._add_unit(name, place, code)
        for level in zone_levels(place.level) if kind is Kind.ZONE else [place.level]:
            self.names += names_for(name, place.code, level, kind)

    def _add_unit(self, name: str, parent: Unit, code: str) -> Unit:
        gazetteer = self._resolver.gazetteer
        if parent.level == Level.TOWNSHIP:
            raise InputError(f"{parent.name} is a township, the lowest level. Make {name} a zone of it instead.")
        siblings = gazetteer.children(parent) if parent.code in gazetteer else []
        if parent.path + name in self._added or name in [unit.name for unit in siblings]:
            raise InputError(f"{parent.path} already has {name}. Remove the row.")
        if code in gazetteer or code in self._added:
            raise InputError(f"the code {code} is taken. Choose another, or leave it empty.")
        suffix = spellings(name)[0][1].removeprefix("自治")
        highest = Level.DISTRICT if parent.level == Level.PROVINCE and parent.at(Level.CITY) else parent.level + 1
        levels = [level for level in Level if level >= highest]
        level = next((level for level in levels if suffix in LEVEL_SUFFIXES[level]), levels[0])
        unit = Unit(code or f"{parent.code}-new{len(self.units) + 1}", name, level, parent)
        self.units.append(UnitRow(unit.code, name, level, parent.code))
        self._added |= dict.fromkeys((unit.code, name, unit.path), unit)
        return unit
