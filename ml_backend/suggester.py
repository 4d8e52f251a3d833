"""What is suggested for a project's texts: the live model's spans and relations, and the names that were labelled."""

from collections.abc import Sequence
from dataclasses import dataclass

from geocore.records import Record
from geocore.tagging.model import Model
from geocore.tagging.names import NameMemory
from ml_backend.client import Json
from ml_backend.label_config import SpanConfig


@dataclass(frozen=True)
class Suggester:
    version: str
    model: Model | None
    names: NameMemory

    def suggest(self, texts: Sequence[str], config: SpanConfig) -> list[Record]:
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
        records = self.suggest([config.text_of(task["data"]) for task in tasks], config)
        return [config.prediction(record, self.version) for record in records]
