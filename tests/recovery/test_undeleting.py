"""Deleting in the real Label Studio, and getting it back."""

from collections import Counter
from contextlib import closing

import pytest

from benchmarks.endurance.trial import Trial, labelled
from benchmarks.stack import wait_for
from geocore import Record
from geocore.workspace.audits import current_audit
from geocore.workspace.deletions import deletion_in
from geocore.workspace.projects import labelled_records
from geocore.workspace.retraining import is_due
from geocore.workspace.versions import list_versions, live_model
from ml_backend.undeleting import undelete


@pytest.fixture(scope="module")
def colleague(stack):
    return stack.join("undeleting@example.org")


@pytest.fixture
def trial(stack, colleague):
    """With work by two people, a ruling and a task that was sent back."""
    with closing(Trial(stack)) as made:
        unreviewed = made.submissions()[:2]
        while unreviewed:
            made.review_next(unreviewed)
        made.label(colleague, stack.tasks(made.id)[60]["id"], labelled(made.texts[60]))
        made.servers.synchronise(made.id)  # only what the mirror has seen can come back
        yield made


@pytest.fixture
def run(geoanno, stack):
    return lambda *arguments: geoanno(*arguments, "--workspace", stack.workspace)


def read(trial, query, *arguments):
    with trial.workspace.sessions() as session:
        return query(session, *arguments)


def history(trial):
    """As the dashboard has it, which reads only what has changed."""
    trial.servers.synchronise(trial.id)
    return Counter(
        (s.record.text, s.annotator, s.batch, s.created_at, s.seconds, s.mode, s.ruling, s.ground_truth, s.sent_back)
        for s in current_audit(trial.workspace, trial.project).submitted
    )


def delete(trial, what, tasks):
    chosen = {"selectedItems": {"all": False, "included": [task["id"] for task in tasks]}}
    trial.stack.api("POST", "/dm/actions", chosen, id=what, project=trial.id)


def test_a_deleted_project_carries_on_after_two_interrupted_attempts(stack, colleague, trial, run, monkeypatch):
    stack.api("PATCH", f"/projects/{trial.id}/", {"expert_instruction": "只标城市", "maximum_annotations": 2})
    trial.change(method="crf", accepted_batches={"a batch": ["edge"]})
    trial.train_now()
    wait_for(lambda: trial.project.live_version)
    trial.change(pinned=True)
    before, old = history(trial), trial.project
    colleague.api("DELETE", f"/projects/{old.id}/")
    [waiting] = [row for row in run("deletions")[1] if row["id"] == old.id]
    assert (waiting["whole_project"], waiting["tasks"], waiting["annotations"]) == (True, 121, 62)

    call = trial.servers.label_studio.call
    for last in "/projects/", "/import":

        def dying(method, path, *rest, last=last, **query):
            reply = call(method, path, *rest, **query)
            if method == "POST" and path.endswith(last):
                raise KeyboardInterrupt
            return reply

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(trial.servers.label_studio, "call", dying)
            patch.setattr("ml_backend.undeleting.CHUNK", 50)
            undelete(trial.servers, old.id)
    [restored] = run("undelete", trial.title)[1]
    trial.id = restored["project"]
    assert restored["tasks"] == 121 - 50
    assert run("undelete", old.id)[1] == [{"project": trial.id, "tasks": 0, "annotations": 0, "redone": 0}]

    trial.check()
    assert history(trial) == before
    titles = [project["title"] for project in trial.servers.label_studio.projects()]
    assert [title for title in titles if title == trial.title or title.startswith("restoring")] == [trial.title]
    settings, new = stack.api("GET", f"/projects/{trial.id}/"), trial.project
    assert (settings["expert_instruction"], settings["maximum_annotations"]) == ("只标城市", 2)
    assert (new.label_config, new.accepted_batches, new.paused) == (old.label_config, old.accepted_batches, False)
    assert read(trial, list_versions, new) and live_model(trial.workspace, new).method == "crf"
    wait_for(lambda: stack.version(trial.id) == f"geoanno-v{old.live_version}")
    assert not {old.id, new.id} & {row["id"] for row in run("deletions")[1]}


def test_a_mass_deletion_pauses_retraining_until_it_is_restored(stack, colleague, trial, run):
    before, tasks = history(trial), stack.tasks(trial.id)
    delete(trial, "delete_tasks", tasks[:1] + tasks[20:30] + tasks[-1:])
    delete(trial, "delete_tasks_annotations", tasks[1:3] + tasks[60:61])
    trial.servers.synchronise(trial.id)
    project = trial.project
    project.pinned = False
    assert project.paused and "paused" in run("versions", trial.id)[2]
    assert not is_due(project, records := read(trial, labelled_records, trial.id))
    project.paused = False
    assert is_due(project, records)

    assert run("undelete", trial.id)[1] == [{"project": trial.id, "tasks": 12, "annotations": 15, "redone": 0}]
    trial.check()
    assert history(trial) == before and not trial.project.paused


def test_what_was_imported_or_labelled_again_meanwhile_is_not_doubled(stack, colleague, trial):
    tasks = stack.tasks(trial.id)
    delete(trial, "delete_tasks", tasks[61:120])
    delete(trial, "delete_tasks_annotations", tasks[60:61])
    assert trial.take_in(list(map(Record, trial.texts[60:]))) == 59
    trial.labels.pop()
    trial.label(colleague, tasks[60]["id"], labelled(trial.texts[60]))
    assert undelete(trial.servers, trial.id)[1:] == (0, 0, 1)
    trial.check()


def test_small_and_confirmed_deletions_pause_nothing_and_can_still_be_undone(stack, trial, run):
    tasks = stack.tasks(trial.id)
    delete(trial, "delete_tasks", tasks[10:19])
    trial.servers.synchronise(trial.id)
    assert not trial.project.paused and not read(trial, deletion_in, trial.project)
    delete(trial, "delete_tasks", tasks[19:20])
    trial.servers.synchronise(trial.id)
    assert trial.project.paused

    assert run("deletions", "--confirm", trial.title)[0] == 0
    delete(trial, "delete_tasks", tasks[20:21])
    assert run("undelete", trial.title)[1][0]["tasks"] == 0 and not trial.project.paused
    assert run("undelete", trial.title, "--since", "2020-01-01")[1][0]["tasks"] == 11
    trial.check()
    assert run("undelete", "no such project")[0] == run("deletions", "--confirm", trial.title)[0] == 2


def test_the_overview_tells_of_a_deleted_project_and_restores_it(stack, trial, browser):
    trial.check()
    stack.api("DELETE", f"/projects/{trial.id}/")
    deleted = trial.id
    wait_for(lambda: trial.project.deleted_at)
    with closing(browser.new_page(locale="en")) as page:
        page.set_default_timeout(120_000)
        page.goto(stack.dashboard)
        page.get_by_text(f"The project {trial.title} was deleted").wait_for()
        page.locator(f".st-key-restore-{deleted} button").click()
        page.get_by_text("Restored: tasks (121) and annotations (62).").wait_for()
    trial.id = trial.project.restored_as
    trial.check()
