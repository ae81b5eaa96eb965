"""HTTP_PROXY, HTTPS_PROXY and NO_PROXY. aiohttp's own `trust_env` would also send passwords from ~/.netrc."""

from contextlib import suppress
from urllib.request import getproxies, proxy_bypass

from aiohttp import (
    ClientConnectionError,
    ClientHandlerType,
    ClientRequest,
    ClientResponse,
    ClientSession,
    DummyCookieJar,
    encode_basic_auth,
    hdrs,
)
from yarl import URL


def open_http() -> ClientSession:
    """The session for every outside host. It obeys the proxy variables, and adds no cookie or password of its own."""
    return ClientSession(cookie_jar=DummyCookieJar(), middlewares=[through_proxy])


async def through_proxy(request: ClientRequest, send: ClientHandlerType) -> ClientResponse:
    """A client middleware, so that each redirect is routed afresh."""
    url = request.url
    if (address := getproxies().get(url.scheme)) and not proxy_bypass(f"{url.host}:{url.port}"):
        proxy = _parse(address, f"{url.scheme.upper()}_PROXY")
        # Taken out of the address, which aiohttp's errors repeat. It sends this header as Proxy-Authorization.
        login = {hdrs.AUTHORIZATION: encode_basic_auth(proxy.user, proxy.password or "")} if proxy.user else None
        request.update_proxy(proxy.origin(), None, login)
    return await send(request)


def _parse(address: str, variable: str) -> URL:
    with suppress(ValueError):
        proxy = URL(address if "://" in address else f"http://{address}")
        if proxy.scheme in ("http", "https") and proxy.host:
            return proxy
    raise ClientConnectionError(f"{variable} must be of the form http://[USER:PASSWORD@]HOST:PORT")
