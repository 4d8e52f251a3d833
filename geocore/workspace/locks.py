"""Turns for work that reads, decides and then writes, where no one transaction can cover all three."""

from filelock import BaseFileLock, FileLock

from geocore.workspace import Workspace


def lock(workspace: Workspace, name: str) -> BaseFileLock:
    """Between threads and processes alike. A holder that is killed lets go."""
    return FileLock(workspace.folder / "locks" / f"{name}.lock")
