"""The gazetteer while it is being built, and today's units."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from geocore.places.naming import Kind, Level, Name, names_for, spellings
from scripts.build_gazetteer.sources import Sources, Survey

# The ministry's list leaves out these, which the statistics bureau and every address treat as districts.
UNLISTED_DISTRICTS = ("232761", "232762", "232763", "232764", "632857")
# The ministry files its subdistricts under 虎丘区, across the city. They are left to the city itself.
SUZHOU_PARK = "320576"
TOWNSHIP = re.compile(".+(街道|街道办事处|镇|乡|苏木)")


@dataclass(eq=False)
class Node:
    code: str
    name: str
    level: Level
    parent: "Node | None"
    children: list["Node"] = field(default_factory=list)
    moved_from: dict[Level, "Node"] = field(default_factory=dict)

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def up_to(self, level: Level) -> "Node":
        """The lowest unit, from this one up, that is no lower than `level`."""
        return self.parent.up_to(level) if self.parent and self.level > level else self


class Tree:
    def __init__(self) -> None:
        self.nodes: dict[str, Node] = {}
        self.names: list[Name] = []
        self._by_stem: dict[str, list[Node]] = defaultdict(list)

    def add(self, code: str, name: str, level: Level, parent: Node | None) -> Node:
        assert code not in self.nodes, f"{code} is both {self.nodes[code].name} and {name}"
        node = self.nodes[code] = Node(code, name, level, parent)
        if parent:
            parent.children.append(node)
        self._by_stem[stem(name)].append(node)
        self.name(node, name, level, Kind.OFFICIAL)
        return node

    def name(self, node: Node, name: str, level: Level, kind: Kind, until: int = 0) -> None:
        self.names += names_for(name, node.code, level, kind, until)

    def namesakes(self, name: str, level: Level, inside: Node) -> list[Node]:
        """Units with the same stem; only those with the same suffix too, if there are any."""
        found = [n for n in self._by_stem[stem(name)] if n.level == level and n.up_to(inside.level) is inside]
        return [node for node in found if node.name == name] or found

    def find(self, path: str) -> Node:
        """The one unit that a curated line names, as 深圳市 or 深圳市/南山区."""
        *above, name = path.split("/")
        found = [node for node in self._by_stem[stem(name)] if node.name == name and node.level < Level.TOWNSHIP]
        if above:
            found = self.namesakes(name, Level.DISTRICT, self.find("/".join(above)))
        assert len(found) == 1, f"{path} names {len(found)} units"
        return found[0]


def stem(name: str) -> str:
    return spellings(name)[-1][0]


def todays_units(sources: Sources, latest: Survey) -> Tree:
    tree = Tree()
    for province_name, listed in sources.json("data/divisions_v1.json")["provinces"].items():
        province = tree.add(listed["code"][:6], province_name, Level.PROVINCE, None)
        for city_name, city in listed["cities"].items():
            parent = tree.add(city["code"][:6], city_name, Level.CITY, province) if city_name else province
            for name, code in city["counties"].items():
                tree.add(code[:6], name, Level.DISTRICT, parent)
    for code in UNLISTED_DISTRICTS:
        tree.add(code, latest.districts[code], Level.DISTRICT, tree.nodes[f"{code[:4]}00"])
    in_park = {name for code, name in latest.townships.items() if code.startswith(SUZHOU_PARK)}
    for district, listed in sources.json("data/townships_v1.json").items():
        for name, code in listed["townships"].items():
            # A remark marks a township as abolished; the surveys say what became of it.
            if "（" not in name and not (district.startswith(SUZHOU_PARK[:4]) and name in in_park):
                tree.add(code[:9], name, Level.TOWNSHIP, tree.nodes[district[:6]])
    _add_hong_kong_macao_taiwan(tree, sources)
    return tree


def _add_hong_kong_macao_taiwan(tree: Tree, sources: Sources) -> None:
    """Their parts have no national codes, so each extends its province's: 810000-01."""

    def add(name: str, level: Level, parent: Node) -> Node:
        return tree.add(f"{parent.code}-{len(parent.children) + 1:02}", name.split("（")[0], level, parent)

    for province_name, regions in sources.hong_kong_macao_taiwan().items():
        province = tree.find(province_name)
        for region, districts in regions.items():
            parent = add(region, Level.CITY, province) if province_name == "台湾省" else province
            for name in districts:
                add(name, Level.DISTRICT, parent)
