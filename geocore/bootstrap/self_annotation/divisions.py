"""The resolver's gazetteer as a hierarchy, with the villages that users have added to it."""

from geocore.bootstrap.self_annotation.hierarchy import Form, Hierarchy, Place, Reading
from geocore.places.gazetteer import Gazetteer, load_language
from geocore.places.naming import Kind, Level, Name

# What a place of each level was called before it was promoted, beyond the changes that the gazetteer lists.
OTHER_SUFFIXES = {
    Level.CITY: ("市", "地区", "州"),
    Level.DISTRICT: ("市", "县", "区"),
    Level.TOWNSHIP: ("镇", "乡", "街道", "办事处"),
}
# No address has these as words, so the resolver trusts them, but writing about places does.
PROSE_WORDS = frozenset("东至 北流 淡水 融水 日照 临海 海盐 盐田 盐池 河源 河间 湖口 山南 山阴 山阳 大城".split())


def from_gazetteer(gazetteer: Gazetteer) -> Hierarchy:
    hierarchy, places = Hierarchy(), _places(gazetteer)
    taken = {name.stem + name.suffix for name in gazetteer.names() if name.level < Level.TOWNSHIP}
    for name in gazetteer.names():
        place = places.get(name.code)
        if place is None:
            continue
        if name.kind not in (Kind.ZONE, Kind.SITE):
            _add(hierarchy, place, name, taken)
        elif place.level == "township" and name.stem.endswith(("村", "社区")):
            hierarchy.child(place, "village", name.stem)
    return hierarchy


def _places(gazetteer: Gazetteer) -> dict[str, Place]:
    """Only China's, by code. A municipality is a city, as in the resolver's columns."""
    places: dict[str, Place] = {}
    rows = [row for row, abroad in zip(gazetteer.rows(), gazetteer.abroad.tolist(), strict=False) if not abroad]
    for row in sorted(rows, key=lambda row: row.level):
        level = Level.CITY if row.level == Level.PROVINCE and row.name.endswith("市") else Level(row.level)
        former = row.former_city if row.level == Level.DISTRICT else row.former_district
        places[row.code] = Place(
            row.code, level.name.lower(), places.get(row.parent), (places[former],) if former else ()
        )
    return places


def _add(hierarchy: Hierarchy, place: Place, name: Name, taken: set[str]) -> None:
    if len(name.stem + name.suffix) < 2:
        return
    familiarity, is_township = load_language().familiar.get(name.stem), name.level == Level.TOWNSHIP
    is_word = familiarity in ("ordinary", "vague") or name.stem in PROSE_WORDS
    form = Form.FULL if name.kind == Kind.OFFICIAL else Form.VARIANT
    is_nickname = name.kind == Kind.ALIAS and not name.suffix
    doubtful = familiarity == "vague" or is_nickname or (is_township and is_word)
    hierarchy.readings[name.stem + name.suffix].append(Reading(place, form, doubtful))
    if name.suffix:
        is_weak = is_township or is_word or (name.level == Level.DISTRICT and bool(familiarity))
        hierarchy.readings[name.stem].append(Reading(place, Form.SHORT, is_weak))
        for suffix in OTHER_SUFFIXES.get(Level(name.level), ()):
            if suffix != name.suffix and name.stem + suffix not in taken:
                reading = Reading(place, Form.VARIANT, is_township or is_word or suffix in ("地区", "区"))
                hierarchy.readings[name.stem + suffix].append(reading)
