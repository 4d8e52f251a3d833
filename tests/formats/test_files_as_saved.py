import datetime
import gzip
import io
from itertools import count

import openpyxl
import pytest

from geocore import InputError
from geocore.formats import Source, read_records, rows_as_bytes
from geocore.sites.dates import whole_date

CLEAN = "id,地址\n1,杭州市西湖区\n2,宁波市\n"
EXPECTED = [("杭州市西湖区", "1"), ("宁波市", "2")]


def read(name, data, columns=()):
    return list(read_records(Source(name, data.encode() if isinstance(data, str) else data), columns))


@pytest.mark.parametrize(
    "data",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "gb18030")),
        *(f"\ufeff{CLEAN}".encode(encoding) for encoding in ("utf-16-be", "gb18030")),
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", ", ")),
        *(CLEAN.replace("\n", ending) for ending in ("\r\n", "\r", "\n\n", "\n,\n", ",,\n")),
        *(title + CLEAN for title in ("三月订单\n\n", "三月订单,\n", "导出时间,三月\n", "sep=,\n")),
        CLEAN.replace("地址", " Address "),
    ],
)
def test_a_table_reads_as_its_clean_form(data):
    assert [(record.text, record.id) for record in read("A.CSV", data)] == EXPECTED


@pytest.mark.parametrize(
    "above", ["订单,收货,销量\n", ",收货,销量\n", "杭州市西湖区门店\n", "导出,2020-01-28,7\n单位,杭州市西湖区,民政局\n"]
)
def test_a_title_or_a_group_header_is_passed_over(above):
    [record] = read("a.csv", f"{above}所在省市区,地址,2020\n浙江省杭州市,文三路,7\n")
    assert record.extra == {"所在省市区": "浙江省杭州市", "地址": "文三路", "2020": "7"}


def test_a_title_above_one_column_is_passed_over():
    assert [record.text for record in read("a.csv", "杭州市西湖区门店\n三月\n地址\n文三路\n")] == ["文三路"]


@pytest.mark.parametrize(
    ("data", "line"),
    [
        ("id,addr,note\n1,杭州,\n2,宁波,内容\n3,温州,无\n", 3),
        (",addr,note\n0,杭州,内容\n1,宁波,无\n", 2),
        ("addr,type\n杭州,地址\n宁波,地址\n", 2),
        ("addr,note\n杭州市西湖区,内容\n宁波,无\n", 2),
        ("addr\n杭州市西湖区\n内容\n宁波\n", 3),
    ],
)
def test_a_record_is_not_taken_for_the_header(data, line):
    with pytest.raises(InputError, match=f"line 1 and line {line} could each be the header"):
        read("a.csv", data)
    assert len(read("a.csv", data, ["addr"])) == data.count("\n") - 1


@pytest.mark.parametrize(("first", "second", "line"), [("utf-8", "gbk", 4), ("gbk", "utf-8", 1)])
def test_a_short_file_of_two_encodings_is_refused(first, second, line):
    with pytest.raises(InputError, match=f"line {line}: this is not UTF-8"):
        read("a.txt", "杭州市西湖区\n".encode(first) * 3 + "杭州市西湖区\n".encode(second) * 3)


def test_gbk_that_starts_like_utf_8_is_read():
    assert [record.text for record in read("a.txt", "芦山\n杭州市西湖区\n".encode("gbk"))] == ["芦山", "杭州市西湖区"]


def test_excel_numbers_and_dates_read_as_shown():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in ["订单"], [], ["电话", "日期", "地址"], [13800000001, datetime.datetime(2020, 1, 28), "杭州"]:
        book.active.append(row)
    book.create_sheet("说明").append(["内部使用"])
    book.save(file)
    assert read("a.xlsx", file.getvalue())[0].extra == {
        "电话": 13800000001,
        "日期": datetime.date(2020, 1, 28),
        "地址": "杭州",
    }


def test_columns_are_joined_and_a_rival_text_column_is_kept():
    [record] = read("a.csv", "text,a,b\nnote,杭州,宁波\n", ["A", "b"])
    assert (record.text, record.extra["text_input"]) == ("杭州\n宁波", "note")


