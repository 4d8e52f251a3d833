"""A campaign takes one pile of records and one dictionary to a model. Its records are files, and its names are rows."""

import io
import random
import zipfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import delete, func, select

from geocore.bootstrap.autolabel import UNUSABLE, Outcome, autolabel
from geocore.bootstrap.dictionary import LABELS, Dictionary, flaw_of, tidy
from geocore.bootstrap.provenance import suggested
from geocore.bootstrap.rounds import run_round
from geocore.bootstrap.selection import choose
from geocore.errors import InputError
from geocore.formats import read_records, write_records
from geocore.formats.output import open_output
from geocore.records import Record
from geocore.tagging.model import Model, load_model
from geocore.tagging.training import Report
from geocore.workspace import Workspace
from geocore.workspace.audits import current_audit
from geocore.workspace.campaign_tables import CampaignRow, NameRow
from geocore.workspace.projects import find_project, labelled_records
from geocore.workspace.tables import Project

LISTED, PROPOSED, ACCEPTED, REJECTED = "listed", "proposed", "accepted", "rejected"
SURVEY_EXAMPLES = 100


class Survey(NamedTuple):
    """What the dictionary makes of the records."""

    counts: Counter[Outcome]
    examples: dict[Outcome, list[Record]]


@dataclass(frozen=True)
class Campaign:
    workspace: Workspace
    id: int
    name: str
    project_id: int | None

    @property
    def folder(self) -> Path:
        return self.workspace.folder / "campaigns" / str(self.id)

    @property
    def model_folder(self) -> Path:
        return self.folder / "model"

    @property
    def model(self) -> Model | None:
        """Of the last round."""
        return load_model(self.model_folder) if self.model_folder.exists() else None

    @property
    def revision(self) -> tuple[int, int]:
        """Changes when `survey` would."""
        return (self.folder / "records.jsonl").stat().st_size, hash(
            frozenset(r.name for r in self.names(LISTED, ACCEPTED))
        )

    def add(self, records: Sequence[Record], names: Iterable[str]) -> None:
        """Texts that it has are not added again, and a name that was rejected stays so."""
        with self._lock("adding"):
            known = {record.text for record in self._read("records")}
            self._append("records", (record for record in records if record.text not in known))
        decided = {row.name for row in self.names(LISTED, ACCEPTED, REJECTED)}
        self._set_state(set(map(tidy, names)) - decided - {""}, LISTED)

    def autolabel(self) -> Iterator[tuple[Outcome, Record]]:
        return autolabel(self._read("records"), self.dictionary())

    def survey(self) -> Survey:
        survey = Survey(Counter(), defaultdict(list))
        for outcome, record in self.autolabel():
            survey.counts[outcome] += 1
            if survey.counts[outcome] <= SURVEY_EXAMPLES:
                survey.examples[outcome].append(record)
        return survey

    def corrected(self) -> list[Record]:
        """People's work that has passed the gate: the last of each text, from workbooks and then from the project."""
        records = self._read("corrected")
        if self.project_id:
            with self.workspace.sessions() as session:
                records += labelled_records(session, self.project_id)
        return list({record.text: record for record in records}.values())

    def held_by_gate(self) -> dict[str, int]:
        """The project's batches that fail the gate, each with how many corrections `corrected` leaves out."""
        if not self.project_id:
            return {}
        with self.workspace.sessions() as session:
            audit = current_audit(self.workspace, session.get_one(Project, self.project_id))
        return {batch: len({s.task_id for s in audit.batches[batch].submissions}) for batch in audit.failed}

    def add_corrected(self, records: Iterable[Record]) -> None:
        self._append("corrected", records)

    def labelled(self) -> list[Record]:
        """The corrections, and the dictionary's labels for the other records that it keeps."""
        corrected = self.corrected()
        texts = {record.text for record in corrected}
        return corrected + [r for outcome, r in self.autolabel() if outcome == Outcome.KEPT and r.text not in texts]

    @contextmanager
    def handing_out(self, count: int) -> Iterator[list[Record]]:
        """The records that are most worth correcting, with the model's labels or, before any round, the dictionary's.

        If the block succeeds, they are not handed out again.
        """
        with self._lock("handing-out"):
            yield (chosen := self._choose(count))
            self._append("handed-out", (Record(record.text) for record in chosen))

    def _choose(self, count: int) -> list[Record]:
        corrected = [record.text for record in self.corrected()]
        done = {*corrected, *(record.text for record in (*self._read("handed-out"), *self._read("dev")))}
        pool = [(outcome, r) for outcome, r in self.autolabel() if r.text not in done]
        if model := self.model:
            usable = [record for outcome, record in pool if outcome not in UNUSABLE]
            chosen = [usable[index] for index in choose(model, [r.text for r in usable], corrected, count)]
            tags = model.tag(record.text for record in chosen)
            chosen = [suggested(record, found.spans, "model") for record, found in zip(chosen, tags, strict=True)]
        else:
            kept = [record for outcome, record in pool if outcome == Outcome.KEPT]
            chosen = random.Random(0).sample(kept, min(count, len(kept)))
        if not chosen:
            raise InputError(f"{self.name} has no records left to hand out. Add records or names, or run a round.")
        return chosen

    def keep_workbooks(self, files: Mapping[str, bytes]) -> None:
        """Their records are not handed out again, so a download that fails must not lose them."""
        number = len(self.workbook_sets()) + 1
        with open_output(self.folder / f"workbooks-{number:02}.zip") as file:
            file.write(zipped({f"set-{number:02}-{name}": content for name, content in files.items()}))

    def workbook_sets(self) -> list[Path]:
        """The newest first."""
        return sorted(self.folder.glob("workbooks-*.zip"), reverse=True)

    def dictionary(self) -> Dictionary:
        return Dictionary.of(row.name for row in self.names(LISTED, ACCEPTED))

    def names(self, *states: str) -> list[NameRow]:
        """The most mentioned first."""
        query = select(NameRow).filter_by(campaign_id=self.id).where(NameRow.state.in_(states))
        with self.workspace.sessions() as session:
            rows = session.scalars(query).all()
        return sorted(rows, key=lambda row: (-row.evidence.get("count", 0), -row.evidence.get("score", 0), row.name))

    def proposals(self, count: int = 1, score: float = 0) -> list[NameRow]:
        """Those with so many mentions, of which one is so sure. A person's is wholly sure."""
        return [
            row for row in self.names(PROPOSED) if row.evidence["count"] >= count and row.evidence["score"] >= score
        ]

    def decide(self, names: Iterable[str], accept: bool) -> int:
        """On any names, proposed or not. Returns how many, apart from any to accept that were on the list all along."""
        names = set(map(tidy, names)) - {"", *(row.name for row in self.names(LISTED) if accept)}
        if accept and (flawed := [f"{name} ({flaw})" for name in sorted(names) if (flaw := flaw_of(name))]):
            raise InputError(f"These would never fire: {', '.join(flawed)}. Leave them out.")
        self._set_state(names, ACCEPTED if accept else REJECTED)
        return len(names)

    def run_round(self, start: Model | None = None, report: Report = lambda message: None) -> None:
        try:
            running = self._lock("round").acquire(blocking=False)
        except Timeout:
            raise InputError(f"A round of {self.name} is running already. Wait for it to end.") from None
        with running:
            given = self._read("records"), self.dictionary(), self.corrected(), self._read("dev")
            rejected = {row.name for row in self.names(REJECTED)}
            figures, proposals = run_round(*given, rejected, self.model_folder, start, report)
            with self._lock("names"), self.workspace.sessions.begin() as session:
                # Read afresh, since people go on deciding while a round runs.
                states = {row.name: row.state for row in self.names(LISTED, PROPOSED, ACCEPTED, REJECTED)}
                campaign = session.get_one(CampaignRow, self.id)
                campaign.rounds = [*campaign.rounds, figures | {"proposed": len(proposals.keys() - states.keys())}]
                session.execute(delete(NameRow).filter_by(campaign_id=self.id, state=PROPOSED))
                session.add_all(
                    NameRow(campaign_id=self.id, name=name, state=PROPOSED, round=0, evidence=asdict(proposal))
                    for name, proposal in proposals.items()
                    if states.get(name, PROPOSED) == PROPOSED
                )

    def rounds(self) -> list[dict[str, Any]]:
        """Each one's figures, with the names that were decided on after it, and those that are `waiting` now."""
        tally = select(NameRow.round, NameRow.state, func.count()).filter_by(campaign_id=self.id)
        with self.workspace.sessions() as session:
            rounds = session.get_one(CampaignRow, self.id).rounds
            rows = session.execute(tally.group_by(NameRow.round, NameRow.state))
            counts = Counter({(number, state): count for number, state, count in rows})
        return [
            {"round": number, **figures, **{state: counts[number, state] for state in (ACCEPTED, REJECTED)}}
            | {"waiting": counts[0, PROPOSED] if number == len(rounds) else None}
            for number, figures in enumerate(rounds, 1)
        ]

    def _lock(self, purpose: str) -> BaseFileLock:
        return FileLock(self.folder / f"{purpose}.lock")

    def _set_state(self, names: Collection[str], state: str) -> None:
        with self._lock("names"), self.workspace.sessions.begin() as session:
            number = len(session.get_one(CampaignRow, self.id).rounds)
            rows = {row.name: row for row in session.scalars(select(NameRow).filter_by(campaign_id=self.id))}
            for name in names:
                if name not in rows:
                    session.add(NameRow(campaign_id=self.id, name=name, state=state, round=number, evidence={}))
                elif rows[name].state != state:
                    rows[name].state, rows[name].round = state, number

    def _read(self, name: str) -> list[Record]:
        path = self.folder / f"{name}.jsonl"
        return list(read_records(path)) if path.exists() else []

    def _append(self, name: str, records: Iterable[Record]) -> None:
        with self._lock("files"):
            write_records([*self._read(name), *records], self.folder / f"{name}.jsonl")


