"""How large an input may be. docs/formats.md has the same table."""

from geocore.errors import InputError

MEGABYTE = 2**20

LINE_CHARACTERS = 10_000_000  # also of a cell
NESTING = 100
WHOLE_BYTES = 1024 * MEGABYTE  # of a file that is read whole, and of what an archive unpacks to
SHEET_CELLS = 50_000_000  # from A1 to the furthest cell, filled or not
IMAGE_PIXELS = 80_000_000
PAGE_BYTES = 50 * MEGABYTE


def check_size(size: int, what: str, most: int | None = None) -> None:
    if size > (most := most or WHOLE_BYTES):
        raise InputError(
            f"{what} is over {most // MEGABYTE:,} MB, the limit for what must be read whole. Split it. "
            "Records may be of any size as .jsonl, .txt, .csv, .tsv or .parquet."
        )
