"""Tables for what `/triage bisect` found, and for the repositories that some worker can build."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "sources",
        sa.Column("repository", sa.Text(), primary_key=True),
        sa.Column("seen_at", sa.DateTime()),
    )
    op.create_table(
        "bisections",
        sa.Column(
            "issue_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True, autoincrement=False
        ),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("reproducer", "candidate", "blame")),
        sa.ForeignKeyConstraint(
            ["issue_id", "reproducer"], ["reproducers.issue_id", "reproducers.digest"], ondelete="CASCADE"
        ),
    )
