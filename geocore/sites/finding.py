"""Which characters name a place: the tagger's spans, trimmed, and what the gazetteer and the paper's rules add."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, MatchKind

from geocore.places.gazetteer import Unit, load_gazetteer, load_language
from geocore.places.naming import Kind, Level
from geocore.records import Span
from geocore.sites.divisions import abbreviated, holds, unit_of
from geocore.sites.lists import Layout
from geocore.sites.trimming import AGENCY_FOLLOWS, is_agency, is_nameless, names_in
from geocore.sites.wording import BLANK, HAN, HOSPITAL, NUMBER, SITE_ENDING, STATION, covered

# A name holds none of the words that join a sentence together.
_JOINING = "的了在到至从去往于与和及或等后时日月是为系有无被由经回返来乘坐住就其该某次个名例人过"
_NAME = rf"(?:(?![{_JOINING}])[一-鿿A-Za-z\d]|人民|和[平谐睦]|[协仁]和|假日|时代|[未如]来)"
_DOING = (
    "工作|出[差发现]|旅[游行居]|探亲|居住|生活|输入|发[生病现热]|参加|自驾|开车|驾车|务工|打工|上[班学]"
    "|确诊|报告|新增|期间|从事|举[行办]|召开|隔离|开(?!发)|[一各逛]"
)
_NAME_GOES_ON = re.compile(
    rf"(?:(?!{_DOING}){_NAME}){{0,10}}(?:{SITE_ENDING})(?<![一家这那]里)(?<![\d小]号|小组|[近时]期)(?:\d+[号弄])?"
)
_CUT_SHORT = re.compile(
    r"[省市县区镇乡村组](?![民长委政级卫疾医中第]|人民)|[东南西北](?:站|(?=[到乘坐下至，,]))|站"
    r"|(?<=.[市店院学场厅馆])[（(]\w{1,8}(?:店|[院校]区|分院)[）)]"
)
_GAP = re.compile(rf"(?:(?![的在到至从去往于与和及回返后]){HAN}){{1,3}}")
_CUED_SITE = re.compile(
    rf"(?:(?<=[在到至于往赴去入住过])|(?<=[送转]诊)|(?<=收治)|(?<=住[地址][：:])){_NAME}{{1,14}}"
    rf"(?:{HOSPITAL}|机场|[火汽]车站|小区|花园|酒店|超市|市场|广场|大厦|公园)"
    rf"|(?:(?<=[在到至于往赴去住家午、：])|(?<=晚上)|(?<=白天)){_NAME}{{2,3}}(?:[镇乡]|街道){_NAME}{{2,4}}(?:村|社区)"
    rf"|(?<=[在到至])(?:{_NAME}|(?<=[A-Za-z]) ){{3,14}}(?=[用就聚]餐|购物|吃饭|附近活动)"
    rf"|(?:(?<=[现家常]住)|(?<=住[在于]))(?![地址所处院宿人]){_NAME}{{2,14}}(?=[，,。；;\n]|$)"
    rf"|(?<=[在到至于往入]){_NAME}{{1,4}}[一二三四五六七八九十附]院"
    rf"|[省市县区]第?{NUMBER}(?:人民)?(?:医院?|院)"
)
_TO_A_PLACE = "返来回抵离赴在到归"
_ONE_CHARACTER = re.compile(
    rf"(?<=[{_TO_A_PLACE}])({HAN})(?=$|\W|\d|[后前时的人探过工务就途期当以至并居旅看亲]|发病|隔离|出差)"
)
_PLACE_CUE = re.compile(r"[在到至从自于往赴去回返经住居抵达离系有无与和、：:]$|否认$|中国$|(?:^|[\s，,。；;（(])$")


class Found(NamedTuple):
    start: int
    end: int
    score: float | None = None


def find_places(
    text: str, tagged: Sequence[Span], layout: Layout, publisher: Unit | None, names: Iterable[str]
) -> list[Found]:
    """In order, none overlapping. `names` are sites that an analyst has added; they outrank everything."""
    found: list[Found] = []
    taken = bytearray(len(text))

    def take(places: Iterable[Found]) -> None:
        for place in places:
            if not any(taken[place.start : place.end]):
                taken[place.start : place.end] = b"\1" * (place.end - place.start)
                found.append(place)

    def take_sites(places: Iterable[Found]) -> None:
        take(place for place in places if _is_site(text, place, publisher))

    def rest() -> str:
        return covered(text, (place[:2] for place in found), BLANK)

    take(_added(match, tagged) for name in names for match in re.finditer(re.escape(name), text))
    take(Found(item.start, item.end) for item in layout.items if not is_nameless(text[item.start : item.end]))
    take(Found(*heading) for heading in layout.headings)
    named = [Found(*name, span.score) for span in _whole(text, tagged) for name in names_in(text, span.start, span.end)]
    # The tagger learnt from case reports, and in other texts may stop at the division: 武汉|龙王庙.
    between = covered(text, (place[:2] for place in (*found, *named)), BLANK)
    take_sites(_with_site(between, one) if _ends_in_a_division(text[one.start : one.end]) else one for one in named)
    take_sites(_divisions(rest(), publisher))
    take_sites(Found(*match.span()) for match in _CUED_SITE.finditer(rest()))
    take_sites(Found(*match.span()) for match in _ONE_CHARACTER.finditer(rest()))
    return sorted(found, key=lambda place: place.start)


def _added(name: re.Match[str], tagged: Sequence[Span]) -> Found:
    """With the divisions that the tagger saw in front of it."""
    leading = (span.start for span in tagged if span.start < name.start() <= span.end)
    return Found(next(leading, name.start()), name.end())


def _whole(text: str, tagged: Sequence[Span]) -> Iterator[Found]:
    """Mends the tagger's cuts within a name: 监利|县, 广州|南站, 十里湾|苏仙区."""
    pending: Found | None = None
    for span in tagged:
        if pending and span.end - span.start > 1 and _goes_on(text, pending.end, span):
            pending = pending._replace(end=max(pending.end, span.end))
        else:
            yield from [pending] if pending else []
            pending = Found(span.start, span.end, span.score)
        if pending.end - pending.start > 1 and (more := _CUT_SHORT.match(text, pending.end)):
            pending = pending._replace(end=more.end())
    yield from [pending] if pending else []


