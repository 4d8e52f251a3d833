"""A list of community names: cleaned, and matched against a text in one pass."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from ahocorasick_rs import AhoCorasick

from geocore.bootstrap.words import HAN, fold, load_divisions, load_words
from geocore.errors import InputError
from geocore.formats import Source, jsonl, table
from geocore.formats.columns import find_column
from geocore.records import Span
from geocore.tagging.aggregation import aggregate

COMMUNITY = "PLT"
LABELS = ("PER", "TEL", "LOC", COMMUNITY, "INF")
GAPS = {"LOC": 0, COMMUNITY: 2, "INF": 0}
LONGEST_NAME = 24
NAME_COLUMNS = ("name", "community", "estate", "text", "名称", "小区", "小区名", "小区名称", "楼盘", "楼盘名称", "社区")

NUMBER = "[0-9a-z*一二三四五六七八九十]{1,6}"
_KINDS = "小区|社区|公寓|大厦|大楼|中心|广场|别墅区?|新村|山庄|[花家][园苑]|家属[院楼区]|宿舍|新区|华庭|写字楼"
PHASE = f"(?:{NUMBER}|[东南西北中](?:{NUMBER})?)(?:区|期|号?[苑园院]|组团)"
_BETWEEN_TWO = re.compile("[和与及或到至往旁近边内面的0-9]|隔壁|斜对")
# 和家园 goes on as 和家园御园 or 和家园二期, and is still one community.
_SEQUEL = re.compile(
    rf"(?:{PHASE}|(?:(?![路街道号]|{_BETWEEN_TWO.pattern}){HAN}){{0,3}}?"
    rf"(?:{_KINDS}|[苑园庭轩阁坊府湾郡]|居(?![委民]))){{0,3}}"
)
_BLOCK = re.compile(rf"{NUMBER}(?:[幢栋座]|号楼|单元|-)")
_GOES_ON_AS_A_ROAD = re.compile("[东南西北中新环商]{0,2}(?:大?[道街](?!区)|路(?![口边])|[巷弄镇乡])")
_ROAD = re.compile(r"(?:[路街道巷弄]|胡同)(?:[东南西北中]段?)?(?:[\d-]+[号弄]?)?$")
_TOWNSHIP = re.compile("(?:(?<![小古])镇|(?<![水之故家梦])乡|街道(?:办|办事处)?)$")
_REMARK = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|【[^【】]*】")
_NOT_A_NAME = re.compile(r"^\d+[.、)] *(?=\D)|^\W+|\W+$")


class Flaw(StrEnum):
    """Why a listed name does not fire."""

    DUPLICATE = "duplicate"
    NOT_A_NAME = "not a name"
    ROAD = "road"
    DIVISION = "division"
    COMMON_WORD = "common word"


def tidy(name: str) -> str:
    """Folded, and without a list's numbering and remarks: 明珠公寓（西湖） is written 明珠公寓 in an address."""
    return "".join(_NOT_A_NAME.sub("", _REMARK.sub("", fold(name)).strip()).split())


def flaw_of(name: str) -> Flaw | None:
    """`name` is tidy."""
    if not 1 < len(name) <= LONGEST_NAME or not any(map(str.isalpha, name)) or _BLOCK.fullmatch(name):
        return Flaw.NOT_A_NAME
    if name in load_divisions().full or _TOWNSHIP.search(name):
        return Flaw.DIVISION
    if _ROAD.search(name):
        return Flaw.ROAD
    if name in load_words().common or _is_generic(name):
        return Flaw.COMMON_WORD
    return None


def _is_generic(word: str) -> bool:
    return bool(re.fullmatch(f"{_KINDS}|{PHASE}", word))


