"""Builds, reproducers and runs. A run is never changed, and goes only with the text that it was made from."""

from collections.abc import Collection, Iterable
from datetime import timedelta

from pydantic import TypeAdapter
from sqlalchemy import Connection, Row, delete, insert, select

from bot.core.reproducer import Reproducer
from bot.core.runs import Build, Doubt, Run, Savings
from bot.store.database import now, put
from bot.store.schema import builds, reproducers, runs

BUILD_ABSENCE = timedelta(minutes=10)  # A build that no worker has announced for this long is gone.

_REPRODUCER = TypeAdapter(Reproducer)
_BUILD_COLUMNS = [builds.c[name] for name in Build.__slots__]


def announce(connection: Connection, present: Iterable[Build]) -> None:
    rows = [{name: getattr(build, name) for name in Build.__slots__} | {"seen_at": now()} for build in present]
    put(connection, builds, rows)


def live_builds(connection: Connection) -> list[Build]:
    """The most lately announced first."""
    query = select(*_BUILD_COLUMNS).where(builds.c.seen_at > now() - BUILD_ABSENCE)
    return [_build(row) for row in connection.execute(query.order_by(builds.c.seen_at.desc(), builds.c.key))]


def add(connection: Connection, issue_id: int, run: Run, request: int) -> None:
    """`request` is the last `/triage reduce` when the job began, as an action's id, or 0."""
    announce(connection, [run.build])
    digest, content = run.reproducer.digest, _REPRODUCER.dump_json(run.reproducer, exclude_defaults=True).decode()
    put(connection, reproducers, [{"issue_id": issue_id, "digest": digest, "content": content}])
    connection.execute(
        insert(runs).values(
            issue_id=issue_id,
            reproducer=digest,
            candidate=run.candidate,
            build=run.build.key,
            request=request,
            at=now(),
            exit_code=run.exit_code,
            output=run.output,
            doubt=run.doubt and run.doubt.name,
            savings=run.savings and [*run.savings.passes, *run.savings.lines],
        )
    )


def of_issue(connection: Connection, issue_id: int, since_request: int | None = None) -> list[Run]:
    """Oldest first."""
    query = select(runs, *_BUILD_COLUMNS).join(builds).where(runs.c.issue_id == issue_id).order_by(runs.c.id)
    rows = connection.execute(query if since_request is None else query.where(runs.c.request >= since_request)).all()
    stored = connection.execute(select(reproducers).where(reproducers.c.issue_id == issue_id)) if rows else ()
    by_digest = {row.digest: _REPRODUCER.validate_json(row.content) for row in stored}
    return [
        Run(
            by_digest[row.reproducer],
            row.candidate,
            _build(row),
            row.exit_code,
            row.output,
            row.doubt and Doubt[row.doubt],
            row.savings and Savings(tuple(row.savings[:2]), tuple(row.savings[2:])),
        )
        for row in rows
        if row.reproducer in by_digest  # Or its text was removed just now.
    ]


def issues_with_runs(connection: Connection, issue_ids: Collection[int]) -> set[int]:
    return set(connection.scalars(select(reproducers.c.issue_id).where(reproducers.c.issue_id.in_(issue_ids))))


def keep_only(connection: Connection, issue_id: int, candidates: Collection[str]) -> None:
    """Erase whatever was made from other text than these candidates'."""
    connection.execute(delete(runs).where(runs.c.issue_id == issue_id, runs.c.candidate.not_in(candidates)))
    used = select(runs.c.reproducer).where(runs.c.issue_id == issue_id)
    connection.execute(delete(reproducers).where(reproducers.c.issue_id == issue_id, reproducers.c.digest.not_in(used)))


def _build(row: Row) -> Build:  # type: ignore[type-arg]
    return Build(row.key, row.project, row.version, row.has_assertions, tuple(row.tools), row.folder, row.revision)
