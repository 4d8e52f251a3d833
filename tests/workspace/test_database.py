import importlib
import pkgutil
import stat
from datetime import timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select, update

import geocore.workspace
from geocore import InputError, Record, Span
from geocore.tagging.splitting import is_held_back
from geocore.workspace import Workspace, deletions, versions
from geocore.workspace.audits import Auditor
from geocore.workspace.projects import SAMPLES, count_tasks, labelled_records
from geocore.workspace.retraining import retrain
from geocore.workspace.tables import Annotation, Base, Project, Task, now
from ml_backend.undeleting import _adopt_reimported, _drop_redone
from tests.invented import reports


@pytest.fixture(params=["sqlite", "postgresql"])
def workspace(request, tmp_path, monkeypatch):
    if request.param == "postgresql":
        monkeypatch.setenv("GEOANNO_DATABASE_URL", request.getfixturevalue("postgresql"))
    opened = Workspace(tmp_path, create=True)
    yield opened
    with opened.sessions.begin() as session:
        for table in reversed(Base.metadata.sorted_tables):
            session.execute(table.delete())


def annotate(workspace, records, first=1, **more):
    with workspace.sessions.begin() as session:
        session.merge(Project(id=1, name="p", label_config="", labels=["PLACE", "DATE"], base_model="outbreak"))
        for number, record in enumerate(records, first):
            empty = {"batch": "", "data": {}, "stamp": [], "prediction_ids": [], "suggestions": [], "staleness": 0}
            task = more.get("task_key", number)
            session.merge(
                Task(key=task, id=task, created_at=now(), project_id=1, text=record.text, is_open=False, **empty)
            )
            session.flush()
            at = now() + timedelta(seconds=number)
            row = {"task_key": task, "skipped": False, "ground_truth": False, "created_at": at, "updated_at": at} | more
            spans = [span.key for span in record.spans]
            session.merge(
                Annotation(
                    key=number, id=number, project_id=1, annotator="", result=[], spans=spans, relations=[], **row
                )
            )


def project(workspace):
    with workspace.sessions() as session:
        return session.get_one(Project, 1)


def test_the_migrations_build_the_tables_that_the_code_uses(workspace):
    for module in pkgutil.iter_modules(geocore.workspace.__path__):
        importlib.import_module(f"geocore.workspace.{module.name}")
    with workspace.sessions() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), Base.metadata) == []


def test_a_task_trains_on_its_ground_truth_or_majority_or_not_at_all(workspace):
    [plain], [dated] = reports(1), reports(1, dates=True)

    def trained_on():
        with workspace.sessions() as session:
            assert count_tasks(session, 1) == (1, 0)
            return labelled_records(session, 1)

    annotate(workspace, [plain, dated], task_key=1)
    assert trained_on() == []
    for number, ignored in enumerate([{"skipped": True}, {"deleted_at": now()}, {"problem": "overlap"}], 3):
        annotate(workspace, [plain], number, task_key=1, **ignored)
    assert trained_on() == []
    annotate(workspace, [dated], 6, task_key=1)
    assert trained_on() == [dated]
    annotate(workspace, [plain], 7, task_key=1, ground_truth=True)
    assert trained_on() == [plain]


def test_a_failed_batch_stays_out_of_training_until_it_is_fixed_or_accepted(workspace):
    good = reports(10)
    loose = [Record(record.text, [Span(0, 3, "PLACE")]) for record in good[:3]]  # 患者，

    def trained_on(**changes):
        with workspace.sessions.begin() as session:
            session.execute(update(Project).values(name="p", **changes))
            return len(labelled_records(session, 1))

    annotate(workspace, loose + good[3:])
    assert trained_on() == 0
    assert trained_on(accepted_batches={"": ["edge"]}) == 10
    assert trained_on(policy={"key_labels": {"DATE": 0.5}}) == 0, "a new reason was not accepted"
    assert trained_on(accepted_batches={}, policy={"limits": {"edge": 0.3}}) == 10
    assert trained_on(policy={}) == 0
    annotate(workspace, good[:1])
    assert trained_on() == 10


def test_an_auditor_reads_only_what_has_changed(workspace):
    auditor = Auditor()

    def audit():
        with workspace.sessions() as session:
            return auditor.audit(session, project(workspace))

    annotate(workspace, reports(4))
    before = audit()
    assert audit() is before
    annotate(workspace, reports(1, dates=True))
    with workspace.sessions.begin() as session:
        session.execute(update(Annotation).filter_by(key=2).values(deleted_at=now()))
    after = audit()
    assert {key: task is before.tasks[key] for key, task in after.tasks.items()} == {1: False, 3: True, 4: True}
    assert (before.whole.having["DATE"], after.whole.having["DATE"], len(before.whole)) == (0, 1, 4)


@pytest.mark.parametrize("workspace", ["sqlite"], indirect=True)
def test_blind_tasks_decide_once_there_are_enough(workspace):
    """People accept the shipped model's suggestions, which have no dates, and label dates only where they are blind."""
    plain, dated = reports(400), reports(400, dates=True)
    blind = [record for record in dated if is_held_back(record.text, 10)]
    assisted = [record for record in plain if is_held_back(record.text, 5) and not is_held_back(record.text, 10)]
    training = [record for record in dated[:60] if not is_held_back(record.text, 5)]
    annotate(workspace, training + assisted, suggestion={"mode": "assisted"})
    annotate(workspace, blind[:5], 1000, suggestion={"mode": "blind"})
    assert retrain(workspace, 1).judged_on == "all"
    annotate(workspace, blind, 1000, suggestion={"mode": "blind"})
    version = retrain(workspace, 1)
    assert (version.judged_on, version.scores["support"]) == ("blind", 4 * len(blind))
    assert version.by_mode["blind"] == {"tasks": len(blind), "f1": version.scores["f1"]}
    assert version.by_mode["assisted"]["f1"] < version.scores["f1"]


