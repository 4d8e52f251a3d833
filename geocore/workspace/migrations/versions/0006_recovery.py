"""What it takes to notice a mass deletion, and to undo one."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    for table in "projects", "tasks", "annotations":
        op.add_column(table, sa.Column("fate", sa.Text()))
    for table in "tasks", "annotations":
        op.add_column(table, sa.Column("restored_at", sa.DateTime()))
    op.add_column("tasks", sa.Column("original_key", sa.Integer()))
    op.add_column("projects", sa.Column("settings", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("projects", sa.Column("paused", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("projects", sa.Column("restored_as", sa.Integer()))
    op.add_column("projects", sa.Column("first_id", sa.Integer()))