@dataclass(frozen=True)
class Dictionary:
    names: list[str]  # tidy, in the order given
    left_out: list[tuple[str, Flaw]]  # as they were written

    @classmethod
    def of(cls, written: Iterable[str]) -> "Dictionary":
        names, left_out, seen = [], [], set()
        for entry in written:
            name = tidy(entry)
            if flaw := flaw_of(name) or (Flaw.DUPLICATE if name in seen else None):
                left_out.append((entry, flaw))
            else:
                names.append(name)
            seen.add(name)
        return cls(names, left_out)

    def find(self, plain: str) -> list[Span]:
        """The communities in a folded text. Matches merge as AGG merges them: 绿地 and 新区 give 绿地首府新区."""
        matches = [
            Span(start, end, COMMUNITY)
            for _, start, end in self._automaton.find_matches_as_indexes(plain, overlapping=True)
            if not _GOES_ON_AS_A_ROAD.match(plain, end)
        ]
        if len(matches) < 2:  # nearly all texts
            return list(self._extended(plain, matches, matches)) if matches else []
        joints = [Span(*joint.span(), "") for joint in _BETWEEN_TWO.finditer(plain)]
        whole = [span for span in aggregate(plain, matches + joints, GAPS) if span.label]
        return aggregate(plain, list(self._extended(plain, whole, matches)), {COMMUNITY: 0})

    def _extended(self, plain: str, whole: list[Span], matches: list[Span]) -> Iterator[Span]:
        for start, end, *_ in whole:
            parts = [plain[match.start : match.end] for match in matches if start <= match.start < end]
            longer = _SEQUEL.match(plain, end).end()  # type: ignore[union-attr]  # it matches nothing, too
            if _GOES_ON_AS_A_ROAD.match(plain, longer):
                longer = end
            if all(part in self._common_words for part in parts):
                if _is_generic(parts[0]) or not _is_generic(parts[-1]):
                    continue  # 绿地 and 新区 make a name, which 中心 and 广场 do not, nor 学校 and 门口
            elif plain[start:end] in load_divisions().stems and longer == end and not _BLOCK.match(plain, end):
                continue  # 桃花源 is a township too, so only what follows can say that it is the estate
            yield Span(start, longer, COMMUNITY)

    @cached_property
    def _common_words(self) -> frozenset[str]:
        """These fire only as parts of a longer name."""
        return frozenset(tidy(entry) for entry, flaw in self.left_out if flaw == Flaw.COMMON_WORD)

    @cached_property
    def _automaton(self) -> AhoCorasick:
        undotted = (re.sub(r"\W", "", name) for name in self.names)  # 凯恩·西湖金座 is mostly typed without its dot
        return AhoCorasick(list({*self.names, *undotted, *self._common_words}))


def read_names(source: Source | str | Path, column: str | None = None) -> list[str]:
    """A name a line, or a column of a table. A table of one column needs no header."""
    source = source if isinstance(source, Source) else Source.open(source)
    if source.extension in table.EXTENSIONS:
        read = table.read_table(source, [column] if column else NAME_COLUMNS)
        chosen = _name_column(read.header or [""], column, source.name)
        cells = [chosen] * (len(read.header) == 1 and not column) + [row[chosen] for row in read.rows]
    elif source.extension == ".jsonl":
        cells = [row[_name_column(list(row), column, origin)] for origin, row in jsonl.read_rows(source)]
    elif source.extension in (".txt", ""):
        cells = [line.strip().partition("\t")[0] for line in source.lines()]  # as pasted from a spreadsheet
    else:
        raise InputError(f"{source.name}: a dictionary's name must end in .txt, .jsonl, {', '.join(table.EXTENSIONS)}.")
    names = [name for cell in cells if (name := str(cell or "").strip())]
    if not (names := names[1:] if names and names[0].casefold() in NAME_COLUMNS else names):
        raise InputError(f"{source.name}: there are no names in it. Give one name a line.")
    return names


def _name_column(header: Sequence[str], column: str | None, origin: str) -> str:
    chosen = column or next((title for title in header if title.casefold() in NAME_COLUMNS), None)
    if not chosen and len(header) != 1:
        raise InputError(f"{origin}: choose the names with --name-column. The columns are: {', '.join(header)}.")
    return find_column(chosen or header[0], header, origin)
