"""How large an input may be. docs/formats.md has the same table."""

from geocore.errors import InputError

MEGABYTE = 2**20

LINE_CHARACTERS = 10_000_000  # also of a cell
NESTING = 100
WHOLE_BYTES = 1024 * MEGABYTE  # of a file that is read whole, and of what an archive unpacks to
SHEET_CELLS = 50_000_000  # from A1 to the furthest cell, filled or not
IMAGE_PIXELS = 80_000_000
UPLOAD_MEGABYTES = 200


def check_size(size: int, what: str) -> None:
    if size > WHOLE_BYTES:
        raise InputError(
            f"{what} is over {WHOLE_BYTES // MEGABYTE:,} MB, the limit for what must be read whole. Split it. "
            "Records may be of any size as .jsonl, .txt, .csv, .tsv or .parquet."
        )
