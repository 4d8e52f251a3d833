"""A project's relation types."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("projects", sa.Column("relation_types", sa.JSON(), nullable=False, server_default="[]"))
