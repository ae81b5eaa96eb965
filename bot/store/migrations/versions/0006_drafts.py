"""Columns for what waits in approve mode."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("issues", sa.Column("draft_waits", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("issues", sa.Column("draft_answers", sa.JSON(none_as_null=True)))
    op.add_column("issue_contents", sa.Column("draft", sa.Text()))
