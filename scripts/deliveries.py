"""Delivery records made from labelled addresses, with invented names and phone numbers around them."""

import random
import re
import string
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import jieba

from geocore.records import Record, Span, append_span

Piece = tuple[str, str | None]  # text, and its label if it has one

ELEMENTS = {
    **dict.fromkeys(("country", "prov", "city", "district", "devzone", "town", "community"), "LOC"),
    **dict.fromkeys(("road", "roadno", "subroad", "subroadno"), "LOC"),
    **dict.fromkeys(("poi", "subpoi"), "PLT"),
    **dict.fromkeys(("houseno", "cellno", "floorno", "roomno", "person"), "INF"),
}
WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
SYMBOLS = string.punctuation.replace("*", "").replace("@", "") + " ，。、；：！？…—·“”【】《》"
SYMBOLS += "★●◆■※→←↓①②③④✓😀"
FULL_WIDTH = str.maketrans("0123456789-", "０１２３４５６７８９－")


@cache
def _dictionary() -> list[list[str]]:
    """jieba's words, with their counts and parts of speech."""
    return [line.decode().split() for line in jieba.get_dict_file()]


@cache
def ordinary_words() -> list[str]:
    """Words that name no person or place, the commonest many times over."""
    plain = ((word, int(count)) for word, count, part in _dictionary() if part == "n" or part[0] in "vrpdcuamt")
    return [word for word, count in plain for _ in range(min(count // 500, 300))]


@cache
def rare_words() -> list[str]:
    """Words that name no person or place either, though the model has hardly seen them."""
    return [word for word, _, part in _dictionary() if part in ("n", "v", "vn", "a", "nz") and 1 < len(word) < 5]


@cache
def layouts() -> tuple[list[str], list[str]]:
    """Invented ways to write a record: those for training, and one in seven that only the benchmark uses."""
    text = Path(__file__).with_name("delivery_layouts.txt").read_text(encoding="utf-8")
    lines = [line.replace("\\n", "\n") for line in text.splitlines()]
    return [line for number, line in enumerate(lines) if number % 7], lines[::7]


def given_names() -> list[str]:
    """To be joined to other surnames."""
    people = (word for word, _, part in _dictionary() if part.startswith("nr") and len(word) == 3)
    return sorted({word[1:] for word in people if word[0] in WORDS["common_surnames"]})


def address_pieces(record: Record) -> list[Piece]:
    """The corpus's elements as LOC, PLT and INF, one piece an element."""
    texts = [record.text[span.start : span.end] for span in record.spans]
    labels = [ELEMENTS.get(span.label) for span in record.spans]
    for i, span in enumerate(record.spans):
        before = labels[i - 1] if i else None
        after = next(filter(None, labels[i + 1 :]), None)
        if span.label == "assist":  # 交叉口 belongs to its roads; 对面 after an estate is a detail
            labels[i] = "LOC" if before == "LOC" else "INF" if before else None
        elif not texts[i].strip("-_一"):  # the dashes of 3-2-501 are part of it, and those between divisions are not
            numbered = 0 < i < len(texts) - 1 and re.search(r"[\dA-Za-z幢栋楼元号]$", texts[i - 1])
            labels[i] = before if numbered and before == labels[i + 1] != "PLT" else None
        elif span.label == "redundant" and not re.search("电联|null", texts[i]):  # a part that is said twice
            is_division = after == "LOC" or re.search("[省市区县镇乡村道路街]$", texts[i])
            labels[i] = "LOC" if is_division else "INF" if re.search(r"\d", texts[i]) else None
    return list(zip(texts, labels, strict=True))


def assemble(pieces: Sequence[Piece]) -> Record:
    """Neighbouring pieces of an address that share a label are one span."""
    text, spans = "", list[Span]()
    for piece, label in pieces:
        if label and piece:
            append_span(spans, Span(len(text), len(text) + len(piece), label), joins={label} & {"LOC", "PLT", "INF"})
        text += piece
    return Record(text, spans)


class Inventor:
    def __init__(self, seed: int, given_names: Sequence[str]) -> None:
        self.rng, self.given_names = random.Random(seed), given_names

    def maybe(self, chance: float) -> bool:
        return self.rng.random() < chance

    def digits(self, count: int) -> str:
        return "".join(self.rng.choices("0123456789", k=count))

    def chatter(self) -> str:
        """Ordinary words and any symbols, since no list holds all that people write between the parts."""
        words = self.rng.choices(ordinary_words(), k=self.rng.choice([0, 1, 1, 2, 3]))
        if self.maybe(0.15):
            words = ["".join(self.rng.choices(string.ascii_lowercase, k=self.rng.randint(2, 7)))]
        elif self.maybe(0.1):
            words += [self.digits(self.rng.randint(1, 3)), self.rng.choice(WORDS["units"])]
        before, after = (
            "".join(self.rng.choices(self.rng.choice([" ，：", SYMBOLS]), k=self.rng.choice([0, 0, 1, 2])))
            for _ in "ba"
        )
        return before + "".join(words) + after

    def name(self) -> str:
        pick = self.rng.choice
        surname = pick(
            self.rng.choices(
                [WORDS["common_surnames"], WORDS["rarer_surnames"], WORDS["double_surnames"]], [70, 26, 4]
            )[0]
        )
        given = "".join(self.rng.choices(WORDS["given"], k=pick([1, 2, 2])))
        if self.maybe(0.5):
            given = pick(self.given_names)
        forms = {
            surname + given: 72,
            surname + pick(WORDS["titles"]): 12,
            surname + pick("@@*某X×") * len(given): 8,
            f"{surname}*{given[-1]}": 1,
            pick("小老阿") + surname[0]: 3,
            pick(WORDS["foreign"]): 2,
            surname + pick("一二三四五六七八九"): 2,
        }
        return self.rng.choices(list(forms), list(forms.values()))[0]

    def phone(self) -> str:
        pick, digits = self.rng.choice, self.digits
        a, b, c, dash = f"1{pick('3456789')}{digits(1)}", digits(4), digits(4), pick("- ")
        area, local = (
            pick([f"0{pick('12')}{digits(1)}", f"0{pick('3456789')}{digits(2)}"]),
            pick("2356788") + digits(pick([6, 7, 7])),
        )
        forms = {
            a + b + c: 55,
            f"{a}{pick('****xX') * 4}{c}": 12,
            dash.join([a, b, c]): 9,
            pick(["+86", "+86 ", "+86-", "86-", "(+86)", "0086"])
            + pick([a + b + c, a + b + c, dash.join([a, b, c])]): 5,
            area + pick(["-", "-", "-", " ", ""]) + local: 12,
            pick(["({}){}", "（{}）{}", "({}) {}"]).format(area, local): 2,
            local: 2,
            pick([f"{area}-{local}", a + b + c]) + pick("转-") + digits(pick([3, 4])): 2,
            f"400{dash}{digits(3)}{dash}{c}": 1,
        }
        return self.rng.choices(list(forms), list(forms.values()))[0]

    def address(self, pieces: list[Piece]) -> list[Piece]:
        """Sometimes spaced as shopping sites copy it, masked as in the paper, or cut down to its end."""
        if self.maybe(0.12) and len(pieces) > 3:
            pieces = pieces[self.rng.randrange(1, len(pieces) - 1) :]
        if self.maybe(0.06):
            pieces = [(re.sub(r"\d", "*", text) if label == "INF" else text, label) for text, label in pieces]
        if self.maybe(0.2):
            gap, spaced = self.rng.choice("    ，,/"), list[Piece]()
            for piece, following in zip(pieces, [*pieces[1:], ("", None)], strict=True):
                breaks = piece[1] and following[1] and (piece[1] != following[1] or piece[0][-1] in "省市区县镇道")
                spaced += [piece, (gap, None)] if breaks and self.maybe(0.75) else [piece]
            return spaced
        return pieces

    def delivery(self, address: list[Piece]) -> Record:
        pick, separator = self.rng.choice, self.rng.choice(WORDS["separators"])
        phones: list[Piece] = [(self.phone(), "TEL")]
        if self.maybe(0.1):
            phones += [(pick([separator, separator, "/", "或", "、", " 备用", "，"]), None), (self.phone(), "TEL")]
        name: list[Piece] = [
            (self.name(), "PER"),
            (pick(["收", "(收)", "（收）", " 收"]) if self.maybe(0.07) else "", None),
        ]
        parts = {"name": name, "phone": phones, "address": self.address(address)}
        order = [kind for kind in self.rng.sample(list(parts), 3) if self.maybe(0.97 if kind == "address" else 0.9)]
        heading = (
            pick(["{}：", "{}：", "{}:", "{}: ", "{} ", "{}", "【{}】", "[{}]", "{}是", "{}="])
            if self.maybe(0.35)
            else ""
        )
        fields: list[list[Piece]] = []
        for kind in order:
            field = parts[kind]
            if self.maybe(0.04) and kind != "address":
                brackets = pick(["（）", "()", "[]", "【】", "<>", '""', "“”"])
                field = [(brackets[0], None), *field, (brackets[1], None)]
            fields.append([(heading.format(pick(WORDS["headings"][kind])) if self.maybe(0.9) else "", None), *field])
        if self.maybe(0.06):
            other = pick(
                [
                    f"邮编：{self.digits(6)}",
                    f"邮编{self.digits(6)}",
                    f"订单号：{self.digits(pick([8, 12, 16]))}",
                    f"单号SF{self.digits(12)}",
                ]
            )
            fields.insert(self.rng.randrange(len(fields) + 1), [(other, None)])
        if self.maybe(0.12):
            fields.append([(pick(WORDS["remarks"]), None)])
        pieces: list[Piece] = [(pick(WORDS["openers"]) if self.maybe(0.1) else "", None)]
        joints = set()
        for number, field in enumerate(fields):
            joints.add(len(pieces))
            pieces += [((pick(WORDS["separators"]) if self.maybe(0.2) else separator) if number else "", None), *field]
        if self.maybe(0.4):
            joints.add(len(pieces))
            pieces = [
                (self.chatter(), None) if place in joints else piece
                for place, piece in enumerate([*pieces, ("", None)])
            ]
        pieces.append((pick("。.； \n！") if self.maybe(0.08) else "", None))
        if self.maybe(0.05):
            pieces = [(text.translate(FULL_WIDTH), label) for text, label in pieces]
        return assemble(pieces)

    def in_layout(self, layout: str, address: list[Piece]) -> Record:
        parts: dict[str, list[Piece]] = {
            "{name}": [(self.name(), "PER")],
            "{phone}": [(self.phone(), "TEL")],
            "{address}": address,
        }
        return assemble([piece for part in re.split(r"(\{\w+\})", layout) for piece in parts.get(part, [(part, None)])])

    def written(self, address: list[Piece]) -> Record:
        """In a written layout, half of the time with its stretches of fixed text drawn from several."""
        layout = self.rng.choice(layouts()[0])
        if self.maybe(0.5):
            parts = re.split(r"(\{\w+\})", layout)
            for place in range(0, len(parts), 2):
                other = re.split(r"\{\w+\}", self.rng.choice(layouts()[0]))
                parts[place] = self.rng.choice(other) if self.maybe(0.5) else parts[place]
            layout = "".join(parts)
        # Else any word that the layouts lack would be taken for a name.
        layout = re.sub("[一-龥]{2,3}", lambda m: self.rng.choice(rare_words()) if self.maybe(0.2) else m[0], layout)
        return self.in_layout(layout, self.address(address))

    def deliveries(self, addresses: Sequence[Record]) -> list[Record]:
        return [(self.written if self.maybe(0.5) else self.delivery)(address_pieces(record)) for record in addresses]
