"""A project on which scripted people work, and the account of what they did, to hold against what was kept."""

import json
import random
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event
from typing import Any
from uuid import uuid4

import httpx

from benchmarks.stack import COMMAND, Stack, region, spans_of
from geocore.errors import InputError
from geocore.quality.submissions import Submission
from geocore.records import Record, Span
from geocore.workspace import Workspace
from geocore.workspace.projects import count_tasks, project_to_change, submissions
from geocore.workspace.tables import Project
from ml_backend.client import RULING, LabelStudioError
from ml_backend.importing import import_records
from ml_backend.reviewing import DECIDED, Reviewer
from ml_backend.running import Servers
from ml_backend.serving import RETURNED

# No shipped model has this label, so the first candidate is sure to be promoted.
CONFIG = (
    '<View><Labels name="label" toName="text"><Label value="CITY"/></Labels><Text name="text" value="$text"/></View>'
)
CITIES = ["武汉", "深圳", "杭州", "长沙", "南京", "成都", "合肥", "西安", "昆明", "青岛"]


def labelled(text: str) -> Record:
    return Record(text, [Span(n, n + 2, "CITY") for n in range(len(text)) if text[n : n + 2] in CITIES])


class Trial:
    def __init__(self, stack: Stack, seeded: int = 60) -> None:
        """It starts pinned, with `seeded` tasks that are labelled and as many that are open."""
        self.stack, self.workspace, self._random = stack, Workspace(stack.workspace), random.Random(0)
        self.servers, self.title = Servers.find(self.workspace), f"trial {uuid4().hex[:8]}"
        self.id: int = stack.api("POST", "/projects/", {"title": self.title, "label_config": CONFIG})["id"]
        self.servers.synchronise(self.id)
        self.change(pinned=True)
        self.texts: list[str] = []
        self.labels: list[tuple[str, str, tuple, bool]] = []  # text, author, spans, and whether it is a ruling
        self.sent_back: list[str] = []
        self.refusals = 0
        records = list(map(labelled, self.invent(seeded)))
        self.take_in(records, as_annotations=True)
        for record in records:
            self.note(record, stack)
        self.take_in(list(map(Record, self.invent(seeded))))

    def invent(self, count: int) -> list[str]:
        """Texts that the project is then expected to have."""
        first, choose = len(self.texts), self._random.choice
        self.texts += (f"病例{first + n}，从{choose(CITIES)}乘车到{choose(CITIES)}就诊。" for n in range(count))
        return self.texts[first:]

    def note(self, record: Record, author: Stack, ruling: bool = False) -> None:
        self.labels.append((record.text, author.secrets["email"], tuple(span.key for span in record.spans), ruling))

    def take_in(self, records: Sequence[Record], name: str = "texts", as_annotations: bool = False) -> int:
        return import_records(self.workspace, str(self.id), records, name, as_annotations, servers=self.servers)

    def start_import(self, file: Path) -> subprocess.Popen[str]:
        command = [*COMMAND, "import", str(self.id), str(file), "--workspace", str(self.stack.workspace)]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")

    @property
    def project(self) -> Project:
        with self.workspace.sessions() as session:
            return session.get_one(Project, self.id)

    def change(self, **values: object) -> None:
        with self.workspace.sessions.begin() as session:
            for name, value in values.items():
                setattr(project_to_change(session, self.id), name, value)

    def train_now(self) -> None:
        """As Start Training does."""
        self.change(pinned=False)
        self.servers.backend("/webhook", {"action": "START_TRAINING", "project": self.id})

    def submissions(self) -> list[Submission]:
        self.servers.synchronise(self.id)
        with self.workspace.sessions() as session:
            return submissions(session, self.id)

    def reviewer(self) -> Reviewer:
        return Reviewer(self.servers, self.project)

    @contextmanager
    def working(self, annotators: Sequence[Stack], pause: float) -> Iterator[None]:
        """They label, `pause` seconds apart, and a manager reviews, until the block ends."""
        stop, unreviewed = Event(), self.submissions()[:20]

        def repeat(act: Callable[..., None], *arguments: object, pause: float = pause) -> None:
            act(*arguments)
            while not stop.wait(pause):
                act(*arguments)

        with ThreadPoolExecutor(len(annotators) + 1) as pool:
            people = [pool.submit(repeat, self.label_next, annotator) for annotator in annotators]
            people.append(pool.submit(repeat, self.review_next, unreviewed, pause=4 * pause))
            try:
                yield
            finally:
                stop.set()
            for person in people:
                person.result()

    def label_next(self, annotator: Stack) -> None:
        def fetch() -> httpx.Response:
            return annotator.http.get(f"/projects/{self.id}/next/")

        if (reply := self._insist(lambda: _answered(fetch(), 200, 404))).is_success:
            self.label(annotator, reply.json()["id"], labelled(reply.json()["data"]["text"]))

    def label(self, annotator: Stack, task: int, record: Record) -> None:
        """Like the editor, it names the annotation, so that pressing Submit again is answered with 409."""
        body = {"result": [region(*span.key) for span in record.spans], "unique_id": str(uuid4()), "lead_time": 2}
        self._insist(lambda: _answered(annotator.http.post(f"/tasks/{task}/annotations/", json=body), 201, 409))
        self.note(record, annotator)

    def review_next(self, unreviewed: list[Submission]) -> None:
        """Rules on one task and sends the next one back, by turns."""
        if not unreviewed:
            return
        submission = unreviewed.pop()
        if len(unreviewed) % 2:
            self._insist(lambda: self.reviewer().rule(submission.task_id, submission.record))
            self.note(submission.record, self.stack, ruling=True)
        else:
            self._insist(lambda: self.reviewer().send_back([submission], "请再核对"))
            self.sent_back.append(submission.record.text)

    def _insist(self, act: Callable[[], Any], seconds: float = 600) -> Any:
        """As people do who are shown an error, until they are told that it is done."""
        deadline = time.monotonic() + seconds
        while True:
            try:
                return act()
            except (httpx.TransportError, ConnectionError, InputError, LabelStudioError) as error:
                if DECIDED in str(error):
                    return None
                if time.monotonic() > deadline:
                    raise
            self.refusals += 1
            time.sleep(0.5)

    def check(self) -> dict[str, int]:
        """Raises AssertionError unless Label Studio and the mirror both hold each thing exactly once."""
        mirrored = self.submissions()
        pages = self.servers.label_studio.tasks(self.id, list(self.servers.label_studio.stamps(self.id, None)[0]))
        tasks, email = [task for page in pages for task in page], self.servers.label_studio.email
        stored = [
            (task["data"]["text"], email(one["completed_by"]), tuple(spans_of(one)), _is_ruling(one))
            for task in tasks
            for one in task["annotations"]
        ]
        _same("tasks", self.texts, [task["data"]["text"] for task in tasks if RETURNED not in task["data"]])
        _same("copies sent back", self.sent_back, [task["data"]["text"] for task in tasks if RETURNED in task["data"]])
        _same("labels in Label Studio", self.labels, stored)
        in_mirror = [(s.record.text, s.annotator, tuple(s.keys), s.ruling and s.ground_truth) for s in mirrored]
        _same("labels in the mirror", self.labels, in_mirror)
        _same("tasks marked as sent back", self.sent_back, list({s.record.text for s in mirrored if s.sent_back}))
        with self.workspace.sessions() as session:
            assert count_tasks(session, self.id)[0] == len(tasks), "the mirror has other tasks"
        rulings = sum(ruling for *_, ruling in self.labels)
        counts = {"tasks": len(self.texts), "labels": len(self.labels) - rulings}
        return counts | {"decisions": rulings + len(self.sent_back), "refusals": self.refusals}

    def close(self) -> None:
        """Deletes the project, so that it is not retrained during the next trial."""
        with suppress(httpx.TransportError):
            self.stack.http.delete(f"/projects/{self.id}/")


def _is_ruling(annotation: dict[str, Any]) -> bool:
    """A restored one has its star, and only the mirror has its mark."""
    return annotation["ground_truth"] and (annotation["last_action"] == RULING or bool(annotation["import_id"]))


def _answered(reply: httpx.Response, *good: int) -> httpx.Response:
    if reply.status_code not in good:
        raise ConnectionError(f"{reply.url}: {reply.status_code} {reply.text[:200]}")
    return reply


def _same(what: str, done: Sequence[Any], kept: Sequence[Any]) -> None:
    lost, doubled = Counter(done) - Counter(kept), Counter(kept) - Counter(done)
    examples = json.dumps([list(lost)[:3], list(doubled)[:3]], ensure_ascii=False)
    assert not (lost or doubled), f"{what}: {lost.total()} lost and {doubled.total()} too many, such as {examples}"
