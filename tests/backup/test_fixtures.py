"""What earlier versions saved must open whole. If one of these fails, write a migration: never change a fixture."""

from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks.stack import spans_of, wait_for
from geocore import Record, Span, load_model
from geocore.backup.restoring import restore
from geocore.formats import read_records
from geocore.places.review import Review
from geocore.tagging.settings import Settings
from geocore.tagging.training import train
from geocore.workspace import Workspace, versions
from geocore.workspace.campaigns import find_campaign
from geocore.workspace.investigations import list_investigations
from geocore.workspace.people import Account, named_people
from geocore.workspace.projects import count_tasks, find_project, submissions
from geocore.workspace.tables import Task
from tests.backup.contents import running

SAVED = sorted(path.parent for path in Path(__file__).parents[1].glob("fixtures/*/workspace.zip"))
CASE = "患者，女，52岁，2月3日从长沙返回杭州，因发热到杭州市人民医院就诊。"
CASE_LABELS = [("2月3日", "DATE"), ("长沙", "SITE"), ("杭州", "SITE"), ("杭州市人民医院", "SITE")]


def labels(record):
    return [(record.text[span.start : span.end], span.label) for span in record.spans]


@pytest.fixture(params=SAVED, ids=lambda folder: folder.name)
def saved(request):
    return request.param


@pytest.fixture
def cases(saved):
    return list(read_records(saved / "cases.jsonl"))


@pytest.fixture
def workspace(saved, tmp_path):
    restore(saved / "workspace.zip", tmp_path / "workspace")
    return Workspace(tmp_path / "workspace")


def test_the_mirror_has_every_label_and_decision(workspace, cases):
    with workspace.sessions() as session:
        project = find_project(session, "cases")
        submitted = submissions(session, project.id)
        assert count_tasks(session, project.id) == (65, 3)
        assert [task.text for task in session.query(Task).where(Task.deleted_at.is_not(None))] == ["已删除：南京。"]
    assert (project.policy, project.accepted_batches) == ({"limits": {"edge": 0.02}}, {"": ["edge"]})
    assert [(s.record.text, labels(s.record)) for s in submitted[:60]] == [(r.text, labels(r)) for r in cases]
    assert {(s.annotator, s.seconds) for s in submitted[:60]} == {("annotator@example.org", 12.5)}
    assert [(s.annotator, *labels(s.record), s.ruling, s.sent_back) for s in submitted[60:]] == [
        ("annotator@example.org", ("武汉", "SITE"), False, False),
        ("annotator@example.org", ("长沙", "SITE"), False, True),
        ("admin@geoanno.local", ("武汉市", "SITE"), False, False),
        ("admin@geoanno.local", ("武汉市", "SITE"), True, False),
    ]
    assert named_people(workspace) == {Account(2, "annotator@example.org"): {"analyst"}}
    assert [(place.name, place.verdict) for place in Review(workspace.folder).proposals()] == [("听涛新区", "accepted")]


def test_the_investigation_has_its_reports_and_fixes(workspace):
    [investigation] = list_investigations(workspace)
    snapshot = investigation.snapshot()
    assert (investigation.name, [one.report.text[:5] for one in snapshot.withdrawn]) == ("一月", ["女，35岁"])
    assert snapshot.ledger.mentions[["mention", "district", "role"]].to_numpy().tolist() == [
        ["听涛花园", "福田区", "residence"],
        ["南山区惠邻超市", "南山区", "transit"],
    ]


def test_the_campaign_has_its_records_names_round_and_model(workspace):
    campaign = find_campaign(workspace, "快递")
    names = {state: [row.name for row in campaign.names(state)] for state in ("listed", "accepted", "rejected")}
    assert (len(names["listed"]), names["accepted"], names["rejected"]) == (8, ["云杉花园"], ["晴川小区"])
    assert [(row["corrected"], row["accepted"], row["rejected"]) for row in campaign.rounds()] == [(5, 1, 1)]
    assert (sum(campaign.survey().counts.values()), len(corrected := campaign.corrected())) == (40, 5)
    assert labels(campaign.model.predict([corrected[0].text])[0]) == labels(corrected[0])


def test_the_promoted_version_predicts_and_trains_further(workspace, cases, tmp_path):
    with workspace.sessions() as session:
        project = find_project(session, "cases")
        assert [row["state"] for row in versions.history(workspace, session, project)] == ["kept", "pinned"]
    model = versions.live_model(workspace, project)
    assert labels(model.predict([CASE])[0]) == CASE_LABELS
    with_sex = [replace(record, spans=[Span(3, 4, "SEX"), *record.spans]) for record in cases]
    further = train(with_sex, [], Settings(epochs=15), tmp_path / "further", model)
    assert labels(further.predict([CASE])[0]) == [("女", "SEX"), *CASE_LABELS]


def test_label_studio_starts_on_it_with_its_accounts_and_annotations(workspace):
    with running(workspace.folder) as stack:
        project = stack.status()["projects"]["cases"]["id"]
        assert {user["email"] for user in stack.api("GET", "/users/")} == {
            stack.secrets["email"],
            "annotator@example.org",
        }
        assert sum(task["total_annotations"] for task in stack.tasks(project)) == 64
        assert len(stack.rows("export", project, "--all")) == 64
        [task] = stack.add_tasks(project, [CASE])
        [prediction] = wait_for(lambda: stack.api("GET", "/predictions/", task=task))
        assert labels(Record(CASE, [Span(*span) for span in spans_of(prediction)])) == CASE_LABELS


def test_the_crf_predicts(saved):
    assert labels(load_model(saved / "crf").predict([CASE])[0]) == CASE_LABELS


def test_the_relation_model_predicts_and_trains_further(saved, tmp_path):
    def triples(model):
        [found] = model.predict(["青石县位于安平省东部，南邻江山市，丰林河流经县境。"])
        assert labels(found) == [("青石县", "ADM"), ("安平省", "ADM"), ("江山市", "ADM"), ("丰林河", "NATURE")]
        return found, {link[:3] for link in found.relations}

    found, links = triples(model := load_model(saved / "pipeline"))
    assert links == {(1, 0, "contains"), (1, 0, "east"), (0, 2, "touch"), (0, 2, "south")}
    assert triples(train([found], [], Settings(epochs=1), tmp_path / "further", model))[1] == links


def test_the_workbook_has_its_texts_labels_and_ids(saved, cases):
    records = list(read_records(saved / "workbook.xlsx"))
    assert [(record.text, labels(record)) for record in records] == [(case.text, labels(case)) for case in cases[:3]]
    assert records[0].extra == {"id": "甲"}
