import json
from dataclasses import replace
from importlib.resources import files

import pytest
from lxml import html
from openpyxl import load_workbook

from benchmarks.stack import region
from geocore import load_model
from geocore.formats import write_records
from tests.invented import reports


def write_lines(path, rows):
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


def test_a_shipped_model_puts_planted_errors_first_with_their_fix(geoanno, tmp_path):
    records = load_model("address").tag(
        files("geocore.data").joinpath("samples/address.txt").read_text("utf-8").splitlines()
    )
    right = records[4].spans[0]
    records[4].spans[0] = right._replace(label="roomno")
    first, second, *rest = records[9].spans
    records[9].spans = [first._replace(end=first.end - 1), second._replace(start=first.end - 1), *rest]
    write_records(records, tmp_path / "labelled.jsonl")
    code, [report], _ = geoanno("quality", tmp_path / "labelled.jsonl", "--json", "--gate")
    assert (code, report["judge"], len(report["suspects"])) == (0, "address", len(records))
    suspects = {row["id"]: row for row in report["suspects"] if row["score"]}
    assert suspects.keys() == {"5", "10"} == {row["id"] for row in report["suspects"][:2]}
    assert suspects["5"]["add"] == [{"start": right.start, "end": right.end, "label": right.label}]


def test_labels_of_ones_own_are_judged_by_models_of_the_other_records(geoanno, tmp_path):
    records = [
        replace(record, extra={"id": number}) for number, record in enumerate(reports(70, dates=True, place="SPOT"))
    ]
    records[30].spans[1] = records[30].spans[1]._replace(label="DATE")
    write_records(records, tmp_path / "own.jsonl")
    _, [report], _ = geoanno("quality", tmp_path / "own.jsonl", "--json")
    assert (report["judge"], report["suspects"][0]["id"]) == ("cross-validation", 30)
    assert report["suspects"][0]["add"][0]["label"] == "SPOT"

    write_records(records[:5], tmp_path / "own.jsonl")
    _, [report], said = geoanno("quality", tmp_path / "own.jsonl", "--json")
    assert report["suspects"] == [] and "too few" in said


def test_the_gate_exits_with_1_and_names_faults_that_other_commands_refuse(geoanno, tmp_path):
    spans = [{"start": 0, "end": 2, "label": "A"}, {"start": 1, "end": 3, "label": "B"}]
    rows = [{"text": "甲乙丙", "spans": spans, "relations": [{"head": 0, "tail": 1}], "batch": "b"}] * 3
    file = write_lines(tmp_path / "bad.jsonl", rows)
    code, [report], said = geoanno("quality", file, "--json", "--gate", "--language", "zh")
    assert code == 1 and "b: 未通过. 标注重叠：3 条" in said
    assert {row["problem"] for row in report["findings"]} == {"overlap", "untyped_relation"}
    assert geoanno("quality", file, "--json")[0] == 0
    assert (
        geoanno("quality", file, "--json", "--gate", "--limit", "overlap=1", "--limit", "untyped_relation=100%")[0] == 0
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--key", "NONE"], "not among the labels"),
        (["--key", "PLACE=90"], "from 0 to 1"),
        (["--limit", "typos=0.1"], "Choose from"),
        (["-o", "report.pdf"], "must end in"),
        (["--curve"], "for projects"),
    ],
)
def test_a_mistake_gets_one_message(geoanno, tmp_path, options, message):
    write_records(reports(2), tmp_path / "cases.jsonl")
    code, _, said = geoanno("quality", tmp_path / "cases.jsonl", *options)
    assert code == 2 and message in said


def test_a_label_studio_export_gives_agreement_even_where_there_is_no_majority(geoanno, tmp_path):
    annotations = [{"completed_by": user, "result": [region(0, end, "A")]} for user, end in ((1, 2), (2, 3))]
    annotations += [{"completed_by": 3, "was_cancelled": True}, {"completed_by": 4, "result": [region(0, 9, "A")]}]
    (file := tmp_path / "export.json").write_text(
        json.dumps([{"id": 7, "data": {"text": "武汉市"}, "annotations": annotations}])
    )
    _, [report], _ = geoanno("quality", file, "--json")
    assert [report["pairs"][0][key] for key in ("first", "second", "exact_f1", "tolerant_f1")] == [
        "user 1",
        "user 2",
        0,
        1,
    ]
    assert [(row["id"], row["problem"]) for row in report["findings"]] == [("7", "malformed")]
    assert [row["skips"] for row in report["people"]] == [0, 0, 1, 0]


def test_users_text_stays_text_in_both_reports(geoanno, tmp_path):
    text, label = "=1+1<img src=x>，", "<script>"
    rows = [
        {"text": text, "spans": [{"start": 0, "end": end, "label": label}], "annotator": f"<b>{end}", "batch": "=A1"}
        for end in (4, 16)
    ]
    for name in "report.html", "report.xlsx":
        assert geoanno("quality", write_lines(tmp_path / "in.jsonl", rows), "-o", tmp_path / name)[0] == 0
    page = html.parse(tmp_path / "report.html").getroot()
    assert not page.xpath("//img | //script | //b | //link") and text in page.text_content()
    cells = [cell for sheet in load_workbook(tmp_path / "report.xlsx") for row in sheet for cell in row]
    assert {text, "=A1"} <= {cell.value for cell in cells} and not any(cell.data_type == "f" for cell in cells)
