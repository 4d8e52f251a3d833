"""A ledger as files to share."""

import io
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import geopandas
import pandas as pd
import shapely

from geocore.errors import InputError
from geocore.formats import ROW_WRITERS, rows_as_bytes, write_rows
from geocore.formats.output import open_output
from geocore.formats.spreadsheet import write_excel
from geocore.places.boundaries import load_boundaries
from geocore.places.resolution import Status
from geocore.sites.divisions import address_of, unit_of
from geocore.sites.ledger import AREAS, POINT, Ledger
from geocore.sites.maps import Look, whole_map
from geocore.sites.shapes import Sheet
from geocore.sites.tables import (
    SITE_ROLES,
    Filters,
    division_table,
    select,
    shared_vehicles,
    site_table,
    sites_only,
    tally,
)

EXTENSIONS = (*ROW_WRITERS, ".geojson", ".gpkg", ".html")
MENTION_COLUMNS = [
    *("report", "case", "start", "end", "mention", "province", "city", "district", "township", "detail", "code"),
    *("status", "candidates", "country", "basis", "role", "date", "until", "day", "infectious", "site_id", "site"),
    *("is_named", "lon", "lat", "precision", "clause"),
]

Row = dict[str, Any]
Rows = list[Row]


def check_extension(path: Path | None, sheet: Sheet | None = None) -> str:
    extension = path.suffix.lower() if path and str(path) != "-" else ".jsonl"
    if extension not in EXTENSIONS:
        raise InputError(f"{path}: the name must end in one of {', '.join(EXTENSIONS)}.")
    if sheet and extension not in ROW_WRITERS:
        raise InputError(f"--table needs a name that ends in one of {', '.join(ROW_WRITERS)}.")
    return extension


def write_export(ledger: Ledger, path: Path | None, look: Look, sheet: Sheet | None, everything: bool) -> None:
    """As `export`, but a single table is written as its rows are made."""
    extension = check_extension(path, sheet)
    if extension in ROW_WRITERS and extension != ".xlsx":
        write_rows(_sheets(ledger, look.masked, everything)[sheet or Sheet.MENTIONS](), path)
    else:
        with open_output(path) as file:
            file.write(export(ledger, extension, look, sheet, everything))


def export(ledger: Ledger, extension: str, look: Look, sheet: Sheet | None = None, everything: bool = False) -> bytes:
    """A workbook has every sheet unless one is chosen. `everything` keeps the foreign and `other` mentions."""
    if extension == ".html":
        return whole_map(ledger.mentions, look).encode()
    if extension == ".geojson":
        return _site_features(ledger).to_json(drop_id=True, ensure_ascii=False).encode()
    if extension == ".gpkg":
        return _geopackage(ledger)
    sheets = _sheets(ledger, look.masked, everything)
    if extension != ".xlsx":
        return rows_as_bytes(sheets[sheet or Sheet.MENTIONS](), extension)
    file = io.BytesIO()
    write_excel({name.capitalize(): rows() for name, rows in sheets.items() if sheet in (None, name)}, file)
    return file.getvalue()


def _sheets(ledger: Ledger, masked: bool, everything: bool) -> dict[Sheet, Callable[[], Iterable[Row]]]:
    mentions = ledger.mentions
    abroad = mentions[(mentions["status"] == Status.ABROAD.value) & mentions["role"].isin(SITE_ROLES)]
    return {
        Sheet.MENTIONS: lambda: _mention_rows(ledger, mentions if everything else sites_only(mentions), masked),
        Sheet.SITES: lambda: site_table(select(mentions, Filters())),
        Sheet.COUNTS: lambda: [
            {"role": role.value} | row
            for role in SITE_ROLES
            for row in division_table(select(mentions, Filters([role])))
        ],
        Sheet.CASES: lambda: case_rows(ledger.cases),
        Sheet.VEHICLES: lambda: shared_vehicles(ledger.cases),
        Sheet.ABROAD: lambda: _records(abroad[["report", "case", "site", "country", "role", "date"]]),
        Sheet.REPORTS: lambda: _records(ledger.reports),
    }


def case_rows(cases: pd.DataFrame) -> Rows:
    written = ["; ".join(" ".join(filter(None, vehicle)) for vehicle in vehicles) for vehicles in cases["vehicles"]]
    return [*_records(cases.assign(vehicles=pd.Series(written, cases.index, object)))]


def _mention_rows(ledger: Ledger, mentions: pd.DataFrame, masked: bool) -> Iterator[Row]:
    """Unmasked rows carry the masked clause too, for `geoanno map`: only the whole report shows who is named."""
    if masked:
        table = mentions.assign(**{name: mentions[f"masked_{name}"] for name in ("mention", "detail", "clause")})[
            MENTION_COLUMNS
        ]
    else:
        table = mentions[[*MENTION_COLUMNS, "masked_clause"]]
    cases = {row.pop("case"): row for row in case_rows(ledger.cases.drop(columns="publisher"))}
    no_case, reports = (
        dict.fromkeys(["kind", "onset", "diagnosed", "vehicles"]),
        [*_records(ledger.reports[["source", "title", "published"]])],
    )
    for row, position in zip(_records(table), mentions["position"], strict=True):
        yield row | cases.get(row["case"], no_case) | reports[position]


def _records(table: pd.DataFrame) -> Iterator[Row]:
    names = list(table.columns)
    for cells in zip(*(table[name].tolist() for name in names), strict=True):
        yield dict(zip(names, cells, strict=True))


def _site_features(ledger: Ledger) -> geopandas.GeoDataFrame:
    """Only a pinned site has a geometry: a point in the middle of a district would pass for an address."""
    rows = site_table(select(ledger.mentions, Filters()))
    points = [shapely.Point(row["lon"], row["lat"]) if row["precision"] == POINT else None for row in rows]
    return _features([{name: cell for name, cell in row.items() if name not in ("lon", "lat")} for row in rows], points)


def _division_features(ledger: Ledger) -> geopandas.GeoDataFrame:
    """The lowest division known for each site, with its counts by role."""
    boundaries, rows, shapes = load_boundaries(), [], []
    for role in SITE_ROLES:
        for areas, count in tally(select(ledger.mentions, Filters([role])), AREAS).items():
            if code := next(filter(None, reversed(areas)), None):
                drawn, names = boundaries.drawn_as(unit_of(code)), address_of(code)._asdict()
                place = {name: names[name] for name in ("province", "city", "district", "code")}
                rows.append(
                    place
                    | {"outline_of": drawn.name, "role": role.value, "sites": count.sites, "cases": count.shown_cases}
                )
                shapes.append(boundaries.shapes[drawn.code])
    return _features(rows, shapes)


def _features(rows: Rows, shapes: list[Any]) -> geopandas.GeoDataFrame:
    """A GIS column has one type, so an unknown number of cases is null, and a lower bound is marked as one."""
    table = pd.DataFrame(rows, columns=None if rows else ["cases"], dtype=object)
    known = table["cases"].astype(str).str.rstrip("+").where(table["cases"] != "unknown")
    table = table.assign(
        cases=pd.to_numeric(known).astype("Int64"),
        cases_complete=table["cases"].map(lambda cell: isinstance(cell, int)),
    )
    return geopandas.GeoDataFrame(table.infer_objects(), geometry=shapes, crs="EPSG:4326")


def _geopackage(ledger: Ledger) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sites.gpkg")
        _site_features(ledger).to_file(path, layer="sites", geometry_type="Point")
        _division_features(ledger).to_file(path, layer="divisions")
        return path.read_bytes()