def test_only_a_better_candidate_goes_live_and_a_corrected_label_is_unlearned(workspace):
    annotate(workspace, reports(15, dates=True))
    assert retrain(workspace, 1) is None, "too few are held back"
    annotate(workspace, reports(60, dates=True))
    first = retrain(workspace, 1)
    assert first.promoted and first.trained_records + first.held_back_records == 60
    assert retrain(workspace, 1) is None, "nothing has changed"

    annotate(workspace, reports(61, dates=True))
    assert not retrain(workspace, 1).promoted and project(workspace).live_version == 1
    assert not versions.version_folder(workspace, project(workspace), 2).exists()

    annotate(workspace, reports(61))
    assert retrain(workspace, 1).promoted
    assert versions.live_model(workspace, project(workspace)).labels == ["PLACE"]


def test_a_pin_holds_even_if_it_comes_during_training(workspace):
    def pin(_):
        with workspace.sessions.begin() as session:
            versions.pin(session, session.get_one(Project, 1), 0)

    annotate(workspace, reports(60, dates=True))
    assert not retrain(workspace, 1, pin).promoted
    assert retrain(workspace, 1) is None and project(workspace).live_version == 0
    with workspace.sessions() as session, pytest.raises(InputError, match="no version 1"):
        versions.pin(session, project(workspace), 1)


def test_secrets_are_made_once_and_only_their_owner_reads_them(tmp_path):
    first, again, other = (Workspace(tmp_path / name, create=True) for name in "aab")
    assert first.secrets == again.secrets != other.secrets
    assert stat.S_IMODE(first.secrets_file.stat().st_mode) == 0o600


def test_only_much_that_is_deleted_at_once_pauses_and_a_confirmation_covers_only_what_was_shown(workspace):
    annotate(workspace, reports(120))

    def delete(first, last, ago=0):
        with workspace.sessions.begin() as session:
            gone = update(Annotation).where(Annotation.key.between(first, last))
            session.execute(gone.values(deleted_at=now() - timedelta(minutes=ago)))
            deletions.notice_deletions(session, 1)
            return deletions.deletion_in(session, session.get(Project, 1))

    assert not delete(1, 5, ago=11) and not delete(6, 16), "eleven of 115 are under a tenth"
    shown = delete(17, 17)
    assert (shown.annotations, shown.project.paused, retrain(workspace, 1)) == (12, True, None)
    delete(18, 40)
    with workspace.sessions.begin() as session:
        deletions.confirm(session, shown)
        [rest] = deletions.waiting_deletions(session)
        assert (rest.annotations, rest.project.paused) == (23, True)
        session.add(Project(id=2, name="heir", label_config="", labels=[]))
        session.get(Project, 1).deleted_at = now()
        deletions.hand_over(session, 1, 2)
        [moved] = deletions.waiting_deletions(session)
        assert (moved.project.id, moved.tasks, moved.annotations) == (2, 120, 103)
        deletions.confirm(session, moved)
        assert not moved.project.paused and not deletions.waiting_deletions(session)


def test_deleting_labelled_samples_pauses_nothing(workspace):
    annotate(workspace, reports(40))
    with workspace.sessions.begin() as session:
        session.execute(update(Task).where(Task.key <= 30).values(batch=SAMPLES, deleted_at=now()))
        session.execute(update(Annotation).where(Annotation.key <= 30).values(deleted_at=now()))
        deletions.notice_deletions(session, 1)
        assert not session.get(Project, 1).paused and not deletions.waiting_deletions(session)


@pytest.mark.parametrize(
    ("lives", "sent"),
    [
        pytest.param([(0, 100), (200, 300)], [2], id="deleted twice"),
        pytest.param([(0, 100), (200, 300), (400, None)], [], id="imported three times"),
        pytest.param([(0, 100), (90, None)], [], id="imported before the deletion was noticed"),
        pytest.param([(0, 100), (1, 100)], [1, 2], id="repeated rows"),
        pytest.param([(0, 100), (1, None)], [1], id="one of repeated rows"),
    ],
)
def test_what_was_made_again_is_restored_once(workspace, lives, sent):
    """Equal tasks, each with one person's annotation, made and deleted at these seconds."""
    annotate(workspace, reports(len(lives)))
    start = now()
    with workspace.sessions.begin() as session:
        for key, (made, gone) in enumerate(lives, 1):
            for row in session.get(Task, key), session.get(Annotation, key):
                row.created_at = start + timedelta(seconds=made)
                if gone:
                    row.deleted_at, row.fate = start + timedelta(seconds=gone), deletions.LOST
        _adopt_reimported(session, 1)
        _drop_redone(session, 1)
        for table in Task, Annotation:
            assert sorted(session.scalars(select(table.key).filter_by(fate=deletions.LOST))) == sent
