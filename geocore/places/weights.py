"""What one reading of one mention is worth. These rules run once for each distinct case, not once for each text."""

from enum import IntEnum
from itertools import product
from typing import NamedTuple

from geocore.places.naming import GROUPS, LEVEL_SUFFIXES, SUFFIXES, Level

ADJACENT = 6  # for a name that directly follows its parent's
OUT_OF_ORDER = 2  # against a parent that comes after its child
MOVED = 1  # against a parent that the child has since left
OPENING = 4  # for a chain that opens the text
CONTEXT = 2  # for each level shared with the context
NEVER = 99

WITH_SUFFIX = {Level.PROVINCE: 19, Level.CITY: 27, Level.DISTRICT: 22, Level.TOWNSHIP: 13}
WITHOUT_SUFFIX = {Level.PROVINCE: 15, Level.CITY: 14, Level.DISTRICT: 9, Level.TOWNSHIP: 6}

# What may follow a stem besides a suffix. The numbers continue those of the suffix groups.
NAMESAKE, INSTITUTION = len(SUFFIXES), len(SUFFIXES) + 1
_ROADS = ("路", "街", "大道", "大街", "道", "巷", "弄")
_SIDES = ("", *"东南西北中一二三四五六七八九支环")
_ESTATES = (
    "公路 高速 胡同 花园 花苑 家园 佳苑 嘉园 华庭 名苑 名邸 名城 丽都 雅苑 小区 新村 村 社区 公寓 山庄 别墅 庄园 苑 园 湾 城 里 "
    "大厦 大楼 大酒店 酒店 饭店 宾馆 会馆 银行 商会 公园 河 桥 大桥 拉面 小吃 烤鸭 火锅 米线 牛肉 料理 风情 现代"
)
_INSTITUTIONS = (
    "大学 学院 中学 小学 一中 二中 师范 理工 科技大学 工业大学 交通大学 医科 农业大学 财经 职业 医院 人民医院 中医院 "
    "站 东站 南站 西站 北站 火车站 汽车站 高铁站 机场 国际机场 港 海关 政府"
)
FOLLOWERS = (
    dict.fromkeys([*map("".join, product(_SIDES, _ROADS)), *_ESTATES.split()], NAMESAKE)
    | dict.fromkeys(_INSTITUTIONS.split(), INSTITUTION)
    | {suffix: group for suffix, group in GROUPS.items() if suffix}
)


class Familiarity(IntEnum):
    """How often a stem means something other than the place."""

    PLAIN = 0
    STOCK = 1  # 中山, 龙湖: a favourite of estates and shops
    ORDINARY = 2  # 合作, 和平: an everyday word
    VAGUE = 3  # 新城区, 北区: a part of any town, even with its suffix


class Style(NamedTuple):
    """What the weights need to know of a name."""

    level: int
    suffix: int  # its group
    titled: int  # has no suffix to drop, yet shows that it is a division: 沙县, 巴州
    zone: int
    former: int
    age: int  # 0 for today's names and those just abolished; 1 and 2 for former ones
    familiarity: int
    echo: int  # shares its stem with a unit above it: 长沙县
    abroad: int
    outlying: int  # a part of Hong Kong, Macao or Taiwan
    municipality: int


class Setting(NamedTuple):
    """What they need to know of the place where it is written."""

    follower: int
    opens: int  # the text
    after_break: int
    closes: int  # the text, or a stretch before punctuation
    claimed: int  # stem and suffix together are some division's exact name
    overlapped: int  # by a longer or earlier name: the 南京 of 济南京沪
    misspelt: int


class Weight(NamedTuple):
    worth: int = 0  # none: this is no reading of the mention
    doubt: int = 0  # taken off where it heads a chain, unless its child follows directly
    gap_doubt: int = 0  # taken off where its parent is not directly before it, with the same exception
    block: int = 0  # taken off even after its parent, with the same exception
    takes_suffix: int = 0
    needs_city: int = 0  # following a province is not support enough
    firm: int = 0  # clear enough to contradict other names
    keep: int = 0  # part of a longer name, so it stays in the detail
    outdated: int = 0


