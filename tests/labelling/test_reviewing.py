"""Blind tasks and a manager's decisions, through the real Label Studio."""

import pytest

from benchmarks.stack import region, spans_of, wait_for
from geocore import InputError, Record, Span
from geocore.workspace import Workspace
from geocore.workspace.projects import count_tasks, submissions
from geocore.workspace.tables import Project
from ml_backend.reviewing import Reviewer
from ml_backend.running import Servers
from tests.invented import reports


@pytest.fixture
def project(stack, new_project):
    """One that does not retrain."""
    stack.rows("versions", made := new_project(), "--pin", 0)
    return made


def read(stack, query, *arguments):
    with Workspace(stack.workspace).sessions() as session:
        return query(session, *arguments)


def reviewer(stack, project):
    return Reviewer(
        Servers.find(Workspace(stack.workspace)), read(stack, lambda session: session.get(Project, project))
    )


def test_one_task_in_ten_is_served_blind_even_in_the_order_of_uncertainty(stack, project):
    stack.add_tasks(project, (record.text for record in reports(200)))
    tasks = wait_for(lambda: all(task["predictions"] for task in stack.tasks(project)) and stack.tasks(project))
    blind = [task for task in tasks if not task["predictions"][0]["result"]]
    assert 10 <= len(blind) <= 30
    assert all(task["predictions"][0]["score"] > 0 for task in blind), "they keep their turn"

    stack.api("PATCH", f"/projects/{project}/", {"sampling": "Uncertainty sampling"})
    first = min(blind, key=lambda task: task["predictions"][0]["score"])
    sooner = [
        t["id"] for t in tasks if t is not first and t["predictions"][0]["score"] <= first["predictions"][0]["score"]
    ]
    for task in sooner:
        stack.submit(task, [])
    served = stack.api("GET", f"/projects/{project}/next/")
    assert (served["id"], served["predictions"][0]["result"]) == (first["id"], [])

    assisted = next(task for task in tasks if task not in blind and task["id"] not in sooner)
    for task in first, assisted:
        stack.submit(task["id"], [])
    stack.rows("export", project)
    assert [s.mode for s in read(stack, submissions, project)[-2:]] == ["blind", "assisted"]


def test_a_task_that_is_sent_back_returns_to_its_annotator_and_nothing_is_lost(stack, project):
    task, _ = stack.add_tasks(project, ["他到了武汉市。", "她还在长沙市。"])
    annotation = stack.submit(task, [(3, 5, "PLACE")])
    stack.rows("export", project)
    assert reviewer(stack, project).send_back(read(stack, submissions, project), "少了“市”") == 1
    assert stack.rows("export", project) == []
    assert reviewer(stack, project).send_back(read(stack, submissions, project), "again") == 0

    wait_for(lambda: all(task["predictions"] for task in stack.tasks(project)[1:]))
    copy = stack.api("GET", f"/projects/{project}/next/")  # ahead of the older open task
    assert copy["data"]["geoanno_comment"].endswith("少了“市”")
    assert spans_of(copy["predictions"][0]) == [(3, 5, "PLACE")]
    stack.submit(copy["id"], [(3, 6, "PLACE")])
    [row] = stack.rows("export", project)
    assert row["spans"][0]["end"] == 6 and not any(key.startswith("geoanno") for key in row)
    assert spans_of(stack.api("GET", f"/annotations/{annotation}/")) == [(3, 5, "PLACE")]
    assert stack.add_tasks(project, ["imports need no comment"])

    stack.api("DELETE", f"/tasks/{copy['id']}/")
    assert [row["spans"][0]["end"] for row in stack.rows("export", project)] == [5]


def test_overlap_reopens_tasks_and_a_ruling_settles_one(stack, project):
    tasks, colleague = (
        stack.add_tasks(project, (f"第{n}天到武汉市" for n in range(4))),
        stack.join("second@example.org"),
    )
    for task in tasks:
        stack.submit(task, [(4, 6, "PLACE")])
    manager = reviewer(stack, project)
    manager.set_overlap(2, 50)
    assert manager.overlap() == (2, 50) and read(stack, count_tasks, project) == (4, 2)

    disputed = colleague.api("GET", f"/projects/{project}/next/")
    untyped = {"type": "relation", "from_id": "r4-7", "to_id": "r4-7", "direction": "right"}
    colleague.api("POST", f"/tasks/{disputed['id']}/annotations/", {"result": [region(4, 7, "PLACE"), untyped]})
    assert len(stack.rows("export", project)) == 3
    for _ in range(2):
        manager.rule(disputed["id"], Record(disputed["data"]["text"], [Span(4, 7, "PLACE")]))
    [ruled] = [row for row in stack.rows("export", project) if row["task"] == disputed["id"]]
    assert ruled["spans"][0]["end"] == 7 and ruled["ground_truth"]
    mirrored = read(stack, submissions, project, [disputed["id"]])
    assert [(s.ruling, s.untyped_relations) for s in mirrored] == [(False, 0), (False, 1), (True, 0)]
    with pytest.raises(InputError, match="changed or deleted"):
        manager.rule(disputed["id"], Record("another text"))
