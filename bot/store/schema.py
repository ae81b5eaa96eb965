"""The tables. Every change here needs a migration in `migrations/versions`."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    false,
    text,
)


class Instant(TypeDecorator[datetime]):
    """A time in UTC. SQLite keeps no zone, so neither database is given one."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Words(TypeDecorator[str]):
    """Text that may come from a report. PostgreSQL cannot hold NUL."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "\ufffd")


# SQLite numbers rows only for a key that is spelt INTEGER.
RowId = BigInteger().with_variant(Integer, "sqlite")
metadata = MetaData()


def _flag(name: str, default: bool = False) -> Column[bool]:
    return Column(name, Boolean, nullable=False, default=default)


def _later_flag(name: str) -> Column[bool]:
    """One that a migration added, which needed a default for the rows that were there."""
    return Column(name, Boolean, nullable=False, server_default=false())


def _count(name: str) -> Column[int]:
    return Column(name, BigInteger, nullable=False, default=0)


def _belongs_to(table: str, name: str, **options: Any) -> Column[int]:
    return Column(name, RowId, ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False, **options)


def _where(condition: str) -> dict[str, Any]:
    return {"sqlite_where": text(condition), "postgresql_where": text(condition)}


counters = Table("counters", metadata, Column("name", Text, primary_key=True), _count("value"))

installations = Table(
    "installations",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("next_write_at", Instant),
    Column("hour_started_at", Instant),
    _count("writes_this_hour"),
    Column("limited_until", Instant),
)

# Of the installation's current hour.
write_shares = Table(
    "write_shares",
    metadata,
    Column("installation_id", BigInteger, primary_key=True),
    Column("repository_id", BigInteger, primary_key=True),
    Column("account", Words, primary_key=True),
    Column("purpose", Text, primary_key=True),
    _count("writes"),
)

quotas = Table(
    "quotas",
    metadata,
    Column("installation_id", BigInteger, primary_key=True, autoincrement=False),
    Column("resource", Text, primary_key=True),
    _count("remaining"),
    _count("total"),
    Column("reset_at", Instant, nullable=False),
)

repositories = Table(
    "repositories",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("name", Words, nullable=False),
    Column("folded_name", Words, nullable=False, unique=True),
    Column("github_id", BigInteger, unique=True),
    Column("installation_id", BigInteger),
    _flag("private", default=True),
    _flag("paused"),
    Column("watch_from", Instant),
    Column("caught_up_at", Instant),
    Column("config", Text),
    Column("config_error", Words),
    Column("config_read_at", Instant),
    Column("labels_read_at", Instant),
    Column("label_map", JSON, nullable=False, default=dict),
    Column("backfill_started_at", Instant),
    Column("backfill_since", Instant),
    Column("backfill_cursor", Text),
    _count("backfill_count"),
    _count("backfill_total"),
    _flag("backfill_done"),
    _count("examples"),
    _count("corrections"),
    Column("checked_under", BigInteger),
)

tracker_labels = Table(
    "tracker_labels",
    metadata,
    _belongs_to("repositories", "repository_id", primary_key=True),
    Column("name", Words, primary_key=True),
    Column("github_id", BigInteger),
    _flag("deleted"),
    _flag("created_by_bot"),
    Column("renamed_to", Words),
    _later_flag("is_component"),  # As `issue_summaries` counts it.
)

models = Table(
    "models",
    metadata,
    _belongs_to("repositories", "repository_id", primary_key=True),
    Column("trained_at", Instant, nullable=False),
    _count("examples"),
    _count("corrections"),
    _count("reading_version"),
    Column("weights", LargeBinary),
)

# Narrow, so that lists scan fast; the text is in `issue_contents`.
issues = Table(
    "issues",
    metadata,
    Column("id", RowId, primary_key=True),
    _belongs_to("repositories", "repository_id"),
    Column("number", Integer, nullable=False),
    Column("revision", BigInteger, nullable=False, unique=True),
    _flag("erased"),
    _flag("is_pull_request"),
    Column("title", Words, nullable=False),
    Column("author", Words),
    _flag("is_open"),
    Column("created_at", Instant),
    Column("updated_at", Instant),
    Column("closed_at", Instant),
    Column("handled_through", Instant),
    Column("duplicate_of", Integer),
    _flag("duplicate_pending"),
    Column("rejected_matches", JSON, nullable=False, default=list),
    _flag("corrected"),
    _flag("watched"),
    Column("asked_in", BigInteger),
    _flag("off"),
    Column("comment_id", BigInteger),
    _flag("comment_deleted"),
    _count("reading_version"),
    Column("kind", Text),
    Column("signature", Words),
    Column("message", Words),
    Column("culprit", Words),
    Column("running_pass", Words),
    Column("release", Words),
    Column("component", Words),
    Column("keywords", Words),
    _flag("judged"),
    Column("suggested_label", Words),
    Column("likely_duplicate_of", Integer),
    Column("checked_under", BigInteger),
    _later_flag("duplicate_decided"),
    Column("stuck_comment_id", BigInteger),
    Column("answer", Text),
    Column("answered_finding", Text),
    _later_flag("answer_pending"),
    _later_flag("draft_waits"),
    Column("draft_answers", JSON(none_as_null=True)),
    UniqueConstraint("repository_id", "number"),
    Index("issues_by_signature", "repository_id", "signature", "number"),
    Index("issues_by_likely_original", "repository_id", "likely_duplicate_of"),
    Index("issues_by_reading_version", "reading_version"),
    Index("issues_to_judge", "repository_id", "judged", "is_open"),
    Index("issues_by_stuck_comment", "repository_id", "stuck_comment_id"),
)

issue_contents = Table(
    "issue_contents",
    metadata,
    _belongs_to("issues", "issue_id", primary_key=True),
    Column("reading", Text, nullable=False),
    Column("judgement", Text),
    Column("thread", Text, nullable=False),
    Column("draft", Text),
)

builds = Table(
    "builds",
    metadata,
    Column("key", Text, primary_key=True),
    Column("project", Text, nullable=False),
    Column("version", Text, nullable=False),
    _flag("has_assertions"),
    Column("tools", JSON, nullable=False),
    Column("folder", Text),
    Column("revision", Text),
    Column("seen_at", Instant),
)

# These two go when the issue's text does.
reproducers = Table(
    "reproducers",
    metadata,
    Column("issue_id", RowId, ForeignKey("issue_contents.issue_id", ondelete="CASCADE"), primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("content", Text, nullable=False),
)

runs = Table(
    "runs",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("issue_id", RowId, nullable=False),
    Column("reproducer", Text, nullable=False),
    Column("candidate", Text, nullable=False),
    Column("build", Text, ForeignKey("builds.key"), nullable=False),
    _count("request"),
    Column("at", Instant),
    _count("exit_code"),
    Column("output", Words, nullable=False),
    Column("doubt", Text),
    Column("savings", JSON(none_as_null=True)),
    ForeignKeyConstraint(
        ["issue_id", "reproducer"], ["reproducers.issue_id", "reproducers.digest"], ondelete="CASCADE"
    ),
    Index("runs_by_issue", "issue_id", "reproducer"),
)

# Derived from an issue's reading and runs, whenever either changes.
footprints = Table(
    "footprints",
    metadata,
    Column("issue_id", RowId, ForeignKey("issue_contents.issue_id", ondelete="CASCADE"), primary_key=True),
    Column("pool", Text),  # A digest of the builds that it was last rechecked on,
    Column("subject", Text),  # and of the failure and reproducers that it had then.
    Column("key", Text),
    Column("state", Text),
    Column("content", Text),
    Index("footprints_by_key", "key"),
)

bisections = Table(
    "bisections",
    metadata,
    Column("issue_id", RowId, primary_key=True, autoincrement=False),
    Column("reproducer", Text, nullable=False),
    Column("candidate", Text, nullable=False),
    Column("blame", Text, nullable=False),
    ForeignKeyConstraint(
        ["issue_id", "reproducer"], ["reproducers.issue_id", "reproducers.digest"], ondelete="CASCADE"
    ),
)

sources = Table(
    "sources",
    metadata,
    Column("repository", Text, primary_key=True),  # Its name, in small letters.
    Column("seen_at", Instant),
)

issue_labels = Table(
    "issue_labels",
    metadata,
    _belongs_to("issues", "issue_id", primary_key=True),
    Column("name", Words, primary_key=True),
    Column("state", Text, nullable=False),
    _flag("was_applied"),
    _flag("pending"),
    _count("person_changes"),
    _later_flag("confirmed"),
)

# Derived: what the dashboard counts, filters and searches. Times are epoch seconds. The indexes cover their queries.
issue_summaries = Table(
    "issue_summaries",
    metadata,
    Column("repository_id", RowId, primary_key=True),
    Column("date_order", BigInteger, primary_key=True),  # When it was filed, times 2**31, plus its number.
    _belongs_to("issues", "issue_id", unique=True),
    _flag("stale"),  # To be refreshed before the next query.
    _flag("is_open"),  # And not a duplicate.
    Column("resolved", BigInteger),  # When it was closed, unless as a duplicate.
    Column("kind", Text),
    Column("signature", BigInteger),  # Its hash.
    Column("release", Words),
    _flag("asks_duplicate"),
    Column("label_question", Text),
    # These two are JSON with few distinct values, to group by.
    Column("placement", Text, nullable=False),  # [component labels], or [[], suggestion, component, removed labels].
    Column("outcomes", Text),  # [{bot's label: kept, removed or neither}, component labels, a person gave one].
    Column("labels", Words, nullable=False),  # Each between newlines.
    Column("words", Words, nullable=False),  # Each between spaces.
    Index("summaries_by_state", "repository_id", "is_open", "label_question", "asks_duplicate", "kind"),
    Index("summaries_by_placement", "repository_id", "placement", "date_order", "is_open", "kind", "signature"),
    Index("summaries_by_outcomes", "repository_id", "outcomes", "labels"),
    Index("summaries_by_signature", "repository_id", "signature", "date_order", "is_open", "resolved", "release"),
    Index("stale_summaries", "repository_id", "stale", "issue_id"),
    sqlite_with_rowid=False,  # Rows are stored in key order, so a search reads them in sequence.
)

commands = Table(
    "commands",
    metadata,
    _belongs_to("issues", "issue_id", primary_key=True),
    Column("comment_id", BigInteger, primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("author", Words, nullable=False),
    _flag("is_triager"),
    Column("outcome", Text, nullable=False),
    Column("at", Instant, nullable=False),
    Index("commands_by_author", "author", "at"),
)

actions = Table(
    "actions",
    metadata,
    Column("id", RowId, primary_key=True),
    _belongs_to("repositories", "repository_id"),
    _belongs_to("issues", "issue_id"),
    Column("at", Instant, nullable=False),
    Column("kind", Text, nullable=False),
    Column("detail", Words, nullable=False),
    Column("actor", Words),
    _flag("shadow"),
    Column("undo", JSON(none_as_null=True)),
    Index("actions_by_issue", "issue_id", "at"),
    Index("actions_by_kind", "repository_id", "kind", "at"),
)

inbox = Table(
    "inbox",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("arrived_at", Instant, nullable=False),
    _count("size"),
    Column("tasks", LargeBinary, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    Column("lane", Text, nullable=False),
    Column("repository", Words, nullable=False),
    Column("payload", Text, nullable=False),
    _flag("is_delivery"),
    _count("priority"),
    _count("turn"),
    Column("state", Text, nullable=False),
    _flag("asked_again"),
    _count("attempts"),
    _count("strikes"),
    Column("created_at", Instant, nullable=False),
    Column("run_at", Instant, nullable=False),
    Column("lease", Text),
    Column("build", Text),  # Only a worker that has this build takes the job.
    Column("error", Words),
    Index("jobs_one_running_in_a_lane", "lane", unique=True, **_where("state = 'running'")),
    Index("jobs_by_time", "state", "run_at"),
    Index("jobs_in_order", "state", "priority", "turn", "id"),
    Index("jobs_by_repository", "state", "priority", "repository", "turn"),
)
