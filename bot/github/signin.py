"""Signing a person in with GitHub (state and PKCE), and asking what they may see."""

import base64
import hashlib
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlencode

import aiohttp
from pydantic import AliasChoices, Field, ValidationError

from bot.github.connection import USER_AGENT, Connection, exchange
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
    """A refusal has the status 200 too, and an error in place of the token."""

    token: str = Field("", validation_alias="access_token", repr=False)
    error: str = Field("", validation_alias=AliasChoices("error_description", "error"))


class VisibleRepository(GitHubRepository):
    permissions: Permissions = Permissions()


class _User(GitHubModel):
    login: str


@dataclass(frozen=True, slots=True)
class SignIn:
    session: aiohttp.ClientSession
    endpoints: Endpoints
    client_id: str
    client_secret: str = field(repr=False)

    def begin(self, redirect_uri: str) -> SignInAttempt:
        state, verifier = secrets.token_urlsafe(SECRET_BYTES), secrets.token_urlsafe(SECRET_BYTES)
        challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).rstrip(b"=").decode()
        url = self.endpoints.web("login/oauth/authorize").with_query(
            client_id=self.client_id,
            redirect_uri=redirect_uri,
            state=state,
            code_challenge=challenge,
            code_challenge_method="S256",
        )
        return SignInAttempt(str(url), state, verifier)

    async def exchange(self, code: str, verifier: str, redirect_uri: str) -> UserToken:
        """Trade the code for a token, once the caller has compared the state. A code works only once."""
        url = self.endpoints.web("login/oauth/access_token")
        headers = {
            "accept": "application/json",
            "content-type": "application/x-www-form-urlencoded",
            "user-agent": USER_AGENT,
        }
        form = {
            "client_id": self.client_id,
            "client_secret": self.client_secret,
            "code": code,
            "code_verifier": verifier,
            "redirect_uri": redirect_uri,
        }
        reply = await exchange(self.session, "POST", str(url), headers, urlencode(form).encode())
        with suppress(ValidationError):
            answer = UserToken.model_validate_json(reply.body)
            if answer.token:
                return answer
            if answer.error:
                raise Unauthorized(f"GitHub refused the sign-in: {answer.error}")
        raise reply.error(f"POST {url.path}")

    async def login(self, token: str) -> str:
        return (await Connection(self.session, self.endpoints, token).read(_User, "/user")).login

    async def repositories(self, token: str) -> list[VisibleRepository]:
        """Those of the App's repositories that this person was given access to. Other public ones are not listed."""
        user = Connection(self.session, self.endpoints, token)
        visible: list[VisibleRepository] = []
        for installation in await user.read_all(Installation, "/user/installations", within="installations"):
            # One installation that is suspended, just removed or behind single sign-on must not hide the others.
            with suppress(Forbidden, Gone):
                url = f"/user/installations/{installation.id}/repositories"
                visible += await user.read_all(VisibleRepository, url, within="repositories")
        return visible
