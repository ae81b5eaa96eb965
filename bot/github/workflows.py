"""What only a workflow needs of GitHub: writing under an App's token, and deleting its own old caches."""

from contextlib import suppress
from datetime import datetime
from urllib.parse import urlencode

import re2
from pydantic import AliasPath, Field

from bot.github.access import TokenAccess
from bot.github.connection import Connection, parse
from bot.github.errors import Gone
from bot.github.models import GitHubModel, Login
from bot.github.repository import repository_url

CACHE_PREFIX = "crash-triage-"
CACHE_KEY = CACHE_PREFIX + r"\d+-\d+"  # As action.yml makes it.


class _TokenOwner(GitHubModel):
    login: Login = Field(validation_alias=AliasPath("data", "viewer"))


class _Cache(GitHubModel):
    id: int
    key: str
    ref: str
    created_at: datetime


class AppTokenAccess(TokenAccess):
    """GitHub is asked whose the token is. Under a wrong name, the bot would answer its own comments without end."""

    _login: str | None = None

    async def login(self) -> str:
        if self._login is None:
            answer = await self._as_installation(0).query("query { viewer { __typename login } }", {})
            self._login = parse(_TokenOwner, answer).login or ""
        return self._login


async def delete_caches(connection: Connection, full_name: str, *, keep_newest: bool) -> int:
    """Delete the Action's caches, and say how many. The newest of each branch is the one that its runs restore."""
    url = f"{repository_url(full_name)}/actions/caches"
    listed = await connection.read_all(_Cache, f"{url}?{urlencode({'key': CACHE_PREFIX})}", within="actions_caches")
    own = sorted((cache for cache in listed if re2.fullmatch(CACHE_KEY, cache.key)), key=lambda cache: cache.created_at)
    newest = {cache.ref: cache for cache in own if keep_newest}
    stale = [cache for cache in own if cache is not newest.get(cache.ref)]
    for cache in stale:
        with suppress(Gone):  # GitHub evicted it meanwhile.
            await connection.write("DELETE", f"{url}/{cache.id}")
    return len(stale)
