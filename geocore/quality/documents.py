"""A report as a file: JSON, an Excel workbook, or one web page that needs nothing else."""

import io
import json
from collections.abc import Iterator
from datetime import datetime
from html import escape
from typing import Any, NamedTuple

from geocore.formats.spreadsheet import write_excel
from geocore.quality.agreement import FEWEST_SHARED
from geocore.quality.report import Report
from geocore.quality.tables import Column
from geocore.quality.wording import TITLES, Wording, is_share

LONGEST_CELL, PAGE_ROWS = 2000, 300
STYLE = """
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; }
body { max-width: 1200px; margin: 2rem auto; padding: 0 1rem; }
h2 { margin: 2rem 0 .5rem; font-size: 1.2rem; }
nav a { margin-right: 1em; white-space: nowrap; }
section div { overflow: auto; max-height: 32rem; }
table { border-collapse: collapse; }
th, td { padding: 4px 10px; border-bottom: 1px solid #8884; text-align: left; vertical-align: top; }
th { position: sticky; top: 0; background: Canvas; }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap; }
.failed, .passed { padding: .6rem 1rem; border-radius: 6px; background: #2f9e4430; }
.failed { background: #e0313130; }
"""


class Section(NamedTuple):
    name: str
    title: str
    note: str
    grid: dict[Column, list[Any]]

    @property
    def rows(self) -> Iterator[dict[Column, Any]]:
        return (dict(zip(self.grid, cells, strict=True)) for cells in zip(*self.grid.values(), strict=True))


def sections(report: Report, say: Wording) -> Iterator[Section]:
    """Those that have something to show."""
    shared, curve = report["agreement"][0]["tasks"], report.get("curve")
    tables = report | {
        "progress": [report["progress"]] if "progress" in report else [],
        "agreement": [row for row in report["agreement"] if row["tasks"]],
        "versions": [say.version(row) for row in reversed(report.get("versions", []))],
        "curve": curve["points"] if curve else [],
        "suspects": [row for row in report["suspects"] if row["score"]],
    }
    if not any(row["annotator"] for row in report["people"]):
        tables |= {"people": [], "annotators": []}
    notes = {"agreement": "" if report["enough_overlap"] else too_few_shared(shared, say)}
    notes["curve"] = say.curve(curve) if curve else ""
    for name in TITLES:
        if tables[name] or notes.get(name):
            yield Section(name, say.title(name), notes.get(name, ""), say.grid(tables[name]))


def too_few_shared(tasks: int, say: Wording) -> str:
    return say(
        f"Too few tasks were labelled by several people to measure agreement: {tasks}, of {FEWEST_SHARED} needed.",
        f"由多人标注的任务太少，不足以衡量一致性：现有 {tasks} 个，至少需要 {FEWEST_SHARED} 个。",
    )


def summary(report: Report, say: Wording) -> str:
    failed, batches = sum(row["verdict"] == "failed" for row in report["gate"]), len(report["gate"])
    annotations, training = report["annotations"], report["training_tasks"]
    return say(
        f"Annotations: {annotations:,}. Batches that fail the gate: {failed} of {batches}. "
        f"Tasks fit for training: {training:,}.",
        f"共 {annotations:,} 条标注；{batches} 个批次中有 {failed} 个未通过验收；{training:,} 个任务可用于训练。",
    )


def readable(column: Column, value: Any) -> str:
    if value is None:
        return ""
    if is_share(column):
        return f"{value:.1%}"
    return _cut(str(round(value, 3) if isinstance(value, float) else value))


def to_json(report: Report, say: Wording) -> bytes:
    return json.dumps(report, ensure_ascii=False, default=str).encode()


def to_excel(report: Report, say: Wording) -> bytes:
    def cell(column: Column, value: Any) -> tuple[str, Any]:
        if is_share(column):
            return f"{say.heading(column)} (%)", None if value is None else round(100.0 * value, 2)
        heading = f"↔ {column[1]}" if column[0] == "against" else say.heading(column)
        return heading, _cut(value) if isinstance(value, str) else value

    found = list(sections(report, say))
    lines = [summary(report, say), *filter(None, (section.note for section in found))]
    sheets: dict[str, Any] = {say("Summary", "概要"): [{report["title"]: line} for line in lines]}
    sheets |= {s.title: [dict(cell(*item) for item in row.items()) for row in s.rows] for s in found if s.grid}
    write_excel(sheets, file := io.BytesIO())
    return file.getvalue()


def to_html(report: Report, say: Wording) -> bytes:
    found, title = list(sections(report, say)), escape(f"{report['title']} · {say('Quality report', '质量报告')}")
    contents = " ".join(f'<a href="#{section.name}">{escape(section.title)}</a>' for section in found)
    return (
        f'<!doctype html><html lang="{say.language}"><meta charset="utf-8"><title>{title}</title>'
        f'<meta name="viewport" content="width=device-width"><style>{STYLE}</style>'
        f"<h1>{title}</h1><p>{datetime.now():%Y-%m-%d %H:%M}</p>"
        f'<p class="{"passed" if report["passed"] else "failed"}">{escape(summary(report, say))}</p>'
        f"<nav>{contents}</nav>{''.join(_section(section, say) for section in found)}</html>"
    ).encode()


def _section(section: Section, say: Wording) -> str:
    def cell(column: Column, value: Any) -> str:
        if column == ("link", None):
            return f'<td><a href="{escape(value)}">{say("Open", "打开")}</a></td>'
        return f"<td{styles[column]}>{escape(readable(column, value))}</td>"

    numeric = {column: any(isinstance(v, int | float) for v in values) for column, values in section.grid.items()}
    styles = {column: ' class="number"' if is_numeric else "" for column, is_numeric in numeric.items()}
    rows, note = list(section.rows), section.note
    if len(rows) > PAGE_ROWS:
        note += say(
            f"The first {PAGE_ROWS} of {len(rows):,}. The Excel report has them all.",
            f"共 {len(rows):,} 条，此处列出前 {PAGE_ROWS} 条，完整列表见 Excel 报告。",
        )
    head = "".join(f"<th{styles[column]}>{escape(say.heading(column))}</th>" for column in section.grid)
    body = "".join(f"<tr>{''.join(cell(*item) for item in row.items())}</tr>" for row in rows[:PAGE_ROWS])
    return (
        f'<section id="{section.name}"><h2>{escape(section.title)}</h2><p>{escape(note)}</p>'
        f"<div><table><tr>{head}</tr>{body}</table></div></section>"
    )


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_CELL else f"{text[:LONGEST_CELL]}…"
