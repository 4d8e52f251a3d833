"""Other gazetteers as a hierarchy: a GeoNames dump, a table, or the infoboxes of a MediaWiki export."""

import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter

from geocore.bootstrap.self_annotation.hierarchy import Form, Hierarchy, Place
from geocore.errors import InputError
from geocore.formats import Source
from geocore.formats.columns import fold
from geocore.formats.limits import check_size
from geocore.formats.mediawiki import read_articles
from geocore.formats.table import EXTENSIONS, Table, read_table
from geocore.places.additions import tidy

GEONAMES_FIELDS = 19
DIVISIONS = ("ADM1", "ADM2", "ADM3", "ADM4")
GONE = ("PPLH", "PPLCH", "PPLQ", "PPLW")  # historical, abandoned or destroyed

COLUMNS = {
    "name": ("name", "名称", "地名"),
    "parent": ("parent", "parent_id", "parent_code", "上级", "上级代码"),
    "id": ("id", "code", "代码"),
    "level": ("level", "级别"),
    "aliases": ("aliases", "别名"),
}
LEVEL_COLUMNS = {
    "province": "省 省份",
    "city": "市 城市 地市",
    "district": "区 县 区县",
    "township": "乡镇 街道 乡镇街道",
    "village": "村 社区 村社区",
}
LEVELS = {word: level for level, words in LEVEL_COLUMNS.items() for word in (level, *words.split())}


def read_hierarchy(source: Source) -> Hierarchy:
    readers = {
        ".txt": _geonames,
        ".zip": _geonames,
        ".xml": _infoboxes,
        **dict.fromkeys(EXTENSIONS, _table),
    }
    if source.extension not in readers:
        raise InputError(f"{source.name}: a gazetteer's name must end in one of {', '.join(readers)}.")
    hierarchy = Hierarchy()
    readers[source.extension](source, hierarchy)
    if not any(reading.place.parent for readings in hierarchy.readings.values() for reading in readings):
        raise InputError(
            f"{source.name}: no place in it lies under another. Give a country's GeoNames dump, such as DE.zip, a "
            "table with the columns name and parent, or an export of articles whose infoboxes name their divisions."
        )
    return hierarchy


def _geonames(source: Source, hierarchy: Hierarchy) -> None:
    """A feature lies in the lowest division whose admin codes begin its own. Germany's admin2 is often empty."""
    divisions: dict[tuple[str, ...], Place] = {}
    for depth, codes, key, name, others in sorted(_features(source), key=lambda feature: feature[0]):
        parent = next(filter(None, (divisions.get(codes[:size]) for size in range(depth, 1, -1))), None)
        place = Place(key, (*DIVISIONS, "PPL")[depth - 1], parent)
        if depth <= len(DIVISIONS) and codes[depth]:
            divisions.setdefault(codes[: depth + 1], place)
        hierarchy.name(place, name)
        for other in others.split(","):
            if other != name and not other.isupper() and not other.islower():  # airport codes and transliterations
                hierarchy.name(place, other, Form.VARIANT)


def _features(source: Source) -> Iterator[tuple[int, tuple[str, ...], str, str, str]]:
    """Divisions and populated places: the depth from 1, the country and admin codes, the id, and the names."""
    source = _unzipped(source) if source.extension == ".zip" else source
    for number, line in enumerate(source.each_line(), 1):
        if not line.strip() or line.startswith("#"):
            continue
        fields = line.split("\t")
        if len(fields) != GEONAMES_FIELDS:
            raise InputError(
                f"{source.at(number)}: there are {len(fields)} fields, and a GeoNames dump has {GEONAMES_FIELDS} with "
                "tabs between. Give a country's file, such as DE.txt. A table of your own must be .csv, .tsv or .xlsx."
            )
        key, name, _, others, _, _, feature_class, feature, country = fields[:9]
        if feature in DIVISIONS or (feature_class == "P" and feature not in GONE):
            depth = DIVISIONS.index(feature) + 1 if feature in DIVISIONS else len(DIVISIONS) + 1
            yield depth, (country, *("" if code == "00" else code for code in fields[10:14])), key, name, others


def _unzipped(source: Source) -> Source:
    try:
        with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
            (name,) = (name for name in archive.namelist() if re.fullmatch(r"(?!readme)[^/]+\.txt", name, re.I))
            check_size(archive.getinfo(name).file_size, f"{source.name}: unpacked, {name}")
            return Source(f"{source.name}, {name}", archive.read(name))
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, ValueError, RuntimeError) as error:
        raise InputError(f"{source.name}: this is not a zip of one GeoNames dump. Give the .txt inside it.") from error


