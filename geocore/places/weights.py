"""What one reading of one mention is worth. These rules run once for each distinct case, not once for each text."""

from enum import IntEnum
from itertools import product
from typing import NamedTuple

from geocore.places.naming import GROUPS, LEVEL_SUFFIXES, SUFFIXES, Level

ADJACENT = 6  # for a name that directly follows its parent's
OUT_OF_ORDER = 2  # against a parent that comes after its child
MOVED = 1  # against a parent that the child has since left
OPENING = 4  # for a chain that opens the text
RESTATED = 8  # for one that starts again after a district: a form's wrong choice, then the typed address
WRONG_CITY = 26  # leaves a county just ahead of the city that was wrongly put before it
CONTEXT = 2  # for each level shared with the context
NEVER = 99

PROVINCE, CITY, DISTRICT, TOWNSHIP = map(int, Level)
WITH_SUFFIX = {PROVINCE: 19, CITY: 27, DISTRICT: 22, TOWNSHIP: 13}
WITHOUT_SUFFIX = {PROVINCE: 15, CITY: 14, DISTRICT: 9, TOWNSHIP: 6}
ZONE, SMALL_ZONE = 10, 3
BRANCH_BONUS = 6  # 北京大学深圳医院 is in Shenzhen

SWAPS = [{GROUPS[suffix] for suffix in LEVEL_SUFFIXES[level]} for level in Level]

# What may follow a stem besides a suffix. The numbers continue those of the suffix groups.
NAMESAKE, NAMESAKE_IF_LAST, TRADE, INSTITUTION, BRANCH, QUARTER = range(len(SUFFIXES), len(SUFFIXES) + 6)
_ROADS = map(
    "".join, product(("", *"东南西北中一二三四五六七八九支环"), ("路", "街", "大道", "大街", "道", "巷", "弄"))
)
_WORDS = {
    # The stem names a road or an estate that may be anywhere: 重庆路, 文昌丽都.
    NAMESAKE: " ".join(_ROADS)
    + " 公路 高速 胡同 花园 花苑 家园 佳苑 嘉园 华庭 名苑 名邸 名城 丽都 雅苑 小区 新村 村 社区 公寓 山庄 别墅 庄园 苑"
    " 大厦 大楼 大酒店 酒店 饭店 宾馆 会馆 银行 商会 公园 风情 现代",
    NAMESAKE_IF_LAST: "城 园 湾 里 河 桥 大桥",  # 上海城, but not 杭州城西
    TRADE: "小吃 拉面 烤鸭 火锅 米线 牛肉 羊肉 料理 炸鸡 烤肉 餐厅 土菜 特产",
    # These lie in the place, and their names would be nothing without it: 武汉大学.
    INSTITUTION: "大学 学院 中学 小学 一中 二中 师范 理工 科技大学 工业大学 交通大学 医科 农业大学 财经 职业 人民医院"
    " 中医院 站 东站 南站 西站 北站 火车站 汽车站 高铁站 机场 国际机场 港 海关 政府 市场",
    BRANCH: "医院 研究院 分校 校区 分院 分局 公安分局 分公司 分行 支行 分店",
    QUARTER: "东里 南里 西里 北里 一区 二区 三区 四区 五区 工业区 工业园 科技园"
    " 开发区 经济开发区 经济技术开发区 高新区 古镇 景区",
}
FOLLOWERS = {word: kind for kind, words in _WORDS.items() for word in words.split()} | {
    suffix: group for suffix, group in GROUPS.items() if suffix
}


class Remark(IntEnum):
    PLAIN = 0
    FORMER = 1  # an old name, or a unit that no longer holds the place
    TYPO = 2
    CONFLICT = 3  # names a unit that does not hold the place


class Familiarity(IntEnum):
    """How often a stem means something other than the place."""

    PLAIN = 0
    STOCK = 1  # 中山, 龙湖: a favourite of estates and shops
    ORDINARY = 2  # 合作, 和平: an everyday word
    VAGUE = 3  # 新城区, 北区: a part of any town, even with its suffix


