"""Gives each place its division, with the whole report as context.

The resolver reads a name within the heading, where the case has got to, and the publisher. What it cannot place
takes its division from an earlier spelling, the heading, the case's whereabouts or the publisher.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from geocore.places.gazetteer import Unit
from geocore.places.naming import Level
from geocore.places.resolution import Status
from geocore.sites.divisions import abbreviated, capital_of, city_of, holds, stem_of
from geocore.sites.lookup import Lookup, Placement
from geocore.sites.shapes import Basis, Role
from geocore.sites.wording import HAN, HOSPITAL, STATION

_HUB = re.compile(r"(..+?)[东南西北]?(?:国际)?(?:机场|(?:火车|高铁|动车)?站)(?:T\d.*)?")
# Airports that travellers name without their city. Many share a name with a district somewhere else.
_AIRPORTS = dict(
    entry.split(":")
    for entry in [
        "首都:北京",
        "大兴:北京",
        "虹桥:上海",
        "浦东:上海",
        "白云:广州",
        "宝安:深圳",
        "金湾:珠海",
        "潮汕:揭阳",
        "天河:武汉",
        "黄花:长沙",
        "新郑:郑州",
        "双流:成都",
        "天府:成都",
        "江北:重庆",
        "萧山:杭州",
        "栎社:宁波",
        "龙湾:温州",
        "禄口:南京",
        "硕放:无锡",
        "新桥:合肥",
        "昌北:南昌",
        "高崎:厦门",
        "长乐:福州",
        "遥墙:济南",
        "流亭:青岛",
        "胶东:青岛",
        "正定:石家庄",
        "武宿:太原",
        "滨海:天津",
        "桃仙:沈阳",
        "周水子:大连",
        "龙嘉:长春",
        "太平:哈尔滨",
        "白塔:呼和浩特",
        "长水:昆明",
        "龙洞堡:贵阳",
        "吴圩:南宁",
        "两江:桂林",
        "美兰:海口",
        "凤凰:三亚",
        "中川:兰州",
        "地窝堡:乌鲁木齐",
    ]
)
_AIRPORT = re.compile(f"(.{{0,4}}?)({'|'.join(_AIRPORTS)})(?:(?:国际)?机场|(?<=虹桥)(?:火车|高铁|动车)?站)")
_ORIGIN = re.compile("(?:[从自由]|离开?)$")
_ARRIVAL = re.compile("[到至往赴去抵达回返来飞]$|[，,]在$|[日午晚]在$")
_RETURN = re.compile("[返回来抵][到达至回]?$")
_GONE_BACK = re.compile("[返回](?:回|家|来|到家)?[，,。；;后]|[返回到]家|\n")
_SAME_BREATH = re.compile("[、和及的（( ]|.{0,2}[，,]?(?:期间)?(?:在|入住)")
_OWNED = re.compile("[我本该]?([省市州县区旗镇乡])")
NEARBY = 30  # places before and after, within a case


@dataclass(slots=True)
class Place:
    """A name in a report, on its way to a division."""

    start: int
    end: int
    name: str
    score: float | None
    role: Role
    case_number: int | None
    is_heading: bool
    is_listed: bool
    is_native: bool
    placement: Placement


@dataclass(slots=True)
class Document:
    text: str
    publisher: Unit | None
    places: list[Place]


def unplaced(name: str) -> Placement:
    return Placement(None, name, Status.NONE)


def place_all(documents: Sequence[Document], lookup: Lookup) -> None:
    """Where no publisher is known, the one city in which its cases are last treated stands in for it."""
    lookup.prepare((p.name, None) for document in documents for p in document.places if not document.publisher)
    for document in documents:
        document.publisher = document.publisher or _treating_city(document, lookup)
    lookup.prepare((place.name, document.publisher) for document in documents for place in document.places)
    lookup.prepare(question for document in documents for question in _likely_questions(document, lookup))
    for document in documents:
        _Reader(document, lookup).read()


def _treating_city(document: Document, lookup: Lookup) -> Unit | None:
    last_hospitals = {}
    for place in document.places:
        if place.role == Role.CARE:
            unit = lookup.certain(place.name)
            is_written = unit and not unit.abroad and re.match("..+?[省市县区州]", place.name)
            last_hospitals[place.case_number] = city_of(unit) if unit and is_written else None
    cities = set(last_hospitals.values())
    return cities.pop() if len(cities) == 1 else None


def _likely_questions(document: Document, lookup: Lookup) -> Iterator[tuple[str, Unit | None]]:
    """Only for speed: each name within the few places before it."""
    recent: list[Unit] = []
    heading = None
    for place in document.places:
        first = lookup(place.name, document.publisher)
        yield place.name, heading or document.publisher
        if place.is_heading:
            heading = first.unit if first.status == Status.RESOLVED else lookup(place.name, heading).unit
        if place.is_listed:
            continue
        if first.unit is None or first.unit.level > Level.CITY or first.status != Status.RESOLVED:
            yield from ((place.name, within) for within in recent)
        if hub := _HUB.fullmatch(place.name):
            yield hub[1], None
        if first.unit and (area := _area(first.unit)) not in recent:
            recent = [area, *recent[:3]]


class _Reader:
    """Goes through one report, keeping track of the heading and of where the case is."""

    def __init__(self, document: Document, lookup: Lookup) -> None:
        self.text, self.publisher, self.places = document.text, document.publisher, document.places
        self.lookup = lookup
        self.heading: Unit | None = None
        self.home: Unit | None = None  # in the publisher's area
        self.here: Unit | None = None
        self.earlier: list[Place] = []  # of this case, the latest first
        self.later: list[Place] = []

    def read(self) -> None:
        for index, place in enumerate(self.places):
            if self.earlier and self.earlier[0].case_number != place.case_number:
                self.home, self.here, self.earlier = None, None, []
            if self.earlier and _GONE_BACK.search(self.text, self.earlier[0].end, place.start):
                self.here = self.home
            self.later = [p for p in self.places[index + 1 : index + NEARBY] if p.case_number == place.case_number]
            place.placement = self._place(place)
            if place.placement.unit and place.placement.basis == Basis.TEXT:
                self._move(place, _area(place.placement.unit))
            self.earlier = [place, *self.earlier[:NEARBY]]

    def _move(self, place: Place, area: Unit) -> None:
        if place.is_heading:
            self.heading, self.here = area, None
        elif place.is_listed:
            return
        elif (
            place.role == Role.RESIDENCE or (place.is_native and self.publisher and not self.home)
        ) and self._is_local(area):
            self.home = self.here = self.home if self.home and holds(area, self.home) else area
        elif place.role != Role.OTHER and self._follows(_ORIGIN, place):
            self.here = self.home
        elif place.role != Role.OTHER and (self._is_local(area) or self._follows(_ARRIVAL, place)):
            # 返回深圳 says less than the home in 南山区 does.
            self.here = self.home if self.home and holds(area, self.home) else area

    def _place(self, place: Place) -> Placement:
        if len(place.name) == 1:
            unit = abbreviated(place.name, self.publisher)
            return Placement(unit, None, Status.RESOLVED, basis=Basis.TEXT) if unit else unplaced(place.name)
        if (airport := _AIRPORT.match(place.name)) and (city := _AIRPORTS[airport[2]]).startswith(airport[1][:2]):
            unit = self.lookup(f"{city}{airport[2]}国际机场").unit
            return Placement(unit and _area(unit), place.name[airport.start(2) :], Status.RESOLVED, basis=Basis.TEXT)
        found = self._read_name(place)
        if place.is_listed and self.heading and not _agrees_or_overrules(found.unit, self.heading, place.name):
            return Placement(self.heading, place.name, Status.RESOLVED, basis=Basis.HEADING)
        if found.status == Status.NONE or self._is_by_chance(place, found):
            guess = self._by_context(place)
            # 永平镇卫生院 may be the far 永平镇's, or a local one that the gazetteer has lost.
            is_doubtful = guess.unit and found.status != Status.NONE and re.match("..+?[镇乡区县]", place.name)
            candidates = found.candidates or ((found.unit.path,) if found.unit else ())
            return guess._replace(status=Status.AMBIGUOUS, candidates=candidates) if is_doubtful else guess
        return self._narrowed(place, found)

    def _read_name(self, place: Place) -> Placement:
        if place.is_listed and self.heading:
            return self.lookup(place.name, self.heading)
        first = self.lookup(place.name, self.publisher)
        settled = first.status == Status.RESOLVED
        if first.status == Status.ABROAD or (
            settled and first.unit and first.unit.level <= Level.CITY and not self.heading
        ):
            return first
        named = [] if settled else [_area(p.placement.unit) for p in self.earlier if p.placement.unit][:3]
        for within in dict.fromkeys(filter(None, [self.heading, self.here, *named])):
            unit = self.lookup.certain(place.name, within)
            if unit and holds(city_of(within) or within, unit):
                return self.lookup(place.name, within)
        if (
            first.status == Status.AMBIGUOUS
            and not self.publisher
            and self.lookup.certain(place.name, self._commonest_city)
        ):
            return self.lookup(place.name, self._commonest_city)
        return first

    def _is_by_chance(self, place: Place, found: Placement) -> bool:
        """太平洋超市, 龙南医院 and 康安医院 only begin like some division that the report has nothing to do with."""
        if found.status == Status.ABROAD:
            return False
        if found.unit is None:
            return self.publisher is not None and not re.match(f"{HAN}+?[区县市](?!场)", place.name)
        read_as = place.name.removesuffix(found.detail or "")
        written = [unit for unit in found.unit.chain if stem_of(unit) in place.name]
        if (
            not (read_as or written)
            or found.status != Status.RESOLVED
            or len(written) > 1
            or found.unit.level <= Level.CITY
        ):
            return False
        is_whole = not found.detail or read_as.endswith(tuple("市区县旗镇乡道办处"))
        if not written and not is_whole:
            return True
        is_district = read_as.endswith(tuple("市区县旗")) or (written and written[0].level < Level.TOWNSHIP)
        if self.publisher is None or (is_district and (is_whole or not re.search(HOSPITAL, place.name))):
            return False
        earlier = (p.placement.unit for p in self.earlier if p.placement.basis == Basis.TEXT)
        known = [self.publisher, self.here, *(earlier if is_whole or is_district else ())]
        reach = found.unit.chain[0] if is_whole else city_of(found.unit) or found.unit
        return not any(unit and (holds(reach, unit) or holds(unit, reach)) for unit in known)

    def _narrowed(self, place: Place, found: Placement) -> Placement:
        """A province's hospital is in its capital, and a college named after the province is the publisher's own."""
        unit = found.unit
        if unit and place.name == "吉林" and self._travels_within(place, unit):
            return self.lookup("吉林市")
        if unit and not city_of(unit) and found.detail and found.status == Status.RESOLVED:
            if re.search(HOSPITAL, place.name) and re.match("..+?(?:省|自治区)", place.name):
                return found._replace(unit=capital_of(unit), basis=Basis.CONTEXT)
            if self.publisher and holds(unit, self.publisher) and re.search(f"{HOSPITAL}|大学|学院", place.name):
                return found._replace(unit=self.publisher, basis=Basis.PUBLISHER)
        return found

    def _travels_within(self, place: Place, province: Unit) -> bool:
        """从吉林到长春 starts in the city of that name."""
        others = [
            p
            for p in (*self.earlier[:1], *self.later[:1])
            if not re.search("[，。；\n]", self.text[min(p.end, place.end) : max(p.start, place.start)])
        ]
        units = (self.lookup.certain(p.name, self.publisher) for p in others)
        return any(unit and unit != province and holds(province, unit) for unit in units)

    def _by_context(self, place: Place) -> Placement:
        def within(unit: Unit | None, basis: Basis = Basis.CONTEXT) -> Placement:
            status = Status.ABROAD if unit and unit.abroad else Status.RESOLVED
            return Placement(unit, place.name, status, basis=basis) if unit else unplaced(place.name)

        away = self.here if self.here and not self._is_local(self.here) and self._is_still_away(place) else None
        if owned := _OWNED.match(place.name):
            return within(self._owner(owned[1], None if place.name[0] in "我本" else away))
        for other in self.earlier:
            unit, detail = other.placement.unit, other.placement.detail
            is_same = place.name in other.name or (detail and len(detail) > 2 and place.name.startswith(detail))
            if unit and is_same and other.placement.status == Status.RESOLVED:
                return within(
                    unit,
                    Basis.CONTEXT if other.placement.basis == Basis.TEXT else other.placement.basis or Basis.CONTEXT,
                )
        if hub := _HUB.fullmatch(place.name):
            named = self.lookup(hub[1])
            if (
                named.status == Status.RESOLVED
                and named.unit
                and named.unit.level <= Level.DISTRICT
                and not named.detail
            ):
                return within(named.unit, Basis.TEXT)
            if "机场" in place.name and not away and self._follows(_ORIGIN, place):
                return within(None)
        if self.heading:
            return within(self.heading, Basis.HEADING)
        here = away or (self.here if self.here and self._is_local(self.here) else self.home)
        if here is None or (here.abroad and place.role == Role.CARE and not self._in_the_same_breath(place)):
            return within(self.publisher, Basis.PUBLISHER)
        # People cross a city's districts all day, but seldom leave their county without the report saying so.
        in_county = (
            _is_county(here)
            and (self.home in (None, here) or away)
            and not re.search(f"(?<!卫生)院|{STATION}", place.name)
        )
        return within(here if in_county or self._in_the_same_breath(place) else city_of(here) or here)

    def _owner(self, suffix: str, away: Unit | None) -> Unit | None:
        """Whose hospital 县人民医院 or 市二院 is."""
        if suffix in "县区旗镇乡":
            earlier = (p.placement.unit for p in self.earlier if p.role != Role.OTHER or self.publisher)
            later = (self.lookup.certain(p.name, self.publisher) for p in self.later)
            for unit in filter(None, [away or self.here, *earlier, self.heading, self.publisher, *later]):
                owner = next((u for u in unit.chain if u.level >= Level.DISTRICT and u.name.endswith(suffix)), None)
                if owner and (unit is away or self._is_local(owner)):
                    return owner
        homes = [p.placement.unit for p in self.earlier if p.is_native]
        base = next(
            (unit for unit in (away, self.publisher, self.heading, self.here, *homes) if unit and not unit.abroad), None
        )
        return base and (capital_of(base.chain[0]) if suffix == "省" else city_of(base) or base)

    def _is_local(self, unit: Unit) -> bool:
        return not unit.abroad and (self.publisher is None or holds(city_of(self.publisher) or self.publisher, unit))

    def _is_still_away(self, place: Place) -> bool:
        """A case is reported by the place that it ends in, so it is away only if its way back is yet to be told."""
        for later in self.later:
            unit = (
                abbreviated(later.name, self.publisher)
                if len(later.name) == 1
                else self.lookup(later.name, self.publisher).unit
            )
            if unit and later.role != Role.OTHER:
                if not self._is_local(unit) or self._follows(_RETURN, later):
                    return True
                break
        return self._in_the_same_breath(place)

    def _in_the_same_breath(self, place: Place) -> bool:
        """As the place before it: 金湾区某酒店和格林豪泰酒店, 到武汉，在汉正街购物."""
        gap = self.text[self.earlier[0].end : place.start] if self.earlier else ""
        is_stay = self.earlier and self.earlier[0].role not in (Role.OTHER, Role.RESIDENCE)
        return bool(_SAME_BREATH.fullmatch(gap) and (is_stay or len(gap) == 1))

    def _follows(self, cue: re.Pattern[str], place: Place) -> bool:
        return cue.search(self.text, max(0, place.start - 2), place.start) is not None

    @cached_property
    def _commonest_city(self) -> Unit | None:
        units = (self.lookup.certain(place.name) for place in self.places if not place.is_listed)
        cities = Counter(map(city_of, filter(None, units)))
        return cities.most_common(1)[0][0] if cities else None


def _agrees_or_overrules(unit: Unit | None, heading: Unit, name: str) -> bool:
    """In a list, 上海新村 is an estate. Only a division that is written in full overrules the heading."""
    if unit is None:
        return False
    is_written = any(above.name in name for above in unit.chain if above.level < Level.TOWNSHIP)
    return holds(heading, unit) or (is_written and not holds(unit, heading))


def _area(unit: Unit) -> Unit:
    return unit.parent if unit.level == Level.TOWNSHIP and unit.parent else unit


def _is_county(unit: Unit) -> bool:
    return unit.level == Level.DISTRICT and not unit.name.endswith("区")
