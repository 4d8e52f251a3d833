"""Checks both databases and the model versions, without making or migrating anything."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING
from urllib.parse import quote

from apps.doctor.findings import Status, Verdicts, first_line
from apps.doctor.folder import RESTORE
from geocore.errors import InputError
from geocore.workspace import Workspace

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from geocore.backup.databases import Database
    from geocore.workspace.tables import Project


def ours(workspace: Workspace) -> Verdicts:
    from geocore.backup.databases import GEOANNO

    yield from _sound(GEOANNO, workspace)
    if not _exists(GEOANNO, workspace):
        return
    with _reading(GEOANNO, workspace) as connection:
        if pending := _pending_migrations(connection):
            yield Status.NOTE, f"GeoAnno's is {pending} migration(s) behind. They are applied when it is next opened."


def label_studios(workspace: Workspace) -> Verdicts:
    from geocore.backup.databases import LABEL_STUDIO

    if not workspace.attachment:
        yield from _sound(LABEL_STUDIO, workspace)


def models(workspace: Workspace) -> Verdicts:
    from geocore.workspace.versions import live_model

    loaded = []
    for project in projects(workspace):
        name = f"geoanno versions {project.id}"
        try:
            live_model(workspace, project)
            loaded.append(f"{project.name} v{project.live_version}{' (pinned)' * project.pinned}")
        except InputError:
            remedy = f"Choose another from `{name}`, and give it with --pin. Or restore a backup."
            yield Status.FAULT, f"{project.name}: version {project.live_version} is missing or damaged. {remedy}"
        if project.paused:
            yield Status.FAULT, f"{project.name}: a mass deletion has paused retraining. See `geoanno deletions`."
        if project.failure:
            yield Status.NOTE, f"{project.name}: the last training failed. The Model versions page says why."
    if loaded:
        yield Status.OK, f"The live versions match their checksums: {', '.join(loaded)}."


def projects(workspace: Workspace) -> Sequence["Project"]:
    """None if the database cannot be read as it is, which `ours` reports."""
    from sqlalchemy.orm import Session

    from geocore.backup.databases import GEOANNO
    from geocore.workspace.projects import list_projects

    with suppress(InputError), _reading(GEOANNO, workspace) as connection, Session(connection) as session:
        if not _pending_migrations(connection):
            return list_projects(session)
    return []


def _exists(database: "Database", workspace: Workspace) -> bool:
    return bool(database.url) or (workspace.folder / database.sqlite).exists()


def _sound(database: "Database", workspace: Workspace) -> Verdicts:
    from geocore.backup.databases import noted_in_use

    file, in_use = workspace.folder / database.sqlite, noted_in_use(workspace.folder)
    if in_use is not None and (database.variable in in_use) != bool(database.url):
        before, remedy = ("SQLite", "Unset") if database.url else ("PostgreSQL", "Set")
        raise InputError(f"{database.owner}'s data is in {before}. {remedy} {database.variable}.")
    if not _exists(database, workspace):
        if in_use is not None:
            raise InputError(f"{file} is gone. {RESTORE}")
        yield Status.NOTE, f"{database.owner}'s is made at the first start."
        return
    with _reading(database, workspace) as connection:
        if not database.url and (verdict := connection.exec_driver_sql("PRAGMA quick_check(1)").scalar()) != "ok":
            raise InputError(f"{file} is damaged ({' '.join(str(verdict).split())}). {RESTORE}")
    yield Status.OK, f"{database.owner}'s {'answers on PostgreSQL' if database.url else f'is sound: {file}'}."


def _pending_migrations(connection: "Connection") -> int:
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory

    from geocore.workspace.database import MIGRATIONS

    newest_first = [*(script.revision for script in ScriptDirectory(MIGRATIONS).walk_revisions()), None]
    if (current := MigrationContext.configure(connection).get_current_revision()) not in newest_first:
        raise InputError(f"The database was written by a newer GeoAnno (migration {current}). Upgrade GeoAnno.")
    return newest_first.index(current)


@contextmanager
def _reading(database: "Database", workspace: Workspace) -> Iterator["Connection"]:
    from sqlalchemy import URL, NullPool, create_engine
    from sqlalchemy.exc import DBAPIError

    from geocore.workspace.database import opening, postgresql_address

    if database.url:
        address = postgresql_address(database.url, database.variable).update_query_dict({"connect_timeout": "20"})
        with opening(database.variable), create_engine(address, poolclass=NullPool).connect() as connection:
            yield connection
        return
    file = workspace.folder / database.sqlite
    # Even a reader would leave a -wal file where there was none.
    mode = {"mode": "ro"} if file.with_name(f"{file.name}-wal").exists() else {"mode": "ro", "immutable": "1"}
    address = URL.create("sqlite", database=f"file:{quote(file.as_posix())}", query=mode | {"uri": "true"})
    try:
        with create_engine(address, poolclass=NullPool).connect() as connection:
            yield connection
    except DBAPIError as error:
        raise InputError(f"{file} cannot be read ({first_line(error.orig)}). {RESTORE}") from error
