"""Reaching repositories, as an App or with a plain token."""

from abc import ABC, abstractmethod
from functools import lru_cache, partial

import aiohttp

from bot.github.connection import Connection
from bot.github.credentials import RenewedToken
from bot.github.endpoints import Endpoints
from bot.github.etags import CacheView, answer_cache
from bot.github.limits import RateLimits, Throttle
from bot.github.repository import RepositoryClient

KEPT_CLIENTS = 4096
WORKFLOW_LOGIN = "github-actions[bot]"


class Access(ABC):
    """Clients are cached between jobs, with their tokens, rate limits, and the size of page that GitHub can serve."""

    def __init__(self, session: aiohttp.ClientSession, endpoints: Endpoints, throttle: Throttle | None) -> None:
        self._connect = partial(Connection, session, endpoints)
        answers = answer_cache()

        @lru_cache(KEPT_CLIENTS)
        def connection(id: int) -> Connection:
            return self._connect(self._token_for(id), RateLimits(throttle, id), CacheView(answers))

        @lru_cache(KEPT_CLIENTS)
        def repository(installation_id: int, full_name: str) -> RepositoryClient:
            return RepositoryClient(connection(installation_id), full_name)

        self._as_installation, self.repository = connection, repository

    @abstractmethod
    async def login(self) -> str:
        """The author of what is written through this access."""

    @abstractmethod
    def _token_for(self, installation_id: int) -> RenewedToken | str: ...


class TokenAccess(Access):
    """A workflow's or a person's token. An installation id only names whose pacing and quota to use."""

    def __init__(
        self, session: aiohttp.ClientSession, endpoints: Endpoints, token: str, throttle: Throttle | None
    ) -> None:
        super().__init__(session, endpoints, throttle)
        self._token = token

    async def login(self) -> str:
        return WORKFLOW_LOGIN

    def _token_for(self, installation_id: int) -> str:
        return self._token
