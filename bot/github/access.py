"""Reaching repositories, as an App or with a plain token."""

from collections.abc import Callable
from functools import lru_cache
from typing import Protocol

import aiohttp

from bot.github.connection import Connection
from bot.github.credentials import FixedToken
from bot.github.endpoints import Endpoints
from bot.github.etags import AnswerCache
from bot.github.limits import RateLimits, Throttle
from bot.github.repository import RepositoryClient

KEPT_CLIENTS = 4096


class Access(Protocol):
    async def login(self) -> str:
        """The author of what is written through this access."""

    def repository(self, installation_id: int, full_name: str) -> RepositoryClient: ...


class Clients:
    """Kept between jobs for what they have learnt: tokens, rate limits, and the size of page that GitHub can serve."""

    def __init__(self, connect: Callable[[int], Connection]) -> None:
        self.connection = lru_cache(KEPT_CLIENTS)(connect)
        self.repository = lru_cache(KEPT_CLIENTS)(self._new_client)

    def _new_client(self, installation_id: int, full_name: str) -> RepositoryClient:
        return RepositoryClient(self.connection(installation_id), full_name)


class TokenAccess:
    """A workflow's or a person's token. An installation id only names whose pacing and quota to use."""

    def __init__(
        self,
        session: aiohttp.ClientSession,
        endpoints: Endpoints,
        token: str,
        throttle: Throttle | None,
        login: str = "github-actions[bot]",
    ) -> None:
        cache = AnswerCache()

        def connect(installation_id: int) -> Connection:
            return Connection(
                session, endpoints, FixedToken(token), RateLimits(throttle, installation_id), cache.view()
            )

        self._clients = Clients(connect)
        self._login = login

    async def login(self) -> str:
        return self._login

    def repository(self, installation_id: int, full_name: str) -> RepositoryClient:
        return self._clients.repository(installation_id, full_name)
