"""The backend, through the real Label Studio."""

import json

import httpx
import psutil
import pytest
from sqlalchemy import select

from benchmarks.stack import region, spans_of, wait_for
from geocore.formats import write_records
from geocore.workspace import Workspace
from geocore.workspace.tables import Annotation, Task
from tests.invented import reports

OWN_CONFIG = """<View>
<Choices name="mood" toName="body"><Choice value="fine"/></Choices>
<Labels name="kind" toName="body"><Label value="地点" alias="SPOT"/></Labels><Text name="body" value="$story"/>
</View>"""


def next_task(stack, project):
    task = stack.api("GET", f"/projects/{project}/next/")
    [prediction] = task["predictions"]
    return task["id"], [task["data"]["text"][start:end] for start, end, _ in spans_of(prediction)], prediction


def submit_all(stack, project, records):
    ids = stack.add_tasks(project, (record.text for record in records))
    for task, record in zip(ids, records, strict=True):
        stack.submit(task, (span.key for span in record.spans))


def showing(stack, project, version):
    """The open tasks, once each has exactly one prediction and it is of this version."""

    def refreshed():
        tasks = [task for task in stack.tasks(project) if not task["is_labeled"]]
        done = all([p["model_version"] for p in task["predictions"]] == [version] for task in tasks)
        return done and stack.version(project) == version and tasks

    return wait_for(refreshed, what=version)


def test_the_shipped_projects_have_marked_and_pre_annotated_samples(stack):
    for name in "delivery", "address":
        tasks = stack.tasks(stack.status()["projects"][name]["id"])
        assert len(tasks) >= 30 and all(task["data"]["sample"] for task in tasks)
        assert all(len(task["predictions"]) == 1 and task["predictions"][0]["result"] for task in tasks)


@pytest.mark.parametrize("path", ["/health", "/setup", "/predict", "/webhook", "/synchronise", "/docs"])
def test_the_backend_answers_only_with_its_secret(stack, path):
    for auth in None, ("geoanno", "guess"):
        assert httpx.post(stack.backend.base_url.join(path), json={}, auth=auth, trust_env=False).status_code == 401


def test_a_name_is_suggested_in_the_very_next_task_and_dropped_when_rejected(stack, new_project):
    project = new_project()
    texts = ["他说一醉方休很热闹。", "朋友也喜欢一醉方休。", "她提到一醉方休的歌。", "他买了一醉方休的票。"]
    first, second, third, _ = stack.add_tasks(project, texts)
    showing(stack, project, "geoanno-v0")
    assert next_task(stack, project)[:2] == (first, [])

    stack.submit(first, [(2, 6, "PLACE"), (0, 1, "PLACE")])
    task, names, prediction = next_task(stack, project)
    assert (task, names, prediction["model_version"]) == (second, ["一醉方休"], "geoanno-v0")

    rejection = stack.submit(second, [], parent_prediction=prediction["id"])
    assert next_task(stack, project)[:2] == (third, [])
    assert [len(task["predictions"]) for task in stack.tasks(project)] == [1, 1, 1, 1]
    with Workspace(stack.workspace).sessions() as session:
        shown = session.scalars(select(Annotation.suggestion).filter_by(project_id=project, id=rejection)).one()
    assert shown["spans"] == [[5, 9, "PLACE"]]


