"""A backup's file: a zip of the workspace's files, with a manifest that lists them and their formats."""

import errno
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from geocore import workspace
from geocore.errors import InputError
from geocore.tagging import model

FORMAT, MANIFEST = 1, "geoanno-backup.json"


def formats() -> dict[str, int]:
    """The newest that this GeoAnno reads."""
    migrations = Path(workspace.__file__).parent.glob("migrations/versions/[0-9]*.py")
    database = max(int(path.name.partition("_")[0]) for path in migrations)
    return {"backup": FORMAT, "workspace": workspace.FORMAT, "database": database, "model": model.FORMAT}


def pack(folder: Path, path: Path, taken: datetime) -> None:
    """Each file is deleted once it is packed, so that both never need room at once."""
    files = {file.relative_to(folder).as_posix(): file for file in sorted(folder.rglob("*")) if file.is_file()}
    manifest = {"formats": formats(), "taken": taken.isoformat(timespec="seconds"), "files": list(files)}
    path.touch(0o600)
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
        for name, file in files.items():
            file.chmod(0o600)
            archive.write(file, name)
            file.unlink()


def is_backup(path: Path) -> bool:
    with suppress(InputError), _opened(path) as archive:
        return MANIFEST in archive.namelist()
    return False


def read_manifest(path: Path) -> dict[str, Any]:
    with _opened(path) as archive:
        manifest = json.loads(archive.read(MANIFEST))
        newer = [name for name, number in manifest["formats"].items() if number > formats().get(name, 0)]
    if newer:
        raise InputError(f"{path} was made by a newer GeoAnno (its {newer[0]} format is unknown). Upgrade GeoAnno.")
    return manifest


def unpack(path: Path, folder: Path) -> None:
    """Every file that the manifest lists must be there, and match its checksum."""
    manifest = read_manifest(path)
    with _opened(path) as archive:
        archive.extractall(folder, manifest["files"])


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Give a file from `geoanno backup`.") from error
    try:
        with file, ZipFile(file) as archive:
            yield archive
    except (
        *(BadZipFile, zlib.error, EOFError, RuntimeError, OSError),
        *(KeyError, ValueError, TypeError, AttributeError),
    ) as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):  # the disk's fault, not the file's
            raise
        raise InputError(
            f"{path} is damaged, cut short or not a GeoAnno backup. Copy it again, or choose another."
        ) from error
