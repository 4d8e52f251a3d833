"""What a manager's decisions change in Label Studio. None of them touches an annotator's annotation."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import httpx

from geocore.errors import InputError
from geocore.formats.label_studio import to_result
from geocore.quality.submissions import Submission
from geocore.records import Record
from geocore.workspace import Workspace
from geocore.workspace.tables import Project
from ml_backend.client import RULING, Json
from ml_backend.label_config import read_config
from ml_backend.running import Servers, saved_ports
from ml_backend.serving import COMMENT, RETURNED

# A tag without a name asks nothing of imports, and shows nothing where a task has no comment.
BANNER = f"""
  <Style>
    .sent-back * {{ font-size: 16px !important; margin: 0 !important; }}
    .sent-back *:not(:empty) {{ padding: 8px 12px; border-left: 4px solid #e8590c; background: #e8590c22; }}
  </Style>
  <View className="sent-back"><Header value="${COMMENT}"/></View>"""


def project_url(workspace: Workspace, project_id: int) -> str | None:
    """The project's page in Label Studio, while that runs. Add `?task=ID` to open a task."""
    ports = saved_ports(workspace)
    return f"{ports.label_studio_url}/projects/{project_id}/data" if ports else None


def answering(workspace: Workspace) -> Servers | None:
    """None unless both Label Studio and the backend answer."""
    with suppress(InputError, httpx.HTTPError):
        servers = Servers.find(workspace)
        httpx.get(f"{servers.ports.label_studio_url}/health", trust_env=False).raise_for_status()
        return servers
    return None


class Reviewer:
    """Each method returns once the mirror shows what it did."""

    def __init__(self, servers: Servers, project: Project) -> None:
        config = read_config(project.label_config)
        assert config, "only projects that label text are mirrored"
        self._servers, self._call, self._project, self._config = servers, servers.label_studio.call, project, config

    def rule(self, task_id: int, record: Record) -> None:
        """Adds the labels as an annotation of their own, starred as ground truth."""
        self._task(task_id, record.text)
        result = to_result(record, self._config.control, self._config.target)
        ruling = {"result": result, "ground_truth": True, "last_action": RULING}
        self._call("POST", f"/tasks/{task_id}/annotations/", ruling)
        self._servers.synchronise(self._project.id)

    def send_back(self, submissions: Sequence[Submission], comment: str) -> int:
        """Queues a copy of each one's task, which opens with the comment and its labels. Returns how many.

        A copy, because Label Studio never serves a task to someone who has annotated it.
        """
        if not comment.strip():
            raise InputError("Write a comment, so that the annotator knows what to correct.")
        copies = []
        for task_id, record in {s.task_id: s.record for s in submissions if not s.sent_back}.items():
            returned = replace(record, extra={"task": task_id}).to_dict()
            note = f"退回修改 Sent back: {comment.strip()}"
            copies.append({"data": self._task(task_id, record.text) | {COMMENT: note, RETURNED: returned}})
        if copies:
            self._show_comments()
            self._call("POST", f"/projects/{self._project.id}/import", copies)
            self._servers.synchronise(self._project.id)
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
