"""Weak labels, workbooks and the order of tasks, through the real Label Studio."""

from importlib.resources import files

import pytest

from benchmarks.stack import spans_of, wait_for
from geocore.formats import read_records, write_records
from geocore.tagging.splitting import is_held_back
from geocore.workspace import Workspace
from geocore.workspace.tables import Project
from ml_backend.serving import BLIND_ONE_IN
from tests.bootstrap.invented import deliveries, retype, unlabel_first_name

COMMUNITIES = """<View>
<Labels name="label" toName="text"><Label value="PLT"/></Labels><Text name="text" value="$text"/>
</View>"""


@pytest.fixture
def project(stack, request):
    config = getattr(request, "param", None) or files("geocore.label_config").joinpath("delivery.xml").read_text(
        "utf-8"
    )
    made = stack.api("POST", "/projects/", {"title": request.node.name[:40], "label_config": config})["id"]
    yield made
    stack.http.delete(f"/projects/{made}/")


def test_the_dictionarys_labels_are_predictions_and_corrected_workbooks_are_annotations(
    stack, project, geoanno, pile, tmp_path
):
    geoanno("autolabel", pile[0], "--dictionary", pile[1], "-o", weak := tmp_path / "weak.jsonl")
    records = list(read_records(weak))[:30]
    records[0].spans = records[0].spans[3:4]  # unlike the shipped model's
    write_records(records, weak)
    assert "nobody has checked them" in stack.run("import", project, weak, "--annotations").stderr
    stack.rows("import", project, weak)
    assert stack.rows("export", project) == []
    shown = [[] if is_held_back(r.text, BLIND_ONE_IN) else [span.key for span in r.spans] for r in records]
    assert [spans_of(task["predictions"][0]) for task in stack.tasks(project)] == shown and [] in shown
    assert spans_of(stack.api("GET", f"/projects/{project}/next/")["predictions"][0]) == shown[0] != []

    write_records(records[1:], book := tmp_path / "book.xlsx", as_workbook=True)
    assert stack.run("collect", book, "--project", project).returncode == 1
    retype(book, unlabel_first_name)
    for _ in range(2):
        assert stack.rows("collect", book, "--project", project)[0]["collected"]
    exported = stack.rows("export", project)
    assert [len(row["spans"]) for row in exported] == [4] + [5] * 28 and "suggested_by" not in exported[0]
    retype(book, lambda value, address: None if address in ("B8", "C8", "D8") else value)
    stack.rows("collect", book, "--project", project)
    assert len(stack.rows("export", project, "--all")) == 30, "the changed record has both annotations"
    assert len(stack.rows("export", project)) == 29, "and the later one counts"
    assert len(stack.tasks(project)) == 30, "the open tasks were completed, not doubled"


@pytest.mark.parametrize("project", [COMMUNITIES], ids=["own"], indirect=True)
def test_after_a_retraining_the_next_task_is_the_chosen_one(stack, project, geoanno, pile, tmp_path):
    geoanno("autolabel", pile[0], "--dictionary", pile[1], "-o", tmp_path / "weak.jsonl")
    write_records(list(read_records(tmp_path / "weak.jsonl"))[:60], tmp_path / "weak.jsonl")
    stack.rows("import", project, tmp_path / "weak.jsonl")
    unlike_any = stack.add_tasks(project, ["门口那个一醉方休府", "门口那个一醉方休府", "鹤鸣九皋园区西门"])
    labelled = deliveries(60, seed=2)
    for record in labelled:
        record.spans = [span for span in record.spans if span.label == "PLT"]
    write_records(labelled, tmp_path / "labelled.jsonl")
    stack.rows("import", project, tmp_path / "labelled.jsonl", "--annotations")

    def queue_once_stored():
        with Workspace(stack.workspace).sessions() as session:
            queue = session.get_one(Project, project).queue
        if queue and stack.api("GET", f"/projects/{project}/")["sampling"] == "Uncertainty sampling":
            scores = {t["id"]: p["score"] for t in stack.tasks(project) for p in t["predictions"][:1]}
            return all(scores.get(task, 1) < 0.01 for task in queue) and queue

    queue = wait_for(queue_once_stored)
    assert queue[0] in unlike_any and set(queue[:2]) != set(unlike_any[:2])
    assert "Epoch 8/8" in (stack.workspace / "logs" / "training.log").read_text(), "it learned the weak labels first"
    for chosen in queue[:3]:
        assert stack.api("GET", f"/projects/{project}/next/")["id"] == chosen
        stack.api("DELETE", f"/tasks/{chosen}/")  # a submission would start another training
    team = stack, stack.join("queue-1@example.org"), stack.join("queue-2@example.org")
    assert [member.api("GET", f"/projects/{project}/next/")["id"] for member in team] == queue[3:6]


def test_a_campaigns_export_names_the_batch_that_the_gate_keeps_out(stack, project, geoanno, pile, tmp_path):
    records, where = deliveries(12, seed=3), ("--campaign", "gated", "--workspace", stack.workspace)
    for record in records:
        record.spans = [span for span in record.spans if span.label != "PLT"]
    write_records(records, tmp_path / "careless.jsonl")
    geoanno("import", project, tmp_path / "careless.jsonl", "--annotations", *where[2:])
    geoanno("export", project, *where[2:])
    geoanno("bootstrap", "start", pile[0], "--dictionary", pile[1], "--project", project, *where)
    assert "corrections (12) of careless.jsonl" in geoanno("bootstrap", "export", *where)[2]
