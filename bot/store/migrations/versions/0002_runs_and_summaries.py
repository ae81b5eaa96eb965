"""Tables for runs, which get what was kept of each, and for the summaries, which `migrations.upgrade` then fills."""

import json
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

ROW_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")
DOUBTS = {"limit": "LIMIT", "does not know": "UNKNOWN_OPTION", "rejects": "REJECTED", "part of": "PARTIAL"}


def upgrade() -> None:
    _create_tables()
    for table in ("repositories", "models"):
        op.alter_column(table, "lessons", new_column_name="examples")
    op.add_column("tracker_labels", sa.Column("is_component", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("jobs", sa.Column("build", sa.Text()))
    op.execute("UPDATE jobs SET kind = 'confirm', key = 'confirm' || substr(key, 7) WHERE kind = 'verify'")
    op.execute("DELETE FROM counters WHERE name = 'verifier_seen'")
    tables = sa.MetaData()
    tables.reflect(connection := op.get_bind())
    contents, issues = tables.tables["issue_contents"], tables.tables["issues"]
    is_affected = contents.c.verification.is_not(None) | (issues.c.watched & contents.c.judgement.is_not(None))
    for issue in connection.execute(sa.select(issues).join(contents).where(is_affected)).all():
        this = contents.c.issue_id == issue.id
        stored = connection.execute(sa.select(contents).where(this)).one()
        if stored.judgement:  # The digest of its evidence is taken in a new way.
            judgement = json.loads(stored.judgement) | {"gist": "any"}
            connection.execute(contents.update().where(this).values(judgement=json.dumps(judgement)))
        if reproducer := json.loads(stored.verification or "{}").get("reproducer"):
            _move_runs(tables, issue.id, reproducer)
            if reproducer["run"]["status"] == "confirmed" and issue.comment_id:
                _queue_triage(tables, issue)
    op.drop_column("issue_contents", "verification")


def _create_tables() -> None:
    def required(kind: Any, *names: str) -> list[sa.Column[Any]]:
        return [sa.Column(name, kind, nullable=False) for name in names]

    op.create_table(
        "issue_summaries",
        sa.Column("repository_id", ROW_ID, primary_key=True),
        sa.Column("date_order", sa.BigInteger(), primary_key=True),
        sa.Column("issue_id", ROW_ID, sa.ForeignKey("issues.id", ondelete="CASCADE"), nullable=False, unique=True),
        *required(sa.Boolean(), "stale", "is_open", "asks_duplicate"),
        *(sa.Column(name, sa.BigInteger()) for name in ("resolved", "signature")),
        *(sa.Column(name, sa.Text()) for name in ("kind", "release", "label_question", "outcomes")),
        *required(sa.Text(), "placement", "labels", "words"),
        sa.Index("summaries_by_state", "repository_id", "is_open", "label_question", "asks_duplicate", "kind"),
        sa.Index("summaries_by_placement", "repository_id", "placement", "date_order", "is_open", "kind", "signature"),
        sa.Index("summaries_by_outcomes", "repository_id", "outcomes", "labels"),
        sa.Index(
            "summaries_by_signature", "repository_id", "signature", "date_order", "is_open", "resolved", "release"
        ),
        sa.Index("stale_summaries", "repository_id", "stale", "issue_id"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "builds",
        sa.Column("key", sa.Text(), primary_key=True),
        *required(sa.Text(), "project", "version"),
        *required(sa.Boolean(), "has_assertions"),
        *required(sa.JSON(), "tools"),
        sa.Column("folder", sa.Text()),
        sa.Column("seen_at", sa.DateTime()),
    )
    op.create_table(
        "reproducers",
        sa.Column("issue_id", ROW_ID, sa.ForeignKey("issue_contents.issue_id", ondelete="CASCADE"), primary_key=True),
        sa.Column("digest", sa.Text(), primary_key=True),
        *required(sa.Text(), "content"),
    )
    op.create_table(
        "runs",
        sa.Column("id", ROW_ID, primary_key=True),
        *required(ROW_ID, "issue_id"),
        *required(sa.Text(), "reproducer", "candidate", "build", "output"),
        *required(sa.BigInteger(), "request", "exit_code"),
        sa.Column("at", sa.DateTime()),
        sa.Column("doubt", sa.Text()),
        sa.Column("savings", sa.JSON(none_as_null=True)),
        sa.ForeignKeyConstraint(["build"], ["builds.key"]),
        sa.ForeignKeyConstraint(
            ["issue_id", "reproducer"], ["reproducers.issue_id", "reproducers.digest"], ondelete="CASCADE"
        ),
        sa.Index("runs_by_issue", "issue_id", "reproducer"),
    )


def _move_runs(tables: sa.MetaData, issue_id: int, reproducer: dict[str, Any]) -> None:
    """Format 0001 kept one run's output, and one word for each other release."""
    old, because = reproducer["run"], reproducer["run"]["unknown_because"] or ""
    content = json.dumps({name: reproducer[name] for name in ("stages", "files")})
    _insert(tables, "reproducers", issue_id=issue_id, digest="0001", content=content)
    savings = [*old["passes"], *old["lines"]] if old["lines"] else sa.null()
    # A request of -1 keeps these from standing in for runs on today's builds.
    common = {"issue_id": issue_id, "reproducer": "0001", "candidate": "", "request": -1, "savings": savings}

    def add(version: str, has_assertions: bool, has_failed: bool, output: str, doubt: str | None) -> None:
        key = f"0001 {version} {has_assertions}"
        _insert(tables, "builds", key=key, project="llvm", version=version, has_assertions=has_assertions, tools=[])
        _insert(tables, "runs", build=key, exit_code=int(has_failed), output=output, doubt=doubt, **common)

    for release, said in old["versions"].items():
        if release != old["version"].partition(".")[0]:
            add(release, False, said != "passes", said, "UNRECORDED")
    output = (old["output"] or old["different_failure"] or "").replace("\0", "\ufffd")
    doubt = next((name for words, name in DOUBTS.items() if words in because), None)
    if output and any(request in content for request in ("clang __debug", "test-pass-crash", "trigger-crash")):
        doubt = "ASKS_TO_CRASH"
    elif "(ignoring " in output:
        doubt = "IGNORED"
    add(old["version"], old["has_assertions"], bool(output or because), output, doubt)


def _queue_triage(tables: sa.MetaData, issue: Any) -> None:
    """The posted comment may claim more than its run showed."""
    repositories = tables.tables["repositories"]
    repository = op.get_bind().execute(sa.select(repositories).where(repositories.c.id == issue.repository_id)).one()
    group, now = str(repository.github_id or repository.name), datetime.now(UTC).replace(tzinfo=None)
    lane = f"issue {group}#{issue.number}"
    payload = json.dumps({"repository_id": repository.id, "number": issue.number})
    fresh = {"is_delivery": False, "asked_again": False, "priority": 0, "turn": issue.id, "attempts": 0, "strikes": 0}
    names = {"key": f"triage {lane}", "kind": "triage", "lane": lane, "repository": group, "payload": payload}
    _insert(tables, "jobs", state="waiting", created_at=now, run_at=now, **names, **fresh)


def _insert(tables: sa.MetaData, name: str, **row: Any) -> None:
    """Unless the table has that key already."""
    table, connection = tables.tables[name], op.get_bind()
    if "key" not in row or not connection.scalar(sa.select(table.c.key).where(table.c.key == row["key"])):
        connection.execute(table.insert().values(row))
