"""`python -m apps.dashboard [STREAMLIT OPTIONS]`: the dashboard, with its figures ready before a reader asks."""

import gc
import logging
import sys
import threading
import time
from importlib import import_module
from pathlib import Path

from streamlit.web import cli

from geocore.errors import InputError
from geocore.quality.tables import TABLES
from geocore.workspace import Workspace
from geocore.workspace.audits import current_audit
from geocore.workspace.projects import list_projects

PAUSE_SECONDS = 120


def keep_ready(workspace: Workspace) -> None:
    """A page then has only the last few annotations to read, even after a start or a large import."""
    while True:
        try:
            with workspace.sessions() as session:
                projects = list_projects(session)
            for project in projects:
                audit = current_audit(workspace, project)
                for table in TABLES:
                    table(audit)
        except Exception:
            logging.exception("The quality figures could not be prepared")
        time.sleep(PAUSE_SECONDS)


if __name__ == "__main__":
    # An audit is a million small objects. At the usual threshold, collecting would be two thirds of reading one.
    gc.set_threshold(200_000)
    try:
        workspace = Workspace()
    except InputError as error:
        raise SystemExit(str(error)) from None
    for slow_to_import in "altair", "pandas":
        import_module(slow_to_import)
    threading.Thread(target=keep_ready, args=[workspace], daemon=True).start()
    # Off loopback, Streamlit's welcome would ask a public service for this machine's address.
    options = ["--logger.hideWelcomeMessage=true", *sys.argv[1:]]
    cli.main(["run", str(Path(__file__).with_name("app.py")), *options], prog_name="streamlit")
