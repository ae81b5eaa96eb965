"""Finding what was missed while the bot was down. GitHub never sends a delivery again by itself."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection

from bot.github import GitHubApp, models
from bot.github.errors import Forbidden, Gone, Moved, Rejected
from bot.services import tasks
from bot.services.context import Context
from bot.services.repositories import installations
from bot.services.tasks import JobKind
from bot.store import counters, issues, jobs, repositories
from bot.store.counters import Counter
from bot.store.database import now
from bot.store.repositories import Repository

OVERLAP = timedelta(minutes=5)  # For clocks that differ, and lists that lag.
LOOKUP_BATCH = 500


async def catch_up(context: Context) -> None:
    if context.app is None:
        return
    await installations.sync_all(context, context.app)
    served = [repository for repository in await context.database.read(repositories.everything) if repository.is_served]
    work = [tasks.background(JobKind.CATCH_UP_REPOSITORY, repository) for repository in served]
    # A suspension or a run of errors ends a backfill's job.
    identity = await context.database.read(counters.get, Counter.IDENTITY)
    unread = [
        repository for repository in served if not repository.backfill_done or repository.checked_under != identity
    ]
    work += [tasks.background(JobKind.BACKFILL, repository) for repository in unread]
    await context.database.write(jobs.add, *work)
    with suppress(Gone):  # An older Enterprise Server keeps no deliveries.
        await _ask_for_failed_deliveries(context, context.app)


async def catch_up_repository(context: Context, repository: Repository) -> None:
    """Visit each issue that changed unseen. Those from before the bot was installed are only stored."""
    if repository.watch_from is None:
        return
    started = now()
    since = repository.caught_up_at - OVERLAP if repository.caught_up_at else repository.watch_from
    try:
        updated = await context.client(repository).updated_issues(since)
    except (Gone, Moved, Forbidden):
        await installations.confirm(context, repository)
        return
    for start in range(0, len(updated), LOOKUP_BATCH):
        await context.database.write(_queue_unseen, repository, updated[start : start + LOOKUP_BATCH])
    await context.database.write(repositories.change, repository.id, caught_up_at=started)


def _queue_unseen(connection: Connection, repository: Repository, updated: list[models.GitHubIssue]) -> None:
    known = issues.numbered(connection, repository.id, [issue.number for issue in updated])

    def is_unseen(issue: models.GitHubIssue) -> bool:
        stored = known.get(issue.number)
        if stored is None:
            return not issue.is_pull_request
        return stored.handled_through is None or stored.handled_through < issue.updated_at

    jobs.add(connection, *(tasks.triage(repository, issue.number) for issue in updated if is_unseen(issue)))


async def _ask_for_failed_deliveries(context: Context, app: GitHubApp) -> None:
    """No list of issues shows a deletion, or a command on a pull request."""
    started = now()
    if checked := await context.database.read(counters.get, Counter.DELIVERIES_CHECKED):
        for delivery in await app.failed_deliveries(datetime.fromtimestamp(checked, UTC) - OVERLAP):
            if not await context.database.read(jobs.states, [delivery.guid]):
                with suppress(Gone, Rejected):  # Too old by now.
                    await app.redeliver(delivery.id)
    await context.database.write(counters.assign, Counter.DELIVERIES_CHECKED, int(started.timestamp()))
