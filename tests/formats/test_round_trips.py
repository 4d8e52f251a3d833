import csv
import io
import json

import openpyxl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from geocore import InputError, Record, Relation, Span
from geocore.formats import Source, read_records, write_records

AWKWARD = "杭州市=+-@'\"0 7,;\t\n\r😀𠀀\u2028<U_xe\u0301\u200d\ufeff\u3000"


@st.composite
def records(draw):
    text, spans = "路", []
    for piece, label in draw(
        st.lists(st.tuples(st.text(AWKWARD, min_size=1, max_size=4), st.sampled_from(["", "LOC", "a b-c"])), max_size=5)
    ):
        if label:
            spans.append(Span(len(text), len(text) + len(piece), label))
        text += piece
    lead = draw(st.sampled_from(["", "=", "'=", " ", "007"]))
    return Record(lead + text, [Span(s.start + len(lead), s.end + len(lead), s.label) for s in spans])


@pytest.mark.parametrize(
    "name",
    [
        "jsonl",
        "parquet",
        "csv",
        "tsv",
        "xlsx",
        "workbook.xlsx",
        "json",
        "paper.json",
        "conll",
        "bio",
        "bios",
        "bioes",
        "bmes",
    ],
)
@given(written=st.lists(records(), min_size=1, max_size=4))
def test_texts_and_spans_come_back(tmp_path_factory, name, written):
    path = tmp_path_factory.mktemp("trip") / f"records.{name}"
    write_records(written, path, as_workbook="workbook" in name)
    assert [(r.text, r.spans) for r in read_records(path)] == [(r.text, r.spans) for r in written]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@given(record=records(), ending=st.sampled_from(["\n", "\r\n", "\r"]))
def test_offsets_count_code_points_in_any_encoding(encoding, record, ending):
    cell = json.dumps(record.to_dict()["spans"])
    csv.writer(table := io.StringIO(), lineterminator=ending, quoting=csv.QUOTE_ALL).writerows(
        [["地址编号", "text", "spans"], ["杭州市西湖区", record.text, cell]]
    )
    lines = json.dumps({"地址编号": "杭州市西湖区"} | record.to_dict(), ensure_ascii=False) + ending
    assume(not record.text.startswith("'"))  # in a table, that guards a formula
    for name, content in ("a.csv", table.getvalue()), ("a.jsonl", lines):
        [read] = read_records(Source(name, content.encode(encoding)))
        assert (read.text, read.spans) == (record.text, record.spans)


@given(texts=st.lists(st.text(min_size=1).filter(lambda text: text.strip() and not {*text} & {*"\r\n\0"})))
def test_lines_come_back_from_plain_text(tmp_path_factory, texts):
    write_records(map(Record, ["杭州", *texts]), path := tmp_path_factory.getbasetemp() / "lines.txt")
    assert [record.text for record in read_records(path)] == ["杭州", *texts]


@pytest.mark.parametrize("name", ["jsonl", "parquet", "csv", "xlsx", "json"])
def test_relations_and_other_keys_come_back(tmp_path, name):
    record = Record("潜山县位于安徽省", [Span(0, 3, "ADM"), Span(5, 8, "ADM")], [Relation(1, 0, "has")], {"id": "007"})
    write_records([record], tmp_path / f"a.{name}")
    assert list(read_records(tmp_path / f"a.{name}")) == [record]


def test_text_is_never_a_formula(tmp_path):
    for name in "a.csv", "a.xlsx":
        write_records([Record("=1+1")], tmp_path / name)
    assert (tmp_path / "a.csv").read_text("utf-8-sig").split()[1] == "'=1+1,[]"
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").active["A2"].data_type == "s"


def test_label_studio_export_skips_skips_and_turns_left_arrows(tmp_path):
    def region(name, start):
        return {
            "id": name,
            "type": "labels",
            "from_name": "l",
            "value": {"start": start, "end": start + 2, "labels": ["P"]},
        }

    arrow = {"type": "relation", "from_id": "a", "to_id": "b", "direction": "left", "labels": ["in"]}
    annotations = [{"was_cancelled": True, "result": []}, {"result": [region("b", 2), region("a", 0), arrow]}]
    (tmp_path / "a.json").write_text(json.dumps([{"id": 1, "data": {"text": "浙江杭州"}, "annotations": annotations}]))
    expected = Record("浙江杭州", [Span(0, 2, "P"), Span(2, 4, "P")], [Relation(1, 0, "in")])
    assert list(read_records(tmp_path / "a.json")) == [expected]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("old")
    with pytest.raises(InputError, match="line break"):
        write_records([Record("fine"), Record("two\nlines")], path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_labels_that_nobody_checked_go_to_label_studio_as_predictions_and_come_back(tmp_path):
    record = Record("绿地新区", [Span(0, 4, "PLT")], extra={"suggested_by": "dictionary"})
    write_records([record], tmp_path / "tasks.json")
    [task] = json.loads((tmp_path / "tasks.json").read_bytes())
    assert "annotations" not in task and len(task["predictions"][0]["result"]) == 1
    assert list(read_records(tmp_path / "tasks.json")) == [record]
