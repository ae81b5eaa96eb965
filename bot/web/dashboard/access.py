"""Who is looking, and what they may see and change."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from aiohttp import web
from aiohttp_session import get_session
from cachetools import TTLCache

from bot.github import TokenAccess
from bot.github.errors import Unauthorized
from bot.github.signin import SignIn
from bot.services.context import NO_INSTALLATION, Context, endpoints_of
from bot.services.repositories import visibility
from bot.store import repositories
from bot.store.repositories import Repository
from bot.web.dashboard.loopback import is_local

RECHECK_SECONDS = 120  # How long GitHub's word on what a person may read is trusted.
REMEMBERED_PEOPLE = 2_000
REMEMBERED_TRACKERS = 2_000
LOCAL_ACTOR = "local"


class SignedOutError(Exception):
    """The person has yet to sign in, or their token is no longer good."""


@dataclass(frozen=True, slots=True)
class Viewer:
    login: str
    may_triage: Mapping[int, bool] = field(default_factory=dict)  # By GitHub's id, for all they were given access to.
    is_local: bool = False

    def can_read(self, repository: Repository) -> bool:
        return self.is_local or not repository.private or repository.github_id in self.may_triage

    def can_change(self, repository: Repository) -> bool:
        return self.is_local or (repository.github_id is not None and self.may_triage.get(repository.github_id, False))


class Gate:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._settings = context.settings
        self._grants: TTLCache[str, dict[int, bool]] = TTLCache(REMEMBERED_PEOPLE, RECHECK_SECONDS)
        self._checked: TTLCache[int, bool] = TTLCache(REMEMBERED_TRACKERS, RECHECK_SECONDS / 2)

    async def identify(self, request: web.Request) -> Viewer:
        """GitHub is asked afresh for every request but a plain read."""
        if not self._settings.has_app:
            if not is_local(request, self._settings):
                raise web.HTTPForbidden(
                    text="No GitHub App is set up, so nobody can sign in. Until one is, the dashboard opens only on "
                    "the machine that runs it: with `HOST` on loopback, at `localhost`, and with no proxy in between."
                )
            return Viewer(LOCAL_ACTOR, is_local=True)
        sign_in, session = self.sign_in(request), await get_session(request)
        if not (token := session.get("token")):
            raise SignedOutError
        grants = self._grants.get(token) if request.method != "POST" else None
        try:
            if grants is None:
                visible = await sign_in.repositories(token)
                grants = self._grants[token] = {seen.id: seen.permissions.can_triage for seen in visible}
            await self._check_visibility(token)
        except Unauthorized as error:
            self._grants.pop(token, None)
            session.invalidate()
            raise SignedOutError from error
        return Viewer(session["login"], grants)

    async def _check_visibility(self, token: str) -> None:
        """With the viewer's token, since such a tracker may belong to no installation."""
        context = self._context
        for repository in filter(visibility.is_unfollowed, await context.database.read(repositories.everything)):
            if repository.id not in self._checked:
                access = TokenAccess(context.http, endpoints_of(self._settings), token, None)
                await visibility.check(
                    context.database, repository, access.repository(NO_INSTALLATION, repository.name)
                )
                self._checked[repository.id] = True

    def sign_in(self, request: web.Request) -> SignIn:
        settings = self._settings
        client_id, secret = settings.github_client_id, settings.github_client_secret
        needed = {
            "GITHUB_APP_ID": settings.has_app,
            "GITHUB_CLIENT_ID": client_id,
            "GITHUB_CLIENT_SECRET": secret,
            "PUBLIC_URL": settings.public_url or is_local(request, settings),
        }
        if not (client_id and secret and all(needed.values())):
            missing = ", ".join(f"`{name}`" for name, value in needed.items() if not value)
            raise web.HTTPForbidden(
                text=f"The dashboard is closed because sign-in is not set up. The operator must set {missing}."
            )
        return SignIn(self._context.http, endpoints_of(settings), client_id, secret.get_secret_value())

    def origin(self, request: web.Request) -> str:
        """Where GitHub sends the browser back to. Call `sign_in` first: it refuses a `Host` that is not loopback."""
        return self._settings.public_url or f"http://{request.host}"
