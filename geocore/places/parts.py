"""Splits what follows the divisions by the words that end each part, such as 村, 路 and 号."""

import re
from typing import NamedTuple


class Parts(NamedTuple):
    village: str | None = None
    road: str | None = None
    number: str | None = None
    estate: str | None = None
    building: str | None = None
    room: str | None = None  # with its stairway and floor


LONGEST = 200  # characters that are split; the patterns backtrack, and no address is longer
_HAN = "[一-鿿]"
_FIGURE = r"(?:[A-Za-z]?\d+[A-Za-z]?|[A-Za-z]|[一二三四五六七八九十]+)"
_RANGE = rf"{_FIGURE}(?:[-－—]{_FIGURE})*"
_CONTACT = re.compile(
    rf"(?:(?<!{_HAN}){_HAN}{{2,3}}\W+(?=1))?(?:电话|手机)?\W?(?:1[3-9]\d[- ]?\d{{4}}[- ]?\d{{4}}|0\d{{2,3}}-\d{{7,8}})"
    rf"(?:\W+{_HAN}{{2,3}}$)?|电联"
)
_ESTATE_WORD = (
    "小区|[花家]园|新村|公寓|大[厦廈楼樓]|[广廣]场|中心|酒店|[宾賓]馆|[市商]场|[园園][区區]|工业区|[医醫]院|大学|学[院校]|[中小]学"
    "|公司|山庄|[苑园園城府庭厂]"
)
_BUILDING = rf"{_FIGURE}(?:[号號#][楼樓]|[幢栋棟座])"
_ROOM = rf"(?:{_RANGE}(?:[单單]元|[楼樓层層室房]))+(?:{_RANGE}[室号號房]?)?"
# In the order in which they are tried at each place. Those without a name only keep the next one whole:
# an ambiguous district, a crossing, a zone, a town that the gazetteer lacks.
_PART = re.compile(
    rf"(?P<building>{_BUILDING})"
    rf"|(?P<room>{_ROOM})"
    rf"|(?P<number>{_RANGE}弄(?:{_RANGE}[号號](?![楼樓]))?|{_RANGE}[号號](?![大路街]))"
    rf"|^{_HAN}{{1,3}}(?<![小社园校厂])[区县](?={_HAN}{{2}})|[口与和](?<=[路街道].)"
    rf"|(?:(?![路街]){_HAN}){{0,8}}?(?:街道|[镇鎮乡鄉]|[开開][发發][区區]|新[区區]|(?:工业|园)区(?={_HAN}{{2,5}}[路街道]))(?![路街村])"
    rf"|(?P<village>(?:(?![路街]){_HAN}){{2,5}}?(?:(?<!新)村(?:委会)?|社[区區]|嘎查)(?![路街镇])|{_HAN}{{2,3}}[屯庄](?={_RANGE}[号组]))"
    rf"|(?P<road>(?:\d+(?=[国省号])|(?!(?<=..)(?:小区|大厦|花园|公寓)){_HAN}){{1,7}}?"
    rf"(?:大[道街]|[国省]道|胡同|[路街巷道弄](?!道))(?:[东南西北中]?[路街]|[东南西北中一二三四五]段)?)"
    rf"|(?P<figures>\d+(?:[-－—]{_FIGURE})*)"
    rf"|(?P<estate>(?:(?!{_BUILDING}|{_ROOM})[A-Za-z一-鿿]){{2,}}?(?:(?:{_ESTATE_WORD})+|(?={_BUILDING}|{_ROOM}|[^A-Za-z一-鿿]|$)))"
)
_DIRECTIONS = re.compile("[与和向往东南西北米口旁边侧角内对面交叉汇处附近]+")


def split_detail(detail: str) -> Parts:
    """The first of each part. Phone numbers, and a name beside one, are no part."""
    found: dict[str, str] = {}
    previous, previous_end = None, -1
    for match in _PART.finditer(_CONTACT.sub(" ", detail[:LONGEST])):
        kind, words = match.lastgroup, match[0]
        if kind == "figures":  # bare, so what they follow decides: 柳浪路90, 青禾园5-7-2503
            first, _, rest = re.sub("[－—]", "-", words).partition("-")
            if previous == "road" and match.start() == previous_end and match.string[match.end() :][:1] != "米":
                kind = "number"
            elif previous == "estate" and rest and "building" not in found:
                found["building"], kind, words = first, "room", rest
            else:
                kind = "room" if previous in ("estate", "building", "number") else None
        elif kind == "number" and previous == "building":
            kind = "room"
        if kind and not (kind == "estate" and _DIRECTIONS.fullmatch(words)):
            found.setdefault(kind, words)
        previous, previous_end = kind, match.end()
    return Parts(**found)