def _table(source: Source, hierarchy: Hierarchy) -> None:
    """A row a place, with its parent; or a column a level, from the highest."""
    table = read_table(source, [*COLUMNS["name"], *COLUMNS["parent"], *LEVELS])
    roles = {role: column for role, names in COLUMNS.items() for column in table.header if fold(column) in names}
    if "name" in roles and "parent" in roles:
        return _parents(source, table, roles, hierarchy)
    if "name" in roles:
        raise InputError(f"{source.name}: there is no column parent. The columns are: {', '.join(table.header)}.")
    levels = [column for column in table.header if any(_is_name(row[column]) for row in table.rows)]
    known = {LEVELS[fold(column)]: column for column in levels if fold(column) in LEVELS}
    if 1 < len(known) < len(levels):
        others = ", ".join(column for column in levels if column not in known.values())
        raise InputError(
            f"{source.name}: {others} may be a level of places, or only remarks. "
            f"Remove it, or name it as one of: {', '.join(LEVEL_COLUMNS)}."
        )
    if len(known) == len(levels):
        levels = [known[level] for level in LEVEL_COLUMNS if level in known]
    names = [""] * len(levels)
    for row in table.rows:
        cells = [tidy(row[column]) for column in levels]
        first = next((number for number, cell in enumerate(cells) if cell), 0)
        names[first:] = cells[first:]  # merged cells leave those to the left empty
        place = None
        for column, name in zip(levels, names, strict=True):
            if name:
                place = hierarchy.child(place, LEVELS.get(fold(column), fold(column)), name)


def _parents(source: Source, table: Table, roles: Mapping[str, str], hierarchy: Hierarchy) -> None:
    rows = {
        line: defaultdict(str, {role: tidy(row[column]) for role, column in roles.items()})
        for line, row in zip(table.lines, table.rows, strict=True)
    }
    lines_of = defaultdict(list)
    for line, row in rows.items():
        if not row["name"]:
            raise InputError(f"{source.at(line)}: the name is empty. Fill it in, or remove the row.")
        for key in {row["id"], row["name"]} - {""}:
            lines_of[key].append(line)
    parents = {}
    for line, row in rows.items():
        parents[line] = [other for other in lines_of.get(row["parent"], ()) if other != line]
        if row["parent"] not in ("", "0") and len(parents[line]) != 1:
            problem = (
                "is on several rows. Add a column id, and give the parent's" if parents[line] else "has no row. Add it"
            )
            raise InputError(f"{source.at(line)}: the parent {row['parent']!r} {problem}.")
    try:
        order = list(TopologicalSorter(parents).static_order())
    except CycleError as error:
        line = min(error.args[1])
        raise InputError(f"{source.at(line)}: {rows[line]['name']} lies under itself. Fix its parents.") from error
    places: dict[int, Place] = {}
    for line in order:
        row, parent = rows[line], next((places[above] for above in parents[line]), None)
        level = LEVELS.get(fold(row["level"]), row["level"]) or f"level{len(parent.within) + 2 if parent else 1}"
        places[line] = hierarchy.child(parent, level, row["name"], row["id"])
        for alias in filter(None, map(str.strip, re.split("[|;,、]", row["aliases"]))):
            hierarchy.name(places[line], alias, Form.VARIANT)


def _is_name(cell: object) -> bool:
    return any(map(str.isalpha, str(cell)))


def _infoboxes(source: Source, hierarchy: Hierarchy) -> None:
    """The German Wikipedia's boxes for municipalities and their parts, and the English one's for settlements."""
    municipalities: dict[str, Place] = {}
    suburbs = []
    for article in read_articles(source):
        box, name = article.infobox, re.sub(r" \(.*\)$", "", article.title)
        if "gemeindename" in box:
            suburbs.append((box["gemeindename"], name))
        elif chain := _divisions(box):
            place = None
            for level, division in chain:
                place = hierarchy.child(place, level, division)
            municipalities[article.title] = hierarchy.child(place, _level(box.get("settlement_type")), name)
    for municipality, name in suburbs:
        parent = municipalities.get(municipality) or hierarchy.child(None, "municipality", municipality)
        hierarchy.child(parent, "suburb", name)


def _divisions(box: Mapping[str, str]) -> list[tuple[str, str]]:
    """From the highest, each with its level."""
    region, county = box.get("regierungsbezirk"), box.get("landkreis") or box.get("kreis")
    german = [
        ("state", box.get("bundesland")),
        ("region", region and f"Regierungsbezirk {region}"),
        ("county", county and (county if "kreis" in county.lower() else f"Landkreis {county}")),
    ]
    english = [(_level(box.get(f"subdivision_type{n}")), box.get(f"subdivision_name{n}")) for n in range(1, 7)]
    return [(level, name) for level, name in german + english if name]


def _level(written: str | None) -> str:
    return written.casefold() if written else "municipality"