def test_the_mirror_follows_edits_and_deletions_with_no_webhook(stack, new_project):
    project = new_project()
    for webhook in stack.api("GET", "/webhooks/", project=project):
        stack.api("DELETE", f"/webhooks/{webhook['id']}/")
    tasks = stack.add_tasks(project, [f"😀{number}到武汉\r\n" for number in range(8)])
    kept, edited, withdrawn, deleted = (stack.submit(task, [(3, 5, "PLACE")]) for task in tasks[:4])
    stack.submit(tasks[4], [(3, 5, "PLACE")], was_cancelled=True)
    stack.api("POST", f"/tasks/{tasks[5]}/drafts", {"result": [region(3, 5, "PLACE")]})
    stack.submit(tasks[6], [(3, 5, "PLACE"), (2, 4, "PLACE")])
    stack.submit(tasks[7], [(3, 99, "PLACE")])

    def mirrored():
        with Workspace(stack.workspace).sessions() as session:
            return {row.id: row for row in session.scalars(select(Annotation).filter_by(project_id=project))}

    wait_for(lambda: len(mirrored()) == 7)
    stack.api("PATCH", f"/annotations/{edited}/", {"result": [region(2, 5, "PLACE")]})
    stack.api("DELETE", f"/annotations/{withdrawn}/")
    stack.api("DELETE", f"/tasks/{tasks[3]}/")
    wait_for(lambda: mirrored()[deleted].deleted_at)
    assert mirrored()[withdrawn].deleted_at and not mirrored()[kept].deleted_at

    done = stack.run("export", project)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(row["task"], row["spans"][0]["start"]) for row in rows] == [(tasks[0], 3), (tasks[1], 2)]
    assert f"task {tasks[6]}, {tasks[7]}" in done.stderr
    assert ["overlap" in row.get("problem", "") for row in stack.rows("export", project, "--all")] == [0, 0, 1, 0]

    stack.api("DELETE", f"/projects/{project}/")
    wait_for(lambda: project not in [p["id"] for p in stack.status()["projects"].values()])
    assert mirrored()[kept].spans == [[3, 5, "PLACE"]]


def test_a_deleted_annotation_is_kept_when_label_studio_reuses_its_tasks_id(stack, new_project):
    project = new_project()
    [task] = stack.add_tasks(project, ["到武汉"])
    stack.submit(task, [(1, 3, "PLACE")])
    assert len(stack.rows("export", project)) == 1
    stack.api("DELETE", f"/tasks/{task}/")
    assert stack.add_tasks(project, ["没有去过别处"]) == [task]
    assert stack.rows("export", project) == []
    with Workspace(stack.workspace).sessions() as session:
        kept = select(Task.text, Annotation.spans).join_from(Annotation, Task).where(Task.project_id == project)
        assert session.execute(kept).all() == [("到武汉", [[1, 3, "PLACE"]])]


def test_a_title_that_was_put_back_is_set_right_again(stack, new_project):
    project = new_project()
    [entry] = stack.api("GET", "/ml/", project=project)
    credentials = {
        "auth_method": "BASIC_AUTH",
        "basic_auth_user": "geoanno",
        "basic_auth_pass": stack.secrets["backend"],
    }
    stack.api("PATCH", f"/ml/{entry['id']}", {"project": project, "url": entry["url"], "title": "older", **credentials})
    wait_for(lambda: stack.api("GET", "/ml/", project=project)[0]["title"] == "geoanno-v0")


def test_a_large_upload_is_mirrored_whole_and_pre_annotated(stack, new_project):
    project = new_project()
    *_, last = stack.add_tasks(project, (f"患者{number}从武汉返回深圳" for number in range(700)))
    stack.submit(last, [(6, 8, "PLACE")])
    assert [row["task"] for row in stack.rows("export", project)] == [last]
    assert len(showing(stack, project, "geoanno-v0")) == 699


