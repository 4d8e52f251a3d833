"""Divides a report among its cases, and reads what it says of each."""

import re
from collections.abc import Iterable, Iterator

from geocore.sites.dates import Timeline
from geocore.sites.shapes import Case, Form, Report
from geocore.sites.wording import ASIDE, NUMBER, RELATIVE, Clauses, to_number

_TITLE = "(?:境外输入|本土|新增|确诊|疑似)*(?:病例|患者|无症状感染者|感染者|个案)"
_HEADING = re.compile(
    rf"(?:^|(?<=[。；;：:]))[^\S\n]*[【\[]?(?:[（(]?{NUMBER}[、.．）)] ?)?"
    rf"(?:{_TITLE} ?(?P<number>{NUMBER})|第(?P<ordinal>{NUMBER})[例号](?:{_TITLE})?)"
    r"(?:(?P<several>(?:[、和及与至—－-](?:病例|患者)?\d+)+)(?![\d月日]))?"
    r"(?=[\s：:，,、（(】\]男女为系]|现?居?住|[家常]住|于|$|[一-鿿]{2,3}[，,][男女\d])",
    re.MULTILINE,
)
_SEX = re.compile(r"(?<![子儿孙侄之其长次妇])[男女](?=性|士|[，,、\s）)]|$)")
_AGE = re.compile(r"(\d{1,3}) ?周?岁")
_OF_MANY = re.compile(
    r"分别(?:居住|住|位于|为|是)|(?:新增|报告|累计|现有)[^，。；\n]{0,20}?(?<![\d第])(?:[2-9]|\d\d+"
    r"|[两二三四五六七八九十])例"
    r"|涉及的?(?:小区|场所|区域|地点)|[过及]的(?:小区|场所)|(?:小区|场所|地点|区域)(?:名单|如下|一览)"
    r"|[中高]风险(?:地区|区)"
)
_CLOSING = re.compile(r"\n\s*(?:截[至止]|来源|编辑|责任编辑|温馨提[示醒]|[^\n，。]{0,12}提[醒示][：:，])")
_INTRODUCTION = re.compile(r"^[^\n]*?(?:[男女]性?[，,、\s]*\d+周?岁|\d+周?岁[，,、\s]*[男女])", re.MULTILINE)
_CONFIRMED = re.compile(
    "(?:确诊(?!病例|患者|前|后)|(?<=[为是])确[诊认]病例|"
    "(?:诊断|确[认定]|[判认]定|订正|评估)为(?:(?!疑似)[^，。；]){0,20}?(?:确诊|肺炎))"
    "(?![^，。；]{0,20}?(?:疑似|无症状))"
)
_CALLED_CONFIRMED = re.compile("^[^，。与系为是]{0,8}确诊|属确诊")  # with no day to it
_ASYMPTOMATIC, _SUSPECTED = re.compile("无症状感染"), re.compile("疑似(?!现?居)")
_IMPORTED = re.compile("(?<![与系为述])境外输入(?![^，。]*(?:关联|密切?接))|(?<=诊断为)境外输入")
_ONSET = re.compile(
    "发病(?![前后以期])|起病|出现[^，。；]{0,12}?(?:症状|不适|发[热烧]|咳|乏力|[咽头]痛|腹泻|畏寒|流涕|鼻塞|低[热烧])"
    "|(?<![因无未有“、])(?:发[热烧](?!门诊|病人|患者|人员)|咳嗽|干咳|乏力|咽痛)"
)
_SOMEONE_ELSE = re.compile(
    rf"(?:^|[日已])其?(?:{RELATIVE})(?![^，]*[陪送])|[与和系为是][^，]*(?:接触|的(?:{RELATIVE}))"
    rf"|其(?:{RELATIVE})[^，]{{0,10}}确诊|[与和][^，]{{0,12}}(?:确诊|疑似)"
    rf"|[确似][诊病例患者]+[^，]{{0,6}}(?:{RELATIVE}|密[切接])|人[^，]{{0,12}}确诊"
)
_NEGATED = re.compile("(?:无(?!明显诱因|诱因|症状)|未|否认|没有|排除)[^，]{0,8}$")
_VEHICLE = re.compile(
    r"(?<![A-Za-z\d京津沪渝冀豫云辽黑湘皖鲁新苏浙赣鄂桂甘晋蒙陕吉闽贵粤青藏川宁琼])"
    r"(?:[GDCZTK]\d{1,4}|[A-Z]{2} ?\d{1,5}|(?:[A-Z]\d|\d[A-Z]) ?\d{3,4})(?![A-Za-z\d]|号?[座栋楼室区出登车]|组团|高速"
    r"|国道)"
)
_TRAVEL = re.compile("乘|坐|搭|航班|次|列车|高铁|动车|火车|飞")
_SEAT = re.compile("座位?号?为?$|车[牌号厢]")

