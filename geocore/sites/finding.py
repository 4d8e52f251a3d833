"""Which characters name a place: the tagger's spans, tidied, and what the gazetteer and the paper's rules add."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, MatchKind

from geocore.places.gazetteer import Unit, load_gazetteer, load_language
from geocore.places.naming import Kind, Level
from geocore.records import Span
from geocore.sites.divisions import holds, unit_of
from geocore.sites.lists import Layout
from geocore.sites.wording import BLANK, HAN, HOSPITAL, NUMBER, RELATIVE, SITE_ENDING, STATION, covered

# Rules 14 to 16: a kind of place with no name to it.
_NAMELESS = re.compile(
    r"(?:[我本该全]?[省市县区镇乡村州](?:级|内|外)?(?=.*(?:定点|指定|某|集中|隔离|相关))"
    r"|[我本该全外][省市县区镇乡村地院]|"
    rf"{RELATIVE}|患者|病例\d*|确诊|[其某一的该自老娘]|[一某][家个所]|.某+|当地|附近|就近|周边|辖区|所在地?|属地|上级"
    rf"|[境国][内外]|中国|内地|"
    r"定点|指定|集中|临时|后备|专门|相关|其他|收治|救治|隔离|医学|观察|留观|治疗|发热|负压|感染|传染病?|呼吸内?|急诊"
    r"|私人|个体|社区|"
    r"医疗|卫生|服务|机构|医院|诊所|门诊部?|病[房区]|药[店房]|酒店|宾馆|饭店|餐[馆厅]|超市|商[场店]|[农集]贸|菜?市场"
    r"|菜[场园地]|公司|单位|工[厂地]|学校|"
    r"小区|公园|广场|宿舍|住[所处地宅]|居住地|出租[屋房]|场所|中心|办公室?|食堂|疫区|重点|地区|城区|[市县城]区|县城"
    r"|机场|高速|服务区|"
    r"[火汽动]?车|高铁|地铁|公交|客运|飞机|[家站点室科楼村镇乡院店处所房]|[中里内上旁边]|门口|[\d\W_A-Za-z])"
)
_AGENCY = re.compile(
    "疾控|疾病预防|CDC|卫健|卫生健康|卫计|卫生局|海关|边检|指挥部|领导小组|专家|人民政府|政府|[省市县区]委|公安|防控"
    "|检[测验]|实验室|时间|"
    "发布|日报|晚报|新闻|电视台|航空|警方|相关(?:机构|部门)|籍?牌照?|口音"
)
_AGENCY_AFTER = re.compile(rf"[省市县区州]?级?(?:及.{{2,4}})?(?:医疗)?(?:{_AGENCY.pattern})")
_AGENCY_ENDING = re.compile(rf"(?:{_AGENCY.pattern})(?:控制|技术)?(?:中心|委员会|委|局|组|网)?$")
_LEADING = re.compile(r"(?:[\s“”\"'：:、（(]|[我本]市(?=..[区县市])|位于|前往|返回|抵达|到达|就诊于)+")
_TRAILING = re.compile(
    rf"(?:[\s、（(]|的?(?:自己|(?:其?(?:{RELATIVE})))?家[中里]|的?(?:{RELATIVE}|[老娘自])家"
    r"|附近|周边|等地|旅游|出差"
    rf"|探亲"
    r"|就诊|规范|(?<=院)(?:发热门诊|[急门]诊科?|隔离病[房区]|.{{2,3}}科))+$"
)
_SEPARATOR = re.compile(r"[、，,；;。\n→]|(?<=[站店院场区市县])(?:至|到|和(?=...)|及)|—+(?!\d)")
# A name holds none of the words that join a sentence together.
_NAME = r"(?:(?![的了在到至从去往于与和及或等后时日月是为系有无被由经回返来乘坐住就其该某次个名例人])[一-鿿A-Za-z\d]|人民|和[平谐睦]|[协仁]和)"
_NAME_GOES_ON = re.compile(
    rf"(?!工作|出[差发现]|旅[游行居]|探亲|居住|生活|输入|发[生病现热]|参加|自驾|开车|驾车|务工|打工|上[班学]|确诊"
    rf"|报告|新增|期间|一){_NAME}{{0,10}}(?:{SITE_ENDING})(?<![一家这那]里)(?<!\d号)(?:\d+[号弄])?"
)
_CUED_SITE = re.compile(
    rf"(?:(?<=[在到至于往赴去入住])|(?<=[送转]诊)|(?<=收治)){_NAME}{{1,14}}(?:{HOSPITAL}|机场|[火汽]车站|小区|酒店"
    rf"|超市|市场|广场|大厦)"
    rf"|[省市县区]第?{NUMBER}(?:人民)?(?:医院?|院)"
)
_ONE_CHARACTER = re.compile(
    rf"(?<=[返来回抵离赴在到归])({HAN})(?=$|\W|\d|[后前时的人探过工务就途期当以至并居旅看]|发病|隔离|出差)"
)
_PLACE_CUE = re.compile(r"[在到至从自于往赴去回返经住居抵达离系有无与和、：:]$|否认$|(?:^|[\s，,。；;])$")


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

    def rest() -> str:
        return covered(text, (place[:2] for place in found), BLANK)

    take(Found(*match.span()) for name in names for match in re.finditer(re.escape(name), text))
    take(Found(item.start, item.end) for item in layout.items if not _is_nameless(text[item.start : item.end]))
    take(Found(*heading) for heading in layout.headings)
    take(place for span in tagged for place in _tidied(text, span) if _is_site(text, place, publisher))
    take(place for place in _divisions(rest(), publisher) if _is_site(text, place, publisher))
    take(place for match in _CUED_SITE.finditer(rest()) if _is_site(text, place := Found(*match.span()), publisher))
    take(Found(*match.span()) for match in _ONE_CHARACTER.finditer(rest()) if abbreviated(match[0], publisher))
    return sorted(found, key=lambda place: place.start)


def abbreviated(character: str, publisher: Unit | None) -> Unit | None:
    """The place that one character means: the publisher's own city or province first, as 淮 in 返淮."""
    known = load_gazetteer().abbreviations.get(character, [])
    for own in reversed(publisher.chain if publisher else ()):
        if own in known or (
            own.level > Level.PROVINCE and character in own.name[:-1][:3] and character not in "家州山城门口"
        ):
            return own
    return known[0] if len(known) == 1 and character not in "云新青石黑温连宁台贵藏蒙哈呼兰吉济烟申洪" else None


