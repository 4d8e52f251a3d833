"""Labels that no person has checked carry a mark, so that they are never counted as people's work."""

from dataclasses import replace

from geocore.records import Record, Span, add_columns

MARK = "suggested_by"


def suggested(record: Record, spans: list[Span], source: str) -> Record:
    """The record with `source`'s spans. Labels that people gave it are kept as `spans_input`."""
    theirs = checked(record).extra if is_suggested(record) else record.with_labels_aside()
    return Record(record.text, spans, [], add_columns(theirs, {MARK: source}), record.origin)


def is_suggested(record: Record) -> bool:
    return bool(record.extra.get(MARK))


def checked(record: Record) -> Record:
    return replace(record, extra={key: value for key, value in record.extra.items() if key != MARK})
