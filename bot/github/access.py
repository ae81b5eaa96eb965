"""Reaching repositories, as an App or with a plain token."""

import functools
from typing import Protocol

import aiohttp

from bot.github.connection import Connection
from bot.github.credentials import FixedToken
from bot.github.endpoints import Endpoints
from bot.github.etags import AnswerCache
from bot.github.limits import Limits, Throttle
from bot.github.repository import RepositoryClient


class Access(Protocol):
    async def login(self) -> str:
        """The author of what is written through this access."""

    def repository(self, installation_id: int, full_name: str) -> RepositoryClient: ...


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
            return Connection(session, endpoints, FixedToken(token), Limits(throttle, installation_id), cache.view())

        self._connection = functools.cache(connect)
        self._login = login

    async def login(self) -> str:
        return self._login

    def repository(self, installation_id: int, full_name: str) -> RepositoryClient:
        return RepositoryClient(self._connection(installation_id), full_name)
