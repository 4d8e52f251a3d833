"""A few cells of `python -m benchmarks.endurance`, on servers of their own."""

import sqlite3
from contextlib import closing

import pytest

from benchmarks.endurance.scenarios import interrupted
from benchmarks.endurance.trial import Trial, labelled
from benchmarks.stack import Stack


@pytest.fixture(scope="module")
def doomed(tmp_path_factory):
    running = Stack(tmp_path_factory.mktemp("doomed") / "workspace").start()
    yield running
    running.stop()


@pytest.fixture(scope="module")
def annotators(doomed):
    return [doomed.join(f"annotator{number}@example.org") for number in range(2)]


@pytest.mark.parametrize(
    ("fault", "moment"), [("label-studio", "import"), ("full-disk", "training"), ("launcher", "promotion")]
)
def test_nothing_is_lost_or_doubled(doomed, annotators, fault, moment):
    interrupted(doomed, annotators, fault, moment)


def test_an_annotation_is_found_though_label_studio_died_before_it_stamped_the_task(doomed):
    with closing(Trial(doomed, seeded=2)) as trial:
        task, other = (task for task in doomed.tasks(trial.id) if not task["is_labeled"])
        trial.label(doomed, other["id"], labelled(other["data"]["text"]))
        trial.check()
        with closing(sqlite3.connect(doomed.workspace / "label-studio/label_studio.sqlite3", 60)) as database, database:
            rows = database.execute("SELECT * FROM task_completion WHERE task_id = ?", [other["id"]])
            saved = dict(zip([column[0] for column in rows.description], rows.fetchone(), strict=True))
            saved |= {"id": None, "unique_id": None, "task_id": task["id"], "result": "[]"}
            database.execute(f"INSERT INTO task_completion VALUES ({','.join('?' * len(saved))})", [*saved.values()])
        trial.labels.append((task["data"]["text"], doomed.secrets["email"], (), False))
        trial.check()
