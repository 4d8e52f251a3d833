"""Pictures of a record: a sentence with its arrows as SVG, and its places as a graph in DOT."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from html import escape
from itertools import accumulate
from unicodedata import east_asian_width

from geocore.records import Record, Relation
from geocore.relations.types import FAMILY_OF, SYMMETRIC

FILLS = ("#cfe3fb", "#cdeccf", "#fde0b8", "#e6d5f7", "#fbd0d5", "#c8eded", "#f3efb4", "#dfe3e8")
INKS = {"topological": "#33475b", "directional": "#0b5cad", "distance": "#a34a00"}
LETTER, STOREY, MARGIN = 18, 22, 10  # pixels
FONT = "system-ui, 'Noto Sans CJK SC', sans-serif"

Caption = Callable[[Relation], str]


def arrows_svg(sentence: Record, fills: Mapping[str, str], caption: Caption) -> str:
    """Each arrow runs from head to tail, above the shorter ones that it passes."""
    widths = (LETTER if east_asian_width(character) in "WFA" else LETTER * 0.6 for character in sentence.text)
    edges = list(accumulate(widths, initial=float(MARGIN)))
    pairs = _by_pair(sentence.relations, lambda relation: relation[:2])
    feet = _feet(sentence, list(pairs), edges)
    storeys: dict[tuple[int, int], int] = {}
    taken: list[tuple[float, float, int]] = []
    for pair in sorted(pairs, key=lambda pair: abs(feet[pair][0] - feet[pair][1])):
        middle, words = sum(feet[pair]) / 2, 4 * len(_words(pairs[pair], caption).encode())
        left, right = min(*feet[pair], middle - words), max(*feet[pair], middle + words)
        storeys[pair] = 1 + max((storey for a, b, storey in taken if a < right and left < b), default=0)
        taken.append((left, right, storeys[pair]))
    top = STOREY * max(storeys.values(), default=0) + 2 * MARGIN
    shapes = []
    for start, end, label, *_ in sentence.spans:
        shapes += [
            f'<rect x="{edges[start] + 0.5}" y="{top}" width="{edges[end] - edges[start] - 1}" height="26" rx="4" '
            f'fill="{fills[label]}"/>',
            _text((edges[start] + edges[end]) / 2, top + 38, label, 9, "#5d6b79"),
        ]
    shapes += [
        _text((edges[at] + edges[at + 1]) / 2, top + 19, character, LETTER - 1, "#1f2933")
        for at, character in enumerate(sentence.text)
    ]
    for pair, relations in pairs.items():
        (start_x, end_x), height, ink = feet[pair], top - STOREY * storeys[pair], _ink(relations)
        shapes.append(f'<path d="M{start_x} {top}V{height}H{end_x}V{top}" fill="none" stroke="{ink}"/>')
        if not all(relation.label in SYMMETRIC for relation in relations):
            shapes.append(f'<path d="M{end_x} {top}l-4 -8h8z" fill="{ink}"/>')
        shapes.append(_text((start_x + end_x) / 2, height - 4, _words(relations, caption), 12, ink))
    size = f'width="{max([edges[-1], *(right for _, right, _ in taken)]) + MARGIN:.0f}" height="{top + 46}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="{FONT}" text-anchor="middle">'
    return f'{opening}<rect width="100%" height="100%" fill="white"/>{"".join(shapes)}</svg>'


def graph_dot(record: Record, fills: Mapping[str, str], caption: Caption, most_edges: int) -> str:
    """A node for each name that is in a relation."""
    names = [record.text[span.start : span.end] for span in record.spans]
    labels = {name: span.label for name, span in zip(names, record.spans, strict=True)}
    pairs = list(_by_pair(record.relations, lambda link: (names[link.head], names[link.tail])).items())[:most_edges]
    lines = [
        f'{_quoted(name)} [fillcolor="{fills[labels[name]]}"]'
        for name in dict.fromkeys(name for pair, _ in pairs for name in pair)
    ]
    for (head, tail), relations in pairs:
        direction = "none" if all(relation.label in SYMMETRIC for relation in relations) else "forward"
        style = f'dir={direction} color="{_ink(relations)}" fontcolor="{_ink(relations)}"'
        lines.append(f"{_quoted(head)} -> {_quoted(tail)} [label={_quoted(_words(relations, caption))} {style}]")
    settings = (
        'rankdir=LR; nodesep=0.15; pad=0.1; bgcolor=white; edge [fontsize=10 fontname="sans-serif" arrowsize=0.6]; '
        'node [shape=box style="filled,rounded" penwidth=0 height=0.3 fontsize=12 fontname="sans-serif"]'
    )
    return f"digraph {{ {'; '.join([settings, *lines])} }}"


def _by_pair(relations: list[Relation], ends: Callable[[Relation], tuple]) -> dict[tuple, list[Relation]]:
    """A symmetric type shares the arrow of its pair's other types, whichever way that points."""
    pairs: dict[tuple, list[Relation]] = defaultdict(list)
    for relation in sorted(relations, key=lambda relation: relation.label in SYMMETRIC):
        pair = ends(relation)
        pairs[pair[::-1] if relation.label in SYMMETRIC and pair[::-1] in pairs else pair].append(relation)
    return pairs


def _feet(sentence: Record, pairs: list[tuple[int, int]], edges: list[float]) -> dict[tuple[int, int], list[float]]:
    """Where each arrow's head and tail stand: spread along their spans, so that nested arrows do not cross."""
    feet = {pair: [0.0, 0.0] for pair in pairs}
    for number, span in enumerate(sentence.spans):
        own = [(pair, side) for pair in pairs for side in (0, 1) if pair[side] == number]
        own.sort(key=lambda foot: (foot[0][1 - foot[1]] > number, -foot[0][1 - foot[1]]))
        step = (edges[span.end] - edges[span.start]) / (len(own) + 1)
        for place, (pair, side) in enumerate(own, 1):
            feet[pair][side] = round(edges[span.start] + step * place, 1)
    return feet


def _words(relations: list[Relation], caption: Caption) -> str:
    return ", ".join(dict.fromkeys(map(caption, relations)))


def _ink(relations: list[Relation]) -> str:
    families = {FAMILY_OF.get(relation.label) for relation in relations}
    return next((INKS[family] for family in reversed(INKS) if family in families), INKS["topological"])


def _text(x: float, y: float, text: str, size: int, ink: str) -> str:
    shown = escape("".join(filter(str.isprintable, text)))  # XML has no way to write a control character
    return f'<text x="{x:.1f}" y="{y}" font-size="{size}" fill="{ink}">{shown}</text>'


def _quoted(text: str) -> str:
    """Graphviz reads backslashes and HTML entities even between quotes."""
    plain = escape("".join(filter(str.isprintable, text)), quote=False)
    return '"' + plain.replace("\\", "\\\\").replace('"', '\\"') + '"'
