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


def databases(workspace: Workspace) -> Verdicts:
    from geocore.backup.databases import DATABASES, GEOANNO, on_postgresql

    on_postgresql(workspace)  # refuses a variable that is forgotten, or new
    for database in [GEOANNO] if workspace.attachment else DATABASES:
        try:
            yield from _sound(database, workspace)
        except InputError as error:
            yield Status.FAULT, str(error)


def models(workspace: Workspace) -> Verdicts:
    from geocore.workspace.versions import live_model

    loaded = []
    for project in projects(workspace):
        try:
            live_model(workspace, project)
            loaded.append(f"{project.name} v{project.live_version}{' (pinned)' * project.pinned}")
        except InputError:
            remedy = f"Choose another from `geoanno versions {project.id}` with --pin, or restore a backup."
            yield Status.FAULT, f"{project.name}: version {project.live_version} is missing or damaged. {remedy}"
        if project.paused:
            yield Status.FAULT, f"{project.name}: a mass deletion has paused retraining. See `geoanno deletions`."
        if project.failure:
            yield Status.NOTE, f"{project.name}: the last training failed. The Model versions page says why."
    if loaded:
        yield Status.OK, f"The live versions match their checksums: {', '.join(loaded)}."


def projects(workspace: Workspace) -> Sequence["Project"]:
    """None if the database cannot be read as it is, which `databases` reports."""
    from sqlalchemy.orm import Session

    from geocore.backup.databases import GEOANNO
    from geocore.workspace.projects import list_projects

    with suppress(InputError), _reading(GEOANNO, workspace) as connection, Session(connection) as session:
        if not _pending_migrations(connection):
            return list_projects(session)
    return []


def _sound(database: "Database", workspace: Workspace) -> Verdicts:
    from geocore.backup.databases import GEOANNO, noted_in_use

    file = workspace.folder / database.sqlite
    if not database.url and not file.exists():
        if noted_in_use(workspace.folder) is not None:
            raise InputError(f"{file} is gone. {RESTORE}")
        yield Status.NOTE, f"{database.owner}'s is made at the first start."
        return
    with _reading(database, workspace) as connection:
        if not database.url and (verdict := connection.exec_driver_sql("PRAGMA quick_check(1)").scalar()) != "ok":
            raise InputError(f"{file} is damaged ({' '.join(str(verdict).split())}). {RESTORE}")
        if database is GEOANNO and (pending := _pending_migrations(connection)):
            yield Status.NOTE, f"GeoAnno's is behind. Migrations to be applied when it is next opened: {pending}."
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
