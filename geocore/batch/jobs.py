"""What `tag`, `resolve` and `autolabel` do with a partition. Each encodes its rows too, to spare a cluster's client."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from geocore.formats import Block, encode_records, encode_rows
from geocore.records import Record

if TYPE_CHECKING:
    from geocore.bootstrap.autolabel import Screened
    from geocore.bootstrap.dictionary import Dictionary
    from geocore.places.gazetteer import Unit
    from geocore.places.resolver import Resolver
    from geocore.tagging.model import Model

Result = TypeVar("Result")


@dataclass(frozen=True)
class Tag:
    model: "Model"
    output: Path | None

    def __call__(self, records: Sequence[Record]) -> Block:
        tagged = self.model.predict(record.text for record in records)
        for given, found in zip(records, tagged, strict=True):
            found.extra, found.origin = given.with_labels_aside(), given.origin
        return encode_records(tagged, self.output)


@dataclass(frozen=True)
class Resolve:
    resolver: "Resolver"
    within: "Unit | None"
    within_columns: Sequence[str]
    parts: bool
    explain: bool
    output: Path | None

    def __call__(self, records: Sequence[Record]) -> tuple[Block, Counter[str]]:
        """The rows, and how many have each status."""
        from geocore.places.rows import as_given, beside, joined

        rows = list(map(as_given, records))
        contexts = [joined(row, self.within_columns) or self.within for row in rows] if self.within_columns else None
        found = self.resolver.resolve([record.text for record in records], contexts or self.within)
        columns = found.columns(self.parts, self.explain)
        return encode_rows(beside(rows, columns), self.output), Counter(columns["status"].tolist())


@dataclass(frozen=True)
class Autolabel:
    dictionary: "Dictionary"
    output: Path | None
    set_aside: Path | None

    def __call__(self, records: Sequence["Screened"]) -> tuple[tuple[Block, Block], Counter[str]]:
        """The records that are kept, those that are set aside if they are wanted, and how many had each outcome."""
        from geocore.bootstrap.autolabel import Outcome, label, with_reason

        outcomes = [label(record, self.dictionary) for record in records]
        kept = [record for outcome, record in outcomes if outcome == Outcome.KEPT]
        others = [with_reason(*pair) for pair in outcomes if pair[0] != Outcome.KEPT] if self.set_aside else []
        counts = Counter[str](outcome for outcome, _ in outcomes)
        return (encode_records(kept, self.output), encode_records(others, self.set_aside)), counts


def counted(results: Iterable[tuple[Result, Counter[str]]], total: Counter[str]) -> Iterator[Result]:
    """Adds each partition's counts to `total`, and passes on the rest."""
    for result, counts in results:
        total.update(counts)
        yield result
