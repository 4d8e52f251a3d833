"""The quality tables in English and in Chinese, wherever they are shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from geocore.quality.tables import ALL, Column
from geocore.records import Record

HEADINGS = {
    "a_day": ("Per working day", "日均"),
    "acceptance": ("Accepted as is", "原样采纳率"),
    "accepted": ("Accepted", "采纳"),
    "added": ("Added", "补充"),
    "alpha": ("Krippendorff's α", "Krippendorff α"),
    "annotations": ("Annotations", "标注数"),
    "annotator": ("Annotator", "标注员"),
    "assisted_f1": ("F1, assisted", "F1（有预标注）"),
    "assisted_seconds": ("Assisted (s)", "有预标注（秒）"),
    "batch": ("Batch", "批次"),
    "blind_f1": ("F1, blind", "F1（盲标）"),
    "blind_seconds": ("Blind (s)", "盲标（秒）"),
    "careless": ("Flagged", "需关注"),
    "changed": ("Changed", "修改"),
    "coverage": ("Coverage", "覆盖率"),
    "created": ("Trained (UTC)", "训练时间（UTC）"),
    "day": ("Day", "日期"),
    "detail": ("Detail", "详情"),
    "done": ("Done", "已完成"),
    "exact_f1": ("F1, exact", "F1（严格）"),
    "f1": ("F1", "F1"),
    "finish": ("Forecast finish", "预计完成"),
    "first": ("Annotator", "标注员"),
    "fix": ("Suggested fix", "建议改为"),
    "having": ("With it", "有"),
    "high": ("To", "上限"),
    "hours_left": ("Hours of work left", "剩余工时"),
    "id": ("Id", "编号"),
    "kappa": ("Cohen's κ", "Cohen κ"),
    "known_wrong": ("Known wrong", "已知有误"),
    "label": ("Label", "标签"),
    "labelled": ("Labelled", "现有标注"),
    "labels": ("Labels", "标注"),
    "lacking": ("Without", "无"),
    "least": ("Key: at least", "关键标签下限"),
    "limit": ("Limit", "上限"),
    "link": ("Label Studio", "Label Studio"),
    "low": ("From", "下限"),
    "mode": ("Served", "方式"),
    "open": ("Open", "待完成"),
    "overlooked": ("Accepted anyway", "仍然照收"),
    "overlooked_seconds": ("Spent on those (s)", "照收用时（秒）"),
    "problem": ("Problem", "问题"),
    "reasons": ("Reasons", "原因"),
    "relation_f1": ("F1, relations", "F1（关系）"),
    "removed": ("Removed", "删除"),
    "right": ("Wholly right", "完全正确"),
    "score": ("Score", "可疑度"),
    "second": ("With", "对方"),
    "seconds": ("Median time (s)", "用时中位数（秒）"),
    "sent_back": ("Sent back", "被退回"),
    "share": ("Share", "占比"),
    "skips": ("Skips", "跳过"),
    "state": ("State", "状态"),
    "suggested": ("Tasks suggested", "有预标注的任务"),
    "task": ("Task", "任务"),
    "tasks": ("Tasks", "任务数"),
    "tasks_a_day": ("Tasks a day", "每日任务数"),
    "text": ("Text", "文本"),
    "tolerant_f1": ("F1, tolerant", "F1（宽松）"),
    "trained_on": ("Trained on", "训练任务数"),
    "untouched": ("Left untouched", "未作改动"),
    "verdict": ("Gate", "结论"),
    "version": ("Version", "版本"),
    "where": ("Where", "位置"),
    "why": ("Why", "原因"),
}
TERMS = {
    "missing_key": ("Key label missing", "缺少关键标签"),
    "repeated": ("Two communities in one record", "一条记录有两个小区"),
    "overlap": ("Overlapping spans", "标注重叠"),
    "edge": ("Punctuation or space at an edge", "首尾有标点或空格"),
    "phone": ("Malformed phone number", "电话号码有误"),
    "untyped_relation": ("Relation without a type", "关系未选类型"),
    "divisions": ("Divisions contradict", "行政区划矛盾"),
    "two_ways": ("One string, two labels", "同一字串两种标签"),
    "malformed": ("Unreadable annotation", "标注无法读取"),
    "passed": ("Passed", "通过"),
    "failed": ("Failed", "未通过"),
    "accepted": ("Failed, but accepted", "未通过，已放行"),
    ALL: ("All", "全部"),
    "blind": ("Blind", "盲标"),
    "assisted": ("Assisted", "有预标注"),
    "live": ("Serving", "使用中"),
    "pinned": ("Serving, pinned", "使用中（已固定）"),
    "kept": ("Kept", "已保留"),
    "refused": ("Refused", "未采用"),
}
TITLES = {
    "progress": ("Progress", "进度"),
    "gate": ("Gate", "批次验收"),
    "problems": ("Problems", "问题统计"),
    "coverage": ("Coverage", "标签覆盖率"),
    "batches": ("By batch", "按批次"),
    "annotators": ("By annotator", "按标注员"),
    "days": ("By day", "按日期"),
    "agreement": ("Agreement", "一致性"),
    "pairs": ("Pair by pair", "两两一致性"),
    "confusion": ("Confusion matrix", "混淆矩阵"),
    "accuracy": ("Accuracy on ground truth", "对照标准答案的准确率"),
    "people": ("Throughput", "产量"),
    "vigilance": ("Who reads the suggestions", "是否认真核对预标注"),
    "acceptance": ("What becomes of suggestions", "预标注的采纳情况"),
    "versions": ("Model versions", "模型版本"),
    "curve": ("Learning curve", "学习曲线"),
    "findings": ("Tasks with problems", "有问题的任务"),
    "disputes": ("Disputed tasks", "有分歧的任务"),
    "suspects": ("Suspect labels", "可疑标注"),
}
_SHARES = frozenset("acceptance coverage least limit right share untouched low high".split())
_TERM_COLUMNS = frozenset("problem verdict mode state".split())


def is_share(column: Column) -> bool:
    return column[0] in _SHARES or column[0].endswith("f1")


@dataclass(frozen=True)
class Wording:
    language: str = "en"

    def __call__(self, english: str, chinese: str) -> str:
        return chinese if self.language == "zh" else english

    def term(self, key: str) -> str:
        return self(*TERMS[key])

    def title(self, table: str) -> str:
        return self(*TITLES[table])

    def heading(self, column: Column) -> str:
        key, part = column
        return self(*HEADINGS[key]) if part is None else self.term(part) if key == "problems" else part

    def grid(self, rows: Sequence[Mapping[str, Any]]) -> dict[Column, list[Any]]:
        """The rows as columns to read. One with no heading, or with nothing in it, is left out."""
        flat = [self._cells(row) for row in rows]
        columns = dict.fromkeys(column for cells in flat for column in cells if column[1] or column[0] in HEADINGS)
        grid = {column: [cells.get(column) for cells in flat] for column in columns}
        return {column: values for column, values in grid.items() if any(v not in (None, "") for v in values)}

    def _cells(self, row: Mapping[str, Any]) -> dict[Column, Any]:
        cells: dict[Column, Any] = {}
        for key, value in row.items():
            if isinstance(value, dict) and key != "id":
                cells |= {(key, part): figure for part, figure in value.items()}
            elif key == "reasons":
                cells[key, None] = self("; ", "；").join(map(self.reason, value))
            elif key in _TERM_COLUMNS or (key in ("label", "version") and value == ALL):
                cells[key, None] = self.term(value)
            elif key == "batch":
                cells[key, None] = self.batch(value)
            else:
                cells[key, None] = ("⚑" if value else "") if isinstance(value, bool) else value
        return cells

    def batch(self, name: str) -> str:
        return name or self("(no name)", "（未命名）")

    def reason(self, reason: Mapping[str, Any]) -> str:
        share, limit, count = reason["share"], reason["limit"], reason["annotations"]
        if label := reason["label"]:
            return self(
                f"{label} is in {1 - share:.1%} of annotations, under the {1 - limit:.0%} required",
                f"{label} 的覆盖率为 {1 - share:.1%}，低于要求的 {1 - limit:.0%}",
            )
        problem = self.term(reason["problem"])
        return self(
            f"{problem}: {count:,} ({share:.1%}), over the limit of {limit:.0%}",
            f"{problem}：{count:,} 条（{share:.1%}），超过上限 {limit:.0%}",
        )

    def version(self, row: Mapping[str, Any]) -> dict[str, Any]:
        """A row of a project's history, with why the version was promoted or refused."""
        shown = {key: row.get(key) for key in ("version", "state", "why", "f1", "blind_f1", "assisted_f1")}
        shown |= {"version": f"v{row['version']}", "trained_on": row.get("trained_on")}
        if "rival" not in row:
            return shown | {"why": self("The project started with it", "项目的初始模型")}
        rival, blind = f"v{row['rival']} ({row['rival_f1']:.1%})", row["judged_on"] == "blind"
        count = f"{row['blind_tasks' if blind else 'held_back']:,}"
        tasks = (
            self(f"{count} blind tasks", f"{count} 个盲标任务") if blind else self(f"{count} tasks", f"{count} 个任务")
        )
        if row["state"] != "refused":
            why = self(f"Beat {rival} on {tasks}", f"在 {tasks}上优于 {rival}")
        elif row["f1"] > row["rival_f1"]:
            why = self(f"Beat {rival}, but a version was pinned meanwhile", f"优于 {rival}，但训练期间版本被固定")
        else:
            why = self(f"No better than {rival} on {tasks}", f"在 {tasks}上不优于 {rival}")
        return shown | {"why": why, "created": row["created"][:16].replace("T", " ")}

    def curve(self, curve: Mapping[str, Any]) -> str:
        gain, (low, high) = f"{100 * curve['gain']:+.1f}", (f"{100 * bound:+.1f}" for bound in curve["interval"])
        verdict = {
            "rising": self("More labels would still help.", "继续标注仍有帮助。"),
            "levelled": self("More of the same labels would hardly help.", "再标注同类数据帮助不大。"),
            "unclear": self(
                "It is too early to tell whether more labels would help.", "还无法判断继续标注是否有帮助。"
            ),
        }[curve["verdict"]]
        return verdict + self(
            f" The last doubling changed F1 by {gain} points (95% interval {low} to {high}).",
            f"最近一次数据翻倍使 F1 变化了 {gain} 个百分点（95% 区间 {low} 至 {high}）。",
        )


def spelled(record: Record) -> str:
    """Its labels on one line: 武汉[PLACE] …"""
    names = [record.text[span.start : span.end] for span in record.spans]
    spans = [f"{name}[{span.label}]" for name, span in zip(names, record.spans, strict=True)]
    return " ".join(spans + [f"{names[head]}→{names[tail]}[{label}]" for head, tail, label, *_ in record.relations])
