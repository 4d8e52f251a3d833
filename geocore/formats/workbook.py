"""The labelling workbook: a character a cell, and under it the number of its label.

Each record is three rows: character numbers, characters and labels. A minus sign starts a new span straight after
one of the same label. A second sheet keeps the format, the labels and each record's other keys.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Any, BinaryIO

from geocore.errors import InputError
from geocore.formats import table
from geocore.formats.columns import parse_json
from geocore.formats.source import Source
from geocore.formats.spreadsheet import EXCEL_CELL, EXCEL_ROWS
from geocore.records import Record, Span

FORMAT, SHEET, ABOUT = 1, "Labels", "GeoAnno"
LONGEST_TEXT, TOP = 16_383, 2
HELP = "Type a label's number under each character; a minus starts a new span. 在字下填标签编号，负号另起实体。"
COLOURS = ("#FFD8A8", "#B2F2BB", "#A5D8FF", "#FFC9C9", "#D0BFFF", "#FFEC99", "#99E9F2", "#FCC2D7", "#D8F5A2", "#CED4DA")


def write(records: Iterable[Record], file: BinaryIO) -> None:
    import xlsxwriter

    records = list(records)
    labels = sorted({span.label for record in records for span in record.spans})
    if TOP + 3 * len(records) > EXCEL_ROWS:
        raise InputError(f"{len(records):,} records are more than a workbook holds. Split them, or write .jsonl.")
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        sheet, about = book.add_worksheet(SHEET), book.add_worksheet(ABOUT)
        about.write_row(0, 0, ["workbook format", FORMAT, json.dumps(labels)])
        about.hide()
        faint = book.add_format({"font_color": "#868E96", "font_size": 8, "align": "center"})
        large = book.add_format({"font_size": 14, "align": "center", "num_format": "@"})
        boxed = book.add_format({"align": "center", "bottom": 1})
        width = max((len(record.text) for record in records), default=1)
        area = TOP, 1, TOP + 3 * len(records), min(width, LONGEST_TEXT)
        sheet.set_column(1, LONGEST_TEXT, 3.6)
        sheet.freeze_panes(TOP, 1)
        sheet.write_string(0, 0, HELP)
        for number, label in enumerate(labels, 1):
            fill = book.add_format(
                {"bg_color": COLOURS[(number - 1) % len(COLOURS)], "align": "center", "shrink": True}
            )
            sheet.merge_range(1, 3 * number - 2, 1, 3 * number, f"{number} {label}", fill)
            rule = {"type": "formula", "criteria": f"=AND(MOD(ROW(),3)=2,ABS(N(B3))={number})", "format": fill}
            sheet.conditional_format(*area, rule)
        limits = {"validate": "integer", "criteria": "between", "minimum": -len(labels), "maximum": len(labels)}
        sheet.data_validation(*area, limits)
        for index, record in enumerate(records):
            row, extra = TOP + 3 * index, json.dumps(record.extra, default=str)
            _check_fits(record, extra)
            about.write_string(index + 1, 0, extra)
            sheet.write_row(row, 1, range(1, len(record.text) + 1), faint)
            sheet.write_number(row + 1, 0, index + 1)
            for column, character in enumerate(record.text, 1):
                visible = character if character.isprintable() and character != " " else f"U+{ord(character):04X}"
                sheet.write_string(row + 1, column, visible, large)
            sheet.write_row(row + 2, 1, _numbers(record, labels), boxed)


def _check_fits(record: Record, extra: str) -> None:
    record.check_no_overlap()
    if record.relations:
        raise InputError(f"{record.origin}: a workbook holds no relations, and this record has some. Write .jsonl.")
    if len(record.text) > LONGEST_TEXT or len(extra) > EXCEL_CELL:
        raise InputError(f"{record.origin}: this record is longer than a row of Excel. Write .jsonl.")


def _numbers(record: Record, labels: list[str]) -> list[int | None]:
    numbers: list[int | None] = [None] * len(record.text)
    for start, end, label in sorted(span.key for span in record.spans):
        number = labels.index(label) + 1
        numbers[start:end] = [number] * (end - start)
        if start and numbers[start - 1] in (number, -number):
            numbers[start] = -number
    return numbers


def read(source: Source, columns: Sequence[str]) -> Iterator[Record]:
    """Any other Excel file is read as a table."""
    about = source.sheets.get(ABOUT)
    if not about or about[0][0] != "workbook format":
        return table.read(source, columns)
    if about[0][1] != FORMAT or SHEET not in source.sheets:
        raise InputError(f"{source.name}: the sheet {SHEET} is missing, or a newer GeoAnno wrote this workbook.")
    labels, rows = parse_json(about[0][2], source.name), [*source.sheets[SHEET], [""]]
    records, faults = [], list[str]()
    for row, cells in enumerate(rows):
        if row >= TOP and type(index := cells[0]) is int and 0 < index < len(about):
            record = _record(row, cells[1:], rows[row + 1][1:], labels, faults)
            record.extra, record.origin = parse_json(about[index][0], source.name), f"{source.name}, row {row + 1}"
            records.append(record)
        elif (
            row >= TOP
            and any(isinstance(cell, str) and not cell.isascii() for cell in cells)
            and not (records and rows[row - 1][0])
        ):
            faults.append(f"A{row + 1} has lost its record number")
    if faults:
        raise InputError(f"{source.name}, sheet {SHEET}: {'; '.join(faults)}. Labels run from 1 to {len(labels)}.")
    return iter(records)


def _record(row: int, characters: list[Any], numbers: list[Any], labels: list[str], faults: list[str]) -> Record:
    from xlsxwriter.utility import xl_rowcol_to_cell

    known = {str(sign * number): sign * number for number in range(len(labels) + 1) for sign in (1, -1)} | {"": 0}
    text, spans = "", list[Span]()
    for column, (character, cell) in enumerate(zip_longest(characters, numbers, fillvalue=""), 1):
        character = str(character)
        if len(character) > 5 and character.startswith("U+") and character[2:].isalnum():
            character = chr(int(character[2:], 16))
        number = known.get(str(cell).strip())
        if number is None or (number and not character):
            faults.append(f"{xl_rowcol_to_cell(row + 1, column)} holds {cell!r}")
        elif number:
            label = labels[abs(number) - 1]
            joins = number > 0 and spans and spans[-1][1:3] == (len(text), label)
            spans.append(Span(spans.pop().start if joins else len(text), len(text) + len(character), label))
        text += character
    return Record(text, spans)