def test_labels_are_read_whatever_the_case_of_the_header():
    [record] = read("a.tsv", 'TEXT\tSpans\n杭州\t[{"start": 0, "end": 2, "label": "city"}]\n')
    assert record.spans[0].key == (0, 2, "city")


def test_an_empty_cell_keeps_its_row():
    assert [record.text for record in read("a.csv", '地址\n杭州\n""\n宁波\n')] == ["杭州", "", "宁波"]


def test_words_with_tags_are_read_as_characters():
    [record] = read("a.conll", "在 p O\n浙江 ns B-LOC\n杭州 ns I-LOC\n")
    assert (record.text, record.spans[0].key) == ("在浙江杭州", (1, 5, "LOC"))


@pytest.mark.parametrize(
    ("name", "data", "complaint"),
    [
        ("a.csv", "甲,乙\n1,2\n", "choose the text with --column. The columns are: 甲, 乙"),
        ("a.csv", "id,地址\n1,杭州\n2,宁波,鄞州\n", "line 3: there are 3 cells"),
        ("a.csv", 'id,地址\n1,"杭州\n2,宁波\n', "line 2: a quote"),
        ("a.jsonl", '{"text": "杭州"}\n{"text": \n', "line 2: this is not valid JSON"),
        ("a.jsonl", '{"text": "\\ud83d"}', "line 1: this is not valid JSON"),
        ("a.jsonl", '[\n{"text": "杭州"}\n]', "Name it .json"),
        (
            "a.jsonl",
            '{"text": "杭州", "spans": [{"start": 0, "end": 2, "label": "a", "score": "n/a"}]}',
            "not a number",
        ),
        ("a.json", '[{"text": "杭州", "annotation_id": 1, "label": []}]', "not JSON-MIN"),
        ("a.csv", "浙江省杭州市西湖区\n宁波市\n", "reads like a record and not a header"),
        ("a.csv", rows_as_bytes([{"地址": "杭州"}], ".xlsx"), "this is not text"),
        ("a.csv", CLEAN.encode("utf-16-le"), "this is not text"),
        ("a.txt", gzip.compress(CLEAN.encode(), mtime=0), "this is not text"),
        ("a.txt", "München liegt in Bayern.".encode("cp1252"), "not UTF-8, UTF-16 or GBK"),
        ("a.txt", "臺北市中正區重慶南路一段\n新竹縣竹北市光明六路\n".encode("big5") * 9, "not UTF-8, UTF-16 or GBK"),
        ("a.parquet", "", "not a whole Parquet file"),
        ("a.parquet", rows_as_bytes([{"地址": "杭州"}], ".parquet")[:-9], "not a whole Parquet file"),
        ("a.xlsx", "", "not an Excel workbook"),
        ("a.xlsx", rows_as_bytes([{"地址": "杭州"}], ".xlsx")[:-99], "not an Excel workbook"),
        ("a.xls", "<html><table></table></html>", "not an Excel workbook"),
        ("a.xlsx", "not a workbook", "not an Excel workbook"),
        ("a.bio", "杭 B-LOC\n州\n", "line 2: expected a character and its tag"),
        ("a.doc", "", "must end in one of"),
    ],
    ids=count(),
)
def test_a_bad_file_is_explained(name, data, complaint):
    with pytest.raises(InputError, match=complaint):
        read(name, data)


def test_a_folder_is_explained_and_an_empty_file_has_no_records(tmp_path):
    with pytest.raises(InputError, match="this is a folder"):
        read_records(tmp_path)
    assert read("a.csv", "") == read("a.jsonl", "") == read("a.txt", "\ufeff\n") == []


def test_other_spellings_of_a_date_are_read_unless_they_could_be_two_days():
    spellings = (
        "2020/1/28|２０２０年１月２８日|二〇二〇年一月二十八日|20200128.0|43858|43858.5|28.01.2020|1/28/2020 9:30"
    )
    assert set(map(whole_date, [*spellings.split("|"), "28-Jan-2020", "January 28, 2020"])) == {"2020-01-28"}
    assert [whole_date(text) for text in ("03/02/2020", "2020", "30/02/2020", "")] == [None] * 4
