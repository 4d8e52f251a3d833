import io
import sys

import pytest

from geocore import Record, Span
from geocore.formats import read_records, write_records
from geocore.quality import analysis
from tests.invented import reports


@pytest.fixture
def corpus(tmp_path):
    write_records(reports(50), tmp_path / "train.bioes")
    write_records(reports(50)[:3] + reports(20, seed=1), tmp_path / "dev.jsonl")
    return tmp_path / "train.bioes", tmp_path / "dev.jsonl"


def test_train_tag_and_evaluate_agree(geoanno, corpus, tmp_path):
    train, dev = corpus
    code, [trained], said = geoanno("train", train, "--dev", dev, "-o", tmp_path / "m", "--epochs", 2)
    assert code == 0 and "Epoch 2/2" in said
    assert geoanno("tag", dev, "--model", tmp_path / "m", "-o", tmp_path / "found.csv")[0] == 0
    _, [scores], _ = geoanno("evaluate", dev, tmp_path / "found.csv")
    assert scores["f1"] == trained["f1"] > 0.8


def test_evaluate_counts_exact_spans(geoanno, tmp_path):
    write_records(
        [Record("浙江杭州西湖", [Span(0, 2, "P"), Span(2, 4, "C"), Span(4, 6, "D")])], tmp_path / "gold.jsonl"
    )
    write_records([Record("浙江杭州西湖", [Span(0, 2, "P"), Span(2, 6, "C")])], tmp_path / "found.jsonl")
    _, [scores], _ = geoanno("evaluate", tmp_path / "gold.jsonl", tmp_path / "found.jsonl")
    assert (scores["precision"], scores["recall"], scores["f1"], scores["labels"]["P"]["f1"]) == (0.5, 0.3333, 0.4, 1)


def test_compare_scores_each_method_with_and_without_agg_on_texts_it_did_not_train_on(geoanno, corpus):
    _, rows, said = geoanno("compare", corpus[0], "--dev", corpus[1], "--epochs", 2, "--curve")
    assert [row["name"] for row in rows] == ["crf", "crf+agg", "bilstm-crf", "bilstm-crf+agg"]
    assert "Left out 3 training records" in said
    for row in rows:
        assert row["intervals"]["f1"][0] <= row["f1"] <= row["intervals"]["f1"][1]
        assert [size for size, _ in row["curve"]] == [6, 12, 24, 47] and row["curve"][-1][1] == row["f1"]


def test_errors_are_sorted_into_kinds_and_names_into_seen_and_unseen():
    gold = [Record("甲乙丙丁戊己庚辛壬癸", [Span(0, 2, "A"), Span(2, 4, "A"), Span(4, 6, "A"), Span(6, 8, "A")])]
    found = [[Span(0, 2, "A"), Span(2, 4, "B"), Span(4, 5, "A"), Span(8, 10, "A")]]
    assert analysis.error_kinds(gold, found) == {"boundary": 1, "label": 1, "missed": 1, "spurious": 1}
    novelty = analysis.by_novelty(gold, found, [Record("甲乙", [Span(0, 2, "A")])])
    assert (novelty["seen"]["f1"], novelty["unseen"]["f1"], novelty["unseen"]["support"]) == (1, 0, 3)


def test_the_bootstrap_interval_matches_the_binomial_one():
    gold = [Record("甲", [Span(0, 1, "A")])] * 400
    recall = analysis.resample([gold[0].spans] * 400, [gold[0].spans] * 320 + [[]] * 80)[1]
    assert analysis.interval(recall) == pytest.approx([0.8 - 1.96 * 0.02, 0.8 + 1.96 * 0.02], abs=0.006)


def test_tag_reads_a_pipe_and_keeps_a_tables_columns(geoanno, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("杭州市\n".encode("gbk"))))
    assert geoanno("tag", "-", "--model", "address")[1][0]["spans"][0]["label"] == "city"
    (tmp_path / "a.csv").write_text("id,地址,spans\n007,杭州市,mine\n", "utf-8")
    [row] = geoanno("tag", tmp_path / "a.csv", "--model", "address")[1]
    assert (row["id"], row["地址"], row["spans_input"], len(row["spans"])) == ("007", "杭州市", "mine", 1)


def test_convert_goes_through_a_workbook_and_back(geoanno, corpus, tmp_path):
    assert geoanno("convert", corpus[1], tmp_path / "a.xlsx")[0] == 0
    assert geoanno("convert", tmp_path / "a.xlsx", "-")[1] == [record.to_dict() for record in read_records(corpus[1])]


OVERLAP = '{"text": "浙江省", "spans": [{"start": 0, "end": 2, "label": "A"}, {"start": 1, "end": 3, "label": "A"}]}'


@pytest.mark.parametrize(
    ("content", "command", "complaint"),
    [
        (OVERLAP, "train a.jsonl -o out", "a.jsonl, line 1: the spans 浙江"),
        ("", "train a.jsonl -o out", "a.jsonl: there are no labelled spans"),
        (OVERLAP, "train a.jsonl -o out --method svm", "Choose from: crf"),
        ('{"text": "杭州"}\n{', "tag a.jsonl --model address -o out.csv", "a.jsonl, line 2"),
        ("", "tag a.jsonl --model adress", "or one of: address"),
        ("", "tag b.jsonl --model address", "b.jsonl: cannot be read"),
        (OVERLAP, "evaluate a.jsonl dev.jsonl", "dev.jsonl, line 1: the text differs"),
    ],
    ids=range(7),
)
def test_a_mistake_exits_with_2_and_leaves_nothing(geoanno, corpus, tmp_path, monkeypatch, content, command, complaint):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.jsonl").write_text(content, "utf-8")
    code, rows, said = geoanno(*command.split())
    assert (code, rows) == (2, []) and complaint in said and said.count("\n") == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.jsonl", "dev.jsonl", "train.bioes"]
