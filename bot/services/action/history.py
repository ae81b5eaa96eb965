"""Keeping a cached history up to date, within a run's time and its token's quota."""

import itertools
import time

from bot.services.context import Context
from bot.services.history import backfill
from bot.store.repositories import Repository

CATCH_UP_PAGES = 5
CATCH_UP_SECONDS = 20


async def read_on(context: Context, repository: Repository, seconds: float, pages: int | None = None) -> Repository:
    """Go on from where the last run stopped. At least one page is asked for, and no wait outlasts the time."""
    deadline, count = time.monotonic() + seconds, itertools.count(1)
    return await backfill.read_pages(
        context, repository, lambda _, wait: next(count) != pages and time.monotonic() + wait < deadline
    )


async def catch_up(context: Context, repository: Repository) -> None:
    """Read some of what has changed since the cache was saved. A first reading is left to the scheduled runs."""
    if repository.backfill_done or repository.backfill_since:
        await read_on(context, repository, CATCH_UP_SECONDS, CATCH_UP_PAGES)
