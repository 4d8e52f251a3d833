"""Turns files, folders, pasted text and pages into reports. What cannot be read is named, and the rest goes on."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from geocore.errors import InputError
from geocore.formats import Source, image, jsonl, page, read_records, table
from geocore.formats.columns import find_column, fold
from geocore.formats.source import STANDARD_STREAM
from geocore.places.resolver import load_resolver
from geocore.records import Record
from geocore.sites.cases import has_case_headings, introduces_a_person
from geocore.sites.dates import whole_date
from geocore.sites.lists import read_layout
from geocore.sites.shapes import Form, Report
from geocore.sites.wording import HAN

EXTENSIONS = (".txt", ".jsonl", *table.EXTENSIONS, *page.EXTENSIONS, *image.EXTENSIONS)
MOST_PARAGRAPHS, PARAGRAPH_CHARACTERS = 300, 50  # of one notice

_COLUMNS = {
    "province": ("province", "省", "省份"),
    "city": ("city", "市", "城市", "地市"),
    "publisher": ("publisher", "发布单位", "发布机构"),
    "published": ("published", "date", "report_date", "发布日期", "发布时间", "报告日期", "通报日期", "日期"),
    "title": ("title", "标题"),
    "source": ("url", "source", "链接", "来源"),
}
# A notice's own date is labelled, or stands on a line with little else.
_DATELINE = re.compile(
    r"(?:发布|发表|更新|通报)(?:时间|日期|于)[：:\s]*.{8,12}|(?:时间|日期)[：:]\s*.{8,12}"
    r"|^[（( ]*20\d\d[-/.年]\d+[-/.月]\d+日?(?:[）) ][^，。\n]{0,30})?$",
    re.MULTILINE,
)
_URL = re.compile(r"https?://\S+", re.IGNORECASE)


@dataclass
class Intake:
    """`publisher`, `published` and `year` are for the reports that do not give their own."""

    columns: Sequence[str] = ()
    case_column: str | None = None
    publisher: str = ""
    published: str | None = None
    year: int | None = None
    reports: list[Report] = field(default_factory=list, init=False)
    urls: list[str] = field(default_factory=list, init=False)  # met on the way, and still to be fetched
    problems: list[str] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        if self.publisher:
            self.publisher = load_resolver().place(self.publisher).path

    def add(self, given: str) -> None:
        """A file, a folder, a URL, or - for standard input."""
        if _URL.fullmatch(given):
            self.urls.append(given)
        elif Path(given).is_dir():
            self._add_folder(Path(given))
        else:
            with self._noting_problems():
                source = Source.open(given)
                self._add(self._piped(source) if given == STANDARD_STREAM else self._file(source), source.name)

    def add_file(self, source: Source) -> None:
        with self._noting_problems():
            self._add(self._file(source), source.name)

    def add_text(self, name: str, text: str) -> None:
        """Pasted text is one notice, unless each of its lines is plainly a case."""
        lines = [line for line in text.splitlines() if line.strip() and not _URL.fullmatch(line.strip())]
        is_notice = len(lines) > 1 and not all(has_case_headings(line) or introduces_a_person(line) for line in lines)
        self._add(self._lines(Source(name, text.encode(errors="replace")), is_notice), name)

    def add_page(self, name: str, read: page.Page) -> None:
        with self._noting_problems():
            self._add(_page(name, read), name)

    def _add_folder(self, folder: Path) -> None:
        # A browser saves a page's icons beside it, in NAME_files.
        found = [
            path
            for path in sorted(folder.rglob("*"))
            if path.is_file()
            and not any(
                part.startswith((".", "~$")) or part.endswith("_files") for part in path.relative_to(folder).parts
            )
        ]
        if not found:
            self.problems.append(f"{folder}: the folder has no files. Check the path.")
        for path in found:
            self.add(str(path))

    @contextmanager
    def _noting_problems(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.problems.append(str(error))

    def _add(self, reports: Iterable[Report], name: str) -> None:
        known_urls = len(self.urls)
        read = [report for report in reports if report.text.strip()]
        if not read and len(self.urls) == known_urls:
            self.problems.append(f"{name}: there is no text in it.")
        self.reports += (
            replace(
                report,
                publisher=report.publisher or self.publisher,
                published=report.published or self.published,
                year=self.year,
            )
            for report in read
        )

    def _file(self, source: Source) -> Iterable[Report]:
        if source.extension not in EXTENSIONS:
            raise InputError(f"{source.name}: the name must end in one of {', '.join(EXTENSIONS)}.")
        if source.extension in page.EXTENSIONS:
            return _page(source.name, page.read_page(source))
        if source.extension in image.EXTENSIONS:
            return _page(source.name, page.Page("", "", "", image.read_image(source), []))
        if source.extension == ".txt":
            return self._lines(source)
        return (self._row(record, source.name) for record in read_records(source, self.columns))

    def _piped(self, source: Source) -> Iterable[Report]:
        is_json = source.head().lstrip().startswith("{")
        if not is_json and not self.columns:
            return self._lines(source)
        return (self._row(record, source.name) for record in (jsonl if is_json else table).read(source, self.columns))

    def _lines(self, source: Source, is_notice: bool = False) -> Iterator[Report]:
        """A line a report, unless the lines lean on each other: headings, lists, or a case told over several."""
        lines = [*source.each_line()]
        self.urls += [line.strip() for line in lines if _URL.fullmatch(line.strip())]
        lines = ["" if _URL.fullmatch(line.strip()) else line for line in lines]
        if is_notice or _lean_on_each_other(lines):
            text = "\n".join(lines)
            yield Report(source.name, text, source.name, Form.LINES, published=_dateline(text))
        else:
            yield from (Report(source.at(number), line, source.name) for number, line in enumerate(lines, 1))

    def _row(self, record: Record, name: str) -> Report:
        cells = {fold(column): str(cell).strip() for column, cell in record.extra.items() if cell is not None}
        about = {key: next(filter(None, map(cells.get, names)), "") for key, names in _COLUMNS.items()}
        published = whole_date(about["published"])
        if not record.text.strip():
            self.problems.append(f"{record.origin}: there is no text in this row.")
        if about["published"] and not published:
            self.problems.append(
                f"{record.origin}: {about['published']!r:.40} is not a date such as 2020-01-28, so the report has none."
            )
        return Report(
            cells.get("id") or record.origin,
            record.text,
            about["source"] or name,
            title=about["title"],
            published=published,
            publisher=about["province"] + about["city"] or about["publisher"],
            case=self._case(record.extra, record.origin),
        )

    def _case(self, row: Mapping[str, Any], origin: str) -> str | None:
        cell = row[find_column(self.case_column, list(row), origin)] if self.case_column else None
        return None if cell is None else str(cell).strip() or None


def survey_columns(source: Source) -> tuple[list[str], list[str]]:
    """A table's columns, and those that read like reports. None for another file, or one that cannot be read."""
    try:
        if source.extension == ".jsonl":
            rows = [row for _, row in islice(jsonl.read_rows(source), 200)]
        else:
            rows = table.read_table(source).rows[:200] if source.extension in table.EXTENSIONS else []
    except InputError:
        return [], []
    header, about = (
        list(dict.fromkeys(name for row in rows for name in row)),
        {name for names in _COLUMNS.values() for name in names},
    )
    lengths = {
        name: sum(len(re.findall(HAN, cell)) for row in rows if isinstance(cell := row.get(name), str)) / len(rows)
        for name in header
        if fold(name) not in about
    }
    return header, [name for name, length in lengths.items() if length >= min(7, max(lengths.values())) > 0]


def _lean_on_each_other(lines: list[str]) -> bool:
    filled, text = [line for line in lines if line.strip()], "\n".join(lines)
    # Among many narratives, some always look like a list or a heading. A notice that long is a list, of short lines.
    if len(filled) > MOST_PARAGRAPHS and len(text) > PARAGRAPH_CHARACTERS * len(filled):
        return False
    headed, layout = [*map(has_case_headings, filled)], read_layout(text)
    is_mixed = any(headed) and not all(headed)
    return bool(is_mixed or layout.headings or (layout.leads and layout.items) or _DATELINE.search(text))


def _page(name: str, read: page.Page) -> list[Report]:
    published = whole_date(read.published) or _dateline(read.text)
    return [Report(name, read.text, name, Form.PAGE, read.title, published, read.publisher)]


def _dateline(text: str) -> str | None:
    lines = (
        match
        for match in _DATELINE.finditer(text)
        if not re.search("发病|确诊|出生|就诊|活动", text[max(0, match.start() - 2) : match.start()])
    )
    return next(filter(None, (whole_date(match[0]) for match in lines)), None)