_Extent = tuple[int, int, str | None]  # start, end and label


def find_cases(report: Report, timeline: Timeline, clauses: Clauses) -> list[Case]:
    """In the order of the text. Whatever lies outside them is tied to no case."""
    # Brackets mostly describe other people: 与丈夫（1月24日确诊）同住.
    plain = ASIDE.sub(lambda aside: " " * len(aside[0]), report.text)
    return [_describe(report.text, plain, extent, timeline, clauses) for extent in _extents(report)]


def has_case_headings(text: str) -> bool:
    return _HEADING.search(text) is not None


def introduces_a_person(text: str) -> bool:
    return _INTRODUCTION.search(text) is not None


def _extents(report: Report) -> Iterator[_Extent]:
    text, is_row = report.text, report.form == Form.ROW
    headings = list(_HEADING.finditer(text))
    if is_row and headings and _AGE.search(text, 0, headings[0].start()):
        headings = []  # the row has its own patient, and these are people whom it mentions
    if report.case or (is_row and not headings):
        if report.case or _AGE.search(text) or _SEX.search(text) or not _OF_MANY.search(text):
            yield 0, len(text), None
        return
    openings = headings if is_row else _with_unnumbered(text, headings)
    for number, opening in enumerate(openings, 1):
        if opening.groupdict().get("several"):
            continue  # 病例1-5，居住于…: who was where is not told
        end = openings[number].start() if number < len(openings) else len(text)
        line_end = text.find("\n", opening.end(), end)
        if line_end >= 0 and (closing := _CLOSING.search(text, line_end, end) or _OF_MANY.search(text, line_end, end)):
            end = text.rfind("\n", line_end, closing.start() + 1)
        yield (
            0 if is_row and len(openings) == 1 else opening.start(),
            end,
            _label(opening) if opening.re is _HEADING else None,
        )


def _with_unnumbered(text: str, headings: list[re.Match[str]]) -> list[re.Match[str]]:
    """A paragraph that introduces a person begins a case, unless it is the first to do so under a heading."""
    openings: list[re.Match[str]] = []
    awaited = False
    for match in sorted([*headings, *_INTRODUCTION.finditer(text)], key=lambda match: match.end()):
        if match.re is _HEADING or not awaited:
            openings.append(match)
        awaited = match.re is _HEADING
    return openings


def _label(heading: re.Match[str]) -> str:
    """Imported, asymptomatic and suspected cases are each counted from 1."""
    series = "".join(word for word in ("境外输入", "无症状感染者", "疑似") if word in heading[0])
    return f"{series}{'' if series.endswith('者') else '病例'}{to_number(heading['number'] or heading['ordinal'])}"


def _describe(text: str, plain: str, extent: _Extent, timeline: Timeline, clauses: Clauses) -> Case:
    start, end, label = extent

    def own(pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        for match in pattern.finditer(plain, start, end):
            left, right = clauses.around(*match.span())
            if not _SOMEONE_ELSE.search(plain[left:right]) and not _NEGATED.search(plain, left, match.start()):
                yield match

    def first_day(matches: Iterable[re.Match[str]]) -> str | None:
        return next(filter(None, (timeline.at(*match.span(), since=start)[0] for match in matches)), None)

    verdicts = {"confirmed": [*own(_CONFIRMED)], "asymptomatic": [*own(_ASYMPTOMATIC)], "suspected": [*own(_SUSPECTED)]}
    kind = next((kind for kind, stated in verdicts.items() if stated), None)
    kind = kind or ("confirmed" if _CALLED_CONFIRMED.search(text[start:end]) else None)
    vehicles = {
        (match[0].replace(" ", ""), first_day([match])): None
        for match in _VEHICLE.finditer(text, start, end)
        if _TRAVEL.search(text, *clauses.around(*match.span()))
        and not _SEAT.search(text, max(0, match.start() - 4), match.start())
    }
    sex, age = _SEX.search(text, start, end), _AGE.search(text, start, end)
    return Case(
        start=start,
        end=end,
        label=label,
        person=f"{sex[0] if sex else ''}{age[1]}" if age else None,
        kind="imported" if _IMPORTED.search(text, start, end) else kind,
        onset=first_day(own(_ONSET)),
        diagnosed=first_day(verdicts["confirmed"] or verdicts["asymptomatic"]),
        vehicles=list(vehicles),
    )
