"""Opens GeoAnno's own database and brings it up to date."""

import json
from functools import partial
from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import URL, create_engine, make_url
from sqlalchemy.exc import ArgumentError, OperationalError
from sqlalchemy.orm import Session, sessionmaker

from geocore.errors import InputError


def open_database(url: str | None, sqlite_file: Path) -> sessionmaker[Session]:
    try:
        if url:
            address = make_url(url)
            address = address.set(drivername="postgresql+psycopg") if address.drivername == "postgresql" else address
        else:
            sqlite_file.touch(0o600)
            address = URL.create("sqlite", database=str(sqlite_file), query={"timeout": "60"})
        engine = create_engine(address, json_serializer=partial(json.dumps, ensure_ascii=False), pool_pre_ping=True)
        with engine.begin() as connection:
            if engine.name == "sqlite":
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")  # dashboards read while the backend writes
                connection.exec_driver_sql("BEGIN IMMEDIATE")  # or a kill could leave half a migration
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
            command.upgrade(config, "head")
    except ModuleNotFoundError as error:
        raise InputError('PostgreSQL needs an extra. In the checkout, run: pip install ".[postgresql]"') from error
    except (ArgumentError, OperationalError) as error:
        where = "GEOANNO_DATABASE_URL" if url else sqlite_file
        raise InputError(
            f"The database cannot be opened ({getattr(error, 'orig', 'not a URL')}). Check {where}."
        ) from error
    return sessionmaker(engine, expire_on_commit=False)
