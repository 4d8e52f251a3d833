"""The user's table of real points. A site takes one only if its name matches and it lies in the site's division."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import dist
from typing import NamedTuple

from geocore.errors import InputError
from geocore.formats import Source
from geocore.formats.columns import fold
from geocore.formats.table import read_table
from geocore.places.boundaries import load_boundaries
from geocore.places.coordinates import Datum, read_lon_lat, to_wgs84
from geocore.places.gazetteer import Unit
from geocore.places.naming import Level
from geocore.places.resolver import load_resolver
from geocore.sites.divisions import city_of, holds
from geocore.sites.identity import is_common, name_key

SAME_PLACE_DEGREES = 0.003  # about 300 m: two gates of one estate
_COLUMNS = (
    ("name", "poi_name", "site", "名称", "地点", "场所", "地点名称", "小区"),
    ("lon", "lng", "longitude", "经度"),
    ("lat", "latitude", "纬度"),
)


class Point(NamedTuple):
    """In WGS 84."""

    name: str
    lon: float
    lat: float


def read_points(source: Source, datum: Datum) -> tuple[list[Point], list[str]]:
    """The points, and a message for each row that has none."""
    table = read_table(source, [name for names in _COLUMNS for name in names])
    header = {fold(column): column for column in table.header}
    columns = [next((header[name] for name in names if name in header), "") for names in _COLUMNS]
    if not all(columns):
        raise InputError(
            f"{source.name}: a table of points needs the columns name, lon and lat. It has: {', '.join(table.header)}."
        )
    points, problems = [], []
    for line, row in zip(table.lines, table.rows, strict=True):
        name, *written = (str(row[column]).strip() for column in columns)
        if name and (position := read_lon_lat(*written)):
            points.append(Point(name, *to_wgs84(*position, datum)))
        else:
            problems.append(
                f"{source.at(line)}: {name} ({', '.join(written)}) "
                "is not a name with a longitude and latitude in China, so it is left out."
            )
    if not points:
        raise InputError(f"{source.name}: no row has a name with a longitude and latitude in China. Check the columns.")
    return points, problems


class PointIndex:
    def __init__(self, points: Sequence[Point]) -> None:
        self._named: dict[str, list[tuple[Point, Unit | None]]] = defaultdict(list)
        for point, found in zip(points, load_resolver().resolve([point.name for point in points]), strict=True):
            self._named[name_key(point.name)].append((point, None))
            if found.unit and found.detail:  # 南山区听涛花园 is also 听涛花园
                self._named[name_key(found.detail)].append((point, found.unit))

    def find(self, unit: Unit, keys: Iterable[str]) -> Point | None:
        """None if namesakes lie apart within the unit, or if the unit is too wide for a name to mean one place."""
        if city_of(unit) is None:
            return None
        inside = [
            point
            for key in keys
            for point, named_unit in self._named.get(key, ())
            if (named_unit == unit if is_common(key) else not _is_another_town(named_unit, unit))
            and load_boundaries().contains(unit, point.lon, point.lat)
        ]
        return (
            inside[0]
            if inside and all(dist(inside[0][1:], other[1:]) < SAME_PLACE_DEGREES for other in inside)
            else None
        )


def _is_another_town(named: Unit | None, unit: Unit) -> bool:
    """Towns have no outlines to tell them apart by."""
    return named is not None and named.level == unit.level == Level.TOWNSHIP and not holds(named, unit)
