"""Label Studio cannot refuse a task that it already has, so those who add tasks take turns, and look first."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Literal

from geocore.formats.output import replacing
from geocore.workspace.locks import lock
from ml_backend.client import Json, LabelStudioError
from ml_backend.running import Servers

CHUNK = 1000
LONGEST_REQUEST = 60.0  # seconds; a chunk takes a few

AddTasks = Callable[[list[Json]], None]


@contextmanager
def turn(servers: Servers, project_id: int, purpose: Literal["import", "review"]) -> Iterator[AddTasks]:
    """Label Studio finishes a request whose sender was killed, so a turn also waits for what the last one left."""
    with lock(servers.workspace, f"{purpose}-{project_id}") as held:
        note = Path(held.lock_file).with_suffix(".sending")
        with suppress(FileNotFoundError):
            expected, deadline = json.loads(note.read_bytes())
            while time.time() < deadline and servers.label_studio.totals(project_id)[0] < expected:
                time.sleep(0.2)
            note.unlink()
        yield partial(_add_tasks, servers, project_id, note)


def _add_tasks(servers: Servers, project_id: int, note: Path, tasks: list[Json]) -> None:
    expected = servers.label_studio.totals(project_id)[0] + len(tasks)
    with replacing(note) as draft:
        draft.write_text(json.dumps([expected, time.time() + LONGEST_REQUEST]))
    try:
        servers.label_studio.call("POST", f"/projects/{project_id}/import", tasks)
    except LabelStudioError:  # it refused or died, so nothing is on its way
        note.unlink()
        raise
    note.unlink()
