"""With the real Label Studio."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import pytest

from benchmarks.stack import wait_for
from tests.backup.contents import running

CONFIG = (
    '<View><Labels name="label" toName="text"><Label value="CITY"/></Labels><Text name="text" value="$text"/></View>'
)


@pytest.fixture
def project(stack):
    made = stack.api("POST", "/projects/", {"title": "backed up while running", "label_config": CONFIG})["id"]
    stack.rows("export", made)
    stack.rows("versions", made, "--pin", 0)
    yield made
    stack.api("DELETE", f"/projects/{made}/")


@contextmanager
def submitting(stack, tasks):
    """Yields the tasks that have been submitted so far."""
    done, stop = [], Event()

    def work():
        for task in tasks:
            stack.submit(task, [(0, 2, "CITY")])
            done.append(task)
            if stop.wait(0.02):
                return

    with ThreadPoolExecutor() as pool:
        working = pool.submit(work)
        try:
            yield done
        finally:
            stop.set()
        working.result()


def agreed(stack, project):
    """The tasks that have an annotation, which Label Studio and the mirror must both have once."""
    theirs = sorted(task["id"] for task in stack.tasks(project) for _ in task["annotations"])
    assert [row["task"] for row in stack.rows("export", project, "--all")] == theirs
    return theirs


def test_a_backup_taken_while_people_submit_runs_elsewhere_and_goes_back_in_time(geoanno, stack, project, tmp_path):
    upload = "\n".join(f"武汉第{number}例" for number in range(80))
    stack.http.post(f"/projects/{project}/import", files={"file": ("cases.txt", upload)}).raise_for_status()
    *tasks, last = sorted(task["id"] for task in stack.tasks(project))
    with submitting(stack, tasks) as done:
        before = wait_for(lambda: len(done) >= 10 and list(done))
        stack.rows("backup", backup := tmp_path / "backup.zip")
    assert "is running" in stack.run("restore", backup).stderr

    elsewhere = tmp_path / "elsewhere"
    assert geoanno("restore", backup, "--workspace", elsewhere)[0] == 0
    with running(elsewhere) as copy:
        saved = agreed(copy, project)
        assert saved == done[: len(saved)] and len(saved) >= len(before)
        [uploaded] = copy.api("GET", f"/projects/{project}/file-uploads", all="true")
        assert copy.http.get(f"{copy.url}/data/{uploaded['file']}").text == upload
        assert [entry["url"] for entry in copy.api("GET", "/ml/", project=project)] == [str(copy.backend.base_url)]
        copy.submit(last, [(0, 2, "CITY")])
        assert agreed(copy, project) == [*saved, last]
    assert agreed(stack, project) == done, "the copy leaves its source alone"

    assert geoanno("restore", backup, "--workspace", elsewhere)[0] == 0
    with running(elsewhere) as copy:
        assert agreed(copy, project) == saved
