"""The order of a project's tasks, and campaigns with their names and rounds."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("projects", sa.Column("queue", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("projects", sa.Column("is_ordered", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("tasks", sa.Column("score", sa.Double()))
    op.create_table(
        "campaigns",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("name", sa.Text(), nullable=False, unique=True),
        sa.Column("project_id", sa.Integer(), sa.ForeignKey("projects.id")),
        sa.Column("rounds", sa.JSON(), nullable=False),
    )
    op.create_table(
        "campaign_names",
        sa.Column("campaign_id", sa.Integer(), sa.ForeignKey("campaigns.id"), primary_key=True),
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("evidence", sa.JSON(), nullable=False),
    )
