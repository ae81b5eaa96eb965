"""Erasing deleted issues from a cached history. Their events cannot save the cache, and GitHub lists no deletions."""

from bot.github.connection import Connection
from bot.github.listing import newest_first
from bot.services.context import Context
from bot.services.triage.observing import forget_if_gone
from bot.store import listing, repositories


async def erase_deleted(context: Context, connection: Connection, repository_id: int, pages: int) -> None:
    """Go back from the newest issue, until the history has no more older issues than GitHub has."""
    repository = await context.database.read(repositories.get, repository_id)
    if not repository.backfill_done:
        return
    unmet = await context.database.read(listing.creation_times, repository.id)
    listed = 0
    async for page in newest_first(connection, repository.name):
        listed, pages = listed + len(page.nodes), pages - 1
        for issue in page.nodes:
            unmet.pop(issue.number, None)
        reached = page.nodes[-1].created_at if page.has_more and page.nodes else None
        for number in [n for n, created_at in unmet.items() if not page.has_more or (reached and created_at > reached)]:
            await forget_if_gone(context.database, repository, context.client(repository), number)
            del unmet[number]
        if not pages or len(unmet) <= page.total - listed:
            break
