"""Reading a history again in a database that was restored, moved or upgraded.

GitHub lists no deletions, so an issue that such a reading does not meet is looked up, and erased if it is gone.
"""

from datetime import UTC, datetime

from sqlalchemy import Connection

from bot.services.context import Context
from bot.services.triage.observing import forget_if_gone
from bot.store import counters, issues, repositories
from bot.store.repositories import Repository

BEFORE_GITHUB = datetime(2000, 1, 1, tzinfo=UTC)  # Every issue has changed since.


def start_over_if_unchecked(connection: Connection, repository_id: int) -> Repository:
    repository, identity = repositories.get(connection, repository_id), counters.identity(connection)
    if repository.checked_under == identity:
        return repository
    # A first reading ends by revisiting open issues, which may write to them. A repeat does not.
    is_repeat = repository.backfill_done or repository.backfill_since is not None
    afresh = repositories.NO_BACKFILL | {"backfill_since": BEFORE_GITHUB if is_repeat else None}
    return repositories.change(connection, repository_id, checked_under=identity, **afresh)


async def look_up_unlisted(context: Context, repository: Repository) -> None:
    """Call once the last page is stored."""
    if repository.backfill_since not in (None, BEFORE_GITHUB) or repository.checked_under is None:
        return
    database = context.database
    for issue in await database.read(issues.unchecked, repository.id, repository.checked_under):
        if not await forget_if_gone(database, repository, context.client(repository), issue.number):
            await database.write(issues.mark_checked, [issue.id])
