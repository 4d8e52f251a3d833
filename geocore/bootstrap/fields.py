"""Once a record's community is known, rules label the rest: PER, TEL, LOC and INF. Texts are folded."""

import re
from typing import NamedTuple

from geocore.bootstrap.dictionary import COMMUNITY, NUMBER
from geocore.bootstrap.words import HAN, load_divisions, load_words
from geocore.records import Span

_PHONE = (
    r"(?:(?:\+86|0086|\(\+86\))[- ]?|86-)?1[3-9]\d[- ]?[\d*x]{4}[- ]?\d{4}"
    r"|(?<!\d)(?:(?:\(0\d{2,3}\) ?|0\d{2,3}[- ]?|(?<!-))[2-9][\d*]{6,7}|[48]00[- ]?\d{3}[- ]?\d{4})"
)
_PARTY = "(?:[收寄发][件货]|联系|签收|客户|买家)人?"
# What lies between the fields. The first lookahead only saves time: it lists what any of them can start with.
_BETWEEN = re.compile(
    r"(?=[\W\d_收寄发联签客买姓名电手座t号详家配邮送所地住订单请麻备谢信方我])(?:"
    rf"(?P<phone>(?:{_PHONE})(?:转\d{{1,5}})?(?![\d号室]))"
    rf"|(?P<heading>(?:{_PARTY}|详细|家庭|配送|邮寄|送货)?(?:电话(?:号码)?|手机号?码?|座机|tel|方式|号码|[地住]址|所在地区|信息)"
    rf"[是为]?|(?:订?单号|邮编)\W*[0-9a-z]+|(?:请|麻烦)?[寄送发][到至往给]|[我家]?住在|电联|(?:备注|请|麻烦|谢谢)(?![到至往给]){HAN}*)"
    rf"|(?P<who>(?:{_PARTY}(?:姓名)?|姓名|名字)[是为]?)"
    r"|[^\w*@#·-]|_|(?<![0-9a-z])#|#(?=\W|$)|(?<![0-9a-z幢栋楼元号区*])-)"
)
_WHERE = (
    r"[交十][叉汇界岔字]路?[口处]?|路?口|附近|对面|旁边?|\d+米处?"
    "|[往向以]?[东南西北]{1,2}[角侧面边段]|[往向以][东南西北]"
)
_LOCATION = re.compile(rf".+(?:[省市区县旗镇乡村路街道巷弄]|胡同|[\d一]号(?![楼门]))(?:[\d-]+号?)?(?:{_WHERE})*")
_DIVISION_ENDING = re.compile("[省市区县旗]")
_DETAIL = re.compile(rf".*(?:[\d*][a-z]?(?![a-z])|[幢栋楼层室座号房户门排铺#]|单元|{NUMBER}区)")
_ROAD = re.compile(rf"{HAN}{{2,5}}?(?:路|街|大道|巷|弄)(?:\d+[号弄](?!楼))?")
_BRAND = re.compile(rf"(?:(?![到至在往住的是]){HAN}){{1,4}}")
_TITLE = "先生|女士|小姐|老师|师傅|经理|阿姨|医生|同学|老板|主任"
_NAME = re.compile(
    rf"(?:(?P<sure>欧阳|司马|上官|诸葛|[小老阿](?=.$))|{HAN})(?:{_TITLE}|(?:(?![省市区县镇村路街道号室楼])[一-鿿*@x×]){{1,2}}?)"
    "(?=收?$)"
)
LONGEST_LEAD = 8


class _Piece(NamedTuple):
    start: int
    end: int
    after: str | None  # the last phone, heading or who before it, if only separators lie between


def label_fields(plain: str, community: Span) -> list[Span]:
    """All of a record's spans, in order. A brand before the community joins it: 野风 and 海天城."""
    phones: list[Span] = []
    before, after = _pieces(plain, 0, community.start, phones), _pieces(plain, community.end, len(plain), phones)
    spans, unlabelled = [], []
    for piece in before:
        start, end = _address_start(plain, piece, touches=piece.end == community.start), piece.end
        if end == community.start and start < end:
            end = _location_end(plain, start, end)
            community = Span(end, community.end, COMMUNITY)
        spans += [Span(start, end, "LOC")] * (start < end)
        unlabelled.append(piece._replace(end=start) if start < piece.end else piece)
    goes_on = True
    for piece in after:
        touches = piece.start == community.end
        goes_on = goes_on and not piece.after and (touches or not _name(plain, piece))
        found = _details(plain, piece, touches, has_recipient=bool(phones)) if goes_on else []
        if not found and (start := _address_start(plain, piece)) < piece.end:
            found = [Span(start, piece.end, "LOC")]
        goes_on, spans = bool(found), spans + found
        unlabelled.append(_Piece(found[-1].end, piece.end, None) if found else piece)
    return sorted([*spans, community, *phones, *_recipient(plain, unlabelled, phones)])


