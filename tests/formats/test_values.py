"""The user's own columns keep their values, and their types where the format has them."""

import json
from datetime import UTC, date, datetime, time
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geocore import InputError, Record, Span
from geocore.formats import Source, encode_rows, read_records, rows_as_bytes, write_blocks, write_records, write_rows
from geocore.formats.table import read_table
from geocore.records import add_columns

ROW = {
    "text": "杭州",
    "postcode": "010000",
    "identity": 330106199001011234,
    "huge": 10**30 + 1,
    "price": Decimal("12.50"),
    "day": date(2020, 1, 28),
    "moment": datetime(2020, 1, 28, 9, 30),
    "paid": True,
}
SCALARS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(allow_subnormal=False, allow_nan=False, allow_infinity=False),
    st.text(max_size=5),
)
JSON = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab"), inner))


def test_parquet_to_parquet_keeps_every_type(tmp_path):
    theirs = pa.table(
        {
            "地址": pa.array(["杭州", None], pa.large_string()),
            "city": pa.array([1, None], pa.int8()),
            "price": pa.array([Decimal("12.50"), None], pa.decimal128(12, 2)),
            "serial": pa.array([2**64 - 1, 1], pa.uint64()),
            "moment": pa.array([1_580_000_000_123_456_789, None], pa.timestamp("ns", "Asia/Shanghai")),
            "never": pa.array([None, None], pa.date32()),
            "kind": pa.array(["a", "b"]).dictionary_encode(),
            "ratio": pa.array([0.1, None], pa.float32()),
            "tags": pa.array([[("a", 1)], []], pa.map_(pa.string(), pa.int32())),
            "raw": pa.array([b"\xff", b""]),
        }
    )
    pq.write_table(theirs, given := tmp_path / "in.parquet")
    rows = [add_columns(record.extra, {"city": "杭州市"}) for record in read_records(given)]
    write_rows(rows, tmp_path / "out.parquet", like=given)
    expected = pq.read_table(given).rename_columns({"city": "city_input"}).append_column("city", [["杭州市"] * 2])
    assert pq.read_table(tmp_path / "out.parquet").equals(expected)
    for extension in ".jsonl", ".csv", ".xlsx":
        assert rows_as_bytes(rows, extension)


def test_a_filtered_frame_of_one_column_is_read(tmp_path):
    pd.DataFrame({"addr": ["杭州", "宁波", "温州"]}, index=[5, 9, 2]).to_parquet(tmp_path / "a.parquet")
    assert [record.text for record in read_records(tmp_path / "a.parquet")] == ["杭州", "宁波", "温州"]


@pytest.mark.parametrize("index", [None, [5, 9, 2], pd.Index([5, 9, 2], name="key")])
def test_pandas_gets_its_own_types_back(tmp_path, index):
    phones = pd.array([13800000001, None, 3], "Int64")
    theirs = pd.DataFrame({"地址": "杭州", "phone": phones, "city": phones, "kind": pd.Categorical([*"aba"])}, index)
    theirs.to_parquet(given := tmp_path / "in.parquet")
    rows = [add_columns(record.extra, {"city": "杭州市"}) for record in read_records(given)]
    write_rows(rows[:2], tmp_path / "out.parquet", like=given)
    back = pd.read_parquet(tmp_path / "out.parquet")
    assert list(back) == list(rows[0]) and list(back["city"]) == ["杭州市"] * 2
    assert back["phone"].array.equals(phones[:2]) and back["city_input"].array.equals(phones[:2])


def test_a_short_float_keeps_its_digits(tmp_path):
    floats = pa.array([120.1, None, float("nan"), float("-inf")], pa.float32())
    pq.write_table(pa.table({"text": ["杭州"] * 4, "x": floats}), tmp_path / "a.parquet")
    assert [str(record.extra["x"]) for record in read_records(tmp_path / "a.parquet")] == [
        "120.1",
        "None",
        "nan",
        "-inf",
    ]


@pytest.mark.parametrize("kind", [pa.date32(), pa.timestamp("us", "Foo/Bar"), pa.timestamp("ns", "Foo/Bar")])
def test_a_value_that_python_cannot_hold_is_named_by_its_column(tmp_path, kind):
    pq.write_table(pa.table({"text": ["杭州"], "until": pa.array([3_000_000], kind)}), tmp_path / "a.parquet")
    with pytest.raises(InputError, match="the column 'until'"):
        list(read_records(tmp_path / "a.parquet"))


