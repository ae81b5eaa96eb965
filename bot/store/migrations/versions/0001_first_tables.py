"""The first tables."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

ROW_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def required(kind: Any, *names: str, **options: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False, **options) for name in names]


def optional(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names]


def owner_key(table: str, name: str) -> sa.Column[Any]:
    return sa.Column(name, ROW_ID, sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), primary_key=True)


def upgrade() -> None:
    op.create_table("counters", *required(sa.Text, "name", primary_key=True), *required(sa.BigInteger, "value"))
    op.create_table(
        "inbox",
        *required(ROW_ID, "id", primary_key=True),
        *required(sa.DateTime, "arrived_at"),
        *required(sa.BigInteger, "size"),
        *required(sa.LargeBinary, "tasks"),
    )
    op.create_table(
        "installations",
        *required(sa.BigInteger, "id", primary_key=True, autoincrement=False),
        *optional(sa.DateTime, "next_write_at", "hour_started_at"),
        *required(sa.BigInteger, "writes_this_hour"),
        *optional(sa.DateTime, "limited_until"),
    )
    op.create_table(
        "jobs",
        *required(ROW_ID, "id", primary_key=True),
        *required(sa.Text, "key", unique=True),
        *required(sa.Text, "kind", "lane", "repository", "payload"),
        *required(sa.Boolean, "is_delivery"),
        *required(sa.BigInteger, "priority", "turn"),
        *required(sa.Text, "state"),
        *required(sa.Boolean, "asked_again"),
        *required(sa.BigInteger, "attempts", "strikes"),
        *required(sa.DateTime, "created_at", "run_at"),
        *optional(sa.Text, "lease", "error"),
    )
    op.create_index("jobs_by_repository", "jobs", ["state", "priority", "repository", "turn"])
    op.create_index("jobs_by_time", "jobs", ["state", "run_at"])
    op.create_index("jobs_in_order", "jobs", ["state", "priority", "turn", "id"])
    where = sa.text("state = 'running'")
    op.create_index(
        "jobs_one_running_in_a_lane", "jobs", ["lane"], unique=True, sqlite_where=where, postgresql_where=where
    )
    op.create_table(
        "quotas",
        *required(sa.BigInteger, "installation_id", primary_key=True, autoincrement=False),
        *required(sa.Text, "resource", primary_key=True),
        *required(sa.BigInteger, "remaining", "total"),
        *required(sa.DateTime, "reset_at"),
    )
    op.create_table(
        "repositories",
        *required(ROW_ID, "id", primary_key=True),
        *required(sa.Text, "name", "folded_name"),
        *optional(sa.BigInteger, "github_id", "installation_id"),
        *required(sa.Boolean, "private", "paused"),
        *optional(sa.DateTime, "watch_from", "caught_up_at"),
        *optional(sa.Text, "config", "config_error"),
        *optional(sa.DateTime, "config_read_at", "labels_read_at"),
        *required(sa.JSON, "label_map"),
        *optional(sa.DateTime, "backfill_started_at", "backfill_since"),
        *optional(sa.Text, "backfill_cursor"),
        *required(sa.BigInteger, "backfill_count", "backfill_total"),
        *required(sa.Boolean, "backfill_done"),
        *required(sa.BigInteger, "lessons", "corrections"),
        sa.UniqueConstraint("folded_name"),
        sa.UniqueConstraint("github_id"),
    )
    op.create_table(
        "issues",
        *required(ROW_ID, "id", primary_key=True),
        *required(ROW_ID, "repository_id"),
        *required(sa.Integer, "number"),
        *required(sa.BigInteger, "revision"),
        *required(sa.Boolean, "erased", "is_pull_request"),
        *required(sa.Text, "title"),
        *optional(sa.Text, "author"),
        *required(sa.Boolean, "is_open"),
        *optional(sa.DateTime, "created_at", "updated_at", "closed_at", "handled_through"),
        *optional(sa.Integer, "duplicate_of"),
        *required(sa.Boolean, "duplicate_pending"),
        *required(sa.JSON, "rejected_matches"),
        *required(sa.Boolean, "corrected", "watched"),
        *optional(sa.BigInteger, "asked_in"),
        *required(sa.Boolean, "off"),
        *optional(sa.BigInteger, "comment_id"),
        *required(sa.Boolean, "comment_deleted"),
        *required(sa.BigInteger, "reading_version"),
        *optional(sa.Text, "kind", "signature", "message", "culprit", "running_pass"),
        *optional(sa.Text, "release", "component", "keywords"),
        *required(sa.Boolean, "judged"),
        *optional(sa.Text, "suggested_label"),
        *optional(sa.Integer, "likely_duplicate_of"),
        sa.ForeignKeyConstraint(["repository_id"], ["repositories.id"], ondelete="CASCADE"),
        sa.UniqueConstraint("repository_id", "number"),
        sa.UniqueConstraint("revision"),
    )
    op.create_index("issues_by_likely_original", "issues", ["repository_id", "likely_duplicate_of"])
    op.create_index("issues_by_reading_version", "issues", ["reading_version"])
    op.create_index("issues_by_signature", "issues", ["repository_id", "signature", "number"])
    op.create_index("issues_to_judge", "issues", ["repository_id", "judged", "is_open"])
    op.create_table(
        "models",
        owner_key("repositories", "repository_id"),
        *required(sa.DateTime, "trained_at"),
        *required(sa.BigInteger, "lessons", "corrections", "reading_version"),
        *optional(sa.LargeBinary, "weights"),
    )
    op.create_table(
        "tracker_labels",
        owner_key("repositories", "repository_id"),
        *required(sa.Text, "name", primary_key=True),
        *optional(sa.BigInteger, "github_id"),
        *required(sa.Boolean, "deleted", "created_by_bot"),
        *optional(sa.Text, "renamed_to"),
    )
    op.create_table(
        "actions",
        *required(ROW_ID, "id", primary_key=True),
        *required(ROW_ID, "repository_id", "issue_id"),
        *required(sa.DateTime, "at"),
        *required(sa.Text, "kind", "detail"),
        *optional(sa.Text, "actor"),
        *required(sa.Boolean, "shadow"),
        *optional(sa.JSON(none_as_null=True), "undo"),
        sa.ForeignKeyConstraint(["issue_id"], ["issues.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["repository_id"], ["repositories.id"], ondelete="CASCADE"),
    )
    op.create_index("actions_by_issue", "actions", ["issue_id", "at"])
    op.create_index("actions_by_kind", "actions", ["repository_id", "kind", "at"])
    op.create_table(
        "commands",
        owner_key("issues", "issue_id"),
        *required(sa.BigInteger, "comment_id", primary_key=True),
        *required(sa.Text, "digest", primary_key=True),
        *required(sa.Text, "author"),
        *required(sa.Boolean, "is_triager"),
        *required(sa.Text, "outcome"),
        *required(sa.DateTime, "at"),
    )
    op.create_index("commands_by_author", "commands", ["author", "at"])
    op.create_table(
        "issue_contents",
        owner_key("issues", "issue_id"),
        *required(sa.Text, "reading"),
        *optional(sa.Text, "judgement", "verification"),
        *required(sa.Text, "thread"),
    )
    op.create_table(
        "issue_labels",
        owner_key("issues", "issue_id"),
        *required(sa.Text, "name", primary_key=True),
        *required(sa.Text, "state"),
        *required(sa.Boolean, "was_applied", "pending"),
        *required(sa.BigInteger, "person_changes"),
    )
