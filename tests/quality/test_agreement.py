from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from geocore.quality import tables
from geocore.quality.adjudication import corrected, majority
from geocore.quality.agreement import cohens_kappa
from geocore.records import Span


def test_alpha_matches_krippendorffs_worked_example(note, audit):
    """Computing Krippendorff's Alpha-Reliability (2011), part C: four observers, with values missing."""
    observers = {"A": "123321412...", "B": "1233224125.3", "C": ".3332342251.", "D": "12332441251."}
    rated = [
        note(f"[字:{value}]", unit, name)
        for name, values in observers.items()
        for unit, value in enumerate(values)
        if value != "."
    ]
    assert audit(rated).agreement.alpha() == pytest.approx(0.743, abs=0.0005)


@given(st.lists(st.tuples(st.sampled_from("ABO"), st.sampled_from("ABO")), min_size=1, max_size=30))
def test_kappa_matches_scikit_learn(ratings):
    if len({label for pair in ratings for label in pair}) == 1:
        assert cohens_kappa(Counter(ratings)) is None
    else:
        assert cohens_kappa(Counter(ratings)) == pytest.approx(cohen_kappa_score(*zip(*ratings, strict=True)))


def test_a_span_is_matched_once_and_confusions_lead_to_their_tasks(note, audit):
    first, second = (
        note("[杭州市西湖区:LOC][翠苑:PLT]的[王明:PER]"),
        note("[杭州市:LOC][西湖区:LOC][翠苑:INF]的[王明:PER]", by="bo"),
    )
    figures = audit([first, second, note("[李四:PER]", 2), note("[李四:PER]", 2, "bo")])
    assert (figures.agreement.span_f1(), figures.agreement.span_f1(tolerant=True)) == (4 / 9, 6 / 9)
    rows = {row["label"]: row for row in tables.confusion(figures)}
    assert rows["LOC"]["against"] == {"INF": 0, "LOC": 1, "PER": 0, "PLT": 0, "∅": 1}
    assert rows["PLT"]["against"]["INF"] == rows["INF"]["against"]["PLT"] == 1
    assert rows["PLT"].behind("against", "INF") == rows["∅"].behind("against", "LOC") == [first, second]


def test_only_symmetric_relations_are_unordered(note, audit):
    text = "[甲县:ADM]与[乙县:ADM]"
    ours, theirs = [(0, 1, "touch"), (0, 1, "east")], [(1, 0, "touch"), (1, 0, "east")]
    figures = audit([note(text, relations=ours), note(text, by="bo", relations=theirs)])
    assert figures.agreement.relation_f1() == 0.5 and list(figures.disputes) == [1]


def test_blind_and_assisted_tasks_are_counted_apart_and_a_ruling_is_nobodys_opinion(note, audit):
    blind, assisted = ({"suggestion": {"mode": mode, "spans": []}} for mode in ("blind", "assisted"))
    figures = audit(
        [
            *(note("[武汉:P]市", 1, **blind), note("[武汉市:P]", 1, "bo", **blind)),
            note("[武汉市:P]", 1, "manager", ruling=True, ground_truth=True),
            *(note("[深圳:P]", 2, **assisted), note("[深圳:P]", 2, "bo", **assisted)),
            note("[长沙:P]", 3, ground_truth=True),
        ]
    )
    assert [(row["mode"], row["exact_f1"]) for row in tables.agreement(figures)] == [
        ("all", 0.5),
        ("blind", 0),
        ("assisted", 1),
    ]
    assert [(row["annotator"], row["tasks"], row["right"]) for row in tables.accuracy(figures)] == [
        ("an", 1, 0),
        ("bo", 1, 1),
    ]
    assert not figures.disputes and list(figures.annotators) == ["an", "bo"]


def test_the_majority_is_taken_span_by_span(note):
    votes = [
        note("[甲:A]与[乙:A]在[丙:B]", relations=[(0, 1, "touch")]),
        note("[甲:A]与[乙:A]在丙", relations=[(1, 0, "touch")]),
        note("[甲:B]与[乙:A]在[丙:B]", relations=[(1, 2, "east")]),
    ]
    assert majority([vote.record for vote in votes]) == votes[0].record


def test_a_relation_follows_a_span_that_is_corrected(note):
    record = note("[甲:A]县与[乙:A]在[丙:B]", relations=[(0, 1, "touch"), (1, 2, "east")]).record
    fixed = corrected(record, [record.spans[0], record.spans[2]], [Span(0, 2, "A")])
    assert fixed == note("[甲县:A]与[乙:A]在丙", relations=[(0, 1, "touch")]).record
