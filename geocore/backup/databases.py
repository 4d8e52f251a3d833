"""Copies of a workspace's two databases while they are in use, and the way back into PostgreSQL."""

import json
import os
import sqlite3
import subprocess
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from geocore.errors import InputError
from geocore.formats.output import replacing
from geocore.workspace import Workspace

IN_USE = "postgresql.json"  # each variable's database, when the backend last started or a restore ended


@dataclass(frozen=True)
class Database:
    """It is the file `sqlite` in the workspace, unless `variable` names one on PostgreSQL. That is kept as `script`."""

    owner: str
    variable: str
    sqlite: str
    script: str

    @property
    def url(self) -> str | None:
        return os.environ.get(self.variable) or None

    @property
    def address(self) -> str:
        """Host, port and database, with no user or password."""
        options = {"host": os.environ.get("PGHOST", ""), "port": os.environ.get("PGPORT", 5432)} | self._connection()
        return "{host}:{port}/{dbname}".format_map(options)

    def is_in(self, folder: Path) -> bool:
        return (folder / self.sqlite).exists() or (folder / self.script).exists()

    def dump(self, folder: Path) -> None:
        (folder / self.script).touch(0o600)
        self._run("pg_dump", "--clean", "--if-exists", "--no-owner", "--no-acl", f"--file={folder / self.script}")

    def load(self, folder: Path, rehearsal: bool = False) -> None:
        """Whole or not at all. The schema is emptied first, or tables that are newer than the script would stay."""
        begin = "--command=BEGIN; DROP SCHEMA public CASCADE; CREATE SCHEMA public"
        end = "ROLLBACK" if rehearsal else "ANALYZE; COMMIT"  # a dump holds no statistics
        self._psql(begin, f"--file={folder / self.script}", f"--command={end}")

    def size(self) -> int:
        return int(self._psql("--command=SELECT pg_database_size(current_database())"))

    def has_tables(self) -> bool:
        return bool(self._psql("--command=SELECT 1 FROM pg_stat_user_tables LIMIT 1"))

    def has_clients(self) -> bool:
        others = "datname = current_database() AND usename IS NOT NULL AND pid <> pg_backend_pid()"
        return bool(self._psql(f"--command=SELECT 1 FROM pg_stat_activity WHERE {others} LIMIT 1"))

    def _psql(self, *arguments: str) -> str:
        return self._run("psql", "--no-psqlrc", "--quiet", "--tuples-only", "--set=ON_ERROR_STOP=1", *arguments)

    def _run(self, program: str, *arguments: str) -> str:
        options = self._connection()
        # Anyone can read a process's arguments, but only its user its environment.
        secret = {"PGPASSWORD": options.pop("password")} if "password" in options else {}
        quoted = (value.replace("\\", r"\\").replace("'", r"\'") for value in options.values())
        connection = " ".join(f"{name}='{value}'" for name, value in zip(options, quoted, strict=True))
        command = [program, "--no-password", f"--dbname={connection}", *arguments]
        try:
            done = subprocess.run(command, env=os.environ | secret, capture_output=True, text=True, errors="replace")
        except FileNotFoundError:
            raise InputError(f"{program} is missing. Install PostgreSQL's client (postgresql-client).") from None
        if done.returncode:
            raise InputError(
                f"{program} failed on {self.owner}'s database: {' '.join(done.stderr.split())[-400:]}\n"
                f"Check {self.variable}, the room on the disk, and that {program} is as new as the server."
            )
        return done.stdout.strip()

    def _connection(self) -> dict[str, str]:
        from geocore.workspace.database import postgresql_address

        url = postgresql_address(self.url or "", self.variable)
        options = {"connect_timeout": 20, **url.translate_connect_args(username="user", database="dbname"), **url.query}
        return {name: str(value) for name, value in options.items()}


GEOANNO = Database("GeoAnno", "GEOANNO_DATABASE_URL", "geoanno.sqlite3", "geoanno.sql")
LABEL_STUDIO = Database(
    "Label Studio", "GEOANNO_LABEL_STUDIO_DATABASE_URL", "label-studio/label_studio.sqlite3", "label-studio.sql"
)
# In the order of copying: the mirror catches up with a later Label Studio, but would take an earlier one for deletions.
DATABASES = GEOANNO, LABEL_STUDIO


def copy_sqlite(source: Path, target: Path) -> None:
    """As of one moment, while writers carry on. A damaged one is refused, or it would push good snapshots out."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(source, timeout=60)) as live, closing(sqlite3.connect(target)) as copy:
            live.backup(copy)
            if (verdict := copy.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(verdict)
    except sqlite3.OperationalError as error:
        raise InputError(f"{source} cannot be copied ({error}). Free some room, or choose another place.") from error
    except sqlite3.DatabaseError as error:
        raise InputError(f"{source} is damaged ({error}). Restore a backup: see `geoanno snapshots`.") from error


def note_in_use(folder: Path, databases: Sequence[Database] = DATABASES) -> None:
    with replacing(folder / IN_USE) as draft:
        draft.write_text(json.dumps({database.variable: database.address for database in databases if database.url}))


def noted_in_use(folder: Path) -> dict[str, str] | None:
    with suppress(FileNotFoundError, ValueError, TypeError):
        return dict(json.loads((folder / IN_USE).read_bytes()))
    return None


def on_postgresql(workspace: Workspace) -> list[Database]:
    """Those of the workspace's own databases that are. A shell with other variables would reach the wrong ones."""
    ours, noted = [GEOANNO] if workspace.attachment else DATABASES, noted_in_use(workspace.folder)
    for database in ours:
        if noted is not None and bool(database.url) != (database.variable in noted):
            kind, remedy = ("SQLite", "Unset") if database.url else ("PostgreSQL", "Set")
            raise InputError(
                f"{database.owner}'s database for {workspace.folder} is on {kind}. {remedy} {database.variable}."
            )
        if noted and database.url and database.address != noted[database.variable]:
            raise InputError(
                f"{database.owner}'s database for {workspace.folder} is {noted[database.variable]}. "
                f"Set {database.variable} to it. If it has moved, delete {workspace.folder / IN_USE}."
            )
    return [database for database in ours if database.url]
