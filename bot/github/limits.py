"""Staying inside GitHub's rate limits, and backing off when one is reached anyway."""

import asyncio
import time
from collections.abc import Mapping
from typing import Protocol

from gidgethub.sansio import RateLimit

from bot.github.errors import RateLimited

# What GitHub asks for when it names no time: a minute, and longer each time.
UNSTATED_WAIT = 60.0
LONGEST_UNSTATED_WAIT = 960.0
# Our clock may be ahead of GitHub's, which would put a reset in the past.
SHORTEST_RESET_WAIT = 1.0


class Throttle(Protocol):
    """Pacing and quota that every process serving an installation shares."""

    async def before_write(self, installation_id: int) -> None:
        """Return when the next write may go."""

    async def note_quota(self, installation_id: int, resource: str, quota: RateLimit) -> None: ...


class RateLimits:
    """One credential's rate limits and back-off. REST ("core") and GraphQL are limited separately."""

    def __init__(self, throttle: Throttle | None = None, installation_id: int = 0) -> None:
        self._throttle = throttle
        self._installation_id = installation_id
        self._closed_until: dict[str, float] = {}
        self._unstated_waits: dict[tuple[str, str], float] = {}  # By resource and method.
        self.page_turn = asyncio.Lock()  # GitHub allows 60 s of queries a minute, so heavy ones go one at a time.

    async def admit(self, resource: str, *, writes: bool) -> None:
        """Hold every request back for as long as GitHub said: it bans clients that keep sending them."""
        wait = self._closed_until.get(resource, 0) - time.monotonic()
        if wait > 0:
            raise RateLimited(wait, resource)
        if writes and self._throttle:
            await self._throttle.before_write(self._installation_id)

    async def note_quota(self, resource: str, headers: Mapping[str, str]) -> None:
        quota = RateLimit.from_http(headers)
        if quota is not None and self._throttle:
            await self._throttle.note_quota(self._installation_id, resource, quota)

    def passed(self, resource: str, method: str) -> None:
        self._unstated_waits.pop((resource, method), None)

    def reached(self, resource: str, method: str, headers: Mapping[str, str]) -> RateLimited:
        wait = stated = _stated_wait(headers)
        if wait is None:
            wait = self._unstated_waits.get((resource, method), UNSTATED_WAIT)
            self._unstated_waits[resource, method] = min(2 * wait, LONGEST_UNSTATED_WAIT)
        if stated is not None or resource == "graphql":  # In REST, reads pass while writes are limited.
            self._closed_until[resource] = time.monotonic() + wait
        return RateLimited(wait, resource)


def _stated_wait(headers: Mapping[str, str]) -> float | None:
    if (seconds := headers.get("retry-after", "")).isdecimal():
        return float(seconds)
    quota = RateLimit.from_http(headers)
    if quota is not None and quota.remaining == 0:
        return max(quota.reset_datetime.timestamp() - time.time(), SHORTEST_RESET_WAIT)
    return None
