"""Tokens that expire: the App's JWT, and an installation's token."""

import asyncio
from collections.abc import Awaitable, Callable

import jwt
from cachetools import TTLCache
from gidgethub.apps import get_jwt

from bot.github.errors import Unauthorized

# Each is replaced well before its end. Lifetimes are counted on our own clock, which need not agree with GitHub's.
JWT_LIFETIME = 9 * 60
JWT_REUSE = 5 * 60
INSTALLATION_TOKEN_REUSE = 50 * 60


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

    def discard(self, token: str) -> None:
        """Forget a token that GitHub refused."""
        if self._current.get(None) == token:
            self._current.clear()


def app_jwt(app_id: int | str, private_key: str) -> RenewedToken:
    async def sign() -> str:
        try:
            return get_jwt(app_id=str(app_id), private_key=private_key, expiration=JWT_LIFETIME)
        except (jwt.InvalidKeyError, ValueError, TypeError, AttributeError) as error:
            raise Unauthorized("The App's private key is not an RSA private key in PEM form") from error

    return RenewedToken(sign, JWT_REUSE)
