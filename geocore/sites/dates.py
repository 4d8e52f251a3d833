"""Reads a report's dates, each in the light of those before it. No year ever comes from the clock."""

import re
import unicodedata
from bisect import bisect_right
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import NamedTuple

from geocore.sites.wording import ASIDE, NUMERAL, to_number

# Dates with no known year are counted in a leap year that no report is from, and written without it.
_NO_YEAR = 1004
_SMALL = rf"(?:\d{{1,2}}|{NUMERAL}{{1,3}})"
_DASH = r"[-—–－~～至到]"
_RELATIVE_DAYS = {"当": 0, "同": 0, "次": 1, "翌": 1, "第二": 1, "第2": 1, "第三": 2, "前一": -1}
_DAYS_BEFORE_REPORT = {"今": 0, "昨": 1}
_DATE = re.compile(
    r"(?=[\d零〇一二两三四五六七八九十当同次翌第前今昨])(?:"
    r"(?<![\d.])(?P<iso>(?:19|20)\d\d(?P<mark>[-/.])\d{1,2}(?P=mark)\d{1,2})(?!\d)日?"
    rf"|(?:(?P<year>\d{{4}}|{NUMERAL}{{4}}) ?年 ?)?(?<!\d)(?P<month>{_SMALL}) ?月 ?"
    rf"(?:(?P<day>\d{{1,2}}(?![\d名例人个])|{_SMALL}(?=[日号])) ?[日号]?|份|[初底末]|[上中下]旬|(?<=\d月))"
    rf"|(?<![\dA-Za-z第周期.:：])(?P<alone>\d{{1,2}}|二?十{NUMERAL}?|三十一?)"
    rf"(?: ?日(?![内游来报照用化])|(?=(?:{_DASH}|、)\d{{1,2}}日)"
    r"|(?<![^，,。；;、于至到\d]\d)(?<![^，,。；;、于至到]\d\d)号(?![楼线院门车床房病通座栋口馆]))"
    r"|(?P<relative>[当同次翌]|第[二2三]|前一)(?:[日天]|(?<=[当次])[晚晨])"
    rf"|(?P<later>{_SMALL})天后"
    r"|(?P<recent>[今昨])[日天晚](?![（(]\d))"
)
_WHOLE_DATE = re.compile(
    r"((?:19|20)\d\d) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,2})|^((?:19|20)\d\d)(\d\d)(\d\d)(?:\.0)?$"
    rf"|(二[零〇]{NUMERAL}{{2}})年({_SMALL})月({_SMALL})[日号]"
)
_YEAR_LAST = ("%d %m %Y", "%m %d %Y", "%d %b %Y", "%b %d %Y", "%d %B %Y", "%B %d %Y")
_EXCEL_DAY_ZERO = date(1899, 12, 30)
_RANGE = re.compile(rf"(?:[上下中]午|晚上?|凌晨|[\d:：时点分 ])*{_DASH}+ ?|[、和及]")
_DATES_WHAT_PRECEDES = re.compile("[（(]|(?:时间|日期)[：:为是 ]*")  # 武汉（1月5日）, 发病时间1月26日
_NOT_AN_EVENT = re.compile("出?生(?![病活意])")
_UP_TO = ("截至", "截止", "截止到", "截至到")
_BEFORE = re.compile("[之以]?前(?![往去来后])")
_BREAKS_THE_THREAD = re.compile(
    r"目前|现[在已于正住居]|[，,]现(?![场金])|近期|平[时日]|长期|此前|既往|发病[前后]|[。\n](?!\s*(?:随[后即]|之?后"
    r"|经|根据|结合|被|[上下中]午"
    r"|晚|\d+[时点:：]))"
)


class Dated(NamedTuple):
    """`first` is None for a time that is no single day, such as 1月初: it still ends the date before it."""

    start: int
    end: int
    first: str | None
    last: str | None
    aside: bool  # in brackets: it dates its neighbour, and is not carried on


class Timeline:
    def __init__(self, text: str, published: str | None = None, year: int | None = None) -> None:
        self._text = text
        self.dates = _read(text, date.fromisoformat(published) if published else None, year)
        self._starts = [dated.start for dated in self.dates]

    def at(self, start: int, end: int, since: int = 0, lasting: bool = False) -> tuple[str | None, str | None]:
        """The first and last day of what these characters tell, by dates from `since` on.

        A date holds until the sentence ends or turns to another time; a `lasting` one holds down a list.
        """
        position = bisect_right(self._starts, start)
        for after in self.dates[position : position + 1]:
            if _DATES_WHAT_PRECEDES.fullmatch(self._text, end, after.start):
                return after.first, after.last
        for index in range(position - 1, -1, -1):
            dated = self.dates[index]
            if dated.start < since:
                break
            if dated.aside and re.search("[）)]", self._text[dated.end : start]):
                continue
            if lasting or not _BREAKS_THE_THREAD.search(self._text, dated.end, start):
                return dated.first, dated.last
            break
        return None, None


