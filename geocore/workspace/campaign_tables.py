"""Campaigns, and what people have decided about their names."""

from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from geocore.workspace.tables import Base


class CampaignRow(Base):
    __tablename__ = "campaigns"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    project_id: Mapped[int | None] = mapped_column(ForeignKey("projects.id"))  # where its corrections are
    rounds: Mapped[list[Any]]  # the figures of each


class NameRow(Base):
    __tablename__ = "campaign_names"

    campaign_id: Mapped[int] = mapped_column(ForeignKey("campaigns.id"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)  # tidy
    state: Mapped[str]  # listed, proposed, accepted or rejected
    round: Mapped[int]  # after which it was decided on
    evidence: Mapped[dict[str, Any]]  # the fields of a Proposal