def weigh(style: Style, setting: Setting) -> Weight:
    level = Level(style.level)
    exact = bool(style.suffix) and setting.follower == style.suffix
    swapped = bool(style.suffix) and not exact and setting.follower in map(GROUPS.get, LEVEL_SUFFIXES[level])
    if setting.claimed and not exact and (level < Level.TOWNSHIP or not swapped):
        return Weight()
    if exact or swapped or style.titled or style.zone:
        weight = _with_suffix(style, setting, exact, swapped)
    else:
        weight = _without_suffix(style, setting)
    if setting.overlapped:
        weight = weight._replace(doubt=NEVER, gap_doubt=NEVER, firm=False)
    if setting.misspelt:
        weight = _misspelt(weight, style, setting, exact)
    return weight._replace(worth=max(0, weight.worth - style.age - style.outlying), outdated=style.former or swapped)


def _with_suffix(style: Style, setting: Setting, exact: bool, swapped: bool) -> Weight:
    level = Level(style.level)
    worth = WITH_SUFFIX[Level.CITY if style.municipality else level] - 4 * swapped
    doubt = 0 if setting.after_break else 3
    if style.familiarity == Familiarity.VAGUE and level == Level.DISTRICT:
        two_characters = style.titled and not style.zone
        doubt = 0 if setting.opens and (setting.closes or not two_characters) else NEVER
    elif style.zone and style.familiarity and not (setting.opens and setting.closes):
        doubt = NEVER
    elif style.titled and not setting.after_break:
        doubt = worth - 2
    gap_doubt = doubt
    if level == Level.TOWNSHIP and (style.zone or (swapped and not setting.after_break)):
        doubt = NEVER
    if swapped and style.familiarity and not setting.opens:
        doubt = gap_doubt = NEVER  # 东方市场, 龙湖区块
    if style.zone:
        worth -= 8 if level == Level.DISTRICT else 4
    block = NEVER if setting.follower == NAMESAKE and style.titled and not style.zone and not setting.closes else 0
    firm = (exact or style.titled) and not style.zone and not block and style.familiarity != Familiarity.VAGUE
    return Weight(worth, doubt, gap_doubt, block, exact or swapped, False, firm, style.zone)


def _without_suffix(style: Style, setting: Setting) -> Weight:
    level, alone = Level(style.level), setting.opens and setting.closes
    worth = WITHOUT_SUFFIX[level]
    familiarity = style.familiarity if level > Level.PROVINCE or style.abroad else Familiarity.PLAIN
    if style.age and level >= Level.DISTRICT:
        familiarity = max(familiarity, Familiarity.STOCK)
    if familiarity > Familiarity.STOCK or (familiarity and not alone):
        doubt = NEVER
    elif level == Level.TOWNSHIP:
        doubt = 0 if alone else NEVER
    elif setting.after_break:
        doubt = 0
    elif level <= Level.CITY:
        doubt = 10 if style.abroad else 5
    else:
        doubt = worth - 1 if style.suffix == GROUPS["市"] else NEVER
    is_field = setting.after_break and setting.closes
    gap_doubt = 2 if is_field or (level <= Level.CITY and not familiarity) else NEVER
    unlikely = style.echo or (level == Level.TOWNSHIP and familiarity >= Familiarity.ORDINARY)
    block = NEVER if (setting.follower == NAMESAKE or unlikely) and not setting.closes else 0
    needs_city = level >= Level.DISTRICT and not setting.closes and (level == Level.TOWNSHIP or familiarity > 1)
    firm = level <= Level.CITY and not (familiarity or block or style.abroad)
    return Weight(worth, doubt, gap_doubt, block, False, needs_city, firm, setting.follower == INSTITUTION)


def _misspelt(weight: Weight, style: Style, setting: Setting, exact: bool) -> Weight:
    """A correction needs the right suffix, or else a parent before it and nothing odd after."""
    if style.age or style.zone or style.abroad or style.outlying or style.titled or (weight.takes_suffix and not exact):
        return Weight()
    stands_alone = exact and setting.opens and (style.level <= Level.CITY or setting.closes)
    clear_end = exact or setting.closes
    return weight._replace(
        worth=weight.worth // 2,
        doubt=0 if stands_alone else NEVER,
        gap_doubt=NEVER,
        block=weight.block if clear_end else NEVER,
        firm=False,
    )