PLAIN, STOCK, ORDINARY, VAGUE = map(int, Familiarity)


class Style(NamedTuple):
    """What the weights need to know of a name."""

    level: int
    suffix: int  # its group
    titled: int  # has no suffix to drop, yet shows that it is a division: 沙县, 巴州
    zone: int
    well_known: int  # of a zone: can be named without its city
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
    after_break: int  # after a preposition, or anything but a Chinese character
    after_zone: int  # directly after 开发区 or 新区
    closes: int  # the text, or a stretch before punctuation
    claimed: int  # stem and suffix together are some division's exact name
    overlapped: int  # by an earlier name, as the 南京 of 济南京沪 is, or cut by punctuation
    begins_longer: int  # the 大兴 of 大兴安岭
    begins_name: int  # only a few characters follow, with no sign of an address
    misspelt: int


class Weight(NamedTuple):
    """Every doubt is lifted where the name's child follows it directly."""

    worth: int = 0  # none: this is no reading of the mention
    doubt: int = 0  # taken off where it heads a chain
    gap_doubt: int = 0  # taken off where its parent is not directly before it
    block: int = 0  # taken off in any case
    takes_suffix: int = False
    needs_city: int = False  # following a province is not support enough
    firm: int = False  # clear enough to contradict other names
    outranks_city: int = False  # believed over a wrong city of its province: 杭州市义乌市
    keep: int = False  # stays in the detail
    faint: int = False  # not believed by itself outside the context's province
    remark: int = Remark.PLAIN.value


def weigh(style: Style, setting: Setting) -> Weight:
    level = style.level
    exact = bool(style.suffix) and setting.follower == style.suffix
    swapped = bool(style.suffix) and not exact and setting.follower in SWAPS[level]
    if setting.claimed and not exact and (level < TOWNSHIP or not swapped):
        return Weight()
    if style.echo and level < TOWNSHIP and not exact and (style.former or swapped):
        return Weight()  # the city said twice, not a county that once shared its name
    if swapped and style.age > 1:
        return Weight()
    if exact or swapped or style.titled or style.zone:
        weight = _in_full(style, setting, exact, swapped)
    elif level == TOWNSHIP and style.familiarity == VAGUE:
        return Weight()  # 中山路 is a road, though 中山路街道 is not
    else:
        weight = _bare(style, setting)
    if setting.overlapped or setting.begins_longer:
        weight = weight._replace(doubt=NEVER, gap_doubt=weight.gap_doubt if exact else NEVER, firm=False)
    if setting.misspelt:
        return _misspelt(weight, style, setting, exact)
    return weight._replace(remark=Remark.FORMER.value) if style.former or swapped else weight


def _rank(style: Style) -> int:
    """A former city must not outweigh the county that has its name today: 巢湖市."""
    return DISTRICT if style.former and style.level == CITY else style.level


def _handicap(style: Style) -> int:
    """Enough to lose a tie with a mainland namesake of today."""
    return style.age + style.outlying


