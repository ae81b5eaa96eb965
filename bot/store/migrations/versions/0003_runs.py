"""Runs become facts in tables of their own, so that each stored "confirmed" is judged again whenever it is read."""

import json
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

ROW_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")
DOUBTS = {"limit": "LIMIT", "does not know": "UNKNOWN_OPTION", "rejects": "REJECTED", "part of": "PARTIAL"}


def upgrade() -> None:
    _create_tables()
    op.add_column("jobs", sa.Column("build", sa.Text()))
    op.execute("UPDATE jobs SET kind = 'confirm', key = 'confirm' || substr(key, 7) WHERE kind = 'verify'")
    op.execute("DELETE FROM counters WHERE name = 'verifier_seen'")
    tables = sa.MetaData()
    tables.reflect(connection := op.get_bind())
    contents, issues = tables.tables["issue_contents"], tables.tables["issues"]
    is_affected = contents.c.verification.is_not(None) | (issues.c.watched & contents.c.judgement.is_not(None))
    for issue in connection.execute(sa.select(issues).join(contents).where(is_affected)).all():
        this = contents.c.issue_id == issue.id
        judgement, verification = connection.execute(
            sa.select(contents.c.judgement, contents.c.verification).where(this)
        ).one()
        if judgement:  # The digest of its evidence is taken in a new way.
            connection.execute(
                contents.update().where(this), {"judgement": json.dumps(json.loads(judgement) | {"gist": "any"})}
            )
        if reproducer := json.loads(verification or "{}").get("reproducer"):
            _move_runs(tables, issue.id, reproducer)
            if reproducer["run"]["status"] == "confirmed" and issue.comment_id:
                _queue_triage(tables, issue)
    op.drop_column("issue_contents", "verification")


def _create_tables() -> None:
    def required(kind: Any, *names: str) -> list[sa.Column[Any]]:
        return [sa.Column(name, kind, nullable=False) for name in names]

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
    old, because = reproducer["run"], reproducer["run"]["unknown_because"]
    content = json.dumps({name: reproducer[name] for name in ("stages", "files")})
    _insert(tables, "reproducers", issue_id=issue_id, digest="0001", content=content)
    main = {
        "exit_code": int(bool(old["status"] == "confirmed" or because or old["different_failure"])),
        "output": (old["output"] or old["different_failure"] or "").replace("\0", "\ufffd"),
        "doubt": next((name for words, name in DOUBTS.items() if words in (because or "")), None),
    }
    made = [
        (
            release,
            False,
            {"exit_code": int(said != "passes"), "output": said, "doubt": None if said == "passes" else "UNRECORDED"},
        )
        for release, said in old["versions"].items()
        if release != old["version"].partition(".")[0]
    ]
    savings = [*old["passes"], *old["lines"]] if old["lines"] else sa.null()
    for version, has_assertions, result in (*made, (old["version"], old["has_assertions"], main)):
        key = f"0001 {version} {has_assertions}"
        _insert(tables, "builds", key=key, project="llvm", version=version, has_assertions=has_assertions, tools=[])
        # A request of -1 keeps these from standing in for runs on today's builds.
        _insert(
            tables,
            "runs",
            issue_id=issue_id,
            reproducer="0001",
            candidate="",
            build=key,
            request=-1,
            savings=savings,
            **result,
        )


def _queue_triage(tables: sa.MetaData, issue: Any) -> None:
    """The posted comment may claim more than its run showed."""
    repositories = tables.tables["repositories"]
    repository = op.get_bind().execute(sa.select(repositories).where(repositories.c.id == issue.repository_id)).one()
    group, now = str(repository.github_id or repository.name), datetime.now(UTC).replace(tzinfo=None)
    lane, payload = (
        f"issue {group}#{issue.number}",
        json.dumps({"repository_id": repository.id, "number": issue.number}),
    )
    fresh = {"is_delivery": False, "asked_again": False, "priority": 0, "turn": issue.id, "attempts": 0, "strikes": 0}
    names = {"key": f"triage {lane}", "kind": "triage", "lane": lane, "repository": group, "payload": payload}
    _insert(tables, "jobs", state="waiting", created_at=now, run_at=now, **names, **fresh)


def _insert(tables: sa.MetaData, name: str, **row: Any) -> None:
    """Unless the table has that key already."""
    table, connection = tables.tables[name], op.get_bind()
    if "key" not in row or not connection.scalar(sa.select(table.c.key).where(table.c.key == row["key"])):
        connection.execute(table.insert().values(row))
