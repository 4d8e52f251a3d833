"""Label Studio's program: its own environment, in $GEOANNO_CACHE or else the user's cache folder."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs
from filelock import FileLock

from geocore.errors import InputError

VERSION = "1.23.2"
PYTHON, PIP_SETTINGS = ("Scripts/python.exe", "pip.ini") if os.name == "nt" else ("bin/python", "pip.conf")
FINISHED = "installed"
CREDENTIALS = re.compile(r"(?<=://)\S*(?=@)|(?<=\?)\w+=\S+")  # in a URL. pip hides them in most lines, not in all


def folder() -> Path:
    cache = os.environ.get("GEOANNO_CACHE") or platformdirs.user_cache_path("geoanno")
    return Path(cache).resolve() / f"label-studio-{VERSION}"


def installed_python() -> Path | None:
    python = folder() / PYTHON
    return python if (folder() / FINISHED).exists() and python.exists() else None


def install(say: Callable[[str], None], again: bool = False) -> Path:
    """Its Python. It cannot share ours, because its pins clash. Once it is there, the folder may be read-only."""
    home = folder()
    try:
        if again or not installed_python():
            with FileLock(f"{home}.lock"):
                if again or not installed_python():  # someone else may have held the lock
                    _build(home, say)
    except OSError as error:
        raise InputError(
            f"Label Studio cannot be installed into {home} ({error.strerror}). Set GEOANNO_CACHE to another folder."
        ) from error
    return home / PYTHON


def _build(home: Path, say: Callable[[str], None]) -> None:
    say(f"Installing Label Studio {VERSION} (1 GB) into {home}. This happens once, and takes a few minutes.")
    log, python = Path(f"{home}.log"), str(home / PYTHON)
    log.touch(0o600)
    log.write_text("")
    _run([sys.executable, "-I", "-m", "venv", "--clear", str(home)], log, say)
    with _our_pip_settings(home):
        _run([python, "-I", "-m", "pip", "install", "--no-input", "--no-user", f"label-studio=={VERSION}"], log, say)
    _run([python, "-I", "-c", "import label_studio"], log, say)  # pip's settings can send packages elsewhere
    (home / FINISHED).touch()


@contextmanager
def _our_pip_settings(home: Path) -> Iterator[None]:
    """The new environment's pip finds the variables and the user's settings, but not those of our environment."""
    ours, copy = Path(sys.prefix, PIP_SETTINGS), home / PIP_SETTINGS
    try:
        if ours.exists():
            copy.touch(0o600)
            copy.write_bytes(ours.read_bytes())
        yield
    finally:
        copy.unlink(missing_ok=True)


def _run(command: list[str], log: Path, say: Callable[[str], None]) -> None:
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    with (
        log.open("a", buffering=1, encoding="utf-8") as file,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace", env=clean
        ) as process,
    ):
        packages, said = 0, time.monotonic()
        try:
            for line in (CREDENTIALS.sub("****", line) for line in process.stdout or ()):
                file.write(line)
                is_package = line.startswith(("Collecting", "Processing"))
                packages += is_package
                if line.startswith("Installing collected"):
                    say(f"  unpacking {line.count(',') + 1} packages")
                elif is_package and time.monotonic() - said > 5:
                    say(f"  fetching package {packages}: {Path(line.split()[1]).name}")
                    said = time.monotonic()
        except BaseException:
            process.kill()
            raise
    if process.returncode:
        raise InputError(
            f"Label Studio could not be installed. See {log}, check the network and pip's mirror settings, "
            "and start again. With no internet, set PIP_NO_INDEX=1 and PIP_FIND_LINKS to a folder of its wheels."
        )
