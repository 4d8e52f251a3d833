"""A character and its tag a line, with an empty line between records: BIO, BIOS, BIOES and BMES."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import BinaryIO

from geocore.errors import InputError
from geocore.formats.source import Source
from geocore.records import Record, Span
from geocore.tagging.schemes import SCHEMES, spans_to_tags, tags_to_spans

EXTENSIONS = {f".{scheme}": scheme for scheme in SCHEMES} | {".conll": "bio"}
_TAG = r"(O|[BIMES][-_].+)"
_TABBED, _SPACED = re.compile(rf"(.+?)\t(?:.*\t)?{_TAG}", re.I), re.compile(rf"(\S+|\s) +(?:\S+ +)*?{_TAG}", re.I)
_ESCAPE = re.compile(r"<U\+([0-9A-F]{4})>")


def read(source: Source, columns: Sequence[str]) -> Iterator[Record]:
    """Reads any of the schemes, whatever the extension. A line's token may be a whole word."""
    tokens: list[str] = []
    tags: list[str] = []
    for number, line in enumerate(chain(source.each_line(), [""]), 1):
        if line.strip() and not line.startswith("-DOCSTART-"):
            match = (_TABBED if "\t" in line else _SPACED).fullmatch(line.rstrip())
            if not match:
                raise InputError(f"{source.at(number)}: expected a character and its tag, such as '杭 B-LOC'.")
            escaped = _ESCAPE.fullmatch(match[1])
            tokens.append(chr(int(escaped[1], 16)) if escaped else match[1])
            tags.append("O" if len(match[2]) == 1 else f"{match[2][0].upper()}-{match[2][2:]}")
        elif tokens:
            starts = [0]
            for token in tokens:
                starts.append(starts[-1] + len(token))
            spans = [Span(starts[span.start], starts[span.end], span.label) for span in tags_to_spans(tags)]
            yield Record("".join(tokens), spans, origin=source.at(number - len(tokens)))
            tokens, tags = [], []


def write(records: Iterable[Record], file: BinaryIO, scheme: str) -> None:
    for record in records:
        record.check_no_overlap()
        if record.relations:
            raise InputError(f"{record.origin}: tags cannot hold this record's relations. Write .jsonl or .json.")
        # Spaces are spelled out, since most readers of this format split lines at them.
        tokens = (f"<U+{ord(c):04X}>" if c.isspace() or c == "\ufeff" else c for c in record.text)
        lines = map("{}\t{}\n".format, tokens, spans_to_tags(len(record.text), record.spans, scheme))
        file.write(f"{''.join(lines)}\n".encode())
