"""The tables' titles and values, in the page's language."""

from typing import Any

from apps.dashboard.language import t
from geocore.sites.tables import UNKNOWN

_TITLES = {
    "province": ("Province", "省"),
    "city": ("City", "市"),
    "district": ("District", "区县"),
    "site": ("Site", "场所"),
    "sites": ("Sites", "场所数"),
    "case": ("Case", "病例"),
    "cases": ("Cases", "病例数"),
    "case_ids": ("Which cases", "涉及病例"),
    "role": ("Role", "类型"),
    "roles": ("Roles", "类型"),
    "date": ("Date", "日期"),
    "first_date": ("First date", "最早日期"),
    "last_date": ("Last date", "最晚日期"),
    "precision": ("Shown at", "定位精度"),
    "clause": ("Clause", "原文"),
    "masked_clause": ("Clause", "原文"),
    "basis": ("Division from", "区划依据"),
    "report": ("Report", "通报"),
    "source": ("Source", "来源"),
    "title": ("Title", "标题"),
    "published": ("Published", "发布日期"),
    "publisher": ("Publisher", "发布地"),
    "mentions": ("Mentions", "地点数"),
    "merged_into": ("Repost of", "重复于"),
    "kind": ("Kind", "分类"),
    "onset": ("Onset", "发病日期"),
    "diagnosed": ("Diagnosed", "诊断日期"),
    "vehicle": ("Train or flight", "车次或航班"),
    "vehicles": ("Trains and flights", "车次与航班"),
    "country": ("Country", "国家"),
    "number": ("Stop", "序号"),
    "doubt": ("Why", "原因"),
}
_ROLES = {
    "residence": ("Residence", "居住"),
    "visit": ("Visit", "到访"),
    "transit": ("Transit", "途经"),
    "care": ("Care", "就诊隔离"),
    "other": ("Other: not a site", "其他（不计为场所）"),
}
_PLACES = {UNKNOWN: (UNKNOWN, "不详"), "Total": ("Total", "合计")}
_VALUES = {
    **dict.fromkeys(("province", "city", "district", "site"), _PLACES),
    "role": _ROLES,
    "cases": {"unknown": ("unknown", "不详")},
    "precision": {
        "point": ("Point", "坐标点"),
        "district": ("District", "区县"),
        "city": ("City", "市"),
        "province": ("Province", "省"),
    },
    "kind": {
        "confirmed": ("Confirmed", "确诊"),
        "asymptomatic": ("Asymptomatic", "无症状"),
        "suspected": ("Suspected", "疑似"),
        "imported": ("Imported", "境外输入"),
    },
    "basis": {
        "text": ("Its name", "名称"),
        "heading": ("Heading", "小标题"),
        "context": ("Context", "上下文"),
        "publisher": ("Publisher", "发布地"),
        "analyst": ("A fix", "人工修正"),
    },
    "doubt": {
        "conflict": ("Its parts disagree", "区划互相矛盾"),
        "ambiguous": ("Several places fit", "有多个同名地点"),
        "unplaced": ("No division", "无法定位"),
        "unsure": ("The tagger is unsure", "模型把握不大"),
        "assumed": ("Placed by its publisher alone", "仅凭发布地推断"),
    },
    "change": {
        "division": ("Division", "区划"),
        "role": ("Role", "类型"),
        "date": ("Date", "日期"),
        "merge": ("Merge", "合并"),
        "point": ("Point", "坐标"),
        "add": ("Added site", "补充场所"),
    },
}


def column_titles() -> dict[str, Any]:
    return {name: t(*titles) for name, titles in _TITLES.items()}


def translated(column: str, value: Any) -> Any:
    if column == "roles":
        return ", ".join(translated("role", role) for role in value.split(", "))
    return t(*_VALUES[column][value]) if value in _VALUES.get(column, ()) else value
