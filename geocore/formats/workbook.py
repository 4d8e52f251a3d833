"""The labelling workbook: a character a cell, and under it the number of its label.

Each record is three rows: character numbers, characters and labels. A minus sign starts a new span straight after
one of the same label. A hidden sheet keeps the labels and each record as it was given.
"""

import colorsys
import json
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any, BinaryIO

from geocore.bootstrap.provenance import checked
from geocore.errors import InputError
from geocore.formats import table
from geocore.formats.limits import SHEET_CELLS
from geocore.formats.source import Source
from geocore.formats.spreadsheet import EXCEL_CELL, EXCEL_ROWS, new_workbook
from geocore.formats.values import as_json, parse_json
from geocore.records import Record, Span, append_span

FORMAT, SHEET, ABOUT, SIGNATURE = 1, "Labels", "GeoAnno", "workbook format"
LONGEST_TEXT, LABELS_A_ROW, LEGEND_CELLS = 16_383, 8, 4
HELP = "在字下填标签编号，负号另起实体。Type a label's number under each character; a minus starts a new span."


def write(records: Iterable[Record], file: BinaryIO, labels: Sequence[str] = ()) -> None:
    """The legend has `labels`, and then any others that the records use."""
    records = list(records)
    labels = [*labels, *sorted({span.label for record in records for span in record.spans}.difference(labels))]
    top = _top(labels)
    width, height = max((len(record.text) for record in records), default=1), top + 3 * len(records)
    if height > EXCEL_ROWS or height * (width + 2) > SHEET_CELLS:
        raise InputError(f"{len(records):,} records are more than a workbook holds. Split them, or write .jsonl.")
    for record in records:
        _check_fits(record)
    with new_workbook(file) as book:
        sheet, about = book.add_worksheet(SHEET), book.add_worksheet(ABOUT)
        about.write_row(0, 0, [SIGNATURE, FORMAT, *_packed(labels)])
        about.hide()
        _lay_out(book, sheet, labels, (top, 1, height, max(width, 1)))
        faint = book.add_format({"font_color": "#868E96", "font_size": 8, "align": "center"})
        large = book.add_format({"font_size": 14, "align": "center", "num_format": "@"})
        boxed = book.add_format({"align": "center", "border": 1, "border_color": "#ADB5BD", "locked": False})
        for number, record in enumerate(records, 1):
            row = top + 3 * number - 2
            about.write_row(number, 0, _packed(record.to_dict()))
            sheet.write_row(row - 1, 1, range(1, len(record.text) + 1), faint)
            sheet.set_row(row, 22)
            sheet.write_number(row, 0, number)
            for column, character in enumerate(record.text, 1):
                sheet.write_string(row, column, _visible(character), large)
            sheet.write_row(row + 1, 1, _numbers(record, labels), boxed)


