"""Finds bare lists of sites, which have no sentence for a tagger to lean on."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from geocore.sites.shapes import Role
from geocore.sites.wording import ASIDE, ESTATE, HAN, NUMBER, SITE_ENDING

_BULLET = rf"(?:[（(]{NUMBER}[）)]|{NUMBER}[、.．）)](?!\d)|[①-⑳•·●◆▲■*-])"
_LINE = re.compile(rf"\S[^\n]*?(?:[；;。](?={HAN}{{1,7}}[区县市镇][：:])|$)", re.MULTILINE)
_HEADING = re.compile(
    rf"\s*{_BULLET}?[\s【\[]*(?P<name>(?:(?![住于在的是为到])(?!居(?!县)){HAN}){{1,12}}?(?:(?<![小社校园])区"
    rf"|[省市县旗州盟镇乡]|街道))[】\]]?"
    r"\s*(?:[（(][^）)]*\d[^）)]*[）)])?\s*(?:[：:]|$)"
)
_LEAD = re.compile(
    r"(?:居住[于在地]|住址|如下|分别[为是]|包括|涉及|场所|小区|地点|区域|名单|轨迹|到访过?|去过)[为有是]?\s*[：:]"
    r"|分别(?:居住|位)[于在][：:]?|如下。?\s*$"
)
_ITEM = re.compile(
    rf"(?:\s*{_BULLET})?\s*(?P<name>(?:[^\s、，,；;。（(]|[（(][^）)]*[）)]|(?<=[A-Za-z\d]) (?=[A-Za-z\d号弄])"
    rf"|(?<=[省市区县镇乡道])(?<!小区|社区|超市) (?=[一-鿿]))+)"
)
_COUNT = re.compile(r"(?:[（(][^）)]*(?:\d[例人]|病例|\d月\d)[^）)]*[）)]|等(?:\d+个)?(?:地|处|场所|小区)?)$")
_PROSE = re.compile(
    r"[：:↓！？]|\d+月\d|\d[例岁]|病例|患者|感染|确诊|新增|落实|措施|消毒|隔离(?!点)|就诊|发[热病现]|滑动|点击|扫一扫"
    r"|关注|编辑|来源|资料|"
    r"^[已均其请无在到从于]$|^(?:已对|均[在为已]|其[中余他]|以上|上述|目前|暂无|请|现?居?住[于在址]|[现家常]住"
    r"|在(?!建)|[到从去赴])|^[与系为]|^序号|^无(?![锡为棣极]|.[路街])|史$|人员|前往|返回|乘坐|来自"
)
_SITE = re.compile(rf"(?:{SITE_ENDING})(?:[（(][^）)]*[）)])?$")
_HOME = re.compile(rf"(?:{ESTATE}|[村宅弄])$")
_MORE = re.compile(r"\S")
_ENDS_A_LIST = re.compile("[。：:！]|.{30}|落实|措施|来源|编辑|关注|病例|患者")
# The cells of a table's row that are no part of a name.
_NUMBER_OR_DATE = re.compile(r"[\d年月日.:：/时至—~-]+|\d+[例人]")
LONGEST_ITEM = 40

Extent = tuple[int, int]


class Item(NamedTuple):
    start: int
    end: int
    role: Role


class Layout(NamedTuple):
    headings: list[Extent]
    items: list[Item]
    leads: list[Extent]  # the words that bring in each list


def read_layout(text: str) -> Layout:
    layout, lead, in_list = Layout([], [], []), "", False
    for line in _LINE.finditer(text):
        start, end = line.span()
        heading, opening = _HEADING.match(text, start, end), _LEAD.search(text, start, end)
        if heading and not (in_list and _is_item_in_list(heading)) and _MORE.search(text, heading.end()):
            layout.headings.append(heading.span("name"))
            start, in_list, opening = heading.end(), bool(lead), None
        elif opening:
            start, in_list = opening.end(), True
        stop = text.find("。", start, end)
        names = list(_names(text, start, end if stop < 0 else stop))
        items = _items(text, names, in_list, bool(layout.headings))
        if opening and (len(items or ()) != 1 or text.endswith("、", 0, end) or "分别" in opening[0]):
            lead = text[max(line.start(), opening.start() - 20) : start]
            layout.leads.append((max(line.start(), text.rfind("。", 0, opening.start()) + 1), start))
        elif opening:
            items = None  # 居住地：南岗区 is a field of a form, not a list
        if items is None:
            # One odd line, such as （滑动查看更多）, does not end a list.
            in_list = in_list and not opening and not _ENDS_A_LIST.search(ASIDE.sub("", line[0]))
        layout.items.extend(Item(*name, _role(lead, text[slice(*name)])) for name in items or ())
    return layout


def _items(text: str, names: list[Extent], in_list: bool, under_heading: bool) -> list[Extent] | None:
    """None if the line is prose. In a list, almost any words are a site; elsewhere, most must end like one."""
    possible = list(takewhile(lambda name: _could_be_site(text[slice(*name)]), names))
    sure = sum(_SITE.search(text, *name) is not None for name in possible)
    if in_list:
        return possible if possible == names or sure > 1 else None
    return names if possible == names and 2 * sure > len(names) and (len(names) > 1 or under_heading) else None


def _is_item_in_list(heading: re.Match[str]) -> bool:
    """A town alone on a line of a list is one of its sites."""
    return heading["name"].endswith(("镇", "乡", "街道", "工业区", "超市")) and not heading[0].endswith(("：", ":"))


def _names(text: str, start: int, end: int) -> Iterator[Extent]:
    for item in _ITEM.finditer(text, start, end):
        first, last = item.span("name")
        count = _COUNT.search(text, first, last)
        if (not count or count.start() > first) and not _NUMBER_OR_DATE.fullmatch(text, first, last):
            yield first, count.start() if count else last


def _could_be_site(name: str) -> bool:
    bare = ASIDE.sub("", name)
    return 2 <= len(name) <= LONGEST_ITEM and re.search(HAN, bare) is not None and not _PROSE.search(bare)


def _role(lead: str, name: str) -> Role:
    if re.search("居住|住址", lead):
        return Role.RESIDENCE
    return Role.RESIDENCE if _HOME.search(name) and not re.search("活动|到访|去过|轨迹|逗留", lead) else Role.VISIT
