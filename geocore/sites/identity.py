"""Which spellings are one site. A site's id depends on its division and name alone, so it is the same every run."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from geocore.places.naming import Level
from geocore.sites.divisions import city_of, holds, stem_of, unit_of
from geocore.sites.masking import MASK, mask, without_door
from geocore.sites.shapes import Mention
from geocore.sites.wording import ESTATE, NUMBER, squeezed, to_number

_NUMBERED_HOSPITAL = re.compile(rf"^第?({NUMBER})(?:人民)?(?:医院?|院)")
_SAME = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        ("^(?:[我本]?市|[省县区州])(?=.*[院医心])", ""),
        ("(?<=院)(?:发热门诊|[急门]诊)$", ""),
        ("(?:火车|高铁|动车)站$", "站"),
        ("国际机场", "机场"),
        (rf"^.*[路街道](?:\d+号)?(?=[^\d]{{2,}}(?:{ESTATE})$)", ""),
        ("(?<=..)小区$", ""),
    )
]
# Every county, or every town, has one of these.
_COMMON = re.compile(
    r"(?:第\d+|人民|中心|中|中医|妇幼保健)?(?:医院|院)|(?:中心)?卫生[院室所]|(?:社区)?卫生服务中心|[东南西北]?站"
    r"|(?:汽车|客运)站|机场|.*某.*"
)
_LOCAL_TO_A_TOWN = re.compile("[村屯组队]|社区|卫生[院室所]|卫生服务|某")


class Spelling(NamedTuple):
    """`key` is empty for a division with no place in it."""

    unit: str | None
    key: str

    @property
    def id(self) -> str:
        return hashlib.sha256(f"{self.unit or ''}/{self.key}".encode()).hexdigest()[:12]


def names_of(mention: Mention) -> tuple[str, str]:
    """The site's name to show, and what it adds to its division. Neither holds a door number that was masked."""
    detail, masked = mention.detail or "", mention.masked_mention
    unit = unit_of(mention.unit) if mention.unit else None
    if unit and (not detail or re.match("某|一家", detail)):  # 某小区 could be any of them
        return unit.name, ""
    if mention.mention.endswith(detail):
        return without_door(masked), without_door(masked[-len(detail) :]).strip(MASK)
    # Rule 20: parts that were written out of order are put from large to small.
    detail = without_door(mask(detail, [(0, len(detail))])) if MASK in masked else detail
    return "".join(
        above.name for above in (unit.chain if unit else ()) if above.level >= Level.DISTRICT
    ) + detail, detail


@lru_cache(maxsize=200_000)
def spelling_of(code: str | None, detail: str) -> Spelling:
    unit = unit_of(code) if code else None
    for above in unit.chain if unit else ():  # the resolver leaves 深圳北站 whole, but not 深圳北高铁站
        detail = detail.removeprefix(above.name if above.name in detail else stem_of(above)) or detail
    key = name_key(detail)
    if (
        key
        and unit
        and unit.parent
        and unit.level == Level.TOWNSHIP
        and not _LOCAL_TO_A_TOWN.search(key)
        and not is_common(key)
    ):
        code = unit.parent.code
    return Spelling(code, key)


def name_key(name: str) -> str:
    """市三院 and 第三人民医院 have one key, and so have 听涛花园 and 滨海路8号听涛花园小区."""
    key = squeezed(name)
    for pattern, replacement in _SAME:
        key = pattern.sub(replacement, key)
    return _NUMBERED_HOSPITAL.sub(lambda match: f"第{to_number(match[1])}医院", key)


def is_common(key: str) -> bool:
    return _COMMON.fullmatch(key) is not None


def join_spellings(written: Iterable[tuple[Spelling, str]]) -> dict[Spelling, Spelling]:
    """Each vague or short spelling that can mean only one other in its city, with that other."""
    namesakes, hospitals = defaultdict(set), defaultdict(set)
    for spelling, name in written:
        if spelling.key and spelling.unit and (city := city_of(unit_of(spelling.unit))):
            namesakes[city, spelling.key].add(spelling)
            if name.endswith("院"):
                hospitals[city].add((spelling, name))
    joined = {}
    for (_, key), spellings in namesakes.items():
        for vague in spellings if len(spellings) > 1 and not is_common(key) else ():
            inside = [other for other in spellings if other != vague and _holds(vague, other)]
            finest = [one for one in inside if not any(other != one and _holds(one, other) for other in inside)]
            if len(finest) == 1:
                joined[vague] = finest[0]
    for named in hospitals.values():
        having = defaultdict(list)  # by character, so that a short name is not tried against every hospital of its city
        for one, long in named:
            for character in set(long) if long.endswith("医院") else ():
                having[character].append((one, long))
        for short, name in named:
            if not name.endswith(("医院", "卫生院", "病院", "健院", "学院")) and not is_common(short.key):
                possible = min((having[character] for character in name), key=len)
                full = {joined.get(one, one) for one, long in possible if _shortens(name, long)}
                if len(full) == 1:
                    joined[short] = full.pop()
    return joined


def _shortens(short: str, long: str) -> bool:
    """Both end in 院. 中大五院 has its characters in order in 中山大学附属第五医院, from the first on."""
    rest = iter(long)
    return short[0] == long[0] and all(character in rest for character in short)


def _holds(outer: Spelling, inner: Spelling) -> bool:
    return bool(outer.unit and inner.unit and holds(unit_of(outer.unit), unit_of(inner.unit)))
