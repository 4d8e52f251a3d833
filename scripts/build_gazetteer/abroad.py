"""Foreign countries, under their ISO codes, and their main cities."""

import re
import sys
from collections.abc import Mapping

from geocore.places.naming import Kind, Level
from scripts.build_gazetteer.sources import Sources
from scripts.build_gazetteer.tree import Node, Tree

NOT_FOREIGN_COUNTRIES = {"CN", "HK", "MO", "TW", "EU", "EZ", "UN", "QO", "XA", "XB", "ZZ"}


def add_abroad(tree: Tree, sources: Sources, curated: Mapping[str, str]) -> None:
    sys.path.insert(0, str(sources.python))
    from babel import Locale
    from babel.core import get_global

    chinese = Locale("zh")
    countries: dict[str, Node] = {}
    for code, name in sorted(chinese.territories.items()):
        if code.isalpha() and code not in NOT_FOREIGN_COUNTRIES:
            countries[name] = tree.add(code, name, Level.PROVINCE, None)

    def add_city(name: str, country: Node) -> None:
        if len(name) > 1 and name not in [node.name for node in country.walk()]:
            tree.add(f"{country.code}-{len(country.children) + 1:02}", name, Level.CITY, country)

    for line in sources.text("jionlp/dictionary/world_location.txt").splitlines():
        short, *rest = line.split("\t")
        if rest and (country := countries.get(short) or countries.get(rest[0])):
            for alias in {short, rest[0]} - {country.name}:
                tree.name(country, alias, Level.PROVINCE, Kind.ALIAS)
            for name in "/".join(rest[1:]).split("/"):
                add_city(name, country)
    for zone, names in sorted(chinese.time_zones.items()):
        country = tree.nodes.get(get_global("zone_territories").get(zone, ""))
        if country and re.fullmatch("[一-鿿]{3,}", names.get("city", "")):  # shorter ones are mostly other words
            add_city(names["city"], country)
    for name, cities in curated.items():
        for city in cities.split():
            add_city(city, countries[name])
