"""Parquet, read and written a batch at a time. Spans, relations and candidates are nested columns."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time
from functools import partial
from itertools import chain
from types import NoneType
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from geocore.errors import InputError
from geocore.formats.limits import MEGABYTE
from geocore.formats.source import Source
from geocore.formats.spool import BATCH_ROWS, Batch, Row, Spool, spooled, to_batch
from geocore.formats.values import as_text

ROW_GROUP_BYTES = 8 * MEGABYTE
_LABELS = {"spans": ("start", "end"), "relations": ("head", "tail")}
_UNFIT = (pa.ArrowException, OverflowError, TypeError)

Column = Any  # an Arrow array, or a list of values that have no one type


@contextmanager
def _opened(source: Source) -> Iterator[pq.ParquetFile]:
    with source.stream() as file:
        try:
            yield pq.ParquetFile(file, buffer_size=MEGABYTE, pre_buffer=False)
        except (pa.ArrowException, OSError, OverflowError, UnicodeError) as error:
            raise InputError(f"{source.name}: this is not a whole Parquet file ({error}). Export it again.") from error


def read_schema(source: Source) -> pa.Schema:
    with _opened(source) as file:
        return file.schema_arrow


def read_cells(source: Source) -> Iterator[Sequence[Any]]:
    with _opened(source) as file:
        for batch in file.iter_batches(BATCH_ROWS, use_threads=False):
            yield from zip(*map(partial(_values, source), batch.schema.names, batch.columns), strict=True)


def _values(source: Source, name: str, column: pa.Array) -> list[Any]:
    if pa.types.is_float32(column.type):  # by way of its digits, or 120.1 would become 120.0999984741211
        column = column.cast(pa.string()).cast(pa.float64())
    try:
        values = column.to_pylist()
    except (pa.ArrowException, OverflowError, ValueError, KeyError, NotImplementedError) as error:
        raise InputError(
            f"{source.name}: the column {name!r} ({column.type}) has a value that cannot be read, such as a date "
            "after 9999 or an unknown time zone. Export that column as text, or leave it out."
        ) from error
    if name in _LABELS and pa.types.is_nested(column.type):  # a key that any span has, all have in Parquet
        return [[_filled(part) for part in parts] if type(parts) is list else parts for parts in values]
    return values


def _filled(part: Any) -> Any:
    return {key: value for key, value in part.items() if value is not None} if type(part) is dict else part


def encode(rows: Sequence[Row]) -> Batch:
    return to_batch(rows, _encoded)


def _encoded(values: list[Any]) -> Column:
    try:
        return _array(values, _type_of(values))
    except _UNFIT:
        return values


def write(batches: Iterable[Batch], file: BinaryIO, like: Source | None = None) -> None:
    """Each column takes the type that it has in `like`, or else one that holds all its values, or else is text."""
    found = dict[str, pa.DataType | None]()

    def noted(batch: Batch) -> Batch:
        for name, column in batch.columns.items():
            found[name] = _widened(found.get(name, pa.null()), column)
        return batch

    with spooled(map(noted, batches)) as spool:
        schema = read_schema(like) if like else pa.schema([])
        given = _given_fields(schema, spool.header)
        types = {name: given[name].type if name in given else _usual(name, found[name]) for name in spool.header}
        while True:
            try:
                kept = {field.name: name for name, field in given.items() if types.get(name) is not None}
                return _write(spool, types, _pandas_types(schema, kept), file)
            except _UnfitColumn as unfit:
                types[unfit.args[0]] = None
                file.seek(0)
                file.truncate()


def _usual(name: str, kind: pa.DataType | None) -> pa.DataType | None:
    """A column that is empty throughout still gets a type, so that the files of two runs can be joined."""
    if kind == pa.list_(pa.null()):
        ends = dict.fromkeys(_LABELS.get(name, ()), pa.int64())
        return pa.list_(pa.struct(ends | {"label": pa.string()}) if ends else pa.string())
    return pa.string() if kind == pa.null() else kind


def _given_fields(schema: pa.Schema, header: Sequence[str]) -> dict[str, pa.Field]:
    """A column whose name a command needed is now NAME_input."""
    fields = {}
    for field in schema:
        aside = f"{field.name}_input"
        while aside in schema.names:
            aside += "_input"
        if aside in header or field.name not in ("text", *_LABELS):
            fields[aside if aside in header else field.name] = field
    return fields


def _pandas_types(schema: pa.Schema, kept: Mapping[str, str]) -> dict[str, str] | None:
    """Without its note on a column, pandas reads integers with gaps as floats. An index is now a plain column."""
    try:
        about = schema.pandas_metadata
        names = [(column, kept.get(column["field_name"])) for column in about["columns"]]
    except (TypeError, KeyError, ValueError):  # pandas did not write it
        return None
    columns = [column | {"name": name, "field_name": name} for column, name in names if name]
    return {"pandas": json.dumps(about | {"columns": columns, "index_columns": [], "column_indexes": []})}


def _write(
    spool: Spool, types: Mapping[str, pa.DataType | None], metadata: dict[str, str] | None, file: BinaryIO
) -> None:
    schema = pa.schema({name: pa.string() if kind is None else kind for name, kind in types.items()}, metadata)
    batches = (pa.record_batch(list(map(_fitted, types, types.values(), each)), schema=schema) for each in spool)
    with pq.ParquetWriter(file, schema, compression="zstd") as writer:
        group, size = [], 0
        for number, batch in enumerate(batches, 1):
            group.append(batch)
            if (size := size + batch.nbytes) >= ROW_GROUP_BYTES or number == spool.count:
                writer.write_table(pa.Table.from_batches(group, schema))
                group, size = [], 0


class _UnfitColumn(Exception):
    """No one type holds its values, as with a long integer among fractions."""


def _fitted(name: str, kind: pa.DataType | None, column: Column) -> pa.Array:
    if not isinstance(column, list) and kind is not None and column.type == kind:
        return column
    values = column if isinstance(column, list) else column.to_pylist()
    if kind is None:
        return pa.array(map(as_text, values), pa.string())
    try:
        return _array(values, kind)
    except _UNFIT as error:
        raise _UnfitColumn(name) from error


def _array(values: list[Any], kind: pa.DataType) -> pa.Array:
    if pa.types.is_primitive(kind) and "" in values:
        values = [None if value == "" else value for value in values]
    if pa.types.is_timestamp(kind) and date in set(map(type, values)):  # Excel's midnight is read as a date
        values = [datetime.combine(value, time()) if type(value) is date else value for value in values]
    return pa.array(values, kind)


def _widened(kind: pa.DataType | None, column: Column) -> pa.DataType | None:
    """None for a column of several types, which is written as text."""
    if kind is None or isinstance(column, list):
        return None
    if {kind, column.type} == {pa.date32(), pa.timestamp("us")}:
        return pa.timestamp("us")
    try:
        schemas = [pa.schema({"column": each}) for each in (kind, column.type)]
        return pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except _UNFIT:
        return None


def _type_of(values: list[Any]) -> pa.DataType:
    """Stricter than Arrow's own inference, which would turn True into 1.0 or drop the time of day."""
    kinds = set(map(type, values)) - {NoneType}
    if len(kinds) > 1 and str in kinds and not any(value for value in values if type(value) is str):
        return _type_of([value for value in values if type(value) is not str])  # a spreadsheet's empty cells
    if kinds == {date, datetime} and not any(getattr(value, "tzinfo", None) for value in values):
        return pa.timestamp("us")
    if kinds and kinds <= {list, tuple}:
        return pa.list_(_type_of(list(chain.from_iterable(filter(None, values)))))
    if kinds == {dict} and (objects := list(filter(None, values))):
        keys = dict.fromkeys(chain.from_iterable(objects))
        return pa.struct({key: _type_of([each.get(key) for each in objects]) for key in keys})
    if kinds == {dict} or (len(kinds) > 1 and kinds != {int, float}):
        raise TypeError(kinds)
    if any(issubclass(kind, datetime) for kind in kinds):
        if len({value.tzinfo is None for value in values if value}) > 1:
            raise TypeError(kinds)
        if any(getattr(value, "nanosecond", 0) for value in values):
            return pa.timestamp("ns", pa.infer_type(values).tz)
    return pa.string() if kinds == {str} else pa.infer_type(values) if kinds else pa.null()
