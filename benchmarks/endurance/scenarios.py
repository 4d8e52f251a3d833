"""Each scenario raises AssertionError if anything was lost or doubled, and else returns what it counted."""

import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from threading import Barrier

import psutil
from filelock import FileLock

from benchmarks.endurance.faults import FAULTS, Scene
from benchmarks.endurance.trial import Trial, labelled
from benchmarks.stack import Stack, wait_for
from geocore.errors import InputError
from geocore.formats import read_records
from geocore.records import Record
from geocore.workspace.projects import project_to_change
from geocore.workspace.versions import list_versions, live_model, version_folder, version_name
from ml_backend.reviewing import DECIDED
from ml_backend.turns import CHUNK

MOMENTS = ("import", "training", "promotion")
Counts = dict[str, int]


def interrupted(stack: Stack, annotators: Sequence[Stack], fault: str, moment: str) -> Counts:
    """People work, a file is being imported and a model is being trained, when the fault strikes.

    Whichever of the import and the worker has to wait for the other is held meanwhile, so that both are under way.
    """
    with closing(Trial(stack)) as trial, tempfile.TemporaryDirectory() as folder:
        trial.change(method="crf")  # the quickest to train, and promoted as any other is
        file = Path(folder, "texts.txt")
        file.write_text("\n".join(trial.invent(CHUNK + 100 if fault == moment == "import" else 200)), "utf-8")
        with trial.working(annotators, pause=2):
            if moment == "import":
                _hold(trial, worker := _train(trial))
            command = trial.start_import(file)
            note, importer = trial.workspace.folder / f"locks/import-{trial.id}.sending", psutil.Process(command.pid)
            _catch(lambda: note.exists() or command.poll() is not None)
            time.sleep(0.1)  # the note comes just before the request
            if moment != "import":
                _hold(trial, importer)
                worker = _train(trial)
            if moment == "promotion":
                _catch_promotion(trial, before_verdict=fault in ("worker", "full-disk"))
            with FAULTS[fault](Scene(trial, importer, worker)):
                for held in importer, worker:
                    with suppress(psutil.NoSuchProcess):
                        held.resume()
            wait_for(trial.servers.are_up, 300, "the servers")
            output = command.communicate()[0]
            assert command.returncode in (0, 2, -9) and "Traceback" not in output, output
            trial.take_in(list(read_records(file)), file.name)
        _await_promotion(trial)
        return trial.check()


def _train(trial: Trial) -> psutil.Process:
    trial.train_now()
    wait_for(lambda: trial.servers.backend("/health")["training"] == trial.id, 300, "training")
    return trial.stack.child("ml_backend.worker")


def _hold(trial: Trial, process: psutil.Process) -> None:
    """Never while it has the database, or all the others would be held too."""
    with FileLock(trial.workspace.folder / "setup.lock"), trial.workspace.sessions.begin() as session:
        project_to_change(session, trial.id)
        with suppress(psutil.NoSuchProcess):
            process.suspend()
            _catch(lambda: process.status() in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE))


def _catch(condition: Callable[[], object], seconds: float = 600) -> None:
    """For a moment that `wait_for` would miss."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the moment never came"
        time.sleep(0.01)


def _catch_promotion(trial: Trial, before_verdict: bool) -> None:
    """Between saving the weights and the verdict, or between the verdict and the switch in Label Studio."""
    _catch(version_folder(trial.workspace, trial.project, 1).exists)
    _catch(lambda: before_verdict or trial.project.live_version)


def _await_promotion(trial: Trial) -> int:
    """Nobody asks for it again. Returns how many candidates there have been."""

    def is_served() -> bool:
        number = trial.project.live_version
        return number > 0 and trial.stack.version(trial.id) == version_name(number)

    wait_for(is_served, 600, "a new version to be served")
    model = live_model(trial.workspace, trial.project)
    assert model and model.predict(trial.texts[:1])[0].spans, "the live version finds nothing"
    with trial.workspace.sessions() as session:
        return len(list_versions(session, trial.project))


def at_once(*acts: Callable[[], object]) -> list[bool]:
    """Whether each went through, or was told that another's decision stands."""
    start = Barrier(len(acts))

    def attempt(act: Callable[[], object]) -> bool:
        start.wait()
        try:
            act()
        except InputError as error:
            if DECIDED not in str(error):
                raise
            return False
        return True

    with ThreadPoolExecutor(len(acts)) as pool:
        return list(pool.map(attempt, acts))


def collisions(stack: Stack, annotators: Sequence[Stack], rounds: int) -> Counts:
    """Two annotators submit one task, two managers decide on one, and two people import one file."""
    with closing(Trial(stack, seeded=4 * rounds)) as trial:
        unreviewed, first, second = trial.submissions(), trial.reviewer(), trial.reviewer()
        for task in [task for task in stack.tasks(trial.id) if not task["is_labeled"]][:rounds]:
            record = labelled(task["data"]["text"])
            at_once(*(partial(trial.label, annotator, task["id"], record) for annotator in annotators[:2]))
            at_once(*[partial(trial.take_in, list(map(Record, trial.invent(5))))] * 2)

            s = unreviewed.pop()
            assert all(at_once(*(partial(manager.rule, s.task_id, s.record) for manager in (first, second))))
            trial.note(s.record, stack, ruling=True)

            s = unreviewed.pop()
            choices = [Record(s.record.text, [span]) for span in s.record.spans]
            stood = at_once(partial(first.rule, s.task_id, choices[0]), partial(second.rule, s.task_id, choices[1]))
            assert sum(stood) == 1
            trial.note(choices[stood.index(True)], stack, ruling=True)

            s = unreviewed.pop()
            assert sum(at_once(partial(first.send_back, [s], "一"), partial(second.send_back, [s], "二"))) == 1
            trial.sent_back.append(s.record.text)

            s = unreviewed.pop()
            ruled, sent = at_once(partial(first.rule, s.task_id, s.record), partial(second.send_back, [s], "三"))
            assert ruled != sent
            if ruled:
                trial.note(s.record, stack, ruling=True)
            else:
                trial.sent_back.append(s.record.text)
        return trial.check()


def crowd(stack: Stack, annotators: Sequence[Stack], seconds: float) -> Counts:
    """Each annotator submits a task a second, or as fast as the machine allows, while one training follows another."""
    with closing(Trial(stack)) as trial:
        trial.take_in(list(map(Record, trial.invent(int(seconds * len(annotators))))))
        with trial.working(annotators, pause=1):
            end = time.monotonic() + seconds
            while time.monotonic() < end:
                if trial.servers.backend("/health")["training"] != trial.id:
                    trial.train_now()
                time.sleep(1)
        return {"candidates": _await_promotion(trial)} | trial.check()
