"""More training records out of those at hand, with their labels still right (Ling, Xu and Wang, 2023, section 3.3)."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

from geocore.bootstrap.words import load_words
from geocore.places.gazetteer import load_language
from geocore.records import Record, Span, append_span
from geocore.tagging.aggregation import is_separator

# The labels of `delivery` and of `address`. Records with other labels get only the separators and the typos.
ROLES = {
    **dict.fromkeys(("PLT", "poi", "subpoi"), "community"),
    **dict.fromkeys(("road", "roadno", "subroad", "subroadno"), "road"),
    **dict.fromkeys(("INF", "houseno", "cellno", "floorno", "roomno"), "detail"),
    **dict.fromkeys(("PER", "TEL"), "contact"),
}
NAMED_IN_DICTIONARIES = ("PLT", "poi")
SEPARATORS = ("", " ", " ", "，", ",", "~", "/", "；", "\n")
SWAP, REORDER, LEAVE_OUT, RESEPARATE, TYPO = 0.5, 0.15, 0.2, 0.2, 0.03
_DIVISIONS_THEN_ROAD = re.compile(r"(.*(?:[省市区县镇乡]|街道))(.{2,}[路街道巷弄].*)")
_EVERYDAY_COUNT = 300


class _Piece(NamedTuple):
    text: str
    label: str | None
    role: str | None = None


def expand(records: Sequence[Record], copies: int, seed: int, names: Sequence[str] = ()) -> list[Record]:
    """Up to `copies` new records for each, unlike any other. `names` are more communities to swap in.

    A record with relations is passed over, since they would not survive a swap.
    """
    rng, originals = random.Random(seed), [_pieces(record) for record in records if not record.relations]
    stock = defaultdict(list)
    for piece in (piece for pieces in originals for piece in pieces if piece.role in ("community", "road")):
        stock[piece[1:]].append(piece.text)
    for label in NAMED_IN_DICTIONARIES:
        if known := stock.get((label, "community")):
            known += rng.sample(names, min(len(names), len(known)))
    made, seen = [], {record.text for record in records}
    for pieces in originals * copies:
        pieces = [
            piece._replace(text=rng.choice(stock[piece[1:]])) if piece[1:] in stock and rng.random() < SWAP else piece
            for piece in pieces
        ]
        for change, chance in (_reordered, REORDER), (_shortened, LEAVE_OUT), (_reseparated, RESEPARATE):
            # Two spans of a label that come to touch would have been labelled as one.
            if rng.random() < chance and _touching(changed := change(pieces, rng)) <= _touching(pieces):
                pieces = changed
        record = mistype(_assemble(pieces), TYPO, rng)
        if record.text and record.text not in seen:
            seen.add(record.text)
            made.append(record)
    return made


def mistype(record: Record, share: float, rng: random.Random) -> Record:
    """About `share` of the Chinese characters replaced by ones that sound or look like them."""
    slips = _slips()
    typed = (rng.choices(*slips[c])[0] if c in slips and rng.random() < share else c for c in record.text)
    return Record("".join(typed), record.spans)


@cache
def _slips() -> dict[str, tuple[list[str], list[float]]]:
    """The gazetteer's confusions, both ways round. An input method offers the commoner characters first."""
    uses, alike = load_words().characters, defaultdict(set)
    for right, wrongs in load_language().confusions.items():
        for wrong in wrongs:
            alike[right].add(wrong)
            alike[wrong].add(right)
    everyday = {right: sorted(c for c in wrongs if uses[c] >= _EVERYDAY_COUNT) for right, wrongs in alike.items()}
    return {right: (wrongs, [uses[c] ** 0.5 for c in wrongs]) for right, wrongs in everyday.items() if wrongs}


def _pieces(record: Record) -> list[_Piece]:
    """A LOC is taken apart into its divisions and its road, which `_assemble` joins again."""
    pieces, read = [], 0
    for start, end, label in sorted(span.key for span in record.spans):
        pieces.append(_Piece(record.text[read:start], None))
        if label == "LOC" and (parts := _DIVISIONS_THEN_ROAD.fullmatch(record.text, start, end)):
            pieces += [_Piece(parts[1], label), _Piece(parts[2], label, "road")]
        else:
            pieces.append(_Piece(record.text[start:end], label, ROLES.get(label)))
        read = end
    return [piece for piece in (*pieces, _Piece(record.text[read:], None)) if piece.text]


def _assemble(pieces: Sequence[_Piece]) -> Record:
    text, spans = "", list[Span]()
    for piece, label, role in pieces:
        if label:
            # In `delivery` a road is one span with the divisions before it, whatever used to lie between.
            joins = [label] if (label, role) == ("LOC", "road") else []
            append_span(spans, Span(len(text), len(text) + len(piece), label), joins)
        text += piece
    return Record(text, spans)


def _reordered(pieces: list[_Piece], rng: random.Random) -> list[_Piece]:
    """A road changes places with a community, or else a name with a phone. What lies between them stays."""
    units = [list(unit) for _, unit in groupby(pieces, lambda piece: piece.role and (piece.role, piece.label == "PER"))]
    roads, communities, contacts = (
        [place for place, unit in enumerate(units) if unit[0].role == role] for role in ("road", "community", "contact")
    )
    pairs = [(roads[-1], communities[0])] if roads and communities else []
    pairs += [(contacts[0], contacts[-1])] if len(contacts) > 1 and not any(map(_is_wording, pieces)) else []
    if pairs:
        first, second = rng.choice(pairs)
        units[first], units[second] = units[second], units[first]
    return [piece for unit in units for piece in unit]


def _shortened(pieces: list[_Piece], rng: random.Random) -> list[_Piece]:
    """A dictionary keeps only the records with a community, yet a third of real ones have none."""
    missing = rng.choice([["community"], ["community"], ["detail"], ["community", "detail"], ["road"]])
    rest = [piece for piece in pieces if piece.role not in missing]
    return rest if any(piece.label for piece in rest) else pieces


def _reseparated(pieces: list[_Piece], rng: random.Random) -> list[_Piece]:
    """One separator between all neighbours of different labels. Numbers are never run together."""
    separator, changed = rng.choice(SEPARATORS), list[_Piece]()
    for piece in pieces:
        kept = changed[:-1] if changed and not changed[-1].label and not _is_wording(changed[-1]) else changed
        if piece.label and kept and kept[-1].label not in (None, piece.label):
            are_numbers = kept[-1].text[-1].isdigit() and piece.text[0].isdigit()
            changed = [*kept, _Piece(separator or " " * are_numbers, None)]
        changed.append(piece)
    return changed


def _touching(pieces: Sequence[_Piece]) -> int:
    return sum(left[1:3] == (right.start, right.label) for left, right in pairwise(_assemble(pieces).spans))


def _is_wording(piece: _Piece) -> bool:
    return not piece.label and not all(map(is_separator, piece.text))
