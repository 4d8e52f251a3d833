"""Gives each place its division, with the whole report as context.

The resolver reads a name twice: within the publisher, and within where the report has got to. What it cannot
place takes its division from an earlier spelling, the heading, the case's whereabouts or the publisher.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from geocore.places.gazetteer import Unit, load_gazetteer
from geocore.places.naming import Level
from geocore.places.resolution import Status
from geocore.places.resolver import load_resolver
from geocore.sites.divisions import city_of, holds, unit_of
from geocore.sites.finding import abbreviated
from geocore.sites.shapes import Basis, Report, Role
from geocore.sites.wording import HAN, HOSPITAL, STATION

_BODY = re.compile(
    rf"({HAN}{{2,14}}?)(?:卫生健康委|卫健委|卫生健康局|疾控中心|疾病预防控制中心|人民政府|发布(?!会|时间|日期))"
)
_HUB = re.compile(r"(..+?)[东南西北]?(?:国际)?(?:机场|(?:火车|高铁|动车)?站)")
_ORIGIN = re.compile("(?:[从自由]|离开?)$")
_RETURN = re.compile("[返回]|[来抵]")
_LOCAL_BODY = re.compile("(?:[我本该]?)([省市州县区旗镇乡])")


class Placement(NamedTuple):
    unit: Unit | None
    detail: str | None
    status: Status
    candidates: tuple[str, ...] = ()
    basis: Basis | None = Basis.TEXT


@dataclass(slots=True)
class Place:
    """A name in a report, on its way to a division."""

    start: int
    end: int
    name: str
    role: Role
    case_number: int | None
    is_heading: bool
    is_listed: bool
    placement: Placement = Placement(None, None, Status.NONE)  # noqa: RUF009


class Document(NamedTuple):
    text: str
    publisher: Unit | None
    places: list[Place]


class Lookup:
    """The resolver, asked once for each name and context, and in bulk where the questions are known beforehand."""

    def __init__(self) -> None:
        self._answers: dict[tuple[str, Unit | None], Placement] = {}

    def prepare(self, questions: Iterable[tuple[str, Unit | None]]) -> None:
        new = [question for question in dict.fromkeys(questions) if question not in self._answers]
        found = load_resolver().resolve([name for name, _ in new], [within for _, within in new])
        columns, codes = found.columns(), load_gazetteer().codes
        for question, number, detail, status, candidates in zip(
            new, found.unit_numbers.tolist(), columns["detail"], columns["status"], columns["candidates"], strict=True
        ):
            unit = unit_of(codes[number]) if number >= 0 else None
            self._answers[question] = Placement(unit, detail, Status(status), candidates, Basis.TEXT if unit else None)

    def __call__(self, name: str, within: Unit | None = None) -> Placement:
        if (name, within) not in self._answers:
            self.prepare([(name, within)])
        return self._answers[name, within]


def find_publishers(reports: Sequence[Report], lookup: Lookup) -> list[Unit | None]:
    """The place that the input gives; else that of the health authority which the title or the text names."""
    bodies = [
        [report.publisher, *_BODY.findall(f"{report.title}\n{report.text}" if report.form != "row" else "")]
        for report in reports
    ]
    lookup.prepare((name, None) for names in bodies for name in names)
    publishers = []
    for names in bodies:
        units = [found.unit for found in map(lookup, names) if found.unit and found.status == Status.RESOLVED]
        publishers.append(
            units[0] if units and (lookup(names[0]).unit or len({unit.chain[0] for unit in units}) == 1) else None
        )
    return publishers


def place_all(documents: Sequence[Document], lookup: Lookup) -> None:
    lookup.prepare((place.name, document.publisher) for document in documents for place in document.places)
    lookup.prepare(question for document in documents for question in _likely_questions(document, lookup))
    for document in documents:
        _Reader(document, lookup).read()


def _likely_questions(document: Document, lookup: Lookup) -> Iterator[tuple[str, Unit | None]]:
    """Only for speed: each name within the few places before it."""
    recent: list[Unit | None] = []
    for place in document.places:
        first = lookup(place.name, document.publisher)
        if first.unit is None or first.unit.level > Level.CITY or first.status != Status.RESOLVED:
            yield from ((place.name, within) for within in recent)
        if hub := first.unit is None and _HUB.fullmatch(place.name):
            yield hub[1], None
        if first.unit and (area := _area(first.unit)) not in recent:
            recent = [area, *recent[:3]]


def _area(unit: Unit) -> Unit:
    return unit.parent if unit.level == Level.TOWNSHIP and unit.parent else unit


class _Reader:
    """Goes through one report, keeping track of the heading and of where the case is."""

    def __init__(self, document: Document, lookup: Lookup) -> None:
        self.text, self.places, self.lookup = document.text, document.places, lookup
        self.publisher = document.publisher
        self.heading: Unit | None = None
        self.here: Unit | None = None
        self.earlier: list[Place] = []  # of this case

    def read(self) -> None:
        for index, place in enumerate(self.places):
            if self.earlier and self.earlier[-1].case_number != place.case_number:
                self.here, self.earlier = None, []
            if self.earlier and self._has_gone_back(place):
                self.here = self._home()
            place.placement = self._place(place, index)
            unit = place.placement.unit
            if place.is_heading:
                self.heading, self.here = unit if place.placement.basis == Basis.TEXT else self.heading, None
            elif unit and place.role != Role.OTHER and not place.is_listed and place.placement.basis == Basis.TEXT:
                if _ORIGIN.search(self.text, max(0, place.start - 2), place.start):
                    self.here = self._home()
                elif not (self.here and holds(unit, self.here)) and not self._lives_elsewhere(place, unit):
                    self.here = _area(unit)
            self.earlier = [*self.earlier[-30:], place]

    def _place(self, place: Place, index: int) -> Placement:
        if len(place.name) == 1:
            unit = abbreviated(place.name, self.publisher)
            return (
                Placement(unit, None, Status.RESOLVED) if unit else Placement(None, place.name, Status.NONE, basis=None)
            )
        found = self._read_name(place)
        if place.is_listed and self.heading and not _agrees_or_overrules(found.unit, self.heading, place.name):
            return Placement(self.heading, place.name, Status.RESOLVED, basis=Basis.HEADING)
        if found.status == Status.ABROAD:
            return found
        if found.unit is None and found.status == Status.NONE:
            return self._by_context(place, index)
        return self._narrowed(place, found)

    def _read_name(self, place: Place) -> Placement:
        first = self.lookup(place.name, self.publisher)
        if first.status == Status.RESOLVED and first.unit and first.unit.level <= Level.CITY and not self.heading:
            return first
        settled = first.status == Status.RESOLVED
        named = [] if settled else [_area(p.placement.unit) for p in reversed(self.earlier) if p.placement.unit][:3]
        for within in dict.fromkeys(filter(None, [self.heading, self.here, *named])):
            found = self.lookup(place.name, within)
            if found.status == Status.RESOLVED and found.unit and holds(city_of(within) or within, found.unit):
                return found
        if first.status == Status.AMBIGUOUS and not self.publisher:
            found = self.lookup(place.name, self._commonest_city())
            return found if found.status == Status.RESOLVED else first
        return first

    def _narrowed(self, place: Place, found: Placement) -> Placement:
        """A name may say less than the report does: 省人民医院 with its province, or one of a city's two 城关镇."""
        unit = found.unit
        if (
            unit
            and unit.level == Level.PROVINCE
            and not city_of(unit)
            and found.detail
            and found.status == Status.RESOLVED
        ):
            if re.search(HOSPITAL, place.name) and re.match("..+?(?:省|自治区)", place.name):
                return found._replace(unit=_capital(unit), basis=Basis.CONTEXT)
            if self.publisher and holds(unit, self.publisher) and re.search(f"{HOSPITAL}|大学|学院", place.name):
                return found._replace(unit=self.publisher, basis=Basis.PUBLISHER)
        # None of the namesakes is local, and a town's name is often a village's or a market's too.
        may_be_local = found.status == Status.AMBIGUOUS and not re.fullmatch(f"{HAN}+[区县市]", place.name)
        if may_be_local and self.publisher and not (unit and holds(self.publisher, unit)):
            return Placement(self.publisher, place.name, Status.AMBIGUOUS, found.candidates, Basis.PUBLISHER)
        return found

    def _by_context(self, place: Place, index: int) -> Placement:
        def within(unit: Unit | None, basis: Basis) -> Placement:
            return Placement(unit, place.name, Status.RESOLVED if unit else Status.NONE, basis=basis if unit else None)

        if self.here and self.here.abroad and place.role != Role.CARE and self._comes_back(index):
            return Placement(self.here, place.name, Status.ABROAD, basis=Basis.CONTEXT)
        away = self.here if self.here and not self._is_local(self.here) and self._comes_back(index) else None
        if body := _LOCAL_BODY.match(place.name):
            return within(self._owner(body[1], away, index), Basis.CONTEXT)
        for earlier in reversed(self.earlier):
            if place.name in earlier.name and earlier.placement.unit and earlier.placement.basis == Basis.TEXT:
                return within(earlier.placement.unit, Basis.CONTEXT)
        if hub := _HUB.fullmatch(place.name):
            named = self.lookup(hub[1])
            # 天河机场 is not in 天河区: an airport takes only a city's name, a station a district's too.
            if (
                named.status == Status.RESOLVED
                and named.unit
                and not named.detail
                and named.unit.level <= (Level.CITY if "机场" in place.name else Level.DISTRICT)
            ):
                return within(named.unit, Basis.TEXT)
            if (
                place.role == Role.TRANSIT
                and _ORIGIN.search(self.text, max(0, place.start - 2), place.start)
                and not away
            ):
                return within(None, Basis.CONTEXT)
        if self.heading:
            return within(self.heading, Basis.HEADING)
        here = away or (self.here if self.here and self._is_local(self.here) else None)
        if here and not here.abroad and (city := city_of(here)):
            # People cross a city's districts all day, but seldom leave their county without the report saying so.
            stays = self._follows_closely(place) or (
                _is_county(here) and not re.search(f"医院|院$|{STATION}", place.name)
            )
            return within(here if stays else city, Basis.CONTEXT)
        return within(self.publisher, Basis.PUBLISHER)

    def _owner(self, suffix: str, away: Unit | None, index: int) -> Unit | None:
        """Whose hospital 县人民医院 or 市二院 is."""
        if suffix in "县区旗镇乡":
            later = (
                self.lookup(p.name, self.publisher).unit
                for p in self.places[index + 1 : index + 9]
                if p.case_number == self.places[index].case_number
            )
            named = [
                away or self.here,
                *(p.placement.unit for p in reversed(self.earlier) if p.role != Role.OTHER or self.publisher),
                self.heading,
                self.publisher,
                *later,
            ]
            for unit in filter(None, named):
                owner = next(
                    (above for above in unit.chain if above.level >= Level.DISTRICT and above.name.endswith(suffix)),
                    None,
                )
                if owner and (unit is away or self._is_local(owner)):
                    return owner
        base = away or self.publisher or self.heading or self.here
        if base is None or base.abroad:
            return None
        return _capital(base.chain[0]) if suffix == "省" else city_of(base) or base

    def _is_local(self, unit: Unit) -> bool:
        return self.publisher is None or holds(city_of(self.publisher) or self.publisher, unit)

    def _lives_elsewhere(self, place: Place, unit: Unit) -> bool:
        """常住武汉 in a Shenzhen report does not say where the case now is."""
        return place.role == Role.RESIDENCE and not self._is_local(unit)

    def _home(self) -> Unit | None:
        homes = (p.placement.unit for p in self.earlier if p.role == Role.RESIDENCE and p.placement.unit)
        return next((_area(unit) for unit in homes if self._is_local(unit)), None)

    def _has_gone_back(self, place: Place) -> bool:
        return (
            re.search(
                "[返回](?:回|家|来|到家)?[，,。；;后]|[返回]家|到家", self.text[self.earlier[-1].end : place.start]
            )
            is not None
        )

    def _comes_back(self, index: int) -> bool:
        """A case is reported by the place that it ends in. Until the report brings it back there, it is away."""
        if self.publisher is None:
            return True
        for later in self.places[index + 1 : index + 12]:
            if later.case_number == self.places[index].case_number and _RETURN.search(
                self.text, max(0, later.start - 2), later.start
            ):
                return True
        return self._follows_closely(self.places[index])

    def _follows_closely(self, place: Place) -> bool:
        """In the same breath as the place before it: 金湾区某酒店和格林豪泰酒店, 到武汉，在汉正街购物."""
        if not self.earlier or self.earlier[-1].role in (Role.OTHER, Role.RESIDENCE):
            return False
        return (
            re.fullmatch("[、和及的]|.{0,2}[，,]?(?:期间)?(?:在|入住)", self.text[self.earlier[-1].end : place.start])
            is not None
        )

    def _commonest_city(self) -> Unit | None:
        found = (self.lookup(place.name) for place in self.places if place.is_heading or not place.is_listed)
        cities = Counter(city_of(f.unit) for f in found if f.unit and f.status == Status.RESOLVED)
        return cities.most_common(1)[0][0] if cities else None


def _agrees_or_overrules(unit: Unit | None, heading: Unit, name: str) -> bool:
    """In a list, 上海新村 is an estate. Only a division that is written in full overrules the heading."""
    if unit is None:
        return False
    is_written = any(above.name in name for above in unit.chain if above.level < Level.TOWNSHIP)
    return holds(heading, unit) or (is_written and not holds(unit, heading))


def _is_county(unit: Unit) -> bool:
    return unit.level == Level.DISTRICT and not unit.name.endswith("区")


def _capital(province: Unit) -> Unit:
    code = f"{province.code[:2]}0100"
    return unit_of(code) if code in load_gazetteer() else province
