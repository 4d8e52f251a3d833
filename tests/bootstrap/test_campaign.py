"""The loop on the command line, with no server."""

from functools import partial

import pytest

from geocore import Record, load_model
from geocore.bootstrap.rounds import Advice, advise
from geocore.bootstrap.workbooks import Order, sort_records
from geocore.formats import read_records, write_records
from tests.bootstrap.invented import UNLISTED, deliveries, labels, retype, unlabel_first_name


@pytest.fixture
def run(geoanno, pile, tmp_path, monkeypatch):
    monkeypatch.setenv("GEOANNO_WORKSPACE", str(tmp_path / "workspace"))
    monkeypatch.setattr("geocore.bootstrap.rounds.MOST_COPIES", 2)
    write_records(deliveries(30, seed=1), tmp_path / "dev.jsonl")
    assert geoanno("bootstrap", "start", pile[0], "--dictionary", pile[1], "--dev", tmp_path / "dev.jsonl")[0] == 0
    return partial(geoanno, "bootstrap")


def test_hidden_names_come_back_and_decisions_are_remembered(run, geoanno, tmp_path):
    [first] = run("round")[1]
    assert first["corrected"] == 0 and first["f1"] > 0.9
    proposed = {row["text"]: row for row in run("names")[1] if row["count"] > 3}
    assert proposed.keys() == set(UNLISTED) and all(name in row["examples"][0] for name, row in proposed.items())
    assert run("reject", UNLISTED[0])[1] == [{"rejected": 1}]
    assert run("accept", "--min-count", 4)[1] == [{"accepted": 2}]
    assert "文三路 (road)" in run("accept", "文三路")[2]

    added = Record.from_dict({"text": "人民路1号一醉方休3幢", "spans": [{"start": 5, "end": 9, "label": "PLT"}]})
    write_records([added], tmp_path / "added.xlsx", as_workbook=True)
    assert geoanno("collect", tmp_path / "added.xlsx")[0] == 0
    [second] = run("round")[1]
    assert second["kept"] > first["kept"] and second["corrected"] == 1
    again = {row["text"]: row["by_people"] for row in run("names")[1]}
    assert again["一醉方休"] == 1 and again.keys().isdisjoint(UNLISTED)
    run("reject", "--rest")
    _, rounds, said = run("status")
    assert [row["accepted"] for row in rounds] == [2, 0] and "You can stop" in said
    assert ("听荷雅苑", "PLT") in labels(load_model(second["model"]).tag(["杭州市西湖区文三路8号听荷雅苑3幢501室"])[0])

    batches = [run("next", "-n", 20)[1] for _ in range(2)]
    assert len({row["text"] for batch in batches for row in batch}) == 40
    assert {row["suggested_by"] for row in batches[0]} == {"model"}


def test_only_workbooks_that_were_worked_on_and_pass_the_gate_are_collected(run, geoanno, tmp_path):
    run("next", "-n", 45, "-o", tmp_path / "batch.jsonl")
    files = [row["file"] for row in geoanno("workbooks", tmp_path / "batch.jsonl", "-n", 3, "-o", tmp_path / "out")[1]]
    lengths = [[len(record.text) for record in read_records(file)] for file in files]
    assert sum(map(len, lengths)) == 45 and max(map(min, lengths)) < min(map(max, lengths))
    retype(files[0], unlabel_first_name)
    retype(files[1], lambda value, address: None if value == 4 else value)
    code, rows, said = geoanno("collect", tmp_path / "out")
    assert (code, [row["collected"] for row in rows]) == (1, [True, False, False])
    assert "PLT is in 0.0%" in rows[1]["reasons"][0] and "unchecked" in rows[2]["reasons"][0]
    assert "workbook-2.xlsx, row 4: Key label missing" in said
    assert sum("suggested_by" not in row for row in run("export")[1]) == rows[0]["records"]
    assert [row["collected"] for row in geoanno("collect", tmp_path / "out", "--force")[1]] == [True, True, False]
    assert geoanno("collect", files[2], "--force")[0] == 0

    for file in files[1:]:
        retype(file, lambda value, address: "x" if address == "C8" else value)
    code, _, said = geoanno("collect", tmp_path / "out")
    assert code == 2 and all(f"{file}, sheet Labels: C8 holds 'x'" in said for file in files[1:])


def test_sorting_by_similarity_brings_a_community_together():
    communities = [dict(map(reversed, labels(r)))["PLT"] for r in sort_records(deliveries(60), Order.SIMILARITY, 1)]
    assert communities == sorted(communities)
    texts = [
        "患者从武汉返回深圳后发热",
        "浙江省杭州市西湖区文三路",
        "该患者从武汉返回深圳后发热",
        "浙江省杭州市西湖区文三路8号",
    ]
    assert ["武汉" in r.text for r in sort_records(map(Record, texts), Order.SIMILARITY, 1)] in (
        [1, 1, 0, 0],
        [0, 0, 1, 1],
    )


@pytest.mark.parametrize(
    ("counts", "advice"),
    [
        ([], Advice.TRAIN),
        ([(90, 0, 0)], Advice.REVIEW),
        ([(0, 0, 0)], Advice.STOP),
        ([(90, 50, 9), (40, 20, 0)], Advice.GO_ON),
        ([(90, 50, 9), (40, 0, 0)], Advice.REVIEW),
        ([(90, 50, 9), (40, 4, 30)], Advice.STOP),
    ],
)
def test_the_loop_stops_when_it_runs_dry(counts, advice):
    rounds = [{"proposed": p, "accepted": a, "rejected": r, "waiting": p - a - r} for p, a, r in counts]
    assert advise(rounds) == advice