def _goes_on(text: str, end: int, span: Span) -> bool:
    """It touches the span before, or is only the end of its name: 益田|假日|广场."""
    return span.start <= end or bool(
        _GAP.fullmatch(text, end, span.start) and re.fullmatch(SITE_ENDING, text[span.start : span.end])
    )


def _is_site(text: str, place: Found, publisher: Unit | None) -> bool:
    name = text[place.start : place.end]
    if AGENCY_FOLLOWS.match(text, place.end) and not re.search(f"(?:{HOSPITAL}|{STATION})$", name):
        return False
    if len(name) == 1:
        is_word = text[place.start - 1 : place.end] in ("到达", "抵达", "离开", "回来", "来宾", "回复")
        return (
            not is_word
            and text.endswith(tuple(_TO_A_PLACE), 0, place.start)
            and abbreviated(name, publisher) is not None
        )
    return not is_agency(name) and not is_nameless(name)


def _divisions(text: str, publisher: Unit | None) -> Iterator[Found]:
    """Runs of divisions' names, each with the site that follows it."""
    matcher, meanings = _division_names()
    run: Found | None = None
    for index, start, end in matcher.find_matches_as_indexes(text):
        codes, whole = meanings[index]
        if run and start <= run.end:
            run = run._replace(end=max(end, run.end))
            continue
        is_local = publisher is not None and any(holds(publisher, unit_of(code)) for code in codes)
        is_major = any(unit_of(code).level <= Level.CITY for code in codes)
        if codes and (whole or ((is_major or is_local) and _PLACE_CUE.search(text, max(0, start - 2), start))):
            if run:
                yield _with_site(text, run)
            run = Found(start, end)
    if run:
        yield _with_site(text, run)


def _ends_in_a_division(name: str) -> bool:
    return any(end == len(name) for _, _, end in _division_names()[0].find_matches_as_indexes(name))


def _with_site(text: str, division: Found) -> Found:
    site = None if AGENCY_FOLLOWS.match(text, division.end) else _NAME_GOES_ON.match(text, division.end)
    if site and (re.search(HOSPITAL, site[0]) or not is_nameless(site[0])):  # a city has only one 中心医院
        return division._replace(end=site.end())
    return division


@cache
def _division_names() -> tuple[AhoCorasick, list[tuple[list[str], bool]]]:
    """For each name, the units that it may mean and whether it is written whole. Decoys mean none."""
    meanings: dict[str, tuple[list[str], bool]] = {decoy: ([], False) for decoy in load_language().decoys}
    familiar = load_language().familiar
    for name in load_gazetteer().names():
        if name.level <= Level.DISTRICT and name.kind in (Kind.OFFICIAL, Kind.ALIAS) and len(name.stem) > 1:
            if name.suffix:
                meanings.setdefault(name.stem + name.suffix, ([], True))[0].append(name.code)
            if name.stem not in familiar or name.level <= Level.CITY:
                meanings.setdefault(name.stem, ([], False))[0].append(name.code)
    return AhoCorasick(list(meanings), matchkind=MatchKind.LeftmostLongest), list(meanings.values())