def _top(labels: Sequence[str]) -> int:
    """The rows of the help and the legend."""
    return 1 + max(1, -(-len(labels) // LABELS_A_ROW))


def _lay_out(book: Any, sheet: Any, labels: Sequence[str], area: tuple[int, int, int, int]) -> None:
    top = area[0]
    sheet.set_column(0, 0, 6)
    sheet.set_column(1, LONGEST_TEXT, 3.6)
    sheet.freeze_panes(top, 1)
    sheet.hide_gridlines(2)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    sheet.protect(options={"format_columns": True, "format_rows": True})  # against slips: there is no password
    sheet.write_string(0, 1, HELP)
    for number, label in enumerate(labels, 1):
        shade = colorsys.hls_to_rgb(0.618 * number % 1, 0.84 - 0.08 * (number // LABELS_A_ROW % 2), 0.9)
        colour = "#" + bytes(round(255 * part) for part in shade).hex()
        row, place = divmod(number - 1, LABELS_A_ROW)
        cells = row + 1, LEGEND_CELLS * place + 1, row + 1, LEGEND_CELLS * (place + 1)
        sheet.merge_range(
            *cells, f"{number} {label}", book.add_format({"bg_color": colour, "align": "center", "shrink": True})
        )
        # A row of characters has its number in column A. Its colours follow the row under it.
        on_characters = f"AND(ISNUMBER($A{top + 1}),ABS(N(B{top + 2}))={number})"
        on_labels = f"AND(ISNUMBER($A{top}),ABS(N(B{top + 1}))={number})"
        rule = {"criteria": f"=OR({on_characters},{on_labels})", "format": book.add_format({"bg_color": colour})}
        sheet.conditional_format(*area, {"type": "formula", **rule})
    limits = {"validate": "integer", "criteria": "between", "minimum": -len(labels), "maximum": len(labels)}
    advice = f"请填 1 到 {len(labels)} 的编号，或留空。Type a number from 1 to {len(labels)}, or leave it empty."
    sheet.data_validation(*area, limits | {"error_message": advice})


def _check_fits(record: Record) -> None:
    record.check_no_overlap()
    if record.relations:
        raise InputError(f"{record.origin}: a workbook holds no relations, and this record has some. Write .jsonl.")
    if len(record.text) > LONGEST_TEXT:
        raise InputError(f"{record.origin}: this record is longer than a row of Excel. Write .jsonl.")


def _packed(value: Any) -> list[str]:
    """JSON in as many cells as it takes, with nothing in it that a spreadsheet would escape, trim or run."""
    text = json.dumps(as_json(value), separators=(",", ":")).replace(" ", r"\u0020").replace("_", r"\u005f")
    return [f"|{text[start : start + EXCEL_CELL - 1]}" for start in range(0, len(text), EXCEL_CELL - 1)]


def _unpacked(cells: Sequence[Any], name: str) -> Any:
    return parse_json("".join(str(cell)[1:] for cell in cells), f"{name}, hidden sheet {ABOUT}")


def _visible(character: str) -> str:
    """A sign for what a cell would hide or lose. The text itself is read back from the hidden sheet."""
    if character.isspace():
        return "↵" if character in "\r\n" else "␣"
    return character if character.isprintable() else "□"


def _numbers(record: Record, labels: Sequence[str]) -> list[int | None]:
    numbers: list[int | None] = [None] * len(record.text)
    for start, end, label in sorted(span.key for span in record.spans):
        number = labels.index(label) + 1
        numbers[start:end] = [number] * (end - start)
        if start and numbers[start - 1] in (number, -number):
            numbers[start] = -number
    return numbers


def is_workbook(source: Source) -> bool:
    about = source.sheets.get(ABOUT) if source.extension in table.EXCEL else None
    return bool(about and about[0][:1] == [SIGNATURE])


def read(source: Source, columns: Sequence[str]) -> Iterator[Record]:
    """Any other Excel file is read as a table. Once any label has been changed, all count as checked by a person."""
    if not is_workbook(source):
        return table.read(source, columns)
    about = source.sheets[ABOUT]
    name = next((name for name, rows in source.sheets.items() if rows and HELP in rows[0]), SHEET)
    if about[0][1:2] != [FORMAT] or name not in source.sheets:
        raise InputError(f"{source.name}: the sheet {SHEET} is missing, or a newer GeoAnno wrote this workbook.")
    labels, rows = _unpacked(about[0][2:], source.name), [*source.sheets[name], [""]]
    records, faults, is_edited = [], list[str](), False
    unread_numbers, unread_rows = set(range(1, len(about))), set(range(_top(labels), len(rows)))
    for row, (number, *characters) in enumerate(rows):
        if row in unread_rows and number in unread_numbers:
            given = Record.from_dict(_unpacked(about[number], source.name), f"{source.name}, row {row + 1}")
            faults += _changed_characters(row, characters, given.text)
            spans = _spans(row + 1, rows[row + 1][1:], given, labels, faults)
            records.append(given if set(_keys(spans)) == set(_keys(given.spans)) else replace(given, spans=spans))
            is_edited |= records[-1] is not given
            unread_numbers.remove(number)
            unread_rows -= {row - 1, row, row + 1}
    stray = [row for row in sorted(unread_rows) if any(cell != "" for cell in rows[row])]
    faults += [f"{_address(row, 0)} starts a row of no record (is its number lost or repeated?)" for row in stray]
    if faults:
        raise InputError(
            f"{source.name}, sheet {name}: {'; '.join(faults)}. "
            f"Under a character, type a label's number from 1 to {len(labels)} or nothing, and change no other cell."
        )
    return map(checked, records) if is_edited else iter(records)


def _keys(spans: Iterable[Span]) -> list[tuple[int, int, str]]:
    return [span.key for span in spans]


def _address(row: int, column: int) -> str:
    from xlsxwriter.utility import xl_rowcol_to_cell

    return xl_rowcol_to_cell(row, column)


def _changed_characters(row: int, cells: Sequence[Any], text: str) -> Iterator[str]:
    for column, (cell, shown) in enumerate(zip_longest(cells, map(_visible, text), fillvalue=""), 1):
        if str(cell) != shown:
            yield f"{_address(row, column)} holds {cell!r} in place of {repr(shown) if shown else 'nothing'}"


def _spans(row: int, cells: Sequence[Any], given: Record, labels: Sequence[str], faults: list[str]) -> list[Span]:
    """One that is as it was given keeps its score and its other keys."""
    known = {str(number): number for number in range(-len(labels), len(labels) + 1)} | {"": 0}
    spans: list[Span] = []
    for position, cell in enumerate(cells):
        number = known.get(unicodedata.normalize("NFKC", str(cell)).strip())  # an input method types ３ for 3
        if number is None or (number and position >= len(given.text)):
            faults.append(f"{_address(row, position + 1)} holds {cell!r}")
        elif number:
            label = labels[abs(number) - 1]
            append_span(spans, Span(position, position + 1, label), joins=[label] if number > 0 else [])
    as_given = dict(zip(_keys(given.spans), given.spans, strict=True))
    return [as_given.get(span.key, span) for span in spans]
