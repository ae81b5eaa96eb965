"""Keeping a cached history up to date, within a run's time and its token's quota."""

import asyncio
import itertools
import time
from datetime import timedelta

from bot.github.errors import RateLimited
from bot.services.context import Context
from bot.services.history import backfill
from bot.store import repositories
from bot.store.repositories import Repository

CATCH_UP_PAGES = 5
CATCH_UP_SECONDS = 20


async def read_on(context: Context, repository: Repository, seconds: float, pages: int | None = None) -> Repository:
    """Go on from where the last run stopped. At least one page is asked for, and no wait outlasts the time."""
    deadline = time.monotonic() + seconds
    repository = await context.database.write(backfill.restart, repository)
    for count in itertools.count(1):
        try:
            wait = await backfill.backfill_page(context, repository)
        except RateLimited as limit:
            wait = timedelta(seconds=limit.retry_after)
        repository = await context.database.read(repositories.get, repository.id)
        if wait is None or count == pages or time.monotonic() + wait.total_seconds() >= deadline:
            break
        await asyncio.sleep(wait.total_seconds())
    return repository


async def catch_up(context: Context, repository: Repository) -> None:
    """Read some of what has changed since the cache was saved. A first reading is left to the scheduled runs."""
    if repository.backfill_done or repository.backfill_since:
        await read_on(context, repository, CATCH_UP_SECONDS, CATCH_UP_PAGES)
