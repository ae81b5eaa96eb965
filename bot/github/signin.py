"""Signing a person in with GitHub (state and PKCE), and asking what they may see."""

import base64
import hashlib
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlencode

import aiohttp
from pydantic import Field, RootModel, ValidationError

from bot.github.connection import USER_AGENT, Connection, exchange
from bot.github.credentials import FixedToken
from bot.github.endpoints import Endpoints
from bot.github.errors import Forbidden, Gone, Unauthorized
from bot.github.models import GitHubModel, GitHubRepository, Installation, Permissions

SECRET_BYTES = 32


@dataclass(frozen=True, slots=True)
class SignInAttempt:
    """Send the browser to `url`, and keep the other two in its session until it comes back."""

    url: str
    state: str
    verifier: str = field(repr=False)


class UserToken(GitHubModel):
    token: str = Field(validation_alias="access_token", repr=False)
    expires_in: int | None = None  # Seconds; None where the App's user tokens do not expire.


class VisibleRepository(GitHubRepository):
    permissions: Permissions = Permissions()

    @property
    def can_triage(self) -> bool:
        return self.permissions.can_triage


class _Refusal(GitHubModel):
    error: str
    error_description: str = ""


class _TokenAnswer(RootModel[UserToken | _Refusal]):
    pass


class _User(GitHubModel):
    login: str


class SignIn:
    def __init__(
        self, session: aiohttp.ClientSession, endpoints: Endpoints, client_id: str, client_secret: str
    ) -> None:
        self._session = session
        self._endpoints = endpoints
        self._client_id = client_id
        self._client_secret = client_secret

    def begin(self, redirect_uri: str) -> SignInAttempt:
        state, verifier = secrets.token_urlsafe(SECRET_BYTES), secrets.token_urlsafe(SECRET_BYTES)
        challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).rstrip(b"=").decode()
        url = self._endpoints.web("login/oauth/authorize").with_query(
            client_id=self._client_id,
            redirect_uri=redirect_uri,
            state=state,
            code_challenge=challenge,
            code_challenge_method="S256",
        )
        return SignInAttempt(str(url), state, verifier)

    async def exchange(self, code: str, verifier: str, redirect_uri: str) -> UserToken:
        """Trade the code for a token, once the caller has compared the state. A code works only once."""
        url = self._endpoints.web("login/oauth/access_token")
        headers = {
            "accept": "application/json",
            "content-type": "application/x-www-form-urlencoded",
            "user-agent": USER_AGENT,
        }
        form = {
            "client_id": self._client_id,
            "client_secret": self._client_secret,
            "code": code,
            "code_verifier": verifier,
            "redirect_uri": redirect_uri,
        }
        reply = await exchange(self._session, "POST", str(url), headers, urlencode(form).encode())
        try:
            answer = _TokenAnswer.model_validate_json(reply.body).root
        except ValidationError:
            raise reply.error(f"POST {url.path}") from None
        if isinstance(answer, _Refusal):  # Its status is 200.
            raise Unauthorized(f"GitHub refused the sign-in: {answer.error_description or answer.error}")
        return answer

    async def login(self, token: str) -> str:
        return (await self._as_user(token).read(_User, "/user")).login

    async def repositories(self, token: str) -> list[VisibleRepository]:
        """Those of the App's repositories that this person was given access to. Other public ones are not listed."""
        user = self._as_user(token)
        visible: list[VisibleRepository] = []
        for installation in await user.read_all(Installation, "/user/installations", within="installations"):
            # One installation that is suspended, just removed or behind single sign-on must not hide the others.
            with suppress(Forbidden, Gone):
                url = f"/user/installations/{installation.id}/repositories"
                visible += await user.read_all(VisibleRepository, url, within="repositories")
        return visible

    def _as_user(self, token: str) -> Connection:
        return Connection(self._session, self._endpoints, FixedToken(token))
