"""An investigation is a named, saved set of reports and fixes. Each change is one transaction."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import NamedTuple
from uuid import uuid4

from sqlalchemy import delete, insert, select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from geocore.errors import InputError
from geocore.places.additions import resolver_with
from geocore.places.review import reviewed_places
from geocore.sites.extraction import extract
from geocore.sites.fixes import Change, Fix, added_names
from geocore.sites.ledger import Ledger, build_ledger
from geocore.sites.points import Point
from geocore.sites.shapes import FINDINGS_FORMAT, Findings, Report
from geocore.tagging.model import Model, load_model
from geocore.workspace import Workspace
from geocore.workspace.investigation_tables import FixRow, InvestigationRow, ReportRow
from geocore.workspace.locks import lock
from geocore.workspace.projects import list_projects, project_keys
from geocore.workspace.tables import now
from geocore.workspace.versions import live_model

PROJECT = "outbreak"


class Saved(NamedTuple):
    id: int
    report: Report
    findings: Findings
    added_at: datetime
    withdrawn_at: datetime | None
    sent_at: datetime | None


class Snapshot(NamedTuple):
    """`counted` is in the order of the ledger's reports."""

    ledger: Ledger
    counted: list[Saved]
    withdrawn: list[Saved]
    fixes: dict[int, Fix]
    points: int


def outbreak_model(workspace: Workspace) -> Model:
    """What the annotators' project serves, or the shipped model where there is no such project."""
    with workspace.sessions() as session:
        project = project_keys(list_projects(session)).get(PROJECT)
    model = project and live_model(workspace, project)
    return model if model and "PLACE" in model.labels else load_model(PROJECT)


def list_investigations(workspace: Workspace) -> list["Investigation"]:
    """Newest first."""
    with workspace.sessions() as session:
        rows = session.scalars(select(InvestigationRow).order_by(InvestigationRow.id.desc()))
        return [Investigation(workspace, row.id, row.name, row.revision) for row in rows]


def create_investigation(workspace: Workspace, name: str) -> "Investigation":
    row = InvestigationRow(name=" ".join(name.split()), revision=uuid4().hex)
    if not row.name:
        raise InputError("An investigation needs a name.")
    try:
        with workspace.sessions.begin() as session:
            session.add(row)
    except IntegrityError as error:
        raise InputError(f"There is already an investigation named {row.name}. Choose another name.") from error
    return Investigation(workspace, row.id, row.name, row.revision)


