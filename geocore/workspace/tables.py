"""The mirror of Label Studio, and the model versions. Mirrored rows keep Label Studio's ids; times are UTC."""

from datetime import UTC, datetime
from typing import Any, ClassVar

from sqlalchemy import JSON, ForeignKey, Index, Text, false, text
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

NEXT_REVISION = text("(SELECT coalesce(max(others.revision), 0) + 1 FROM annotations AS others)")


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


class Base(DeclarativeBase):
    type_annotation_map: ClassVar = {str: Text, dict[str, Any]: JSON, list[Any]: JSON}


class Mirrored(Base):
    __abstract__ = True

    # Any account can delete anything in Label Studio, so the mirror only marks what is gone.
    deleted_at: Mapped[datetime | None]
    fate: Mapped[str | None]  # after a mass deletion: see `deletions.py`


class Project(Mirrored):
    __tablename__ = "projects"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    name: Mapped[str]
    label_config: Mapped[str]
    labels: Mapped[list[Any]]
    relation_types: Mapped[list[Any]] = mapped_column(server_default="[]")
    base_model: Mapped[str | None]  # the shipped model that training starts from
    method: Mapped[str] = mapped_column(default="bilstm-crf+agg")  # as `compare` names it
    live_version: Mapped[int] = mapped_column(default=0)  # 0 is the shipped model, or none
    served_version: Mapped[int | None]  # what Label Studio has been switched to
    pinned: Mapped[bool] = mapped_column(default=False)
    trained_on: Mapped[str | None]  # a digest of the labels of the last training
    failure: Mapped[str | None]  # why the last training did not finish
    policy: Mapped[dict[str, Any]] = mapped_column(server_default="{}")  # the fields of a Policy that were chosen
    accepted_batches: Mapped[dict[str, Any]] = mapped_column(server_default="{}")  # each with the reasons let through
    queue: Mapped[list[Any]] = mapped_column(server_default="[]")  # the ids of the tasks to serve next, in order
    is_ordered: Mapped[bool] = mapped_column(server_default=false())  # Label Studio has been told to follow the queue
    settings: Mapped[dict[str, Any]] = mapped_column(server_default="{}")  # Label Studio's: instructions, overlap…
    paused: Mapped[bool] = mapped_column(server_default=false())  # a mass deletion of annotations awaits a decision
    restored_as: Mapped[int | None]  # the project that took this one's place
    first_id: Mapped[int | None]  # of a restored project, which keeps its models' folder


class Keyed(Mirrored):
    """On SQLite, Label Studio gives the ids of deleted tasks and annotations to the next ones that are imported."""

    __abstract__ = True

    key: Mapped[int] = mapped_column(primary_key=True)
    id: Mapped[int]
    created_at: Mapped[datetime]
    restored_at: Mapped[datetime | None]  # when Label Studio made the copy that `id` now names

    @property
    def identity(self) -> tuple[int, datetime]:
        return self.id, self.restored_at or self.created_at


class Task(Keyed):
    __tablename__ = "tasks"
    __table_args__ = (
        Index("tasks_by_id", "project_id", "id"),
        Index("tasks_to_refresh", "project_id", "staleness", "id"),
    )

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"))
    batch: Mapped[str]
    text: Mapped[str]
    data: Mapped[dict[str, Any]]
    is_open: Mapped[bool]
    stamp: Mapped[list[Any]]  # what changes when the task does, to tell when to fetch it again
    prediction_ids: Mapped[list[Any]]  # ours, the one to keep first
    suggestions: Mapped[list[Any]]  # the last few, oldest first: {"since", "version", "mode", "spans", "relations"}
    score: Mapped[float | None]  # of the stored prediction
    staleness: Mapped[int]  # how urgently the suggestion needs another look; 0 for not at all
    original_key: Mapped[int | None]  # of the task that was sent back as this one


class Annotation(Keyed):
    __tablename__ = "annotations"

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), index=True)
    task_key: Mapped[int] = mapped_column(ForeignKey("tasks.key"), index=True)
    annotator: Mapped[str]
    skipped: Mapped[bool]
    ground_truth: Mapped[bool]
    seconds: Mapped[float | None]
    updated_at: Mapped[datetime]
    result: Mapped[list[Any]]  # as Label Studio has it
    spans: Mapped[list[Any]]  # [start, end, label]
    relations: Mapped[list[Any]]  # [head, tail, label]
    problem: Mapped[str | None]  # why it is set aside
    suggestion: Mapped[dict[str, Any] | None]  # what the annotator was shown
    untyped_relations: Mapped[int] = mapped_column(server_default="0")
    ruling: Mapped[bool] = mapped_column(server_default=false())  # written by an adjudication
    sent_back: Mapped[bool] = mapped_column(server_default=false())  # its task has been queued again, as a copy
    # Rises with every change, so that a reader can ask for what it has not seen.
    revision: Mapped[int] = mapped_column(default=NEXT_REVISION, onupdate=NEXT_REVISION, server_default="0", index=True)


class ModelVersion(Base):
    """A candidate and its verdict. Only a promoted one keeps its weights."""

    __tablename__ = "model_versions"

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    created_at: Mapped[datetime] = mapped_column(default=now)
    trained_records: Mapped[int]
    held_back_records: Mapped[int]
    scores: Mapped[dict[str, Any]]  # on the tasks that it was judged on
    rival: Mapped[int]  # the version that was live
    rival_f1: Mapped[float]
    promoted: Mapped[bool]
    judged_on: Mapped[str] = mapped_column(server_default="all")  # of the held-back tasks: "all", or the "blind" ones
    by_mode: Mapped[dict[str, Any]] = mapped_column(server_default="{}")  # blind and assisted: {"tasks", "f1"}
