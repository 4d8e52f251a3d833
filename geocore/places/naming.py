"""How a place is named: a stem (延边, 延边朝鲜族) and a suffix (自治州) that people drop or get wrong."""

import re
from enum import IntEnum, StrEnum
from typing import NamedTuple


class Level(IntEnum):
    PROVINCE = 0
    CITY = 1
    DISTRICT = 2
    TOWNSHIP = 3


class Kind(StrEnum):
    OFFICIAL = "official"
    ALIAS = "alias"
    FORMER = "former"
    ZONE = "zone"  # not a division, but known to lie in one
    SITE = "site"  # likewise, but a farm or a park whose name means nothing without its city


class Name(NamedTuple):
    """One way to write the unit `code`. `level` is the name's own: a zone of a city is written like a district."""

    stem: str
    suffix: str
    code: str
    level: int
    kind: str
    until: int = 0  # the year in which a former name ended, where it is known


# The spellings in one group mean the same. The empty suffix is for names that are written whole: 沙县, 巴州.
SUFFIXES = (
    ("",),
    ("省", "自治区", "特别行政区", "省省直辖县级行政区划", "省省直辖县级行政单位", "自治区自治区直辖县级行政区划"),
    ("市", "市市辖区", "市辖区"),
    ("地区",),
    ("盟",),
    ("州", "自治州"),
    ("区", "林区", "特区"),
    ("新区",),
    ("县", "自治县"),
    ("旗", "自治旗"),
    ("街道", "街道办", "街道办事处", "办事处"),
    ("镇",),
    ("乡", "民族乡"),
    ("苏木",),
)
GROUPS = {suffix: group for group, spellings in enumerate(SUFFIXES) for suffix in spellings}
# What a name of each level may be called by mistake, or once was: 义乌县, 宁围镇.
LEVEL_SUFFIXES = {
    Level.PROVINCE: ("省", "市"),
    Level.CITY: ("市", "地区", "盟", "州"),
    Level.DISTRICT: ("市", "区", "新区", "县", "旗"),
    Level.TOWNSHIP: ("街道", "镇", "乡", "苏木", "地区"),
}

_PEOPLES = (
    "蒙古 维吾尔 哈萨克 柯尔克孜 塔吉克 锡伯 达斡尔 鄂温克 鄂伦春 朝鲜 土家 布依 哈尼 傈僳 拉祜 东乡 纳西 景颇 仫佬 "
    "布朗 撒拉 毛南 仡佬 阿昌 普米 乌孜别克 俄罗斯 德昂 保安 裕固 塔塔尔 独龙 赫哲 门巴 珞巴 基诺"
).replace(" ", "|")
_PEOPLE = re.compile(f"(..+?)(?:(?:{_PEOPLES})族?|[回藏苗彝壮满侗瑶白傣黎佤畲水土羌怒京各]族)+")
_SUFFIX = re.compile(
    "(..+?)(特别行政区|自治[区州县旗]|街道办事处|办事处|街道|地区|(?<!高)新区|民族乡|苏木|[省市盟区县旗镇乡])"
)


def spellings(name: str) -> list[tuple[str, str]]:
    """Each stem with its suffix: 延边朝鲜族自治州 gives (延边朝鲜族, 自治州) and (延边, 自治州)."""
    match = _SUFFIX.fullmatch(name)
    if match is None:
        return [(name, "")]
    stem, suffix = match.groups()
    bare = _PEOPLE.fullmatch(stem)
    if bare and ("族" in stem or "自治" in suffix or len(stem) > 4):
        return [(stem, suffix), (bare[1], suffix)]
    return [(stem, suffix)]


def zone_levels(holder: Level) -> set[Level]:
    """A zone is written below the unit that holds it, and a district's also in its place: 大鹏新区葵涌街道."""
    return {Level(min(holder + 1, Level.TOWNSHIP)), *([holder] if holder == Level.DISTRICT else [])}


def names_for(name: str, code: str, level: int, kind: Kind, until: int = 0) -> list[Name]:
    """A zone is only ever written whole; so is an alias that has no suffix."""
    parts = [(name, "")] if kind in (Kind.ZONE, Kind.SITE) else spellings(name)
    return [Name(stem, suffix, code, int(level), kind.value, until) for stem, suffix in parts]