def test_each_format_keeps_what_it_can(tmp_path):
    for extension in "jsonl", "csv", "xlsx", "parquet":
        write_rows([ROW], tmp_path / f"a.{extension}")
    long = {"identity": "330106199001011234", "huge": str(10**30 + 1)}
    assert pq.read_table(tmp_path / "a.parquet").to_pylist() == [ROW | {"huge": long["huge"]}]
    assert read_table(Source.open(tmp_path / "a.xlsx")).rows == [ROW | long]
    assert read_table(Source.open(tmp_path / "a.csv")).rows == [{name: str(value) for name, value in ROW.items()}]
    written = json.loads((tmp_path / "a.jsonl").read_bytes(), parse_float=Decimal)
    assert written == ROW | {"day": "2020-01-28", "moment": "2020-01-28T09:30:00"}
    assert next(read_records(tmp_path / "a.jsonl")).extra["huge"] == ROW["huge"]


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([None, 7], [None, 7]),
        ([1, 2.5], [1.0, 2.5]),
        ([2**60 + 1, 2.5], [str(2**60 + 1), "2.5"]),
        ([7, "007"], ["7", "007"]),
        ([2.5, True], ["2.5", "True"]),
        ([Decimal("1.5"), Decimal("100.25")], [Decimal("1.5"), Decimal("100.25")]),
        ([date(2020, 1, 28), datetime(2020, 1, 28, 9)], [datetime(2020, 1, 28), datetime(2020, 1, 28, 9)]),
        ([datetime(2020, 1, 28, 9), date(2020, 1, 29)], [datetime(2020, 1, 28, 9), datetime(2020, 1, 29)]),
        ([date(2020, 1, 1), datetime(2020, 1, 1, tzinfo=UTC)], ["2020-01-01", "2020-01-01 00:00:00+00:00"]),
        (
            [datetime(2020, 1, 1), datetime(2020, 1, 1, tzinfo=UTC)],
            ["2020-01-01 00:00:00", "2020-01-01 00:00:00+00:00"],
        ),
        ([(), ("朝阳区",)], [[], ["朝阳区"]]),
        ([{"a": 1}, {"b": time(9)}], [{"a": 1, "b": None}, {"a": None, "b": time(9)}]),
        ([{}, [1]], ["{}", "[1]"]),
        ([np.int64(1), pd.NA], [1, None]),
    ],
)
def test_a_parquet_column_widens_or_becomes_text(tmp_path, values, expected, together):
    rows, path = [{"a": value} for value in values], tmp_path / "a.parquet"
    write_blocks([encode_rows(block, path) for block in ([rows] if together else [[], rows[:1], rows[1:]])], path)
    assert pq.read_table(path)["a"].to_pylist() == expected


def test_spans_are_nested_in_parquet_even_if_there_are_none(tmp_path):
    records = [Record("杭州宁波", [Span(0, 2, "a", 0.5, {"why": "rule"}), Span(2, 4, "a")]), Record("无")]
    write_records(records, tmp_path / "a.parquet")
    assert list(read_records(tmp_path / "a.parquet")) == records
    write_records(records[1:], tmp_path / "a.parquet")
    assert pq.read_schema(tmp_path / "a.parquet").field("spans").type.value_type.field("start").type == pa.int64()


def test_excel_shows_dates_and_does_not_make_up_digits(tmp_path):
    book = openpyxl.Workbook()
    for row in ["text", "identity", "day", "count"], ["杭州", 3.30106199001011e17, date(2020, 1, 28), 1], ["宁波"]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    for extension in "xlsx", "parquet":
        write_records(read_records(tmp_path / "a.xlsx"), tmp_path / f"b.{extension}")
    assert openpyxl.load_workbook(tmp_path / "b.xlsx").active["B2"].is_date
    assert pq.read_table(tmp_path / "b.parquet", columns=["identity", "day", "count"]).to_pylist() == [
        {"identity": 330106199001011000, "day": date(2020, 1, 28), "count": 1},
        dict.fromkeys(["identity", "day", "count"]),
    ]


@given(value=JSON)
def test_any_json_comes_back_from_json_lines(value):
    [record] = read_records(Source("a.jsonl", rows_as_bytes([{"text": "杭州", "a": value}], ".jsonl")))
    assert json.dumps(record.extra["a"]) == json.dumps(value)


@pytest.mark.parametrize("extension", [".csv", ".tsv", ".xlsx", ".parquet"])
@given(cells=st.lists(st.text(max_size=8) | st.sampled_from(["<r>&</r>", "_x0041_", " 1 ", "'=1", "-7"]), max_size=6))
def test_any_text_comes_back_from_a_table(extension, cells):
    rows = [{"id": f"n{number}", "text": cell} for number, cell in enumerate(["杭州市", *cells])]
    assert read_table(Source(f"a{extension}", rows_as_bytes(rows, extension))).rows == rows
