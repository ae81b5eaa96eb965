"""Pacing writes to GitHub through the database, so that it holds across processes."""

import asyncio
from datetime import timedelta

from cachetools import TTLCache
from gidgethub.sansio import RateLimit

from bot.github.errors import RateLimited
from bot.store import pacing
from bot.store.database import Database

QUOTA_NOTE_SECONDS = 10  # The quota is only shown, so it need not cost a commit for each request.


class SharedThrottle:
    def __init__(self, database: Database, write_interval: float) -> None:
        self._database = database
        self._interval = timedelta(seconds=write_interval)
        self._noted: TTLCache[tuple[int, str], bool] = TTLCache(4096, QUOTA_NOTE_SECONDS)

    async def before_write(self, installation_id: int) -> None:
        if not self._interval:
            return
        slot = await self._database.write_rows(pacing.reserve_write, installation_id, self._interval)
        if not slot.granted:
            raise RateLimited(slot.wait.total_seconds())
        await asyncio.sleep(slot.wait.total_seconds())

    async def note_quota(self, installation_id: int, resource: str, quota: RateLimit) -> None:
        if quota.remaining and (installation_id, resource) in self._noted:
            return
        self._noted[installation_id, resource] = True
        noted = pacing.Quota(installation_id, resource, quota.remaining, quota.limit, quota.reset_datetime)
        await self._database.write_rows(pacing.note_quota, noted)
