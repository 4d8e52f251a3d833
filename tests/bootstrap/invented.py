"""Invented delivery records."""

import random

import openpyxl

from geocore import Record, Span

LISTED = ["听荷雅苑", "锦澜花园", "青杉家园", "鹭影小区", "海韵华府", "银杏公馆", "翠柳湾", "观澜中心"]
UNLISTED = ["云杉花园", "晴川小区", "松风家园"]


def deliveries(count, seed=0):
    rng, records = random.Random(seed), []
    for _ in range(count):
        road = f"{rng.choice(['文三', '中山', '人民', '解放'])}路{rng.randint(1, 300)}号"
        pieces = [
            (rng.choice("王李张刘陈") + rng.choice(["若岚", "景川", "晓棠", "一舟"]), "PER"),
            (" ", None),
            (f"138{rng.randrange(10**8):08}", "TEL"),
            ("，", None),
            (rng.choice(["杭州市西湖区", "浙江省宁波市鄞州区", "郑州市金水区"]) + road, "LOC"),
            (rng.choice(LISTED + UNLISTED), "PLT"),
            (f"{rng.randint(1, 30)}幢{rng.randint(101, 999)}室", "INF"),
        ]
        record = Record("")
        for text, label in pieces:
            record.spans += [Span(len(record.text), len(record.text) + len(text), label)] * bool(label)
            record.text += text
        records.append(record)
    return records


def labels(record):
    return [(record.text[span.start : span.end], span.label) for span in record.spans]


def retype(path, change):
    """As an annotator would: `change` gives each label cell's new value from its old one and its address."""
    book = openpyxl.load_workbook(path)
    for row in book["Labels"].iter_rows(min_row=5, min_col=2):
        for cell in row if row[0].row % 3 == 2 else ():
            cell.value = change(cell.value, cell.coordinate)
    book.save(path)


def unlabel_first_name(value, address):
    return None if address in ("B5", "C5", "D5") else value
