"""The dashboard's summaries, which `migrations.upgrade` then fills, and a plainer name for training examples."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

ROW_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    for table in ("repositories", "models"):
        op.alter_column(table, "lessons", new_column_name="examples")
    op.add_column("tracker_labels", sa.Column("is_component", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_table(
        "issue_summaries",
        sa.Column("repository_id", ROW_ID, primary_key=True),
        sa.Column("date_order", sa.BigInteger(), primary_key=True),
        sa.Column("issue_id", ROW_ID, sa.ForeignKey("issues.id", ondelete="CASCADE"), nullable=False, unique=True),
        *(sa.Column(name, sa.Boolean(), nullable=False) for name in ("stale", "is_open", "asks_duplicate")),
        *(sa.Column(name, sa.BigInteger()) for name in ("resolved", "signature")),
        *(sa.Column(name, sa.Text()) for name in ("kind", "release", "label_question", "outcomes")),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("placement", "labels", "words")),
        sa.Index("summaries_by_state", "repository_id", "is_open", "label_question", "asks_duplicate", "kind"),
        sa.Index("summaries_by_placement", "repository_id", "placement", "date_order", "is_open", "kind", "signature"),
        sa.Index("summaries_by_outcomes", "repository_id", "outcomes", "labels"),
        sa.Index(
            "summaries_by_signature", "repository_id", "signature", "date_order", "is_open", "resolved", "release"
        ),
        sa.Index("stale_summaries", "repository_id", "stale", "issue_id"),
        sqlite_with_rowid=False,
    )