def test_a_new_label_is_learned_despite_a_kill_and_a_malformed_annotation_and_can_be_rolled_back(stack, new_project):
    project, waiting = new_project("DATE"), reports(10, seed=1, dates=True)
    stack.add_tasks(project, (record.text for record in waiting))
    old_prediction = showing(stack, project, "geoanno-v0")[0]["predictions"][0]["id"]
    [malformed] = stack.add_tasks(project, ["到武汉"])
    stack.api("POST", f"/tasks/{malformed}/annotations/", {"result": [{"type": "labels", "from_name": "label"}]})
    submit_all(stack, project, reports(60, dates=True))

    def worker():
        children = psutil.Process(stack.process.pid).children(recursive=True)
        return next((child for child in children if "ml_backend.worker" in child.cmdline()), None)

    wait_for(worker).kill()
    assert next_task(stack, project)[2]["model_version"] == "geoanno-v0"
    tasks = showing(stack, project, "geoanno-v1")
    assert [spans_of(task["predictions"][0]) for task in tasks] == [[s.key for s in r.spans] for r in waiting]
    assert tasks[0]["predictions"][0]["id"] == old_prediction, "someone has it open"

    stack.rows("versions", project, "--pin", 0)
    showing(stack, project, "geoanno-v0")
    assert [(row["version"], row["state"]) for row in stack.rows("versions", project)] == [(0, "pinned"), (1, "kept")]
    stack.rows("versions", project, "--unpin")
    showing(stack, project, "geoanno-v2")

    stack.api("POST", f"/ml/{stack.api('GET', '/ml/', project=project)[0]['id']}/train", {})  # Start Training
    assert wait_for(lambda: stack.rows("versions", project)[3:])[0]["state"] == "refused"


def test_a_project_with_labels_of_its_own_starts_from_nothing_and_learns(stack, new_project):
    project, records = new_project(config=OWN_CONFIG), reports(65, place="SPOT")
    tasks = stack.add_tasks(project, (record.text for record in records), "story")
    assert spans_of(stack.api("GET", f"/projects/{project}/next/")["predictions"][0]) == []
    for task, record in zip(tasks[:60], records, strict=False):
        result = [region(*span.key, "kind", "body") for span in record.spans]
        result.append({"type": "choices", "from_name": "mood", "to_name": "body", "value": {"choices": ["fine"]}})
        stack.api("POST", f"/tasks/{task}/annotations/", {"result": result})
    prediction = showing(stack, project, "geoanno-v1")[-1]["predictions"][0]
    assert spans_of(prediction) == [span.key for span in records[-1].spans]
    assert {(item["from_name"], item["to_name"]) for item in prediction["result"]} == {("kind", "body")}


def test_an_annotation_is_saved_even_if_its_prediction_was_deleted_meanwhile(stack, new_project):
    project = new_project()
    stack.add_tasks(project, ["患者到武汉"])
    task, _, prediction = next_task(stack, project)
    stack.api("DELETE", f"/predictions/{prediction['id']}/")
    stack.submit(task, spans_of(prediction), parent_prediction=prediction["id"])
    assert len(stack.rows("export", project)) == 1


def test_import_pre_annotates_keeps_columns_and_adds_nothing_twice(stack, new_project, tmp_path):
    project, file = new_project(), tmp_path / "cases.csv"
    file.write_text("id;经过\na;患者从武汉返回长沙\nb;\nc;患者从武汉返回长沙\nd;患者现住杭州市\n", "gbk")
    assert "choose the text with --column" in stack.run("import", project, file).stderr
    [summary] = stack.rows("import", project, file, "--column", "经过")
    assert (summary["added"], summary["empty"]) == (3, 1)
    tasks = stack.tasks(project)
    assert spans_of(tasks[0]["predictions"][0]) == [(3, 5, "PLACE"), (7, 9, "PLACE")]

    stack.api("DELETE", f"/tasks/{tasks[1]['id']}/")
    assert stack.rows("import", project, file, "--column", "经过")[0]["added"] == 1
    assert [task["data"]["id"] for task in stack.tasks(project)] == ["a", "d", "c"]

    write_records(reports(2), tmp_path / "labelled.jsonl")
    stack.rows("import", project, tmp_path / "labelled.jsonl", "--annotations")
    assert [row["spans"] for row in stack.rows("export", project)] == [r.to_dict()["spans"] for r in reports(2)]
    assert stack.run("import", "nowhere", tmp_path / "labelled.jsonl").returncode == 2
