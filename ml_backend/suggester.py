"""What is suggested for a project's texts: the live model's spans and relations, and the names that were labelled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from geocore.quality.submissions import Mode
from geocore.records import Record
from geocore.tagging.model import Model
from geocore.tagging.names import NameMemory
from geocore.workspace.open_tasks import QUEUE_LENGTH, weak_spans
from geocore.workspace.versions import version_name
from ml_backend.client import Json
from ml_backend.label_config import SpanConfig
from ml_backend.serving import mode_of, returned_record

# Scores are the order of service: 0 for a task that was sent back, the queue up to this, and then the rest.
UNQUEUED = 0.01


class Suggestion(NamedTuple):
    record: Record  # what the annotator is shown
    score: float  # Label Studio's uncertainty sampling serves the lowest first


@dataclass(frozen=True)
class Suggester:
    version: str
    model: Model | None
    names: NameMemory
    places: Mapping[int, int] = field(default_factory=dict)  # in the project's queue, by task id

    def suggest(self, tasks: Sequence[Json], config: SpanConfig) -> list[Suggestion]:
        """Each task has `data`, and an `id` once it is in Label Studio."""
        records = self._label([task["data"] for task in tasks], config)
        return [self._suggestion(record, task, config) for record, task in zip(records, tasks, strict=True)]

    def predictions(self, tasks: Sequence[Json], config: SpanConfig) -> list[Json]:
        return [config.prediction(*suggestion, self.version) for suggestion in self.suggest(tasks, config)]

    def _label(self, data: Sequence[Json], config: SpanConfig) -> list[Record]:
        """Only with the project's labels: Label Studio rejects a prediction that has any other."""
        texts = list(map(config.text_of, data))
        records = self.model.tag(texts) if self.model else list(map(Record, texts))
        for record, own in zip(records, data, strict=True):
            # Weak labels stand until the project has a model of its own, and then only fill in what that misses.
            weak = weak_spans(record.text, own, config.labels)
            found = weak if weak and self.version == version_name(0) else record.spans
            spans = [span for span in self.names.apply(record.text, found) if span.label in config.labels]
            if weak:
                spans = sorted(spans + [span for span in weak if not any(map(span.overlaps, spans))])
            record.spans = spans
        if self.model and config.relation_types:
            for record in self.model.relate(records):
                record.relations = [found for found in record.relations if found.label in config.relation_types]
        return records

    def _suggestion(self, record: Record, task: Json, config: SpanConfig) -> Suggestion:
        """Outside the queue a task is as sure as its least sure span. A blind one keeps its score, and so its turn."""
        if (returned := returned_record(record.text, task["data"])) and not config.lacks(returned):
            return Suggestion(returned, 0.0)
        score = max(min((span.score for span in record.spans if span.score is not None), default=0), UNQUEUED)
        if task.get("id") in self.places:
            score = round(UNQUEUED * (self.places[task["id"]] + 1) / (QUEUE_LENGTH + 1), 6)
        return Suggestion(Record(record.text) if mode_of(record.text, task["data"]) == Mode.BLIND else record, score)
