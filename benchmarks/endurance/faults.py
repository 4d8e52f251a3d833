"""What goes wrong. Each fault lasts for its block."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from typing import NamedTuple

import psutil

from benchmarks.endurance.trial import Trial
from benchmarks.stack import wait_for

LABEL_STUDIO = "adjusted_label_studio"
SMALL_DISK = 2**30  # bytes; a larger one is never filled


class Scene(NamedTuple):
    trial: Trial
    importer: psutil.Process
    worker: psutil.Process


Fault = Callable[[Scene], AbstractContextManager[None]]


def _family(scene: Scene) -> list[psutil.Process]:
    launcher = psutil.Process(scene.trial.stack.process.pid)
    return [launcher, *launcher.children(recursive=True)]


def _has_ended(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def _await_refusals(trial: Trial, count: int) -> None:
    enough = trial.refusals + count
    wait_for(lambda: trial.refusals >= enough, 300, "people to be refused")


@contextmanager
def kill(victim: Callable[[Scene], psutil.Process], scene: Scene) -> Iterator[None]:
    process = victim(scene)
    with suppress(psutil.NoSuchProcess):  # a worker may have just finished
        process.kill()
    yield
    wait_for(lambda: _has_ended(process))


def _server(module: str) -> Fault:
    return partial(kill, lambda scene: scene.trial.stack.child(module))


@contextmanager
def kill_launcher(scene: Scene) -> Iterator[None]:
    family, stack = _family(scene), scene.trial.stack
    stack.process.kill()
    yield
    wait_for(lambda: all(map(_has_ended, family)), what="the launcher's children to end")
    stack.process.wait()
    stack.start()


@contextmanager
def outage(scene: Scene) -> Iterator[None]:
    """The launcher is held, so that Label Studio stays down until people have been refused many times."""
    label_studio, launcher = scene.trial.stack.child(LABEL_STUDIO), _family(scene)[0]
    launcher.suspend()
    try:
        label_studio.kill()
        yield
        _await_refusals(scene.trial, 60)
    finally:
        launcher.resume()


@contextmanager
def full_disk(scene: Scene) -> Iterator[None]:
    """A small disk of the workspace's own is really filled. Elsewhere the processes may write no byte to any file."""
    folder = scene.trial.workspace.folder.parent
    is_small = os.path.ismount(folder) and shutil.disk_usage(folder).total <= SMALL_DISK
    try:
        if is_small:
            with suppress(OSError), (folder / "ballast").open("wb", buffering=0) as ballast:
                while ballast.write(bytes(2**20)):
                    pass
        else:
            _allow_writing(scene, False)
        yield
        _await_refusals(scene.trial, 6)
        wait_for(lambda: _has_ended(scene.worker) and _has_ended(scene.importer), 300, "writers to give up")
    finally:
        (folder / "ballast").unlink(missing_ok=True)
        _allow_writing(scene, True)


def _allow_writing(scene: Scene, allowed: bool) -> None:
    for process in *_family(scene), scene.importer:
        with suppress(psutil.NoSuchProcess):
            most = process.rlimit(psutil.RLIMIT_FSIZE)[1]
            process.rlimit(psutil.RLIMIT_FSIZE, (most if allowed else 0, most))


FAULTS: dict[str, Fault] = {
    "import": partial(kill, lambda scene: scene.importer),
    "worker": partial(kill, lambda scene: scene.worker),
    "backend": _server("ml_backend.server"),
    "label-studio": _server(LABEL_STUDIO),
    "dashboard": _server("apps.dashboard"),
    "launcher": kill_launcher,
    "outage": outage,
    "full-disk": full_disk,
}
