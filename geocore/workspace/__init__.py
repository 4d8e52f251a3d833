"""The one folder that holds a team's state."""

import json
import os
import secrets
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs
from filelock import FileLock

from geocore.errors import InputError
from geocore.formats.output import replacing

if TYPE_CHECKING:
    from sqlalchemy.orm import Session, sessionmaker

FORMAT = 1
RESTORING = "restoring"  # marks a folder that a restore is filling


@dataclass(frozen=True, repr=False)
class Secrets:
    email: str
    password: str
    token: str  # Label Studio's
    backend: str  # what Label Studio shows the backend


@dataclass(frozen=True, repr=False)
class Attachment:
    """Somebody else's Label Studio, used in place of our own."""

    url: str
    token: str
    projects: dict[str, str]  # the only ones that we touch: when each was made, by its id


def workspace_folder(folder: Path | None) -> Path:
    """Without a folder: $GEOANNO_WORKSPACE, or else one in the user's data folder."""
    chosen = folder or os.environ.get("GEOANNO_WORKSPACE") or platformdirs.user_data_path("geoanno") / "workspace"
    return Path(chosen).resolve()


class Workspace:
    def __init__(self, folder: Path | None = None, create: bool = False) -> None:
        self.folder = workspace_folder(folder)
        self.label_studio, self.logs, self.models = (self.folder / name for name in ("label-studio", "logs", "models"))
        self.secrets_file, marker = self.folder / "secrets.json", self.folder / "workspace.json"
        self.attachment_file = self.folder / "attachment.json"
        if (self.folder / RESTORING).exists():
            raise InputError(
                f"A restore into {self.folder} has not finished. If it was interrupted, run `geoanno restore` again."
            )
        if not marker.exists():
            if not create:
                raise InputError(f"There is no workspace in {self.folder}. Start one with `geoanno up`.")
            self._create(marker)
        if json.loads(marker.read_bytes())["format"] > FORMAT:
            raise InputError(f"{self.folder} was made by a newer GeoAnno. Upgrade GeoAnno.")

    def _create(self, marker: Path) -> None:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for part in self.label_studio, self.logs, self.models:
                part.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise InputError(f"{self.folder} cannot be made ({error.strerror}). Choose another --workspace.") from error
        with FileLock(self.folder / "setup.lock"):
            if not self.secrets_file.exists():
                fresh = Secrets(
                    "admin@geoanno.local", secrets.token_hex(10), secrets.token_hex(20), secrets.token_hex(20)
                )
                _write_privately(self.secrets_file, fresh)
            with replacing(marker) as draft:
                draft.write_text(json.dumps({"format": FORMAT}))

    @cached_property
    def secrets(self) -> Secrets:
        return Secrets(**json.loads(self.secrets_file.read_bytes()))

    @property
    def attachment(self) -> Attachment | None:
        return Attachment(**json.loads(self.attachment_file.read_bytes())) if self.attachment_file.exists() else None

    def attach(self, attachment: Attachment) -> None:
        _write_privately(self.attachment_file, attachment)

    def follows(self, project_id: int) -> bool:
        theirs = self.attachment
        return not theirs or str(project_id) in theirs.projects

    def follow(self, project_id: int, created_at: str) -> None:
        """Adds a project to the chosen ones. In our own Label Studio, all are."""
        if theirs := self.attachment:
            self.attach(replace(theirs, projects=theirs.projects | {str(project_id): created_at}))

    @cached_property
    def sessions(self) -> "sessionmaker[Session]":
        """The database: SQLite in the folder, or the one at $GEOANNO_DATABASE_URL."""
        from geocore.workspace.database import open_database

        with FileLock(self.folder / "setup.lock"):
            return open_database(os.environ.get("GEOANNO_DATABASE_URL"), self.folder / "geoanno.sqlite3")


def _write_privately(path: Path, content: Secrets | Attachment) -> None:
    with replacing(path) as draft:
        draft.touch(0o600)
        draft.write_text(json.dumps(asdict(content), indent=2))
