"""What a manager's decisions change in Label Studio. None of them touches an annotator's annotation."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from geocore.errors import InputError
from geocore.formats.label_studio import to_result
from geocore.quality.submissions import LabelledTask, Submission, by_task
from geocore.records import Record
from geocore.workspace import Workspace
from geocore.workspace.projects import submissions as read_submissions
from geocore.workspace.tables import Project
from ml_backend.attaching import serve_by_score
from ml_backend.client import RULING, Json
from ml_backend.label_config import read_config
from ml_backend.running import Servers, Service, saved_addresses
from ml_backend.serving import COMMENT, RETURNED
from ml_backend.turns import turn

DECIDED = "has already been settled or sent back, and that decision stands. Reload the page to see it."
# A tag without a name asks nothing of imports, and shows nothing where a task has no comment.
BANNER = f"""
  <Style>
    .sent-back * {{ font-size: 16px !important; margin: 0 !important; }}
    .sent-back *:not(:empty) {{ padding: 8px 12px; border-left: 4px solid #e8590c; background: #e8590c22; }}
  </Style>
  <View className="sent-back"><Header value="${COMMENT}"/></View>"""


def project_url(workspace: Workspace, project_id: int) -> str | None:
    """The project's page in Label Studio, while that runs. Add `?task=ID` to open a task."""
    addresses = saved_addresses(workspace)
    return f"{addresses.public_label_studio}/projects/{project_id}/data" if addresses else None


def answering(workspace: Workspace) -> Servers | None:
    """None unless both Label Studio and the backend answer."""
    with suppress(InputError):
        servers = Servers.find(workspace)
        return servers if servers.is_up(Service.LABEL_STUDIO) else None
    return None


def _is_decided(task: LabelledTask, by_ruling: bool = True) -> bool:
    return all(s.sent_back for s in task.submissions) or (by_ruling and bool(task.truth and task.truth.ruling))


class Reviewer:
    """Each method returns once the mirror shows what it did. Of two decisions on a task, the first stands."""

    def __init__(self, servers: Servers, project: Project, account_id: int | None = None) -> None:
        self._author = {"completed_by": account_id} if account_id else {}
        config = read_config(project.label_config)
        assert config, "only projects that label text are mirrored"
        self._servers, self._call, self._project, self._config = servers, servers.label_studio.call, project, config

    def rule(self, task_id: int, record: Record) -> None:
        """Adds the labels as an annotation of their own, starred as ground truth."""
        result = to_result(record, self._config.control, self._config.target)
        ruling = {"result": result, "ground_truth": True, "last_action": RULING, **self._author}
        with turn(self._servers, self._project.id, "review"):
            self._task(task_id, record.text)
            if (task := self._latest([task_id]).get(task_id)) and _is_decided(task):
                if task.truth and task.truth.agrees_with(Submission(task_id, "", record)):
                    return
                raise InputError(f"Task {task_id} {DECIDED}")
            self._call("POST", f"/tasks/{task_id}/annotations/", ruling)
            self._servers.synchronise(self._project.id)

    def send_back(self, submissions: Sequence[Submission], comment: str) -> int:
        """Queues a copy of each one's task, which opens with the comment and its labels. Returns how many.

        A copy, because Label Studio never serves a task to someone who has annotated it.
        """
        if not comment.strip():
            raise InputError("Write a comment, so that the annotator knows what to correct.")
        chosen, note = {s.task_id: s for s in submissions if not s.sent_back}, f"退回修改 Sent back: {comment.strip()}"
        with turn(self._servers, self._project.id, "review") as add_tasks:
            # A manager who was looking at a ruling may send that back.
            decided = [n for n, task in self._latest(chosen).items() if _is_decided(task, not chosen[n].ruling)]
            copies = [self._copy(submission, note) for n, submission in chosen.items() if n not in decided]
            if copies:
                self._show_comments()
                add_tasks(copies)
                if not self._project.queue:  # or the copies would wait behind every other task
                    serve_by_score(self._servers.label_studio, self._project.id)
                self._servers.synchronise(self._project.id)
        if decided:
            others = " The other tasks were sent back." if copies else ""
            raise InputError(f"Task {', '.join(map(str, decided))} {DECIDED}{others}")
        return len(copies)

    def set_overlap(self, annotators: int, percentage: int) -> None:
        """Label Studio picks the tasks, those that already have an annotation first."""
        overlap = {"maximum_annotations": annotators, "overlap_cohort_percentage": percentage}
        self._call("PATCH", f"/projects/{self._project.id}/", overlap)
        self._servers.synchronise(self._project.id)

    def overlap(self) -> tuple[int, int]:
        """How many annotators label a task, for which percentage of the tasks."""
        project = self._call("GET", f"/projects/{self._project.id}/")
        return project["maximum_annotations"], project["overlap_cohort_percentage"]

    def _latest(self, task_ids: Collection[int]) -> dict[int, LabelledTask]:
        self._servers.synchronise(self._project.id)
        with self._servers.workspace.sessions() as session:
            return by_task(read_submissions(session, self._project.id, list(task_ids)))

    def _copy(self, submission: Submission, note: str) -> Json:
        returned = replace(submission.record, extra={"task": submission.task_id}).to_dict()
        return {"data": self._task(submission.task_id, submission.record.text) | {COMMENT: note, RETURNED: returned}}

    def _task(self, task_id: int, text: str) -> Json:
        """Its data, if the id still means the task that the manager was looking at."""
        task = next(
            (task for page in self._servers.label_studio.tasks(self._project.id, [task_id]) for task in page), None
        )
        if not task or self._config.text_of(task["data"]) != text:
            raise InputError(f"Task {task_id} has been changed or deleted in Label Studio. Reload the page.")
        batch = {"batch": task["file_upload"]} if task["file_upload"] else {}
        return batch | task["data"]

    def _show_comments(self) -> None:
        config = self._call("GET", f"/projects/{self._project.id}/")["label_config"]
        if f"${COMMENT}" not in config:
            with_banner = re.sub(r"<View\b[^>]*>", lambda root: root[0] + BANNER, config, count=1)
            self._call("PATCH", f"/projects/{self._project.id}/", {"label_config": with_banner})
