"""Reading a repository's history from GitHub, a page at a time. It writes nothing there."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

import structlog
from sqlalchemy import Connection

from bot.core.errors import UserError
from bot.core.pipeline import blank_reading
from bot.github import RepositoryClient
from bot.github.errors import Gone, Moved, RateLimited
from bot.github.history_nodes import HistoryPage, NodePage, PastIssue
from bot.services import tasks
from bot.services.backlog.recheck import ask_for_rechecks
from bot.services.classify.reading import read_with_runs, skipping_on_error, with_earlier_attachments
from bot.services.context import NO_INSTALLATION, Context
from bot.services.history import rechecking
from bot.services.history.catching_up import OVERLAP
from bot.services.repositories import installations, metadata
from bot.services.tasks import JobKind
from bot.services.triage.recording import ObservedIssue, is_news, record_history
from bot.services.triage.snapshots import Snapshot, with_roles
from bot.store import contents, counters, issues, jobs, pacing, repositories
from bot.store.contents import Contents
from bot.store.counters import Counter
from bot.store.database import now
from bot.store.issues import Issue
from bot.store.repositories import Repository

POINTS_KEPT_FOR_TRIAGE = 200
REST_KEPT_FOR_TRIAGE = 0.3
MAX_REVISITS = 100
LONGEST_REST_SECONDS = 30

log = structlog.get_logger()


class _Rest(NamedTuple):
    """Seconds before the next page. The longer one holds."""

    pace: float = 0
    limit: float = 0


async def connect(context: Context, name: str) -> Repository:
    """The repository to read on request, which with a plain token need not be one that the bot serves."""
    if context.app:
        installation_id = await context.app.installation_for(name)
        live = await context.app.repository(installation_id, name).details()
        if served := await installations.locate(context, installation_id, live):
            return await context.database.write(rechecking.start_over_if_unchecked, served.id)
        raise UserError(f"{name} is archived or suspended, or its owner is not in ALLOWED_OWNERS.")
    if context.access is None:
        raise UserError("A backfill needs GITHUB_TOKEN, or the App's GITHUB_APP_ID and GITHUB_PRIVATE_KEY.")
    live = await context.access.repository(NO_INSTALLATION, name).details()
    loaded = await context.database.write(repositories.register, live.full_name, live.id, private=live.private)
    return await context.database.write(rechecking.start_over_if_unchecked, loaded.id)


async def read_pages(
    context: Context, repository: Repository, go_on: Callable[[Repository, float], bool]
) -> Repository:
    """Backfill outside the queue. After each page, `go_on` is told the progress, and the seconds that a limit adds.

    After a finished backfill, this reads only what has changed since.
    """
    if repository.backfill_done and repository.backfill_started_at:
        afresh = repositories.NO_BACKFILL | {"backfill_since": repository.backfill_started_at - OVERLAP}
        repository = await context.database.write(repositories.change, repository.id, **afresh)
    while not repository.backfill_done:
        try:
            rest = await _read_page(context, repository) or _Rest()
        except RateLimited as limit:
            rest = _Rest(limit=limit.retry_after)
        repository = await context.database.read(repositories.get, repository.id)
        if not go_on(repository, rest.limit):
            break
        await asyncio.sleep(max(rest))
    return repository


async def backfill_page(context: Context, repository: Repository) -> timedelta | None:
    """Read one page. Returns the wait before the next, or None after the last."""
    repository = await context.database.write(rechecking.start_over_if_unchecked, repository.id)
    rest = None if repository.backfill_done else await _read_page(context, repository)
    if rest is None and context.app:
        await context.database.write(ask_for_rechecks)
    return None if rest is None else timedelta(seconds=max(rest))


async def _read_page(context: Context, repository: Repository) -> _Rest | None:
    """Store the next page and then its cursor, so that a kill loses nothing."""
    started = now()
    repository = await metadata.refresh(context, repository.id)
    client = context.client(repository)
    page = await client.history.page(repository.backfill_cursor, repository.backfill_since)
    took = (now() - started).total_seconds()
    page = await _with_holes_filled(client, page)
    if page.unreadable:
        log.warning("GitHub gives null for some issues", repository=repository.name, left_out=page.unreadable)
    login = await context.github.login()
    known = await context.database.read(issues.numbered, repository.id, [past.issue.number for past in page.issues])
    identity = await context.database.read(counters.get, Counter.IDENTITY)
    news = [past for past in page.issues if is_news(past.issue.updated_at, known.get(past.issue.number), identity)]
    snapshots = [Snapshot(past.issue, past.comments, past.label_events, past.marks, login) for past in news]
    snapshots = await with_roles(context, repository, snapshots, remember=True)
    stored = await context.database.read(_visited, [known[p.issue.number] for p in news if p.issue.number in known])
    observed = await asyncio.to_thread(
        lambda: [_observed(repository, s, stored.get(s.issue.number)) for s in snapshots]
    )
    await context.database.write(record_history, repository, observed)
    if not page.has_more:
        await rechecking.look_up_unlisted(context, repository)

    def store(connection: Connection) -> None:
        _note_deleted_comments(connection, repository, page.issues, login)
        _advance(connection, repository, page)
        if repository.backfill_started_at is None:
            repositories.change(connection, repository.id, backfill_started_at=started)

    await context.database.write(store)
    if not page.has_more:
        return None
    # Resting as long as GitHub worked leaves half of its query time to triage, and to the token's other users.
    interval = context.settings.write_interval
    pace = max(interval, min(took, LONGEST_REST_SECONDS)) if interval else 0
    is_low = page.points_remaining is not None and page.points_remaining < POINTS_KEPT_FOR_TRIAGE
    resets = [page.reset_at] if is_low and page.reset_at else []
    if snapshots:  # Their roles are asked through REST.
        quotas = await context.database.read(pacing.current_quotas, repository.installation_id or NO_INSTALLATION)
        resets += (q.reset_at for q in quotas if q.resource == "core" and q.remaining < q.total * REST_KEPT_FOR_TRIAGE)
    return _Rest(pace, max([0, *((reset - now()).total_seconds() for reset in resets)]))


async def _with_holes_filled(client: RepositoryClient, page: HistoryPage) -> HistoryPage:
    nodes = [node for node in page.nodes if node is None or not node.has_holes]
    for past in page.issues:
        if past.has_holes:
            with suppress(Gone, Moved):
                issue, comments = await client.issue(past.issue.number), await client.comments(past.issue.number)
                nodes.append(past.model_copy(update={"issue": issue, "comment_page": NodePage(nodes=comments)}))
    return page.model_copy(update={"nodes": nodes})


def _visited(connection: Connection, known: Sequence[Issue]) -> dict[int, Contents | None]:
    return {issue.number: contents.get(connection, issue.id) for issue in known if issue.handled_through}


def _observed(repository: Repository, snapshot: Snapshot, before: Contents | None) -> ObservedIssue:
    """History fetches and runs nothing, but keeps what a visit has fetched and run."""
    thread = with_earlier_attachments(snapshot.thread, before.thread) if before else snapshot.thread
    reading = None
    with skipping_on_error(repository, snapshot.issue.number):
        reading = read_with_runs(thread, repository.rules, before)
    return snapshot.observed(repository.name, thread, reading or blank_reading())


def _note_deleted_comments(
    connection: Connection, repository: Repository, past: Sequence[PastIssue], login: str
) -> None:
    """A new database must not bring back a comment that a person deleted."""
    numbers = [each.issue.number for each in past if login in each.deleted_comment_authors]
    for issue in issues.numbered(connection, repository.id, numbers).values():
        if not issue.watched:
            issues.change(connection, issue.id, comment_deleted=True)


def _advance(connection: Connection, repository: Repository, page: HistoryPage) -> None:
    repositories.change(
        connection,
        repository.id,
        backfill_cursor=page.cursor,
        backfill_count=repository.backfill_count + len(page.issues),
        backfill_total=page.total,
        backfill_done=not page.has_more,
    )
    if page.has_more:
        return
    jobs.add(connection, tasks.background(JobKind.TRAIN, repository), tasks.background(JobKind.RECLASSIFY, repository))
    if repository.backfill_since is None and repository.is_served:
        # Issues that arrived meanwhile were classified without the history.
        early = issues.watched_failures(connection, repository.id, MAX_REVISITS)
        jobs.add(connection, *(tasks.triage(repository, issue.number, JobKind.REVISIT) for issue in early))