@dataclass(frozen=True)
class Investigation:
    workspace: Workspace
    id: int
    name: str
    revision: str  # when it was listed

    def snapshot(self) -> Snapshot:
        with self.workspace.sessions() as session:
            outdated = (
                select(ReportRow.id)
                .filter_by(investigation_id=self.id)
                .where(ReportRow.findings_format != FINDINGS_FORMAT)
            )
            if session.scalar(outdated.limit(1)):
                self.read_again()
            columns = ReportRow.added_at, ReportRow.withdrawn_at, ReportRow.sent_at
            rows = session.execute(
                select(ReportRow.id, ReportRow.report, ReportRow.findings, *columns)
                .filter_by(investigation_id=self.id)
                .order_by(ReportRow.id)
            )
            saved = [
                Saved(number, Report(**report), Findings.from_json(found), added, withdrawn, sent)
                for number, report, found, added, withdrawn, sent in rows
            ]
            points = [*map(Point._make, self._row(session).points)]
        counted, fixes = [one for one in saved if not one.withdrawn_at], self._fixes()
        ledger = build_ledger(
            [one.report for one in counted], [one.findings for one in counted], [*fixes.values()], points
        )
        return Snapshot(ledger, counted, [one for one in saved if one.withdrawn_at], fixes, len(points))

    def add_reports(self, reports: Sequence[Report]) -> None:
        shared = {"investigation_id": self.id, "added_at": now(), "findings_format": FINDINGS_FORMAT}
        with self._changing() as session:
            findings = self._extract(reports, [*self._fixes().values()])
            if reports:
                session.execute(
                    insert(ReportRow),
                    [shared | {"report": asdict(r), "findings": f} for r, f in zip(reports, findings, strict=True)],
                )

    def withdraw(self, ids: Collection[int]) -> None:
        self._mark(ids, withdrawn_at=now())

    def restore(self, ids: Collection[int]) -> None:
        self._mark(ids, withdrawn_at=None)

    def mark_sent(self, ids: Collection[int]) -> None:
        self._mark(ids, sent_at=now())

    def set_year(self, year: int) -> None:
        """For every report that has no date of its own."""
        self._read_again(lambda report: not report.published and report.year != year, year=year)

    def read_again(self) -> None:
        """With the model that is live now."""
        self._read_again(lambda report: True)

    def set_points(self, points: Sequence[Point]) -> None:
        with self._changing() as session:
            self._row(session).points = list(points)

    def add_fix(self, fix: Fix) -> None:
        """The fix that was made last is not added again, so that undoing it undoes it."""
        with self._changing() as session:
            fixes = [*self._fixes().values()]
            if json.dumps(fixes[-1:]) == json.dumps([fix]):
                return
            if fix.change == Change.ADD:
                self._refresh(session, [*fixes, fix], lambda report: fix.value in report.text)
            session.add(FixRow(investigation_id=self.id, **fix._asdict()))

    def undo_fix(self, number: int) -> None:
        with self._changing() as session:
            fixes = self._fixes()
            if undone := fixes.pop(number, None):
                if undone.change == Change.ADD:
                    self._refresh(session, [*fixes.values()], lambda report: undone.value in report.text)
                session.execute(delete(FixRow).filter_by(id=number))

    def delete(self) -> None:
        with lock(self.workspace, f"investigation-{self.id}"), self.workspace.sessions.begin() as session:
            session.execute(delete(ReportRow).filter_by(investigation_id=self.id))
            session.execute(delete(FixRow).filter_by(investigation_id=self.id))
            session.execute(delete(InvestigationRow).filter_by(id=self.id))

    def _row(self, session: Session) -> InvestigationRow:
        row = session.get(InvestigationRow, self.id)
        if row is None or row.name != self.name:
            raise InputError(f"The investigation {self.name} has been deleted. Reload the page.")
        return row

    @contextmanager
    def _changing(self) -> Iterator[Session]:
        """One analyst at a time, since findings are worked out from all the fixes so far."""
        with lock(self.workspace, f"investigation-{self.id}"), self.workspace.sessions.begin() as session:
            row = self._row(session)
            yield session
            row.revision = uuid4().hex

    def _fixes(self) -> dict[int, Fix]:
        with self.workspace.sessions() as session:
            rows = session.scalars(select(FixRow).filter_by(investigation_id=self.id).order_by(FixRow.id))
            return {row.id: Fix(row.change, row.targets, row.value, row.subject) for row in rows}

    def _extract(self, reports: Sequence[Report], fixes: Sequence[Fix]) -> list[Findings]:
        resolver = resolver_with(reviewed_places(self.workspace.folder))
        return extract(reports, outbreak_model(self.workspace), added_names(fixes), resolver)

    def _mark(self, ids: Collection[int], **times: datetime | None) -> None:
        with self._changing() as session:
            session.execute(update(ReportRow), [{"id": number} | times for number in ids])

    def _read_again(self, which: Callable[[Report], bool], year: int | None = None) -> None:
        with self._changing() as session:
            self._refresh(session, [*self._fixes().values()], which, year)

    def _refresh(
        self, session: Session, fixes: Sequence[Fix], which: Callable[[Report], bool], year: int | None = None
    ) -> None:
        """It writes last, so that SQLite is not locked while the model runs."""
        rows = session.execute(select(ReportRow.id, ReportRow.report).filter_by(investigation_id=self.id))
        reports = {number: report for number, saved in rows if which(report := Report(**saved))}
        reports = {number: replace(report, year=year or report.year) for number, report in reports.items()}
        if reports:
            findings = self._extract([*reports.values()], fixes)
            changes = [
                {"id": number, "report": asdict(report), "findings": found, "findings_format": FINDINGS_FORMAT}
                for (number, report), found in zip(reports.items(), findings, strict=True)
            ]
            session.execute(update(ReportRow), changes)
