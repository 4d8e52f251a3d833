"""Quick answers about the gazetteer's units, which extraction asks for again and again."""

from functools import cache
from typing import NamedTuple

from geocore.places.gazetteer import Unit, load_gazetteer
from geocore.places.naming import Level, spellings

_ALSO_WORDS = "云新青石黑连宁台贵藏蒙哈呼兰吉济烟申洪"  # one-character aliases that need their publisher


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


@cache
def stem_of(unit: Unit) -> str:
    """深圳 for 深圳市, 延边 for 延边朝鲜族自治州."""
    return spellings(unit.name)[-1][0]


def capital_of(province: Unit) -> Unit:
    code = f"{province.code[:2]}0100"
    return unit_of(code) if code in load_gazetteer() else province


def abbreviated(character: str, publisher: Unit | None) -> Unit | None:
    """The place that one character means: the publisher's own city or province first, as 淮 in 返淮."""
    known = load_gazetteer().abbreviations.get(character, [])
    for own in reversed(publisher.chain if publisher else ()):
        is_initial = own.level > Level.PROVINCE and character in own.name[:-1][:3] and character not in "家州山城门口"
        if own in known or is_initial:
            return own
    return known[0] if len(known) == 1 and character not in _ALSO_WORDS else None