def _pieces(plain: str, start: int, end: int, phones: list[Span]) -> list[_Piece]:
    """The stretches between phones, headings and separators. The phones are added to `phones`."""
    pieces, after = [], None
    for between in _BETWEEN.finditer(plain, start, end):
        if between.start() > start:
            pieces.append(_Piece(start, between.start(), after))
            after = None
        if between.lastgroup == "phone":
            phones.append(Span(*between.span(), "TEL"))
        start, after = between.end(), between.lastgroup or after
    return [*pieces, _Piece(start, end, after)] if start < end else pieces


def _address_start(plain: str, piece: _Piece, touches: bool = False) -> int:
    """Past a name that runs into the province or the city. The piece's end, if it is no address."""
    start, end, _ = piece
    large = load_divisions().large
    for lead in range(start, min(start + LONGEST_LEAD, end - 1)):
        if lead > start and (plain[start:lead] in large or _LOCATION.fullmatch(plain, start, lead)):
            break
        for stop in (lead + 2, lead + 3):
            if plain[lead:stop] in large and stop <= end:
                is_whole = stop == end and lead == start and piece.after != "who"
                if is_whole or _DIVISION_ENDING.match(plain, stop, end) or plain[stop : stop + 2] in large:
                    return lead
                if lead > start and _name(plain, piece._replace(end=lead)) and _LOCATION.match(plain, stop, end):
                    return lead
    if touches:
        return end if piece.after in ("who", "phone") and _name(plain, piece) else start
    location = _LOCATION.match(plain, start, end)
    is_address = location and (location.end() == end or len(location[0]) > LONGEST_LEAD)
    return start if is_address and piece.after != "who" else end


def _location_end(plain: str, start: int, end: int) -> int:
    """A few characters that are left before the community are its brand, unless they are a division's name."""
    location, divisions = _LOCATION.match(plain, start, end), load_divisions()
    rest = location.end() if location else start
    may_be_division = not location or _DIVISION_ENDING.match(plain, rest - 1)
    if may_be_division and (plain[rest:end] in divisions.stems or plain[rest : rest + 2] in divisions.large):
        return end
    return rest if _BRAND.fullmatch(plain, rest, end) else end


def _details(plain: str, piece: _Piece, touches: bool, has_recipient: bool) -> list[Span]:
    """What follows the community is its detail, but for a road before that and a name after it."""
    start, end, _ = piece
    spans = []
    if road := _ROAD.match(plain, start, end):
        spans.append(Span(start, start := road.end(), "LOC"))
    detail = _DETAIL.match(plain, start, end)
    stop = detail.end() if detail else start
    if (detail or touches) and not (has_recipient and _name(plain, _Piece(stop, end, None))):
        stop = start + len(plain[start:end].rstrip("-"))
    return [*spans, Span(start, stop, "INF")] if start < stop else spans


def _name(plain: str, piece: _Piece) -> Span | None:
    start, end, after = piece
    if name := _NAME.match(plain, start, end):
        words = load_words()
        is_a_word = not words.common.get(name[0][:2], "nr").startswith("nr")
        if name["sure"] or after == "who" or (plain[start] in words.surnames and not is_a_word):
            return Span(start, name.end(), "PER")
    return Span(start, end, "PER") if after == "who" and 1 < end - start <= LONGEST_LEAD else None


def _recipient(plain: str, pieces: list[_Piece], phones: list[Span]) -> list[Span]:
    """The names under a heading, or else the one that is nearest a phone."""
    names = [(piece, name) for piece in pieces if piece.start < piece.end and (name := _name(plain, piece))]
    if len(names) < 2:
        return [name for _, name in names]

    def distance(name: Span) -> int:
        return min((max(phone.start - name.end, name.start - phone.end) for phone in phones), default=0)

    return [name for piece, name in names if piece.after == "who"] or [min((name for _, name in names), key=distance)]