def _tidied(text: str, span: Span) -> Iterator[Found]:
    cuts = [
        cut.span()
        for cut in _SEPARATOR.finditer(text, span.start, span.end)
        if not _in_brackets(text, span.start, cut.start())
    ]
    for start, end in zip([span.start, *(cut[1] for cut in cuts)], [*(cut[0] for cut in cuts), span.end], strict=True):
        if leading := _LEADING.match(text, start, end):
            start = leading.end()
        if trailing := _TRAILING.search(text, start, end):
            end = trailing.start()
        if start < end:
            yield Found(start, end, span.score)


def _in_brackets(text: str, start: int, position: int) -> bool:
    return re.search("[（(][^）)]*$", text[start:position]) is not None


def _is_site(text: str, place: Found, publisher: Unit | None) -> bool:
    name = text[place.start : place.end]
    if _AGENCY_AFTER.match(text, place.end) and not re.search(f"(?:{HOSPITAL}|{STATION})$", name):
        return False
    if len(name) == 1:
        return (
            text[place.start - 1 : place.start] in tuple("返来回抵离赴在到归至入")
            and abbreviated(name, publisher) is not None
        )
    return not _AGENCY_ENDING.search(name) and not _is_nameless(name)


def _is_nameless(name: str) -> bool:
    return not _NAMELESS.sub("", name)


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


def _with_site(text: str, division: Found) -> Found:
    site = None if _AGENCY_AFTER.match(text, division.end) else _NAME_GOES_ON.match(text, division.end)
    return division._replace(end=site.end()) if site else division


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
