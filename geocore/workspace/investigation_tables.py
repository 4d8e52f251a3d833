"""Saved investigations: their reports with what was found in them, and the analyst's fixes. Times are UTC."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from geocore.workspace.tables import Base, now


class InvestigationRow(Base):
    __tablename__ = "investigations"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    revision: Mapped[str]  # another value after every change, so that pages know what to cache
    points: Mapped[list[Any]] = mapped_column(default=list, deferred=True)  # [name, lon, lat] in WGS 84


class ReportRow(Base):
    __tablename__ = "investigation_reports"

    id: Mapped[int] = mapped_column(primary_key=True)
    investigation_id: Mapped[int] = mapped_column(ForeignKey("investigations.id"), index=True)
    report: Mapped[dict[str, Any]]
    findings: Mapped[list[Any]]
    findings_format: Mapped[int]
    added_at: Mapped[datetime]
    withdrawn_at: Mapped[datetime | None]
    sent_at: Mapped[datetime | None]  # to Label Studio


class FixRow(Base):
    __tablename__ = "investigation_fixes"

    id: Mapped[int] = mapped_column(primary_key=True)
    investigation_id: Mapped[int] = mapped_column(ForeignKey("investigations.id"), index=True)
    change: Mapped[str]
    targets: Mapped[list[Any]]
    value: Mapped[Any] = mapped_column(JSON)
    subject: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
