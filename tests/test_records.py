import pytest

from geocore import InputError, Record, Span
from geocore.records import add_columns


def test_other_keys_are_carried_through_at_every_level():
    row = {
        "id": "7",
        "source": {"page": 3},
        "text": "潜山县位于安徽省",
        "spans": [{"start": 0, "end": 3, "label": "ADM", "note": "x"}, {"start": 5, "end": 8, "label": "ADM"}],
        "relations": [{"head": 1, "tail": 0, "label": "contains", "score": 0.97, "by": "rule"}],
    }
    assert Record.from_dict(row).to_dict() == row


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ({"text": None}, "needs a .text."),
        ({"text": "杭州", "spans": [{"start": 0, "end": 3, "label": "A"}]}, "outside the text"),
        ({"text": "杭州", "spans": [{"start": 1, "end": 1, "label": "A"}]}, "empty"),
        ({"text": "杭州", "spans": [{"start": "0", "end": 1, "label": "A"}]}, "whole numbers"),
        ({"text": "杭州", "spans": [[0, 1, "A"]]}, "not a span"),
        ({"text": "杭州", "relations": [{"head": 0, "tail": 1, "label": "in"}]}, "points outside"),
    ],
)
def test_a_bad_record_is_named(row, complaint):
    with pytest.raises(InputError, match=f"a.jsonl, line 4: .*{complaint}"):
        Record.from_dict(row, "a.jsonl, line 4")


def test_an_overlap_shows_both_spans():
    with pytest.raises(InputError, match=r"浙江省 \(0-3, A\) and 省湖州 \(2-5, B\)"):
        Record("浙江省湖州市", [Span(2, 5, "B"), Span(0, 3, "A")]).check_no_overlap()


def test_a_users_column_is_never_overwritten():
    merged = add_columns({"city": "a", "city_input": "b"}, {"city": "c"})
    assert merged == {"city_input_input": "a", "city_input": "b", "city": "c"}
