from contextlib import contextmanager

from benchmarks.stack import Stack
from geocore.workspace import Workspace
from geocore.workspace.investigations import list_investigations


def files(folder):
    """All but databases, logs, locks and snapshots."""
    found = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    others = "sqlite3", "logs/", ".lock", "snapshots/"
    return {name: path.read_bytes() for name, path in found.items() if not any(part in name for part in others)}


def investigations(folder):
    opened = Workspace(folder)
    names = [investigation.name for investigation in list_investigations(opened)]
    close(opened)
    return names


def close(workspace):
    workspace.sessions.kw["bind"].dispose()


@contextmanager
def running(folder):
    stack = Stack(folder).start()
    try:
        yield stack
    finally:
        stack.stop()
