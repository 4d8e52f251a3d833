"""A project's model versions: where they are kept, which is live, and pinning."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from geocore.errors import InputError
from geocore.tagging.model import Model, load_model, shipped_models
from geocore.workspace import Workspace
from geocore.workspace.tables import ModelVersion, Project

PREFIX = "geoanno-v"


def version_name(number: int) -> str:
    """As Label Studio shows it."""
    return f"{PREFIX}{number}"


def version_folder(workspace: Workspace, project: Project, number: int) -> Path:
    return workspace.models / f"project-{project.first_id or project.id}" / f"v{number}"


def base_model_for(labels: Collection[str]) -> str | None:
    """The shipped model whose labels are all among a project's, if there is one."""
    return next((name for name in shipped_models() if set(load_model(name).labels) <= set(labels)), None)


def version_model(workspace: Workspace, project: Project, number: int) -> Model | None:
    """Version 0 is the shipped model, and a project with labels of its own has none."""
    if number:
        return load_model(version_folder(workspace, project, number))
    return load_model(project.base_model) if project.base_model else None


def live_model(workspace: Workspace, project: Project) -> Model | None:
    return version_model(workspace, project, project.live_version)


def list_versions(session: Session, project: Project) -> Sequence[ModelVersion]:
    return session.scalars(select(ModelVersion).filter_by(project_id=project.id).order_by(ModelVersion.number)).all()


def kept_versions(session: Session, project: Project) -> list[int]:
    return [0, *(version.number for version in list_versions(session, project) if version.promoted)]


def pin(session: Session, project: Project, number: int) -> None:
    """Rolls back, or forward. Nothing is trained or promoted until `unpin`."""
    if number not in (kept := kept_versions(session, project)):
        raise InputError(f"{project.name} has no version {number} to serve. It has: {', '.join(map(str, kept))}.")
    project.live_version, project.pinned = number, True


def unpin(project: Project) -> None:
    """The version stays live until a new candidate beats it."""
    project.pinned, project.trained_on = False, None


def history(workspace: Workspace, session: Session, project: Project) -> list[dict[str, Any]]:
    """A row a version, from the shipped one on. `f1` and `rival_f1` are on the tasks that it was judged on."""

    def row(number: int, state: str, model: str | None) -> dict[str, Any]:
        if number == project.live_version:
            state = "pinned" if project.pinned else "live"
        return {"version": number, "state": state, "model": model}

    rows = [row(0, "kept", project.base_model)]
    for version in list_versions(session, project):
        folder = str(version_folder(workspace, project, version.number))
        rows.append(
            (row(version.number, "kept", folder) if version.promoted else row(version.number, "refused", None))
            | {"f1": version.scores["f1"], "rival": version.rival, "rival_f1": version.rival_f1}
            | {"judged_on": version.judged_on}
            | {f"{mode}_{name}": value for mode, part in version.by_mode.items() for name, value in part.items()}
            | {"trained_on": version.trained_records, "held_back": version.held_back_records}
            | {"created": f"{version.created_at:%Y-%m-%dT%H:%M:%SZ}"}
        )
    return rows
