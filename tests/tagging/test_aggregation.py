import pytest

from geocore import Record, Span
from geocore.tagging.aggregation import aggregate, choose_gaps, trim

GAPS = {"LOC": 0, "PLT": 2}


@pytest.mark.parametrize(
    ("text", "fragments", "expected"),
    [
        ("湖北省武汉市", [(0, 3, "LOC"), (3, 6, "LOC")], ["湖北省武汉市"]),
        ("绿地首府新区", [(0, 2, "PLT"), (4, 6, "PLT")], ["绿地首府新区"]),
        ("绿地首府新区", [(2, 4, "PLT"), (0, 6, "PLT")], ["绿地首府新区"]),
        ("绿地首府新区", [(0, 4, "PLT"), (2, 6, "PLT")], ["绿地首府新区"]),
        ("绿地首府的新区", [(0, 2, "PLT"), (5, 7, "PLT")], ["绿地", "新区"]),
        ("武汉抵达深圳", [(0, 2, "LOC"), (4, 6, "LOC")], ["武汉", "深圳"]),
        *((f"绿地{separator}新区", [(0, 2, "PLT"), (3, 5, "PLT")], ["绿地", "新区"]) for separator in "，~ \n|"),
        ("绿地3栋新区", [(0, 2, "PLT"), (2, 4, "INF"), (4, 6, "PLT")], ["绿地", "3栋", "新区"]),
        ("张三李四", [(0, 2, "PER"), (2, 4, "PER")], ["张三", "李四"]),
    ],
)
def test_fragments_merge_by_the_gap_of_their_label(text, fragments, expected):
    merged = aggregate(text, [Span(*fragment) for fragment in fragments], GAPS)
    assert [text[span.start : span.end] for span in merged] == expected


def test_a_merged_span_is_as_sure_as_its_weakest_fragment():
    assert aggregate("湖北武汉", [Span(0, 2, "LOC", 0.9), Span(2, 4, "LOC", 0.6)], GAPS) == [Span(0, 4, "LOC", 0.6)]


def test_spaces_and_commas_are_trimmed_from_a_spans_edges_only():
    spans = [Span(0, 5, "road", 0.5), Span(5, 12, "TEL"), Span(12, 13, "redundant")]
    assert trim("，文三路 138 000,", spans) == [Span(1, 4, "road", 0.5), *spans[1:]]


def test_a_gap_is_chosen_only_where_it_helps():
    gold = [
        Record("绿地首府新区", [Span(0, 6, "PLT")]),
        Record("武汉抵达深圳", [Span(0, 2, "PLACE"), Span(4, 6, "PLACE")]),
        Record("杭州", [Span(0, 2, "LOC")]),
    ]
    fragments = [[Span(0, 2, "PLT"), Span(4, 6, "PLT")], gold[1].spans, gold[2].spans]
    assert choose_gaps(gold, fragments, {}) == {"PLT": 2}
    assert choose_gaps(gold, fragments, {"PLACE": 2, "LOC": 0}) == {"PLT": 2, "LOC": 0}
