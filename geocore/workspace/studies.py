"""A project's quality report, and its two figures that take a training: those are kept until they are redone."""

import json
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from sqlalchemy import select

from geocore.errors import InputError
from geocore.formats.output import replacing
from geocore.quality.advice import Advice, advise
from geocore.quality.audit import Audit
from geocore.quality.curve import learning_curve
from geocore.quality.progress import progress
from geocore.quality.report import Report, build_report
from geocore.quality.submissions import Submission
from geocore.quality.suspects import Ranking, Suspect, rank
from geocore.records import Record, Span
from geocore.workspace import Workspace
from geocore.workspace.projects import count_tasks
from geocore.workspace.retraining import shortfall, split, train_candidate
from geocore.workspace.tables import Project, Task, now
from geocore.workspace.versions import history, version_model

SUSPECTS_KEPT = 1000


@dataclass(frozen=True)
class Studies:
    workspace: Workspace
    project: Project
    audit: Audit

    def path(self, name: str) -> Path:
        folder = self.workspace.folder / "quality"
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder / f"project-{self.project.id}-{name}"

    def saved(self, study: str) -> dict[str, Any] | None:
        path = self.path(f"{study}.json")
        return json.loads(path.read_bytes()) if path.exists() else None

    def _save(self, study: str, result: dict[str, Any]) -> None:
        with replacing(self.path(f"{study}.json")) as draft:
            draft.write_text(json.dumps(result | {"made": f"{now():%Y-%m-%d %H:%M} UTC"}))

    def find_suspects(self, report: Callable[[str], None], cross_validate: bool = False) -> Ranking:
        """Never by the project's own versions, which have trained on these very labels."""
        shipped = None if cross_validate else version_model(self.workspace, self.project, 0)
        ranking = rank(self.audit.current, shipped, report)
        rows = [
            [found.submission.task_id, found.submission.annotator, found.submission.keys, *found[1:]]
            for found in ranking.suspects[:SUSPECTS_KEPT]
            if found.score
        ]
        self._save("suspects", {"judge": ranking.judge, "rows": rows})
        return ranking

    def suspects(self) -> Ranking:
        """From the last search, less the annotations that were corrected, ruled on or sent back since."""
        saved, found = self.saved("suspects") or {"judge": None, "rows": []}, []
        for task_id, annotator, keys, score, *sides in saved["rows"]:
            for s in self.audit.tasks[task_id].current if task_id in self.audit.tasks else ():
                if not s.ruling and (s.annotator, s.keys) == (annotator, list(map(tuple, keys))):
                    found.append(Suspect(s, score, *([Span(*span) for span in side] for side in sides)))
        return Ranking(saved["judge"], found)

    def draw_curve(self, report: Callable[[str], None]) -> None:
        """Each point is trained as a candidate is, and scored on the tasks that candidates are held back from."""
        records = [submission.record for submission in self.audit.training]
        training, held_back = split(records)
        if shortfall(records) or not any(record.spans for record in training):
            raise InputError(f"{self.project.name}: too few labelled tasks for a learning curve. About 40 are needed.")

        def predict(part: Sequence[Record]) -> Sequence[Record]:
            report(f"Learning curve: training on {len(part):,} of {len(training):,} tasks.")
            with tempfile.TemporaryDirectory() as folder:
                model = train_candidate(self.workspace, self.project, part, Path(folder, "model"), 0, lambda _: None)
                return model.predict(record.text for record in held_back)

        self._save("curve", learning_curve(training, held_back, predict))

    def progress(self) -> dict[str, Any]:
        with self.workspace.sessions() as session:
            return progress(self.audit, *count_tasks(session, self.project.id), date.today())

    def advice(self, still_open: int) -> Iterator[Advice]:
        judge, suspects = self.suspects()
        return advise(self.audit, still_open, bool(self.project.failure), bool(judge) and not suspects)

    def report(self, ranking: Ranking, url: str | None) -> Report:
        """`url` is the project's in Label Studio. An `id` is the one that `export` gives."""
        with self.workspace.sessions() as session:
            versions = history(self.workspace, session, self.project)
            rows = session.execute(select(Task.id, Task.data).filter_by(project_id=self.project.id, deleted_at=None))
            ids = {task_id: data["id"] for task_id, data in rows if "id" in data}

        def locate(submission: Submission) -> dict[str, Any]:
            task = submission.task_id
            return {"task": task, "link": url and f"{url}?task={task}", "id": ids.get(task, str(task))}

        more = {"progress": self.progress(), "versions": versions, "curve": self.saved("curve")}
        return build_report(self.project.name, self.audit, ranking, locate) | more
