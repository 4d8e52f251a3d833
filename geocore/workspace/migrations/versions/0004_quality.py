"""What the quality figures need: a project's gate, reviews, revisions, and scores on blind tasks."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("projects", sa.Column("policy", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("projects", sa.Column("accepted_batches", sa.JSON(), nullable=False, server_default="{}"))
    for count in "untyped_relations", "revision":
        op.add_column("annotations", sa.Column(count, sa.Integer(), nullable=False, server_default="0"))
    for flag in "ruling", "sent_back":
        op.add_column("annotations", sa.Column(flag, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_index("ix_annotations_revision", "annotations", ["revision"])
    op.add_column("model_versions", sa.Column("judged_on", sa.Text(), nullable=False, server_default="all"))
    op.add_column("model_versions", sa.Column("by_mode", sa.JSON(), nullable=False, server_default="{}"))
