"""Trains a candidate on a project's annotations, promotes it if it beats the live model, and chooses the next tasks."""

import hashlib
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sqlalchemy import update

from geocore.quality.scores import Scores, score_together
from geocore.quality.submissions import Mode, Submission
from geocore.records import Record
from geocore.tagging.model import Model
from geocore.tagging.settings import WITH_AGG, Settings
from geocore.tagging.splitting import hold_back, is_held_back
from geocore.tagging.training import Report, train
from geocore.workspace import Workspace
from geocore.workspace.open_tasks import choose_queue, open_tasks, weak_records
from geocore.workspace.projects import training_set
from geocore.workspace.tables import ModelVersion, Project
from geocore.workspace.versions import list_versions, live_model, version_folder, version_model

HOLD_BACK_ONE_IN, FEWEST_HELD_BACK = 5, 8
# On assisted tasks the live model is marked against its own suggestions, so blind ones decide once there are so many.
FEWEST_BLIND = 30
MOST_WEAK, WEAK_EPOCHS = 1000, 8


def split(records: Sequence[Record]) -> tuple[list[Record], list[Record]]:
    return hold_back(records, HOLD_BACK_ONE_IN)


def shortfall(records: Sequence[Record]) -> int:
    """How many more distinct texts must be held back before two models can be compared on them."""
    return max(0, FEWEST_HELD_BACK - len({record.text for record in split(records)[1]}))


def digest(project: Project, records: Sequence[Record]) -> str:
    labelled = project.labels, project.method, [(record.text, record.spans, record.relations) for record in records]
    return hashlib.sha256(repr(labelled).encode()).hexdigest()


def is_due(project: Project, records: Sequence[Record]) -> bool:
    if project.pinned or project.paused or project.trained_on == digest(project, records) or shortfall(records):
        return False
    return any(record.spans for record in split(records)[0])


def retrain(workspace: Workspace, project_id: int, report: Report = lambda message: None) -> ModelVersion | None:
    """The candidate's folder is whole before the database hears of it, so a kill at any moment changes nothing."""
    with workspace.sessions() as session:
        # In this order, so that labels that were read after a mass deletion come with its pause.
        labelled, project = training_set(session, project_id), session.get_one(Project, project_id)
        waiting = open_tasks(session, project_id)
        number = 1 + max((version.number for version in list_versions(session, project)), default=0)
    if not is_due(project, records := [submission.record for submission in labelled]):
        return None
    folder = version_folder(workspace, project, number)
    for abandoned in folder.parent.glob(".draft-*"):
        shutil.rmtree(abandoned)
    training = split(records)[0]
    held_back = [submission for submission in labelled if is_held_back(submission.record.text, HOLD_BACK_ONE_IN)]
    weak = split(weak_records(waiting, project.labels))[0][:MOST_WEAK]
    candidate = train_candidate(workspace, project, training, folder, number, report, weak)
    live = live_model(workspace, project)
    by_mode = {mode: [s for s in held_back if s.mode == mode] for mode in (Mode.BLIND, Mode.ASSISTED)}
    enough_blind = len({submission.record.text for submission in by_mode[Mode.BLIND]}) >= FEWEST_BLIND
    judges = by_mode[Mode.BLIND] if enough_blind else held_back
    scores, rival = (_score(model, project, judges) for model in (candidate, live))
    queue = choose_queue(live if live and scores.f1 <= rival.f1 else candidate, waiting, records)
    version = ModelVersion(
        project_id=project_id,
        number=number,
        trained_records=len(training),
        held_back_records=len(held_back),
        scores=scores.to_dict(),
        rival=project.live_version,
        rival_f1=round(rival.f1, 4),
        judged_on=Mode.BLIND.value if enough_blind else "all",
        by_mode={
            mode: {"tasks": len(tasks), "f1": round(_score(candidate, project, tasks).f1, 4)}
            for mode, tasks in by_mode.items()
            if tasks
        },
    )
    with workspace.sessions.begin() as session:
        # Someone may have pinned a version meanwhile.
        undisturbed = update(Project).filter_by(id=project_id, live_version=version.rival, pinned=False)
        winner = number if scores.f1 > rival.f1 else version.rival
        outcome = undisturbed.values(
            live_version=winner, queue=queue, trained_on=digest(project, records), failure=None
        )
        version.promoted = session.scalar(outcome.returning(Project.live_version)) == number
        session.add(version)
    if not version.promoted:
        shutil.rmtree(folder)
    verdict = "promoted" if version.promoted else "refused"
    report(f"{project.name} version {number} {verdict}: F1 {scores.f1:.3f} against {rival.f1:.3f}.")
    return version


def train_candidate(
    workspace: Workspace,
    project: Project,
    records: Sequence[Record],
    folder: Path,
    seed: int,
    report: Report,
    weak: Sequence[Record] = (),
) -> Model:
    """Always from the shipped model, never from the live one, so that a label that was corrected leaves no trace.

    A recurrent tagger with no shipped model starts from what the `weak` labels teach.
    """
    shipped, method = version_model(workspace, project, 0), project.method.removesuffix(WITH_AGG)
    settings = Settings(method, seed=seed, aggregate=project.method.endswith(WITH_AGG))
    start = shipped if shipped and shipped.method == method else None
    with tempfile.TemporaryDirectory() as scratch:
        if weak and not start and "lstm" in method:
            start = train(weak, [], replace(settings, epochs=WEAK_EPOCHS), Path(scratch, "weak labels"), None, report)
        return train(records, [], settings, folder, start, report)


def _score(model: Model | None, project: Project, judges: Sequence[Submission]) -> Scores:
    records = [submission.record for submission in judges]
    found = model.predict(record.text for record in records) if model else [Record("")] * len(records)
    offered = {*project.labels, *(f"→{label}" for label in project.relation_types)}
    return Scores({label: tally for label, tally in score_together(records, found).labels.items() if label in offered})
