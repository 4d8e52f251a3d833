"""The one folder that holds a team's state."""

import json
import os
import secrets
from dataclasses import asdict, dataclass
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


@dataclass(frozen=True, repr=False)
class Secrets:
    email: str
    password: str
    token: str  # Label Studio's
    backend: str  # what Label Studio shows the backend


class Workspace:
    def __init__(self, folder: Path | None = None, create: bool = False) -> None:
        """Without a folder: $GEOANNO_WORKSPACE, or else one in the user's data folder."""
        chosen = folder or os.environ.get("GEOANNO_WORKSPACE") or platformdirs.user_data_path("geoanno") / "workspace"
        self.folder = Path(chosen).resolve()
        self.label_studio, self.logs, self.models = (self.folder / name for name in ("label-studio", "logs", "models"))
        self.secrets_file, marker = self.folder / "secrets.json", self.folder / "workspace.json"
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
                with replacing(self.secrets_file) as draft:
                    draft.touch(0o600)
                    draft.write_text(json.dumps(asdict(fresh), indent=2))
            with replacing(marker) as draft:
                draft.write_text(json.dumps({"format": FORMAT}))

    @cached_property
    def secrets(self) -> Secrets:
        return Secrets(**json.loads(self.secrets_file.read_bytes()))

    @cached_property
    def sessions(self) -> "sessionmaker[Session]":
        """The database: SQLite in the folder, or the one at $GEOANNO_DATABASE_URL."""
        from geocore.workspace.database import open_database

        with FileLock(self.folder / "setup.lock"):
            return open_database(os.environ.get("GEOANNO_DATABASE_URL"), self.folder / "geoanno.sqlite3")
