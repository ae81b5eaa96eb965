"""A table for what each issue's runs add up to, and columns for a triager's answer to that.

The table starts empty, and the first recheck fills it from the stored runs.
"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for name in ("answer", "answered_finding"):
        op.add_column("issues", sa.Column(name, sa.Text()))
    op.add_column("issues", sa.Column("answer_pending", sa.Boolean(), nullable=False, server_default=sa.false()))
    row_id = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "footprints",
        sa.Column("issue_id", row_id, sa.ForeignKey("issue_contents.issue_id", ondelete="CASCADE"), primary_key=True),
        *(sa.Column(name, sa.Text()) for name in ("pool", "subject", "key", "state", "content")),
    )
    op.create_index("footprints_by_key", "footprints", ["key"])
