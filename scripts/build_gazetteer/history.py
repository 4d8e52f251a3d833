"""Former names and their successors.

The list of changes gives years and renamings. Where a unit was split or merged, the surveys show where each of its
townships went, and villages show what became of a township.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from geocore.places.naming import Kind, Level
from scripts.build_gazetteer.sources import SURVEYS, Survey
from scripts.build_gazetteer.tree import TOWNSHIP, Node, Tree, stem

FIRST_YEAR = 1990  # before it codes were often reassigned, which the list mistakes for changes
HEIR_SHARE = 0.2  # a unit that took less of a split one is reached only through the part that it took
NOT_NAMES = re.compile("市辖区|县|市区|市郊区|.*直辖.*|.*(虚拟|本级|公司|代码|区划).*")

VAGUE = re.compile("(市中|.)区")
VAGUE_UNTIL = 2010  # a 郊区 or 城区 abolished before this would now only mislead

Old = tuple[str, str]  # a code and the name that it had


class History:
    def __init__(self, tree: Tree, events: list[dict[str, Any]], curated: Mapping[str, str]) -> None:
        self.tree = tree
        self.curated: dict[Old, list[str]] = {}
        self.years: dict[Old, int] = {}
        for line, paths in curated.items():
            code, name, *year = line.split()
            self.curated[code, name], self.years[code, name] = paths.split(), int(*year)
        self.changes: dict[Old, dict[str, Any]] = {}
        self.former_cities: dict[Old, Old] = {}
        for event in sorted(events, key=lambda event: event["year"]):
            if event["old"]["code"] and event["year"] >= FIRST_YEAR and event["level"] > 1:
                old = event["old"]["code"][:6], event["old"]["name"]
                self.changes[old] = event
                if event["level"] == 3 and len(event["old_path"]) == 3 and not event["curated"]:
                    self.former_cities[old] = f"{old[0][:4]}00", event["old_path"][1]
        self.heirs: dict[Old, list[Node]] = {}
        self.by_village: dict[tuple[str, str], list[Node]] = defaultdict(list)

    def successors(self, old: Old, level: Level, seen: tuple[Old, ...] = ()) -> list[Node]:
        code, name = old
        today = self.tree.nodes.get(code)
        if today and today.name == name:
            return [today]
        if old in self.curated:
            return [self.tree.find(path) for path in self.curated[old]]
        if old in self.heirs:
            return self.heirs[old]
        city, province = self.tree.nodes.get(f"{code[:4]}00"), self.tree.nodes[f"{code[:2]}0000"]
        if city and len(found := self.tree.namesakes(name, level, city)) == 1:
            return found
        new = self.changes.get(old, {}).get("new") or {}
        # The list pairs namesakes across provinces; only Chongqing really left one.
        stays = (new.get("code") or "")[:2] in (code[:2], "50" if code[:2] == "51" else None)
        if stays and old not in seen and self.changes[old]["type"] != "码位改派":
            level_after = Level.CITY if new["code"][4:6] == "00" else Level.DISTRICT
            if found := self.successors((new["code"][:6], new["name"]), level_after, (*seen, old)):
                return found
        found = self.tree.namesakes(name, level, province) or self.tree.namesakes(name, Level.CITY, province)
        return found if len(found) == 1 and not VAGUE.fullmatch(name) else []

    def learn(self, survey: Survey) -> None:
        """Surveys come newest first, so that the latest one's villages lead older townships to today's."""
        latest = survey.year == max(SURVEYS)
        located: dict[str, Node | None] = {}
        by_district = defaultdict(list)
        for code in survey.townships:
            by_district[code[:6]].append(code)
        for code, name in survey.districts.items():
            city_code = f"{code[:4]}00"
            old_city = city_code, survey.cities[city_code]
            self.former_cities.setdefault((code, name), old_city)
            city = next(iter(self.successors(old_city, Level.CITY)), self.tree.nodes[f"{code[:2]}0000"])
            zone = code not in self.tree.nodes and code[4] == "7"
            homes = [city] if zone else self.successors((code, name), Level.DISTRICT) or [city]
            found = {township: self._locate(survey, township, homes) for township in by_district[code]}
            if zone:
                self.tree.name(city, name, Level.DISTRICT, Kind.ZONE)
            elif code not in self.tree.nodes and code[4:] != "00" and not NOT_NAMES.fullmatch(name):
                if (code, name) not in self.curated:
                    homes = _main(node.up_to(Level.DISTRICT) for node in found.values() if node) or homes
                self.heirs[code, name] = homes
            unlisted = latest and (zone or not homes[0].children or homes[0].level == Level.CITY)
            for township, node in found.items():
                located[township] = self._record(survey, township, node, homes, unlisted)
        for township, node in located.items():
            if latest and node:
                for village in survey.villages[township]:
                    self.by_village[node.up_to(Level.CITY).code, village].append(node)

    def _locate(self, survey: Survey, code: str, homes: list[Node]) -> Node | None:
        name = survey.townships[code]
        for home in homes:
            if len(found := self.tree.namesakes(name, Level.TOWNSHIP, home)) == 1:
                return found[0]
        city = homes[0].up_to(Level.CITY)
        for district in self.tree.namesakes(name, Level.DISTRICT, city):
            if not district.children:  # a town that became a county of its own: 龙港
                return district
        villages = survey.villages[code]
        votes = Counter(node for village in sorted(villages) for node in self.by_village[city.code, village])
        for node, count in votes.most_common(1):
            if count >= max(3, 0.6 * len(villages)):
                return node
        # A namesake elsewhere in the city is this township only if it was not there at the time.
        found = self.tree.namesakes(name, Level.TOWNSHIP, city)
        found = [node for node in found if stem(survey.townships.get(node.code, "")) != stem(name)]
        return found[0] if len(found) == 1 and (survey.year == max(SURVEYS) or votes[found[0]]) else None

    def _record(self, survey: Survey, code: str, node: Node | None, homes: list[Node], unlisted: bool) -> Node | None:
        name = survey.townships[code]
        home = homes[0] if len(homes) == 1 else homes[0].up_to(Level.CITY)
        if node is None and unlisted and TOWNSHIP.fullmatch(name) and code not in self.tree.nodes:
            node = self.tree.add(code, name, Level.TOWNSHIP, home)
        if node and home.level == Level.DISTRICT and node.up_to(Level.DISTRICT) not in (home, home.parent):
            node.moved_from.setdefault(Level.DISTRICT, home)
        if (
            (node is None or node.level < Level.TOWNSHIP or stem(node.name) != stem(name))
            and not NOT_NAMES.fullmatch(name)
            and len(name) > 2
        ):
            kind = Kind.FORMER if TOWNSHIP.fullmatch(name) else Kind.SITE
            self.tree.name(node or home, name, Level.TOWNSHIP, kind)
        return node

    def record_cities_and_districts(self) -> None:
        members: dict[Old, list[Node]] = defaultdict(list)
        for old, old_city in self.former_cities.items():
            members[old_city] += self.successors(old, Level.DISTRICT)
        for old_city, districts in members.items():
            if not NOT_NAMES.fullmatch(old_city[1]):
                cities = self.successors(old_city, Level.CITY) or _main(d.up_to(Level.CITY) for d in districts)
                self.heirs[old_city] = cities
                for district in districts:
                    if cities and cities[0].level == Level.CITY and district.up_to(Level.CITY) not in cities:
                        district.moved_from[Level.CITY] = cities[0]
        for old in {**self.changes, **self.heirs, **self.curated}:
            self._record_former(old)

    def _record_former(self, old: Old) -> None:
        code, name = old
        level = Level.CITY if code[4:] == "00" else Level.DISTRICT
        found = self.successors(old, level)
        if not found and old in self.former_cities:
            found = self.successors(self.former_cities[old], Level.CITY)[:1]
        until = self.years.get(old) or self.changes.get(old, {}).get("year", 0)
        forgotten = VAGUE.fullmatch(name) and until < VAGUE_UNTIL
        for node in found:
            if name not in (node.name, node.up_to(Level.CITY).name) and not forgotten and not NOT_NAMES.fullmatch(name):
                self.tree.name(node, name, level, Kind.FORMER, until)


def _main(nodes: Iterable[Node]) -> list[Node]:
    counts = Counter(nodes)
    return [node for node, count in counts.most_common() if count >= HEIR_SHARE * counts.total()]
