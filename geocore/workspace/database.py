"""Opens GeoAnno's own database and brings it up to date."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import URL, ExceptionContext, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.orm import Session, sessionmaker

from geocore.errors import InputError, missing_extra

MIGRATIONS = Path(__file__).with_name("migrations")


def postgresql_address(url: str, variable: str) -> URL:
    """No message repeats any part of the URL, which may hold a password."""
    with suppress(ArgumentError, ValueError):
        address = make_url(url)
        if address.get_backend_name() in ("postgresql", "postgres") and address.database and url.count("@") < 2:
            return address.set(drivername="postgresql+psycopg")
    raise InputError(
        f"{variable} is not a URL such as postgresql://USER:PASSWORD@HOST/DATABASE. In a password, write @ as %40."
    )


def database_address(url: str | None, sqlite_file: Path) -> URL:
    if url:
        return postgresql_address(url, "GEOANNO_DATABASE_URL")
    return URL.create("sqlite", database=str(sqlite_file), query={"timeout": "60"})


@contextmanager
def opening(where: object) -> Iterator[None]:
    """Turns a database that cannot be reached into one message."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise missing_extra("PostgreSQL", "postgresql") from error
    except DBAPIError as error:
        reason = str(error.orig).partition("\n")[0]
        raise InputError(f"The database cannot be opened ({reason}). Check {where}.") from error


def _explain_full_disk(context: ExceptionContext) -> None:
    error = context.original_exception
    is_full = getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR"))
    if is_full or getattr(error, "sqlstate", None) == "53100":
        raise InputError("The database cannot be written. Free some disk space, and try again.")


def open_database(url: str | None, sqlite_file: Path) -> sessionmaker[Session]:
    address = database_address(url, sqlite_file)
    if not url:
        sqlite_file.touch(0o600)
    with opening("GEOANNO_DATABASE_URL" if url else sqlite_file):
        engine = create_engine(address, json_serializer=partial(json.dumps, ensure_ascii=False), pool_pre_ping=True)
        event.listen(engine, "handle_error", _explain_full_disk)
        with engine.begin() as connection:
            if engine.name == "sqlite":
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")  # dashboards read while the backend writes
                connection.exec_driver_sql("BEGIN IMMEDIATE")  # or a kill could leave half a migration
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")
    return sessionmaker(engine, expire_on_commit=False)