def _in_full(style: Style, setting: Setting, exact: bool, swapped: bool) -> Weight:
    level, vague = style.level, style.familiarity == VAGUE
    alone = setting.opens and setting.closes
    rank = CITY if style.municipality else _rank(style)
    worth = WITH_SUFFIX[rank] - swapped * (2 if level == TOWNSHIP else 4)
    doubt = gap_doubt = 0 if setting.after_break else 3
    if style.zone:
        worth = SMALL_ZONE if level == TOWNSHIP else ZONE
        if not style.well_known or (style.familiarity and not alone):
            doubt = NEVER
    elif vague and level == DISTRICT:
        doubt = gap_doubt = 0 if setting.after_break and not style.titled else NEVER
    elif style.titled and not setting.after_break:
        doubt = NEVER if setting.follower == NAMESAKE else worth - 2  # 和县 and 高县 turn up inside other words
    if swapped and style.familiarity and not setting.opens:
        doubt = gap_doubt = NEVER  # 东方市场, 龙湖区块
    elif swapped and level == TOWNSHIP and not setting.after_break:
        doubt = NEVER
    block = NEVER if setting.follower == TRADE else 0
    names_a_town = style.titled and setting.follower in SWAPS[TOWNSHIP]  # 祁县镇
    firm = not (swapped or style.zone or block or vague or names_a_town or (style.former and level == TOWNSHIP))
    outranks_city = firm and exact and level == DISTRICT and not (style.former or style.familiarity)
    return Weight(
        worth - _handicap(style),
        doubt,
        gap_doubt,
        block,
        exact or swapped,
        firm=firm,
        outranks_city=outranks_city,
        keep=style.zone,
    )


def _bare(style: Style, setting: Setting) -> Weight:
    level, familiarity = style.level, _familiarity_when_bare(style)
    great, common_word = level <= CITY, familiarity >= ORDINARY
    famous = great or style.suffix == GROUPS["市"]
    set_apart = setting.after_break and (setting.closes or not familiarity)
    pointed_to = (setting.follower == BRANCH or setting.after_zone) and not common_word
    unlikely = style.echo or setting.begins_longer or (level == TOWNSHIP and common_word)
    blocked = (unlikely or setting.follower in (NAMESAKE, TRADE)) and not setting.closes
    return Weight(
        worth=WITHOUT_SUFFIX[_rank(style)] - _handicap(style) + BRANCH_BONUS * (great and setting.follower == BRANCH),
        doubt=_doubt_when_bare(style, setting, familiarity, famous),
        gap_doubt=2 if set_apart or pointed_to or (great and not familiarity) else NEVER,
        block=NEVER * blocked,
        needs_city=(level == TOWNSHIP or (not great and common_word)) and not setting.closes,
        firm=great and not (familiarity or blocked or style.abroad),
        keep=setting.follower in (INSTITUTION, BRANCH, QUARTER) or style.abroad,
        faint=level == TOWNSHIP or not (famous or setting.closes),
    )


def _familiarity_when_bare(style: Style) -> int:
    if style.level == PROVINCE and not style.abroad:
        return PLAIN
    obscure = style.level == TOWNSHIP or (style.level == DISTRICT and (style.former or style.outlying))
    return max(style.familiarity, STOCK if obscure else PLAIN)


def _doubt_when_bare(style: Style, setting: Setting, familiarity: int, famous: bool) -> int:
    if familiarity >= ORDINARY or (style.former and style.level == TOWNSHIP):
        return NEVER
    if familiarity:
        return 0 if setting.opens and setting.closes else NEVER
    if style.abroad:
        return 0 if setting.opens else 10 if setting.closes or setting.after_break else NEVER
    if setting.follower in (INSTITUTION, BRANCH):
        return 0 if setting.after_break or setting.follower == BRANCH else 5
    if setting.after_break:
        return NEVER if setting.begins_name and not famous else 0  # 蓝山公馆
    return 5 if setting.closes and famous else NEVER  # 钱江西溪 is not in 江西


def _misspelt(weight: Weight, style: Style, setting: Setting, exact: bool) -> Weight:
    """A correction needs the right suffix, or else a parent before it and a clear end or a child after."""
    if style.age > 1 or style.zone or style.abroad or style.outlying or style.titled or weight.takes_suffix > exact:
        return Weight()
    stands_alone = exact and setting.opens and (style.suffix != GROUPS["区"] or setting.closes)
    return Weight(
        worth=weight.worth // 2,
        doubt=0 if stands_alone else NEVER,
        gap_doubt=NEVER,
        block=0 if exact or setting.closes else NEVER,
        takes_suffix=exact,
        remark=Remark.TYPO,
    )
