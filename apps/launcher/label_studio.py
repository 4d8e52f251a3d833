"""The settings that Label Studio runs with."""

import os
from pathlib import Path

from sqlalchemy import NullPool, create_engine

from apps.launcher.children import Program
from apps.launcher.layout import Layout, bracketed
from geocore.errors import InputError
from geocore.workspace import Workspace
from geocore.workspace.database import opening, postgresql_address
from ml_backend.running import Service

DATABASE_URL = "GEOANNO_LABEL_STUDIO_DATABASE_URL"
# Label Studio reads bare names such as HOST, DEBUG and DJANGO_DB, so it inherits only what any program needs.
INHERITED = ("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "TEMP", "SYSTEMROOT", "USERPROFILE", "LD_LIBRARY_PATH")


def program(workspace: Workspace, layout: Layout, python: Path) -> Program:
    settings = {
        "BASE_DATA_DIR": str(workspace.label_studio),
        "DJANGO_DB": "postgresql" if os.environ.get(DATABASE_URL) else "sqlite",  # it chooses its SQL by this
        "USERNAME": workspace.secrets.email,
        "PASSWORD": workspace.secrets.password,
        "USER_TOKEN": workspace.secrets.token,
        "ENABLE_LEGACY_API_TOKEN": "true",
        "DISABLE_SIGNUP_WITHOUT_LINK": "true",
        "ALLOWED_HOSTS": ",".join(map(bracketed, layout.allowed_hosts)),
        "CSRF_TRUSTED_ORIGINS": layout.addresses.public_label_studio,
        "CORS_ALLOW_ALL_ORIGINS": "false",
        "LOCAL_FILES_SERVING_ENABLED": "false",  # or it serves a folder that it finds by name where it is started
        "COLLECT_ANALYTICS": "false",
        "LATEST_VERSION_CHECK": "false",
        "SENTRY_DSN": "",
        "FRONTEND_SENTRY_DSN": "",
    }
    environment = {
        **{name: value for name, value in os.environ.items() if name in INHERITED or name.startswith("PG")},
        **{f"LABEL_STUDIO_{name}": value for name, value in settings.items()},
        DATABASE_URL: _checked_database_url(),
        "GEOANNO_BACKENDS": " ".join(layout.reachable_backends),
        "PYTHONPATH": str(Path(__file__).with_name("label_studio_site")),
        "PYTHONUTF8": "1",
        "PYTHONWARNINGS": "ignore::RuntimeWarning",  # it warns of its own parsing of each date that we filter by
    }
    host, port = bracketed(layout.host), str(layout.port(Service.LABEL_STUDIO))
    arguments = ["start", "--no-browser", "--internal-host", host, "--port", port]
    return Program("Label Studio", "adjusted_label_studio", arguments, environment, python)


def _checked_database_url() -> str:
    """Empty for SQLite. A fault is reported here, and not in a log."""
    if not (url := os.environ.get(DATABASE_URL)):
        return ""
    address, ours = postgresql_address(url, DATABASE_URL), os.environ.get("GEOANNO_DATABASE_URL")
    if ours and address == postgresql_address(ours, "GEOANNO_DATABASE_URL"):
        raise InputError(f"{DATABASE_URL} and GEOANNO_DATABASE_URL name one database. Give each its own.")
    with opening(DATABASE_URL):
        create_engine(address, poolclass=NullPool).connect().close()
    return address.set(drivername="postgresql").render_as_string(hide_password=False)
