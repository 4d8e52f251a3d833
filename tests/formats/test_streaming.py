import io
import os
import subprocess
import sys
import threading
import tracemalloc
from collections import deque

import pytest

from geocore import InputError
from geocore.formats import read_records, spreadsheet, write_rows
from geocore.formats.spool import BATCH_ROWS

ASCII = "".join(f"{'No. 1 Wensan Road ' * 50}{number}\n" for number in range(1500)).encode()


def test_gbk_is_seen_after_a_megabyte_of_ascii(tmp_path):
    (tmp_path / "a.txt").write_bytes(ASCII + "杭州市西湖区\n".encode("gbk"))
    assert list(read_records(tmp_path / "a.txt"))[-1].text == "杭州市西湖区"


def test_a_change_of_encoding_is_refused_at_its_line(tmp_path):
    (tmp_path / "a.txt").write_bytes("杭州市西湖区\n".encode() * 20_000 + "宁波市\n".encode("gbk"))
    with pytest.raises(InputError, match="line 20001: this is not UTF-8"):
        list(read_records(tmp_path / "a.txt"))


def test_a_long_pipe_is_read_and_leaves_no_copy(tmp_path):
    program = "from geocore.formats import *; write_records(list(read_records('-'))[-1:])"
    piped, environment = ASCII + "杭州市西湖区".encode("gbk"), os.environ | {"TMPDIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", program], input=piped, capture_output=True, env=environment)
    assert "杭州市西湖区" in done.stdout.decode()
    assert not list(tmp_path.iterdir())


def test_a_named_pipe_is_read(tmp_path):
    os.mkfifo(pipe := tmp_path / "a.csv")
    threading.Thread(target=pipe.write_bytes, args=["地址\n杭州\n".encode()], daemon=True).start()
    assert [record.text for record in read_records(pipe)] == ["杭州"]


@pytest.mark.parametrize("extension", ["jsonl", "csv", "parquet"])
def test_rows_are_not_held_in_memory(tmp_path, extension):
    path, count, text = tmp_path / f"a.{extension}", 10 * BATCH_ROWS, "Wensan Road " * 80
    write_rows([{"text": "Libraries are loaded first."}], path)
    tracemalloc.start()
    try:
        write_rows(({"text": f"{text}{number}"} for number in range(count)), path)
        [last] = deque(read_records(path), maxlen=1)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert last.text == f"{text}{count - 1}"
    assert peak < count * len(text)


@pytest.mark.parametrize("extension", ["csv", "xlsx", "parquet"])
def test_a_column_may_appear_late(tmp_path, extension):
    write_rows([*[{"text": "杭州"}] * BATCH_ROWS, {"note": "晚", "text": "宁波"}], tmp_path / f"a.{extension}")
    first, *_, last = read_records(tmp_path / f"a.{extension}")
    assert (first.text, first.extra["note"] or None, last.text, last.extra) == ("杭州", None, "宁波", {"note": "晚"})


def test_a_column_with_no_title_is_kept_from_its_first_value(tmp_path):
    (tmp_path / "a.csv").write_text("id,地址,\n" + "1,杭州,\n" * 100 + "2,宁波,备注\n", "utf-8")
    first, *_, last = read_records(tmp_path / "a.csv")
    assert (list(first.extra), last.extra["column_3"]) == (["id", "地址"], "备注")


@pytest.mark.parametrize("extension", ["jsonl", "csv", "xlsx", "parquet"])
def test_a_late_failure_leaves_nothing(tmp_path, extension):
    def rows():
        yield from [{"text": "杭州"}] * (BATCH_ROWS + 1)
        raise InputError("a bad row")

    with pytest.raises(InputError, match="a bad row"):
        write_rows(rows(), tmp_path / f"a.{extension}")
    assert not list(tmp_path.iterdir())


def test_excel_is_refused_at_its_last_row_even_if_rows_never_end(monkeypatch):
    monkeypatch.setattr(spreadsheet, "EXCEL_ROWS", 10)
    spreadsheet.write_excel({"Fits": [{"a": 1}] * 9}, io.BytesIO())
    for rows in [{"a": 1}] * 10, iter(lambda: {"a": 1}, None):
        with pytest.raises(InputError, match="Excel holds 10 rows"):
            spreadsheet.write_excel({"Long": rows}, io.BytesIO())
