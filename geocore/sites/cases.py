"""Divides a report among its cases, and reads what it says of each."""

import re
from collections.abc import Iterator

from geocore.sites.dates import Timeline
from geocore.sites.shapes import Case, Form, Report
from geocore.sites.wording import NUMBER, RELATIVE, Clauses, to_number

_TITLE = "(?:境外输入|本土|新增|确诊|疑似)*(?:病例|患者|无症状感染者|感染者|个案)"
_HEADING = re.compile(
    rf"(?:^|(?<=[。；;：:]))[\s【\[]*(?:[（(]?{NUMBER}[、.．）)] ?)?"
    rf"(?P<heading>(?P<title>{_TITLE}) ?(?P<number>{NUMBER})|第(?P<ordinal>{NUMBER})[例号](?:{_TITLE})?)"
    r"(?:(?P<several>(?:[、和及与至—－-](?:病例|患者)?\d+)+)(?![\d月日]))?"
    r"(?=[\s：:，,、（(】\]男女为系]|现?居?住|[家常]住|于|$)",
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
_KIND = re.compile(
    "(?P<asymptomatic>无症状感染)|(?P<suspected>疑似(?!现?居))|(?P<confirmed>确诊|确[认定]为"
    "|诊断为(?=新型?冠[^，。]*肺炎(?:[，。]|$)))"
)
_ONSET = re.compile(
    "发病(?![前后以期])|起病|出现[^，。；]{0,12}?(?:症状|不适|发[热烧]|咳|乏力|[咽头]痛|腹泻|畏寒|流涕|鼻塞|低[热烧])"
    "|(?<![因无未有])(?:发[热烧](?!门诊)|咳嗽|干咳|乏力|咽痛)"
)
_SOMEONE_ELSE = re.compile(
    rf"(?:^|[日已])其?(?:{RELATIVE})(?![^，]*[陪送])|[与和系为是][^，]*(?:接触|的(?:{RELATIVE}))"
    rf"|其(?:{RELATIVE})[^，]{{0,10}}确诊|[与和][^，]{{0,12}}(?:确诊|疑似)"
    rf"|[确似][诊病例患者]+[^，]{{0,6}}(?:{RELATIVE}|密[切接])|[（(][^）)]*确诊|人[^，]{{0,12}}确诊"
)
_NEGATED = re.compile("(?:无(?!明显诱因|诱因|症状)|未|否认|没有|排除)[^，]{0,8}$")
_VEHICLE = re.compile(
    r"(?<![A-Za-z\d京津沪渝冀豫云辽黑湘皖鲁新苏浙赣鄂桂甘晋蒙陕吉闽贵粤青藏川宁琼])"
    r"(?:[GDCZTK]\d{1,4}|(?:[A-Z]{2}|[A-Z]\d|\d[A-Z]) ?\d{1,5})(?![A-Za-z\d]|号?[座栋楼室区出登车]|组团|高速|国道)"
)
_TRAVEL = re.compile("乘|坐|搭|航班|次|列车|高铁|动车|火车|飞")


def find_cases(report: Report, timeline: Timeline, clauses: Clauses) -> list[Case]:
    """In the order of the text. Whatever lies outside them is tied to no case."""
    return [_describe(report.text, start, end, label, timeline, clauses) for start, end, label in _extents(report)]


def has_case_headings(text: str) -> bool:
    return _HEADING.search(text) is not None


def speaks_of_many(text: str) -> bool:
    return _OF_MANY.search(text) is not None


def _extents(report: Report) -> Iterator[tuple[int, int, str | None]]:
    text = report.text
    headings = list(_HEADING.finditer(text))
    if report.form == Form.ROW and headings and headings[0].start() > 0 and _AGE.search(text, 0, headings[0].start()):
        headings = []  # the row has its own patient, and these are people whom it mentions
    if report.case or not headings:
        ages = len(_AGE.findall(text))
        if report.case or ages == 1 or (report.form == Form.ROW and (ages or not speaks_of_many(text))):
            yield 0, len(text), None
        return
    for heading, end in zip(headings, [*(later.start() for later in headings[1:]), len(text)], strict=True):
        if heading["several"]:
            continue  # 病例1-5，居住于…: who was where is not told
        start = heading.start("heading")
        line_end = text.find("\n", start, end)
        if line_end >= 0 and (closing := _CLOSING.search(text, line_end, end) or _OF_MANY.search(text, line_end, end)):
            end = text.rfind("\n", start, closing.start() + 1)
        series = "".join(word for word in ("境外输入", "无症状感染者", "疑似") if word in heading["heading"])
        title = series if series.endswith("者") else f"{series}病例"
        yield start, end, f"{title}{to_number(heading['number'] or heading['ordinal'])}"


def _describe(text: str, start: int, end: int, label: str | None, timeline: Timeline, clauses: Clauses) -> Case:
    def own(pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        for match in pattern.finditer(text, start, end):
            left, right = clauses.around(*match.span())
            if not _SOMEONE_ELSE.search(text[left:right]) and not _NEGATED.search(text, left, match.start()):
                yield match

    def day(match: re.Match[str]) -> str | None:
        return timeline.at(*match.span(), since=start)[0]

    sex, age = _SEX.search(text, start, end), _AGE.search(text, start, end)
    verdicts = list(own(_KIND))
    confirmed = [verdict for verdict in verdicts if verdict.lastgroup == "confirmed" and not _qualified(verdict)]
    stated = [verdict for verdict in verdicts if verdict.lastgroup == "asymptomatic"] or verdicts
    kind = (confirmed or stated)[-1].lastgroup if verdicts else None
    vehicles = {
        (match[0].replace(" ", ""), day(match)): None
        for match in _VEHICLE.finditer(text, start, end)
        if _TRAVEL.search(text, *clauses.around(*match.span()))
        and not re.search("座位?号?为?$|车[牌号厢]", text[max(0, match.start() - 4) : match.start()])
    }
    return Case(
        start,
        end,
        label,
        f"{sex[0] if sex else ''}{age[1]}" if age else None,
        "imported" if re.search("(?<![与系为述])境外输入(?![^，。]*(?:关联|密切?接))", text[start:end]) else kind,
        next(filter(None, map(day, own(_ONSET))), None),
        next(filter(None, map(day, confirmed or [v for v in stated if v.lastgroup == "asymptomatic"])), None),
        list(vehicles),
    )


def _qualified(verdict: re.Match[str]) -> bool:
    """确认为疑似病例 confirms nothing."""
    return re.match("[^，。；]{0,20}?(?:疑似|无症状)", verdict.string[verdict.end() : verdict.end() + 24]) is not None
