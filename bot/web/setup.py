"""`/setup`: registering the App in one click. It exists only while none is configured."""

import asyncio
import json
import secrets
from collections.abc import Callable
from http import HTTPStatus

import aiohttp_jinja2
import re2
import structlog
from aiohttp import web

from bot.github import manifest
from bot.github.errors import GitHubError
from bot.github.manifest import Registration
from bot.server_settings import CREDENTIALS_FILE, ServerSettings
from bot.services.context import Context, endpoints_of
from bot.services.repositories import registering
from bot.web.dashboard.headers import protect
from bot.web.dashboard.sessions import is_same_secret
from bot.web.dashboard.signin import CALLBACK_PATH

SETUP_PATH = "/setup"
RETURN_PATH = "/setup/return"
ACCOUNT_NAME = r"[A-Za-z0-9][\w-]{0,38}"
LONGEST_APP_NAME = 34

log = structlog.get_logger()


class Setup:
    """The operator is whoever can read this process's output, where the link with the token is printed."""

    def __init__(self, context: Context, address: str, become: Callable[[ServerSettings], None]) -> None:
        self._context = context
        self._endpoints = endpoints_of(context.settings)
        self._address = address
        self._become = become
        self._obstacles = registering.obstacles(context.settings, address)
        self._token = secrets.token_urlsafe()
        self._state = secrets.token_urlsafe()  # GitHub and the browser's history see this, but never the token.

    @property
    def invitation(self) -> str:
        link = f"To create one, open {self._address}{SETUP_PATH}?token={self._token}"
        return "\n".join(["No GitHub App is configured.", *(self._obstacles or [link])])

    def routes(self) -> list[web.RouteDef]:
        return [web.get(SETUP_PATH, self._offer), web.get(RETURN_PATH, self._finish, allow_head=False)]

    async def _offer(self, request: web.Request) -> web.Response:
        if self._obstacles or not is_same_secret(request.query.get("token"), self._token):
            return self._page(request, "refused", HTTPStatus.FORBIDDEN)
        organization = request.query.get("organization", "").strip().removeprefix("@")
        is_valid = not organization or re2.fullmatch(ACCOUNT_NAME, organization)
        return self._page(
            request,
            "offer",
            HTTPStatus.OK if is_valid else HTTPStatus.BAD_REQUEST,
            token=self._token,
            organization=organization,
            target=is_valid and manifest.registration_url(self._endpoints, self._state, organization),
            public_manifest=json.dumps(self._manifest(organization, public=True)),
            private_manifest=json.dumps(self._manifest(organization, public=False)),
            permissions=manifest.PERMISSIONS,
            address=self._address,
        )

    def _manifest(self, organization: str, *, public: bool) -> dict[str, object]:
        return manifest.manifest(
            name=f"crash-triage-{organization or secrets.token_hex(3)}"[:LONGEST_APP_NAME],  # Unique on all of GitHub.
            url=self._address,
            webhook_url=f"{self._address}/webhook",
            redirect_url=self._address + RETURN_PATH,
            callback_url=self._address + CALLBACK_PATH,
            public=public,
        )

    async def _finish(self, request: web.Request) -> web.Response:
        if not is_same_secret(request.query.get("state"), self._state):
            return self._page(request, "refused", HTTPStatus.FORBIDDEN)
        state, self._state = self._state, secrets.token_urlsafe()  # So that two tabs cannot each register an App.
        try:
            registration = await manifest.convert(self._context.http, self._endpoints, request.query.get("code") or "-")
        except GitHubError as error:
            self._state = state
            return self._page(request, "failed", HTTPStatus.BAD_GATEWAY, cause=str(error))
        self._token = secrets.token_urlsafe()
        return await self._adopt(request, registration)

    async def _adopt(self, request: web.Request, registration: Registration) -> web.Response:
        settings = self._context.settings
        variables = registering.as_variables(registration, self._address)
        unsaved_because = None
        try:
            await asyncio.to_thread(registering.save_variables, settings.data_dir, variables)
        except OSError as error:
            unsaved_because = error.strerror
        log.info("registered the App", slug=registration.slug, unsaved_because=unsaved_because)
        self._become(settings.with_variables(variables))
        # Only SQLite shows that this disk is kept, and that no other machine needs the credentials.
        if self._context.database.is_sqlite and not unsaved_because:
            raise web.HTTPSeeOther(registration.install_url)
        return self._page(
            request,
            "credentials",
            HTTPStatus.OK,
            variables=variables,
            file=settings.data_dir / CREDENTIALS_FILE,
            unsaved_because=unsaved_because,
            install_url=registration.install_url,
        )

    def _page(self, request: web.Request, step: str, status: HTTPStatus, **values: object) -> web.Response:
        page = aiohttp_jinja2.render_template("setup.html", request, {"step": step, **values}, status=status)
        protect(page, form_action=f"'self' {self._endpoints.web('').origin()}")
        return page
