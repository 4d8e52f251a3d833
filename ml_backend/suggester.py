"""What is suggested for a project's texts: the live model's spans and relations, and the names that were labelled."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from geocore.quality.submissions import Mode
from geocore.records import Record
from geocore.tagging.model import Model
from geocore.tagging.names import NameMemory
from ml_backend.client import Json
from ml_backend.label_config import SpanConfig
from ml_backend.serving import mode_of, returned_record


class Suggestion(NamedTuple):
    record: Record  # what the annotator is shown
    score: float  # Label Studio's uncertainty sampling serves the lowest first


@dataclass(frozen=True)
class Suggester:
    version: str
    model: Model | None
    names: NameMemory

    def suggest(self, tasks: Sequence[Json], config: SpanConfig) -> list[Suggestion]:
        """For each task's data."""
        records = self._label([config.text_of(data) for data in tasks], config)
        return [_suggestion(record, data, config) for record, data in zip(records, tasks, strict=True)]

    def _label(self, texts: Sequence[str], config: SpanConfig) -> list[Record]:
        """Only with the project's labels: Label Studio rejects a prediction that has any other."""
        records = self.model.tag(texts) if self.model else list(map(Record, texts))
        for record in records:
            spans = self.names.apply(record.text, record.spans)
            record.spans = [span for span in spans if span.label in config.labels]
        if self.model and config.relation_types:
            for record in self.model.relate(records):
                record.relations = [found for found in record.relations if found.label in config.relation_types]
        return records

    def predictions(self, tasks: Sequence[Json], config: SpanConfig) -> list[Json]:
        suggestions = self.suggest([task["data"] for task in tasks], config)
        return [config.prediction(*suggestion, self.version) for suggestion in suggestions]


def _suggestion(record: Record, data: Json, config: SpanConfig) -> Suggestion:
    """A task is as sure as its least sure span. A blind one keeps that score, and so its turn in the queue."""
    if (returned := returned_record(record.text, data)) and not config.lacks(returned):
        return Suggestion(returned, 0.0)
    score = min((span.score for span in record.spans if span.score is not None), default=0.0)
    return Suggestion(Record(record.text) if mode_of(record.text, data) == Mode.BLIND else record, score)
