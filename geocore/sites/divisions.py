"""Quick answers about the gazetteer's units, which extraction asks for again and again."""

from functools import cache
from typing import NamedTuple

from geocore.places.gazetteer import Unit, load_gazetteer
from geocore.places.naming import Level


class Address(NamedTuple):
    """A unit in the resolver's columns, and the areas that hold it on the map, from the province down."""

    province: str | None = None
    city: str | None = None
    district: str | None = None
    township: str | None = None
    code: str | None = None
    country: str | None = None
    areas: tuple[str, ...] = ()


@cache
def unit_of(code: str) -> Unit:
    return load_gazetteer()[code]


@cache
def address_of(code: str | None) -> Address:
    if not code:
        return Address()
    unit = unit_of(code)
    if unit.abroad:
        return Address(country=unit.chain[0].name)
    province, city, district, township = (above.name if (above := unit.at(level)) else None for level in Level)
    areas = tuple(above.code for above in unit.chain if above.level < Level.TOWNSHIP)
    return Address(province, city, district, township, areas[-1].partition("-")[0], None, areas)


@cache
def holds(outer: Unit, inner: Unit) -> bool:
    return outer in inner.chain


@cache
def city_of(unit: Unit) -> Unit | None:
    """The city, or the county that its province runs in place of one."""
    return unit.at(Level.CITY) or unit.at(Level.DISTRICT)


@cache
def parts_of(code: str | None) -> list[Unit]:
    """What the map shows inside an area: the provinces of the country, down to the districts of a city."""
    gazetteer = load_gazetteer()
    units = gazetteer.children(unit_of(code)) if code else gazetteer.units(Level.PROVINCE)
    return [unit for unit in units if unit.level < Level.TOWNSHIP]
