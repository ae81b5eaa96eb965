"""Whether a request comes from a browser on this machine."""

from ipaddress import ip_address

from aiohttp import web
from yarl import URL

from bot.server_settings import ServerSettings

_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via")


def is_local(request: web.Request, settings: ServerSettings) -> bool:
    """A proxy connects from loopback too, and so does a remote page whose name was pointed at it."""
    if any(name.lower().startswith(_PROXY_HEADERS) for name in request.headers):
        return False
    try:
        hosts = [settings.host, request.remote, URL(f"//{request.headers.get('Host', '')}").host]
        if settings.public_url:
            hosts.append(URL(settings.public_url).host)
        return all(host == "localhost" or ip_address(host or "").is_loopback for host in hosts)
    except ValueError:
        return False
