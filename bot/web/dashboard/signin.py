"""Signing in with GitHub, and out."""

from aiohttp import web
from aiohttp_session import get_session, new_session

from bot.github.errors import Unauthorized
from bot.web.dashboard.access import Gate
from bot.web.dashboard.sessions import check_csrf, is_same_secret

SIGN_IN_PATH = "/auth/sign-in"
CALLBACK_PATH = "/auth/callback"
SIGN_OUT_PATH = "/auth/sign-out"
LONGEST_RETURN_PATH = 1_000  # It must fit in the cookie.


class SignInPages:
    def __init__(self, gate: Gate) -> None:
        self._gate = gate

    async def begin(self, request: web.Request) -> web.Response:
        attempt = self._gate.sign_in(request).begin(self._gate.origin(request) + CALLBACK_PATH)
        wanted = request.query.get("next", "")
        back = own_path(wanted, "/repos/") if len(wanted) <= LONGEST_RETURN_PATH else None
        (await get_session(request))["attempt"] = [attempt.state, attempt.verifier, back or "/"]
        raise web.HTTPFound(attempt.url)

    async def finish(self, request: web.Request) -> web.Response:
        sign_in = self._gate.sign_in(request)
        state, verifier, back = (await get_session(request)).pop("attempt", (None, "", "/"))
        if not is_same_secret(request.query.get("state"), state):
            raise web.HTTPBadRequest(text="This sign-in was not started in this browser, or is out of date.")
        if not (code := request.query.get("code")):
            raise web.HTTPForbidden(text="The sign-in was cancelled.")
        try:
            token = (await sign_in.exchange(code, verifier, self._gate.origin(request) + CALLBACK_PATH)).token
        except Unauthorized as error:
            raise web.HTTPForbidden(text=str(error)) from error
        login = await sign_in.login(token)
        (await new_session(request)).update(login=login, token=token)
        raise web.HTTPSeeOther(back)

    async def sign_out(self, request: web.Request) -> web.Response:
        await check_csrf(request)
        (await get_session(request)).invalidate()
        raise web.HTTPSeeOther("/")


def own_path(path: str, within: str) -> str | None:
    """The path if it is under one of ours, so that no link or form can send a person to another site."""
    return path if path.startswith(within) and path.isascii() and path.isprintable() else None
