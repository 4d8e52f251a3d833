"""Takes corrected workbooks through the quality gate, into a project or into a campaign that has none."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from sqlalchemy import select

from geocore.bootstrap.dictionary import LABELS
from geocore.bootstrap.workbooks import Returned, inspect
from geocore.formats import Source
from geocore.formats.label_studio import to_result
from geocore.quality.policy import Policy
from geocore.records import Record
from geocore.workspace import Workspace
from geocore.workspace.campaigns import Campaign
from geocore.workspace.locks import lock
from geocore.workspace.projects import find_project, submissions
from geocore.workspace.tables import Project, Task
from ml_backend.client import PAGE
from ml_backend.importing import import_records
from ml_backend.label_config import read_config
from ml_backend.running import Servers


def collect_for_campaign(campaign: Campaign, sources: Iterable[Source], force: bool = False) -> list[Returned]:
    if campaign.project_id:
        return collect_for_project(campaign.workspace, str(campaign.project_id), sources, force)
    returned = inspect(sources, LABELS, Policy.of(LABELS, {}), force)
    campaign.add_corrected(record for file in returned if file.is_collected for record in file.records)
    return returned


def collect_for_project(
    workspace: Workspace, project: str, sources: Iterable[Source], force: bool = False
) -> list[Returned]:
    """Each file is a batch. One that is forced in stays out of training until a manager accepts it at the gate."""
    servers = Servers.find(workspace)
    servers.backend("/connect", {})
    with workspace.sessions() as session:
        found = find_project(session, project)
    returned = inspect(sources, found.labels, Policy.of(found.labels, found.policy), force)
    for file in returned:
        if file.is_collected:
            with lock(workspace, f"collect-{found.id}"):
                servers.synchronise(found.id)
                if fresh := _add_to_known_tasks(servers, found, file.records):
                    import_records(workspace, project, fresh, Path(file.name).name, True, servers=servers)
    servers.synchronise(found.id)
    return returned


def _add_to_known_tasks(servers: Servers, project: Project, records: Sequence[Record]) -> list[Record]:
    """Returns the others. No annotation is overwritten.

    Where all of a task's came in as these do, the latest is starred as ground truth. Else they are rivals.
    """
    config, known = read_config(project.label_config), defaultdict(list)
    assert config, "only projects that label text are mirrored"
    texts, tasks = list({record.text for record in records}), dict[str, int]()
    living = select(Task.text, Task.id, Task.is_open).filter_by(project_id=project.id, deleted_at=None)
    with servers.workspace.sessions() as session:
        for start in range(0, len(texts), PAGE):
            same = session.execute(living.where(Task.text.in_(texts[start : start + PAGE]))).all()
            tasks |= {text: task_id for text, task_id, is_open in same if is_open}
            for submission in submissions(session, project.id, [task_id for _, task_id, _ in same]):
                known[submission.record.text].append(submission)
    tasks |= {text: earlier[-1].task_id for text, earlier in known.items()}
    for record in (record for record in records if record.text in tasks):
        earlier, keys = known[record.text], {span.key for span in record.spans}
        corrects = bool(earlier) and all(s.annotator == servers.workspace.secrets.email for s in earlier)
        if not any(keys == {span.key for span in s.record.spans} for s in (earlier[-1:] if corrects else earlier)):
            annotation = {"result": to_result(record, config.control, config.target), "ground_truth": corrects}
            servers.label_studio.call("POST", f"/tasks/{tasks[record.text]}/annotations/", annotation)
    return [record for record in records if record.text not in tasks]
