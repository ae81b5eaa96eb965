"""Columns for who may teach the bot and for a build's commit, and a table for sharing its writes.

`checked_under` starts empty, so every history is read again, and its links and labels are judged by today's rules.
"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for table in ("repositories", "issues"):
        op.add_column(table, sa.Column("checked_under", sa.BigInteger()))
    for table, flag in (("issues", "duplicate_decided"), ("issue_labels", "confirmed")):
        op.add_column(table, sa.Column(flag, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("issues", sa.Column("stuck_comment_id", sa.BigInteger()))
    op.add_column("builds", sa.Column("revision", sa.Text()))
    op.create_index("issues_by_stuck_comment", "issues", ["repository_id", "stuck_comment_id"])
    op.create_table(
        "write_shares",
        *(sa.Column(name, sa.BigInteger(), primary_key=True) for name in ("installation_id", "repository_id")),
        *(sa.Column(name, sa.Text(), primary_key=True) for name in ("account", "purpose")),
        sa.Column("writes", sa.BigInteger(), nullable=False),
    )
    op.execute(
        """UPDATE issues SET duplicate_decided = TRUE WHERE duplicate_of IS NOT NULL AND EXISTS (
            SELECT 1 FROM actions WHERE actions.issue_id = issues.id AND actions.kind = 'decided'
            AND actions.detail = 'duplicate #' || CAST(issues.duplicate_of AS TEXT)
        )"""
    )
