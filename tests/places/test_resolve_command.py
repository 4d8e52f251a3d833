import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

from apps.cli.main import main


def run(*arguments) -> int:
    with pytest.raises(SystemExit) as stop:
        main(["resolve", *map(str, arguments)])
    return stop.value.code


@pytest.fixture
def orders(tmp_path):
    path = tmp_path / "orders.csv"
    path.write_text("去处,city,备注\n朝阳区建国路1号,北京,a\n南山区,,b\n,,c\n12345,,d\n", encoding="gb18030")
    return path


def test_a_table_keeps_its_rows_and_columns(orders, tmp_path):
    output = tmp_path / "out.csv"
    assert run(orders, "--column", "去处", "--within-column", "city", "--within", "广东", "--parts", "-o", output) == 0
    rows = list(csv.DictReader(output.read_text(encoding="utf-8-sig").splitlines()))
    assert list(rows[0])[:4] == ["去处", "city_input", "备注", "province"]
    assert [(row["city"], row["status"]) for row in rows] == [
        ("北京市", "resolved"),
        ("深圳市", "resolved"),
        ("", "none"),
        ("", "none"),
    ]
    assert rows[0]["road"] == "建国路"


@pytest.mark.parametrize("option", ["--column", "--within-column"])
def test_an_unknown_column_lists_the_real_ones(orders, option, capsys):
    assert run(orders, "--column", "去处", option, "住址") == 2
    assert "去处, city, 备注" in capsys.readouterr().err


def test_a_missing_file_is_not_taken_for_an_address(capsys):
    assert run("杭州市.csv") == 2
    assert "cannot be read" in capsys.readouterr().err


def test_one_address_is_answered_without_loading_pandas():
    script = "import sys; sys.modules['pandas'] = None; from apps.cli.main import main; main(['resolve', '朝阳区'])"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, check=True, cwd=Path(__file__).parents[2]
    )
    row = json.loads(done.stdout)
    assert (row["text"], row["status"], row["province"]) == ("朝阳区", "ambiguous", None)
    assert row["candidates"] == ["北京市朝阳区", "吉林省长春市朝阳区"]
