"""Finds bare lists of sites, which have no sentence for a tagger to lean on."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from geocore.sites.shapes import Role
from geocore.sites.wording import ESTATE, HAN, NUMBER, SITE_ENDING

_BULLET = rf"(?:[（(]{NUMBER}[）)]|{NUMBER}[、.．）)](?!\d)|[①-⑳•·●◆▲■*-])"
_HEADING = re.compile(
    rf"\s*{_BULLET}?[\s【\[]*(?P<name>{HAN}{{1,12}}?(?:(?<![小社校园])区|[省市县旗州盟镇乡]|街道))[】\]]?"
    r"\s*(?:[（(][^）)]*\d[^）)]*[）)])?\s*(?:[：:]|$)"
)
_LEAD = re.compile(
    r"(?:居住[于在地]|住址|如下|分别[为是]|包括|涉及|场所|小区|地点|区域|名单|轨迹|到访过?|去过)[为有是]?\s*[：:]"
    r"|分别(?:居住|位)[于在]|如下。?\s*$"
)
_ITEM = re.compile(
    rf"(?:\s*{_BULLET})?\s*(?P<name>(?:[^\s、，,；;。（(]|[（(][^）)]*[）)]|(?<=[A-Za-z\d]) (?=[A-Za-z\d号弄]))+)"
)
_COUNT = re.compile(r"(?:[（(][^）)]*(?:\d[例人]|病例|\d月\d)[^）)]*[）)]|等(?:\d+个)?(?:地|处|场所|小区)?)$")
_PROSE = re.compile(
    r"[：:↓！？]|\d+月\d|\d[例岁]|病例|患者|感染|确诊|新增|落实|措施|消毒|隔离(?!点)|就诊|发[热病现]|滑动|点击|扫一扫"
    r"|关注|编辑|来源|资料|"
    r"^[已均其请无在到从于]$|^(?:已对|均[在为已]|其[中余他]|以上|上述|目前|暂无|请|现?居?住[于在址]|[现家常]住"
    r"|[在到从于去赴])|前往|返回|乘坐|来自"
)
_SITE = re.compile(rf"(?:{SITE_ENDING})(?:[（(][^）)]*[）)])?$")
_HOME = re.compile(rf"(?:{ESTATE}|[村宅弄])$")
LONGEST_ITEM = 40


class Item(NamedTuple):
    start: int
    end: int
    role: Role


class Layout(NamedTuple):
    headings: list[tuple[int, int]]
    items: list[Item]
    leads: list[tuple[int, int]]  # the words that bring in each list


def read_layout(text: str) -> Layout:
    layout, lead, in_list = Layout([], [], []), "", False
    for line in re.finditer(r"[^\n]*\S[^\n]*", text):
        start, end = line.span()
        heading = _HEADING.match(text, start, end)
        if heading and not (in_list and _is_item_in_list(heading)) and text[heading.end() :].strip():
            layout.headings.append(heading.span("name"))
            start, in_list = heading.end(), bool(lead)
        elif opening := _LEAD.search(text, start, end):
            lead, in_list = text[max(start, opening.start() - 20) : opening.end()], True
            layout.leads.append((start, opening.end()))
            start = opening.end()
        stop = text.find("。", start, end)
        names = list(_names(text, start, end if stop < 0 else stop))
        listed = [name for name in names if _could_be_site(text[slice(*name)])]
        sure = sum(_SITE.search(text, *name) is not None for name in listed)
        whole = len(listed) == len(names)
        if in_list and (whole or (names[0] in listed and sure > 1)):
            listed = names if whole else names[: next(i for i, name in enumerate(names) if name not in listed)]
        elif not (whole and 2 * sure > len(names) and (len(names) > 1 or layout.headings)):
            # An aside such as （滑动查看更多） does not end a list.
            in_list = in_list and line[0].strip()[0] in "（("
            continue
        layout.items.extend(Item(*name, _role(lead, text[slice(*name)])) for name in listed)
    return layout


def _is_item_in_list(heading: re.Match[str]) -> bool:
    """A town alone on a line of a list is one of its sites."""
    return heading["name"].endswith(("镇", "乡", "街道", "工业区", "超市")) and not heading[0].endswith(("：", ":"))


def _names(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for item in _ITEM.finditer(text, start, end):
        first, last = item.span("name")
        count = _COUNT.search(text, first, last)
        if not count or count.start() > first:
            yield first, count.start() if count else last


def _could_be_site(name: str) -> bool:
    return 2 <= len(name) <= LONGEST_ITEM and re.search(HAN, name) is not None and not _PROSE.search(name)


def _role(lead: str, name: str) -> Role:
    if re.search("居住|住址", lead):
        return Role.RESIDENCE
    return Role.RESIDENCE if _HOME.search(name) and not re.search("活动|到访|去过|轨迹|逗留", lead) else Role.VISIT
