"""Child processes that end when their parent does, even if it is killed.

Run as a script, this file runs a module until standard input closes. It imports only the standard library,
because Label Studio's own Python runs it too.
"""

import os
import runpy
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any


def spawn(
    module: str,
    arguments: Sequence[str],
    environment: Mapping[str, str],
    log: IO[Any] | None = None,
    python: str | Path = sys.executable,
) -> subprocess.Popen[bytes]:
    """In a session of its own, so that Ctrl-C reaches only the parent, which stops its children in order."""
    command = [str(python), "-P", "-u", __file__, module, *arguments]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=log, stderr=log, env=environment, start_new_session=True
    )


def _exit_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    sys.argv.pop(0)
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
