"""The servers as child processes, each started again if it dies."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ml_backend.tether import spawn

LOG_BYTES = 20_000_000
# A server is given up when it dies this often in a row, without once lasting so long.
MOST_DEATHS, STEADY_SECONDS = 10, 60


class ServerError(Exception):
    """A server failed, through no mistake of the user's."""


@dataclass(frozen=True, repr=False)
class Program:
    name: str
    module: str
    arguments: Sequence[str]
    environment: Mapping[str, str]
    python: str | Path = sys.executable


class Child:
    def __init__(self, program: Program, logs: Path) -> None:
        self.program, self.deaths = program, 0
        self.log = logs / f"{program.name.removeprefix('The ').lower().replace(' ', '-')}.log"
        self.start()

    def start(self) -> None:
        with self.log.open("ab") as file:
            program = self.program
            self.process = spawn(program.module, program.arguments, program.environment, file, program.python)
        self.started = time.monotonic()

    def rotate_log(self) -> None:
        """By a copy, because the server keeps the file open."""
        with suppress(OSError):  # a full disk, or a log that was deleted
            if self.log.stat().st_size > LOG_BYTES:
                shutil.copy(self.log, self.log.with_suffix(".old"))
                os.truncate(self.log, 0)


class Children:
    """Leaving the block stops them all."""

    def __init__(self, logs: Path) -> None:
        self._logs = logs
        self._children: list[Child] = []

    def start(self, program: Program) -> None:
        self._children.append(Child(program, self._logs))

    def check(self) -> None:
        """While they start for the first time, a death means a fault that another try would only repeat."""
        for child in self._dead():
            raise ServerError(
                f"{child.program.name} could not start (code {child.process.returncode}). See {child.log}."
            )

    def revive(self, say: Callable[[str], None]) -> None:
        for child in self._dead():
            child.deaths = 1 if time.monotonic() - child.started > STEADY_SECONDS else child.deaths + 1
            ended = f"{child.program.name} ended unexpectedly (code {child.process.returncode})"
            if child.deaths >= MOST_DEATHS:
                raise ServerError(f"{ended} {MOST_DEATHS} times in a row, so GeoAnno stops. See {child.log}.")
            with suppress(OSError):  # on a full disk, the start is tried again and the message is lost
                child.start()
                say(f"{ended}, and is starting again. See {child.log}.")

    def rotate_logs(self) -> None:
        for child in self._children:
            child.rotate_log()

    def _dead(self) -> list[Child]:
        return [child for child in self._children if child.process.poll() is not None]

    def __enter__(self) -> "Children":
        return self

    def __exit__(self, *_: object) -> None:
        for child in self._children:
            child.process.terminate()
        for child in self._children:
            with suppress(subprocess.TimeoutExpired):
                child.process.wait(5)
            child.process.kill()
            child.process.wait()
