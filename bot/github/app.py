"""The GitHub App itself: its installations, their tokens, and its webhook deliveries."""

from datetime import datetime
from functools import partial

import aiohttp

from bot.github.access import Access
from bot.github.connection import parse
from bot.github.credentials import INSTALLATION_TOKEN_REUSE, RenewedToken, app_jwt
from bot.github.endpoints import Endpoints
from bot.github.errors import Gone, Uninstalled
from bot.github.limits import Throttle
from bot.github.models import AppDetails, Delivery, GitHubModel, GitHubRepository, Installation
from bot.github.repository import repository_url


class _Grant(GitHubModel):
    token: str


class GitHubApp(Access):
    def __init__(
        self,
        session: aiohttp.ClientSession,
        endpoints: Endpoints,
        app_id: int | str,
        private_key: str,
        throttle: Throttle | None,
    ) -> None:
        super().__init__(session, endpoints, throttle)
        self._as_app = self._connect(app_jwt(app_id, private_key))
        self._login: str | None = None

    async def login(self) -> str:
        if self._login is None:
            self._login = f"{(await self.details()).slug}[bot]"
        return self._login

    async def details(self) -> AppDetails:
        return await self._as_app.read(AppDetails, "/app")

    async def installations(self) -> list[Installation]:
        return await self._as_app.read_all(Installation, "/app/installations")

    async def installation(self, id: int) -> Installation:
        return await self._as_app.read(Installation, f"/app/installations/{id}")

    async def installation_repositories(self, id: int) -> list[GitHubRepository]:
        connection = self._as_installation(id)
        return await connection.read_all(GitHubRepository, "/installation/repositories", within="repositories")

    async def installation_for(self, full_name: str) -> int:
        try:
            return (await self._as_app.read(Installation, f"{repository_url(full_name)}/installation")).id
        except Gone as gone:
            raise Gone(f"The App is not installed on {full_name}", gone.status) from gone

    async def failed_deliveries(self, since: datetime) -> list[Delivery]:
        """The last attempt at each event tried since then that has not arrived, oldest first."""
        # GitHub's own filter for failures would keep listing those that a redelivery has mended.
        last_attempts: dict[str, Delivery] = {}
        arrived = set()
        async for attempt in self._as_app.read_each(Delivery, "/app/hook/deliveries"):  # Newest first.
            if attempt.delivered_at < since:
                break
            last_attempts.setdefault(attempt.guid, attempt)
            if attempt.succeeded:
                arrived.add(attempt.guid)
        return [attempt for attempt in reversed(last_attempts.values()) if attempt.guid not in arrived]

    async def redeliver(self, id: int) -> None:
        await self._as_app.write("POST", f"/app/hook/deliveries/{id}/attempts")

    def _token_for(self, installation_id: int) -> RenewedToken:
        return RenewedToken(partial(self._new_token, installation_id), INSTALLATION_TOKEN_REUSE)

    async def _new_token(self, installation_id: int) -> str:
        try:
            grant = await self._as_app.write("POST", f"/app/installations/{installation_id}/access_tokens")
        except Gone as gone:
            raise Uninstalled(f"The App's installation {installation_id} no longer exists", gone.status) from gone
        return parse(_Grant, grant).token
