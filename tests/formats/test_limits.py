import io
import zipfile

import openpyxl
import pytest
from PIL import Image

from geocore import InputError
from geocore.formats import Source, limits, read_records, rows_as_bytes
from geocore.formats.image import read_image
from geocore.formats.page import read_page

LONG = limits.LINE_CHARACTERS


def nested(depth):
    return f'{{"text": "杭州", "a": {"[" * (depth - 1)}{"]" * (depth - 1)}}}'.encode()


def sheet_with(address, **attributes):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"] = "地址", "杭州"
    for name, value in attributes.items():
        setattr(book.active[address], name, value)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("a.txt", lambda: b"a\n" + b"a" * (LONG + 1), "line 2: the line is over 10,000,000"),
        ("a.csv", lambda: b'id,text\n1,"' + (b"a" * 9999 + b"\n") * 1001, "line 2: a cell is over 10,000,000"),
        ("a.jsonl", lambda: nested(101), "line 1: the JSON is nested more than 100"),
        ("a.json", lambda: b"[" * 100_000, "nested more than 100"),
        ("a.xml", lambda: b"<mediawiki>" + b"<a>" * 300 + b"</a>" * 300 + b"</mediawiki>", "depth"),
        ("a.xlsx", lambda: sheet_with("XFD1048576", value=1), "reaches to XFD1048576"),
    ],
)
def test_beyond_a_limit_is_refused(name, content, complaint):
    with pytest.raises(InputError, match=complaint):
        list(read_records(Source(name, content())))


def test_up_to_a_limit_is_read():
    for name, content in ("a.jsonl", nested(100)), ("a.xlsx", sheet_with("XFD1048576", number_format="0.00")):
        assert [record.text for record in read_records(Source(name, content))] == ["杭州"]


def test_only_what_is_read_whole_has_a_largest_size(monkeypatch):
    monkeypatch.setattr(limits, "WHOLE_BYTES", limits.MEGABYTE)
    padding = b" " * limits.MEGABYTE
    assert len(list(read_records(Source("a.jsonl", nested(2) + padding)))) == 1
    with pytest.raises(InputError, match="the file is over 1 MB"):
        list(read_records(Source("a.json", b"[]" + padding)))
    with zipfile.ZipFile(file := io.BytesIO(rows_as_bytes([], ".xlsx")), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", padding)
    with pytest.raises(InputError, match="unpacked, the workbook is over 1 MB"):
        read_records(Source("a.xlsx", file.getvalue()))


def test_a_huge_image_and_a_deep_page_are_refused():
    Image.new("1", (9000, 9000)).save(file := io.BytesIO(), "PNG")
    with pytest.raises(InputError, match="over 80,000,000 pixels"):
        read_image(Source("a.png", file.getvalue()))
    with pytest.raises(InputError, match="nested more than"):
        read_page(Source("a.html", b"<div>" * 3000 + b"lost"))
