from datetime import date, datetime

import pytest

from geocore import Record, Span
from geocore.quality import tables
from geocore.quality.curve import learning_curve
from geocore.quality.progress import progress


def shown(*spans, version="v1", mode="assisted", relations=()):
    return {"suggestion": {"version": version, "mode": mode, "spans": spans, "relations": relations}}


def test_outcomes_are_counted_by_label_and_version_and_never_on_blind_tasks(note, audit):
    suggested = (0, 2, "PER"), (2, 4, "LOC"), (5, 7, "PLT")
    edited = note("[王明:PER][杭州市:LOC]翠苑[三幢:INF]", **shown(*suggested, relations=[(0, 1, "east")]))
    others = note("[李四:PER]", 2, **shown((0, 2, "PER"), version="v2")), note("[赵五:PER]", 3, **shown(mode="blind"))
    rows = {(row["version"], row["label"]): row for row in tables.acceptance(audit([edited, *others]))}
    counts = {key: [row[name] for name in ("accepted", "changed", "removed", "added")] for key, row in rows.items()}
    assert counts["all", "all"] == [2, 1, 2, 1] and rows["all", "all"]["acceptance"] == 0.4
    assert (counts["v1", "LOC"], counts["v1", "→east"], counts["v2", "all"]) == (
        [0, 1, 0, 0],
        [0, 0, 1, 0],
        [1, 0, 0, 0],
    )
    assert rows["all", "INF"].behind("added", None) == [edited]


def test_only_someone_who_accepts_known_wrong_suggestions_is_flagged(note, audit):
    def team(*careful):
        wrong = shown((0, 2, "P"))
        return [
            note("[武汉市:P]" if by in careful else "[武汉:P]市", task, by, **wrong)
            for task in range(3)
            for by in ("idle", *careful)
        ]

    def flagged(submissions):
        return [row["annotator"] for row in tables.vigilance(audit(submissions)) if row["careless"]]

    assert flagged(team("an", "bo")) == ["idle"]
    assert flagged(team("an")) == [], "one word against another"
    rulings = [note("[武汉市:P]", task, "manager", ruling=True, ground_truth=True) for task in range(3)]
    assert flagged(team() + rulings) == ["idle"]
    assert flagged(team() + rulings[:2]) == []


def test_throughput_and_the_forecast_leave_out_skips_and_imports(note, audit):
    work = [
        note("[武汉:P]", task, seconds=30 + 3000 * (task == 0), created_at=datetime(2026, 3, 1 + task % 2, 12))
        for task in range(8)
    ]
    skip, imported = (
        note("武汉", 8, skipped=True, seconds=1),
        note("[武汉:P]", 9, "bo", created_at=datetime(2026, 3, 4, 12)),
    )
    figures = audit([*work, skip, imported])
    row = tables.people(figures)[0]
    assert [row[key] for key in ("annotations", "a_day", "seconds", "skips")] == [8, 4, 30, 1]
    assert row.behind("skips", None) == [skip]
    forecast = progress(figures, 249, 240, work[0].day.replace(day=work[0].day.day + 3))
    assert (forecast["done"], forecast["tasks_a_day"], forecast["hours_left"]) == (9, 2, 2)
    assert (date.fromisoformat(forecast["finish"]) - work[0].day).days == 123
    assert progress(figures, 249, 240, date(2026, 6, 1))["finish"] is None


@pytest.mark.parametrize(
    ("names", "held_back", "verdict"), [(400, 400, "rising"), (3, 400, "levelled"), (160, 4, "unclear")]
)
def test_the_learning_curve_says_whether_more_labels_would_help(names, held_back, verdict):
    """The learner knows just the names that it was shown."""
    records = [Record(str(number % names), [Span(0, 1, "P")]) for number in range(400)]

    def predict(training):
        known = {record.text for record in training}
        return [record if record.text in known else Record(record.text) for record in records[:held_back]]

    curve = learning_curve(records, records[:held_back], predict)
    assert [point["trained_on"] for point in curve["points"]] == [50, 100, 200, 400]
    assert (curve["verdict"], curve["points"][-1]["f1"]) == (verdict, 1)
