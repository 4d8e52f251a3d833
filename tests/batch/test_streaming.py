import json
import subprocess
from pathlib import Path

import pytest

from benchmarks.stack import COMMAND
from geocore import Record
from geocore.batch import running
from geocore.formats import read_records
from geocore.workspace import Workspace


@pytest.mark.parametrize("name", ["tag", "resolve", "autolabel", "sites"])
def test_the_output_does_not_depend_on_where_partitions_are_cut(geoanno, commands, partition_rows, name):
    code, whole, said = geoanno(*commands[name])
    assert code == 0 and len(whole) > 40
    for rows in 2, 17:
        partition_rows(rows)
        assert geoanno(*commands[name]) == (0, whole, said)


def test_a_partition_is_read_only_when_the_last_is_written_and_long_texts_come_in_fewer():
    rows = iter([Record("路")] * (running.PARTITION_ROWS + 1) + [Record("路" * running.PARTITION_CHARACTERS)] * 3)
    with running.run(len, rows, print) as sizes:
        assert next(sizes) == running.PARTITION_ROWS
        assert rows.__length_hint__() == 3
        assert list(sizes) == [1, 1, 1, 1]


def test_a_long_run_shows_its_progress(geoanno, commands, partition_rows, monkeypatch):
    assert geoanno(*commands["resolve"])[2] == ""
    partition_rows(50)
    monkeypatch.setattr(running, "PROGRESS_SECONDS", 0)
    assert [line.split()[0] for line in geoanno(*commands["resolve"])[2].splitlines()] == ["50", "100", "120"]


def test_a_reader_that_stops_early_ends_the_command_quietly(tmp_path):
    (path := tmp_path / "many.txt").write_text("杭州市西湖区\n" * 20_000, "utf-8")
    with subprocess.Popen([*COMMAND, "resolve", path], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as command:
        assert json.loads(command.stdout.readline())["district"] == "西湖区"
        command.stdout.close()
        assert [line for line in command.stderr if b"rows so far" not in line] == []


def test_text_is_added_to_every_row_or_to_none(geoanno, tmp_path):
    (path := tmp_path / "a.csv").write_text("市,区\n杭州市,\n杭州市,西湖区\n", "utf-8")
    assert [row["text"] for row in geoanno("resolve", path, "--column=市", "--column=区")[1]] == [
        "杭州市",
        "杭州市\n西湖区",
    ]
    assert ["text" in row for row in geoanno("resolve", path, "--column=区")[1]] == [False, False]


def test_a_bad_row_late_in_the_file_leaves_neither_of_autolabels_files(geoanno, commands, partition_rows):
    partition_rows(10)
    with Path("addresses.jsonl").open("a") as file:
        file.write("{\n")
    before = set(Path().iterdir())
    code, _, said = geoanno(*commands["autolabel"], "-o", "kept.jsonl")
    assert code == 2 and "addresses.jsonl, line 121" in said and set(Path().iterdir()) == before


def test_parquet_goes_in_and_out(geoanno, commands):
    geoanno("convert", "addresses.jsonl", "addresses.parquet", "--column", "地址")
    assert geoanno("tag", "addresses.parquet", "--model", "address", "-o", "tagged.parquet")[0] == 0
    assert [record.to_dict()["spans"] for record in read_records("tagged.parquet")] == [
        row["spans"] for row in geoanno(*commands["tag"])[1]
    ]


def test_hundreds_of_narratives_are_a_report_each_though_one_looks_like_a_notice(geoanno, tmp_path):
    story = "男，{}岁，现住深圳市南山区听涛花园。1月18日驾车前往武汉探亲，1月22日返回深圳，1月25日出现发热等症状。"
    lines = ["病例1：女，30岁，现住广州市。", *map(story.format, range(310))]
    (path := tmp_path / "cases.txt").write_text("\n".join(lines), "utf-8")
    assert len(geoanno("sites", path, "--table", "reports")[1]) == 311


def test_sites_knows_the_places_accepted_in_the_workspace(geoanno, tmp_path):
    workspace = Workspace(tmp_path / "workspace", create=True).folder
    (path := tmp_path / "cases.txt").write_text("男，40岁，现住柳浪街道听涛花园，1月20日到青禾科技园上班。", "utf-8")
    assert {row["district"] for row in geoanno("sites", path, "--workspace", workspace)[1]} == {None}
    places = "name,kind,place,verdict\n柳浪街道,unit,杭州市西湖区,accepted\n青禾科技园,zone,宁波市鄞州区,accepted\n"
    (workspace / "places.csv").write_text(places, "utf-8")
    rows = geoanno("sites", path, "--workspace", workspace)[1]
    assert [(row["district"], row["detail"]) for row in rows] == [
        ("西湖区", "柳浪街道听涛花园"),
        ("鄞州区", "青禾科技园"),
    ]