def zipped(files: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(whole := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return whole.getvalue()


def list_campaigns(workspace: Workspace) -> dict[str, Campaign]:
    with workspace.sessions() as session:
        rows = session.scalars(select(CampaignRow).order_by(CampaignRow.id))
        return {row.name: Campaign(workspace, row.id, row.name, row.project_id) for row in rows}


def find_campaign(workspace: Workspace, name: str | None) -> Campaign:
    """Without a name, the only one."""
    known = list_campaigns(workspace)
    if not known:
        raise InputError("There is no campaign yet. Begin one with `geoanno bootstrap start`.")
    if name in known or (name is None and len(known) == 1):
        return known[name or next(iter(known))]
    raise InputError(f"Choose a campaign with --campaign. The campaigns are: {', '.join(known)}.")


def start_campaign(
    workspace: Workspace,
    name: str,
    records: Sequence[Record],
    names: Sequence[str],
    project: str | None = None,
    dev: Sequence[Record] = (),
) -> Campaign:
    """Or adds to the one of that name. With a `project`, that project's annotations are its corrections."""
    if dev and not any(span.label in LABELS for record in dev for span in record.spans):
        raise InputError(f"{dev[0].origin}: no record has any of {', '.join(LABELS)}. Give labelled ones to score on.")
    with workspace.sessions.begin() as session:
        row = session.scalar(select(CampaignRow).filter_by(name=name))
        if not row and not (records and names):
            raise InputError(f"The campaign {name} is new. Give it both records and a dictionary.")
        session.add(row := row or CampaignRow(name=name, rounds=[]))
        if project:
            found = find_project(session, project)
            if set(found.labels) != set(LABELS):
                raise InputError(f"The labels of {found.name} are not {', '.join(LABELS)}. Choose one like delivery.")
            row.project_id = found.id
    campaign = list_campaigns(workspace)[name]
    campaign.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    campaign.add(records, names)
    if dev:
        write_records(dev, campaign.folder / "dev.jsonl")
    return campaign
