"""The three ways to prove who is asking: a given token, the App's JWT, and an installation's token."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Protocol

import jwt
from cachetools import TTLCache
from gidgethub.apps import get_jwt

from bot.github.errors import Unauthorized

# Each is replaced well before its end. Lifetimes are counted on our own clock, which need not agree with GitHub's.
JWT_LIFETIME = 9 * 60
JWT_REUSE = 5 * 60
INSTALLATION_TOKEN_REUSE = 50 * 60


class Credentials(Protocol):
    async def token(self) -> str | None: ...

    def discard(self, token: str | None) -> bool:
        """Forget a token that GitHub refused, and say whether another can be had."""


@dataclass(frozen=True, slots=True)
class FixedToken:
    """A personal, workflow or signed-in user's token; or None, for the few requests that need none."""

    value: str | None = field(repr=False)

    async def token(self) -> str | None:
        return self.value

    def discard(self, token: str | None) -> bool:
        return False


class RenewedToken:
    """Made on first use and again when it is old or refused, once however many requests are waiting."""

    def __init__(self, make: Callable[[], Awaitable[str]], reuse_seconds: float) -> None:
        self._make = make
        self._current: TTLCache[None, str] = TTLCache(1, reuse_seconds)
        self._making = asyncio.Lock()

    async def token(self) -> str:
        async with self._making:
            token = self._current.get(None)
            if token is None:
                token = self._current[None] = await self._make()
            return token

    def discard(self, token: str | None) -> bool:
        if self._current.get(None) == token:
            self._current.clear()
        return True


def app_jwt(app_id: int | str, private_key: str) -> RenewedToken:
    async def sign() -> str:
        try:
            return get_jwt(app_id=str(app_id), private_key=private_key, expiration=JWT_LIFETIME)
        except (jwt.InvalidKeyError, ValueError, TypeError, AttributeError) as error:
            raise Unauthorized("The App's private key is not an RSA private key in PEM form") from error

    return RenewedToken(sign, JWT_REUSE)
