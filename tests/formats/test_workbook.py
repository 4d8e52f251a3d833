import shutil
import subprocess

import openpyxl
import pytest

from geocore import InputError, Record, Relation, Span
from geocore.formats import read_records, write_records

AWKWARD = [
    Record("=1+1 007'𠀀😀\t_x0041_", [Span(5, 8, "=数 字"), Span(0, 2, "a", 0.5, {"why": 1}), Span(2, 4, "a")]),
    Record("", extra={"id": "007", "note": " _x0041_ " * 5000}),
    Record("杭州宁波", [Span(0, 4, "a")], extra={"suggested_by": "dictionary"}),
    Record("十" * 12, [Span(n, n + 1, f"label {n}") for n in range(12)]),
]


def edited(path, **cells):
    book = openpyxl.load_workbook(path)
    for address, value in cells.items():
        book["Labels"][address] = value
    book.save(path)
    return path


@pytest.fixture
def simple(tmp_path):
    write_records([AWKWARD[2]] * 2, tmp_path / "a.xlsx", as_workbook=True)
    return tmp_path / "a.xlsx"


def calc(path, kind):
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice's soffice on the PATH")
    profile, saved = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}", path.parent / "saved"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", kind, "--outdir", saved, path], timeout=120)
    return saved / f"{path.stem}.{kind}"


def test_nothing_is_lost_by_a_save_in_libreoffice(tmp_path):
    write_records(AWKWARD, tmp_path / "a.xlsx", as_workbook=True)
    saved = calc(tmp_path / "a.xlsx", "xlsx")
    assert list(read_records(tmp_path / "a.xlsx")) == list(read_records(saved)) == AWKWARD
    sheet = openpyxl.load_workbook(saved)["Labels"]
    assert sheet["B2"].value == "1 =数 字"
    # With no window, LibreOffice drops the frozen panes of any file.
    assert openpyxl.load_workbook(tmp_path / "a.xlsx")["Labels"].freeze_panes == "B4"
    assert [rule.formula2 for rule in sheet.data_validations.dataValidation] == ["14"]
    assert sum(len(area.rules) for area in sheet.conditional_formatting) == 14
    assert list(read_records(calc(tmp_path / "a.xlsx", "xls"))) == AWKWARD, "nor in Excel's old format"


def test_a_correction_makes_the_labels_a_persons(simple):
    assert [record.extra for record in read_records(edited(simple))] == [{"suggested_by": "dictionary"}] * 2
    assert list(read_records(edited(simple, D5="－１"))) == [
        Record("杭州宁波", [Span(0, 2, "a"), Span(2, 4, "a")]),
        Record("杭州宁波", [Span(0, 4, "a")]),
    ]


def test_every_bad_cell_is_named_at_once(simple):
    with pytest.raises(InputError) as caught:
        read_records(edited(simple, C4=1, B5=9, E5="x", G5=1, A7=None))
    for part in "a.xlsx, sheet Labels: ", "C4 holds 1 in place of '州'", "B5 holds 9; E5 holds 'x'; G5 holds 1", "A7":
        assert part in str(caught.value)


def test_relations_are_refused(tmp_path):
    record = Record("杭州宁波", [Span(0, 2, "a"), Span(2, 4, "a")], [Relation(0, 1, "near")])
    with pytest.raises(InputError, match="holds no relations"):
        write_records([record], tmp_path / "a.xlsx", as_workbook=True)
