"""Places that texts name and the gazetteer lacks, and what people decided about each.

They are one table in the workspace, in the format of `additions`, so the resolver reads the accepted rows as they are.
"""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path

from filelock import FileLock

from geocore.formats import Source, write_rows
from geocore.formats.columns import find_column
from geocore.formats.table import read_table

FILE = "places.csv"
WAITING, REJECTED = "waiting", "rejected"


@dataclass(frozen=True)
class Proposal:
    """That `name` lies in the unit whose code is `place`, and whose full name is `within`."""

    name: str
    kind: str
    place: str
    within: str
    score: str
    sentence: str
    verdict: str = WAITING

    @property
    def key(self) -> tuple[str, str]:
        return self.name, self.place


def reviewed_places(workspace: Path) -> Source | None:
    return Source.open(workspace / FILE) if (workspace / FILE).exists() else None


class Review:
    def __init__(self, workspace: Path) -> None:
        self._workspace, self._lock = workspace, FileLock(workspace / "places.lock")

    def proposals(self) -> list[Proposal]:
        if (source := reviewed_places(self._workspace)) is None:
            return []
        names = [field.name for field in fields(Proposal)]
        table = read_table(source, names)
        columns = [find_column(name, table.header, source.name) for name in names]
        return [Proposal(*(str(row[column]) for column in columns)) for row in table.rows]

    def unseen(self, proposals: Iterable[Proposal]) -> list[Proposal]:
        """What was rejected is not offered again."""
        seen = {proposal.key for proposal in self.proposals()}
        return [proposal for proposal in proposals if proposal.key not in seen]

    def offer(self, proposals: Iterable[Proposal]) -> list[Proposal]:
        """Returns those that are new."""
        with self._lock:
            if new := self.unseen(proposals):
                self._save(self.proposals() + new)
        return new

    def decide(self, proposal: Proposal, verdict: str) -> None:
        with self._lock:
            self._save(
                replace(each, verdict=verdict) if each.key == proposal.key else each for each in self.proposals()
            )

    def _save(self, proposals: Iterable[Proposal]) -> None:
        write_rows(map(asdict, proposals), self._workspace / FILE)