def whole_date(text: str) -> str | None:
    """The first date with a year: 2022-03-23, 2022/3/23, 2022年3月23日 or 20220323.

    A text that is only a date may also be Excel's day number, or end in its year. 03/02/2022 is two days, so None.
    """
    text = unicodedata.normalize("NFKC", text).strip()
    if re.fullmatch(r"(3[7-9]|[45]\d)\d{3}(\.\d+)?", text):  # from 2001 to 2064
        return (_EXCEL_DAY_ZERO + timedelta(int(float(text)))).isoformat()
    for match in _WHOLE_DATE.finditer(text):
        with suppress(ValueError):
            return date(*(to_number(part) for part in match.groups() if part)).isoformat()
    words, days = " ".join(re.split(r"[-/., ]+", text)[:3]), set()
    for spelling in _YEAR_LAST:
        with suppress(ValueError):
            days.add(datetime.strptime(words, spelling).date().isoformat())
    return days.pop() if len(days) == 1 else None


def _read(text: str, published: date | None, year: int | None) -> list[Dated]:
    asides = [aside.span() for aside in ASIDE.finditer(text)]
    days: list[tuple[re.Match[str], date | None, bool]] = []
    previous, shift = None, None
    for match in _DATE.finditer(text):
        if _NOT_AN_EVENT.match(text, match.end()) or text.endswith("生于", 0, match.start()):
            continue
        last_aside = bisect_right(asides, (match.start(), 0)) - 1
        aside = last_aside >= 0 and match.start() < asides[last_aside][1]
        day = _day(match, previous, published)
        if match["month"] and not match["day"]:
            day = None  # nor does 2019年3月 say which year a later 3月13日 is in
        elif day and previous and year and not (match["year"] or match["iso"] or published):
            # 2019年2月5日赴英，3月13日回国, in a report of 2020.
            is_long_after = day.year == year - 1 and day.month < 10 and (day - previous).days > 20
            day = day.replace(year=year) if is_long_after and (day.month, day.day) != (2, 29) else day
        if day and previous and shift is None and _is_yearless(previous) and not _is_yearless(day):
            shift = _near(previous.month, previous.day, day, ahead=120).year - previous.year
        if day and not (aside and previous):
            previous = day
        days.append((match, day, aside))
    yearless = [day for _, day, _ in days if day and _is_yearless(day)]
    if shift is None and year and yearless:
        shift = year - max(yearless).year

    dates: list[Dated] = []
    for match, day, aside in days:
        written = _written(day, shift)
        if dates and _RANGE.fullmatch(text, dates[-1].end, match.start()):
            dates[-1] = dates[-1]._replace(end=match.end(), last=written)
        else:
            is_limit = text.endswith(_UP_TO, 0, match.start()) or _BEFORE.match(text, match.end())
            dates.append(Dated(*match.span(), None if is_limit else written, None, aside))
    return dates


def _day(match: re.Match[str], previous: date | None, published: date | None) -> date | None:
    """None for a day that does not exist, or that nothing before it anchors."""
    try:
        if match["iso"]:
            return date(*map(int, match["iso"].split(match["mark"])))
        if match["month"]:
            month, day = to_number(match["month"]), to_number(match["day"] or "1")
            if match["year"]:
                return date(to_number(match["year"]), month, day)
            if published:
                return _near(month, day, published, ahead=45)
            return _near(month, day, previous, ahead=245) if previous else date(_NO_YEAR, month, day)
        if match["recent"]:
            return published and published - timedelta(_DAYS_BEFORE_REPORT[match["recent"]])
        if match["alone"]:
            return _in_month(to_number(match["alone"]), previous, published)
        days = to_number(match["later"]) if match["later"] else _RELATIVE_DAYS[match["relative"]]
        return previous and previous + timedelta(days)
    except (ValueError, OverflowError):
        return None


def _near(month: int, day: int, anchor: date, ahead: int) -> date:
    """The latest such day that is at most `ahead` days after the anchor."""
    limit = anchor + timedelta(ahead)
    year = limit.year - ((month, day) > (limit.month, limit.day))
    # A yearless December then February has left the leap year that it began in.
    return date(year - year % 4 if _is_yearless(anchor) and (month, day) == (2, 29) else year, month, day)


def _in_month(day: int, previous: date | None, published: date | None) -> date | None:
    if previous:  # 1月30日…2日 has moved on a month, and 2月1日…30日 has looked back
        months = (previous.day - day > 15) - (day - previous.day > 24)
        return _months_on(previous, months).replace(day=day)
    return published and _months_on(published, -(day > published.day)).replace(day=day)


def _months_on(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, 1)


def _is_yearless(day: date) -> bool:
    return day.year < 1500


def _written(day: date | None, shift: int | None) -> str | None:
    if day is None or not _is_yearless(day):
        return day.isoformat() if day else None
    if shift is None:
        return f"--{day.month:02}-{day.day:02}"
    with suppress(ValueError):
        return day.replace(year=day.year + shift).isoformat()
    return None
