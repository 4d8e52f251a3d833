"""Where results go: standard output, or a file that appears whole or not at all."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from geocore.errors import InputError
from geocore.formats.source import STANDARD_STREAM


@contextmanager
def open_output(path: str | Path | None) -> Iterator[BinaryIO]:
    if path is None or str(path) == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with replacing(Path(path)) as draft, draft.open("wb") as file:
        yield file


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft beside `path`, file or folder, that takes its place only if the block succeeds."""
    try:
        with tempfile.TemporaryDirectory(dir=path.resolve().parent, prefix=".draft-") as scratch:
            draft = Path(scratch, "new")
            yield draft
            for written in [draft] if draft.is_file() else filter(Path.is_file, draft.rglob("*")):
                with written.open("rb+") as file:
                    os.fsync(file)
            if path.exists():
                shutil.copymode(path, draft)
            if draft.is_dir() and path.is_dir():
                path.resolve().rename(Path(scratch, "old"))
            draft.replace(path.resolve())
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}). Choose another place.") from error
