"""Label Studio's program: its own environment in the user's cache folder."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock

from geocore.errors import InputError

VERSION = "1.23.2"


def install(say: Callable[[str], None]) -> Path:
    """Its Python. It cannot share ours, because its pins clash."""
    home = platformdirs.user_cache_path("geoanno", ensure_exists=True) / f"label-studio-{VERSION}"
    python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    finished, log = home / "installed", Path(f"{home}.log")
    with FileLock(f"{home}.lock"):
        if not (finished.exists() and python.exists()):
            say(f"Installing Label Studio {VERSION} (750 MB) into {home}. This happens once, and takes a few minutes.")
            log.write_text("")
            _run([sys.executable, "-m", "venv", "--clear", str(home)], log, say)
            _run([str(python), "-m", "pip", "install", f"label-studio=={VERSION}"], log, say)
            finished.touch()
    return python


def _run(command: list[str], log: Path, say: Callable[[str], None]) -> None:
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    with (
        log.open("a") as file,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=clean) as process,
    ):
        packages, said = 0, time.monotonic()
        try:
            for line in process.stdout or ():
                file.write(line)
                packages += line.startswith("Collecting")
                if line.startswith("Installing collected"):
                    say(f"  unpacking {packages} packages")
                elif line.startswith("Collecting") and time.monotonic() - said > 5:
                    say(f"  fetching package {packages}: {line.split()[1]}")
                    said = time.monotonic()
        except KeyboardInterrupt:
            process.kill()
            raise
    if process.returncode:
        raise InputError(f"Label Studio could not be installed. See {log}, check the network, and start again.")
