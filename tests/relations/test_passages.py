import pytest
from hypothesis import given
from hypothesis import strategies as st

from geocore.records import Record, Relation, Span
from geocore.relations.passages import MOST_SPANS, passages, relate
from tests.invented import assembled


def names(record):
    return [record.text[span.start : span.end] for span in record.spans]


def test_each_sentence_has_its_own_offsets_and_relations():
    record = assembled(
        [("甲县", "ADM"), ("很大。“", None), ("乙河", "NATURE"), ("流经", None), ("丙！市", "ADM"), ("。”完", None)]
    )
    record.spans.reverse()
    record.relations = [Relation(1, 0, "traverse"), Relation(2, 1, "touch")]
    first, second, third = passages(record)
    assert (first.record.text, first.numbers, first.record.relations) == ("甲县很大。", [2], [])
    assert (second.record.text, names(second.record), second.numbers) == (
        "“乙河流经丙！市。”",
        ["乙河", "丙！市"],
        [1, 0],
    )
    assert second.record.relations == [Relation(0, 1, "traverse")]
    assert third.record == Record("完")
    assert list(passages(record, context=3))[1].record.text == "很大。“乙河流经丙！市。”完"


def test_a_german_date_or_saint_ends_no_sentence():
    texts = [passage.record.text for passage in passages(Record("Am 3. Mai fiel St. Gallen. Ulm blieb."))]
    assert texts == ["Am 3. Mai fiel St. Gallen. ", "Ulm blieb."]


def test_every_piece_of_a_long_list_has_the_topic_and_the_words_that_open_the_list():
    towns = [piece for number in range(500) for piece in [(f"第{number}镇", "ADM"), ("、", None)]]
    record = assembled([("甲省", "ADM"), ("东邻", None), ("乙省", "ADM"), ("，下辖", None), *towns[:-1], ("。", None)])
    pieces = list(passages(record))
    assert {number for piece in pieces for number in piece.numbers} == set(range(502))
    assert max(len(piece.numbers) for piece in pieces) == MOST_SPANS
    assert all(piece.record.text.startswith("甲省，下辖第") for piece in pieces[1:])
    assert sum(len(piece.record.text) for piece in pieces) < 1.2 * len(record.text)


@given(
    st.lists(st.tuples(st.text("甲，、。\n", min_size=1, max_size=90), st.sampled_from([None, "A", "B"])), max_size=60)
)
def test_no_span_is_lost_and_no_passage_outgrows_an_encoder(pieces):
    record = assembled(pieces)
    found = list(passages(record, context=32))
    assert {number for passage in found for number in passage.numbers} == set(range(len(record.spans)))
    for piece, numbers in found:
        assert len(piece.text) <= 500
        assert [name[:20] for name in names(piece)] == [names(record)[number][:20] for number in numbers]


@pytest.mark.parametrize("labels, expected", [(None, [(0, 1), (2, 3)]), (["ADM"], [(0, 1)])])
def test_relations_come_back_in_the_numbers_of_the_whole_text(labels, expected):
    pieces = [("甲县", "ADM"), ("东20公里有", None), ("乙村", "ADM"), ("。", None)]
    record = assembled([*pieces, ("丙县", "ADM"), ("西5里有", None), ("丁山", "NATURE")])
    [found] = relate([record], lambda sentences: [[Relation(0, 1, "distance")] for _ in sentences], labels=labels)
    assert [relation[:2] for relation in found] == expected
    assert [relation.extra["value"] for relation in found] == [20, 5][: len(expected)]
    assert record.spans[3] == Span(17, 19, "NATURE")
