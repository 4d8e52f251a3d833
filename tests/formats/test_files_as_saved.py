import datetime
import io

import openpyxl
import pytest

from geocore import InputError
from geocore.formats import Source, read_records

CLEAN = "id,地址\n1,杭州市西湖区\n2,宁波市\n"
EXPECTED = [("杭州市西湖区", "1"), ("宁波市", "2")]


def read(name, data, columns=()):
    return list(read_records(Source(name, data.encode() if isinstance(data, str) else data), columns))


@pytest.mark.parametrize(
    "data",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "gb18030")),
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", ", ")),
        *(CLEAN.replace("\n", ending) for ending in ("\r\n", "\r", "\n\n", "\n,\n", ",,\n")),
        *(title + CLEAN for title in ("三月订单\n\n", "三月订单,\n", "导出时间,三月\n", "sep=,\n")),
        CLEAN.replace("地址", " Address "),
    ],
)
def test_a_table_reads_as_its_clean_form(data):
    assert [(record.text, record.id) for record in read("A.CSV", data)] == EXPECTED


def test_excel_numbers_and_dates_read_as_shown():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in ["订单"], [], ["电话", "日期", "地址"], [13800000001, datetime.datetime(2020, 1, 28), "杭州"]:
        book.active.append(row)
    book.create_sheet("说明").append(["内部使用"])
    book.save(file)
    assert read("a.xlsx", file.getvalue())[0].extra == {"电话": 13800000001, "日期": "2020-01-28", "地址": "杭州"}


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
        ("a.jsonl", "[" * 100_000, "line 1: the JSON is nested more than 100 deep"),
        ("a.xlsx", "not a workbook", "not an Excel workbook"),
        ("a.bio", "杭 B-LOC\n州\n", "line 2: expected a character and its tag"),
        ("a.doc", "", "must end in one of"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_explained(name, data, complaint):
    with pytest.raises(InputError, match=complaint):
        read(name, data)
