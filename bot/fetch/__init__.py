"""Fetching the sources and logs that a thread only links to."""

import asyncio
import json
import logging
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import chain

import aiohttp
from yarl import URL

from bot.core.explorer import attachments_of
from bot.core.text.links import MAX_LINKS, short_link_id, within_budget
from bot.core.text.thread import Attachment
from bot.fetch.archives import read_files
from bot.fetch.limits import FetchLimits, LinkRefusedError

EXPLORER_ORIGINS = (
    "https://godbolt.org",
    "https://*.godbolt.org",
    "https://godbo.lt",
    "https://*.godbo.lt",
    "https://compiler-explorer.com",
    "https://*.compiler-explorer.com",
)
# GitHub redirects an attachment to its storage hosts.
FILE_ORIGINS = (
    "https://github.com",
    "https://objects.githubusercontent.com",
    "https://user-images.githubusercontent.com",
)

_REDIRECTS = (301, 302, 303, 307, 308)

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Fetcher:
    """Contacts only the given origins: `scheme://host[:port]`, where `*` matches any part of a host's name.

    The session must carry no credentials.
    """

    session: aiohttp.ClientSession
    explorer_origins: tuple[str, ...] = EXPLORER_ORIGINS
    file_origins: tuple[str, ...] = FILE_ORIGINS
    limits: FetchLimits = field(default_factory=FetchLimits)

    async def fetch(self, urls: Iterable[str]) -> tuple[Attachment, ...]:
        """What could be read, in the order of the links. A link that fails is logged and left out."""
        found = await asyncio.gather(*map(self._try, list(urls)[:MAX_LINKS]))
        return within_budget(list(chain.from_iterable(found)), self.limits.text_bytes)

    async def _try(self, url: str) -> list[Attachment]:
        try:
            async with asyncio.timeout(self.limits.seconds):
                return await self._read(url)
        except (LinkRefusedError, aiohttp.ClientError, TimeoutError, ValueError, RecursionError) as error:
            logger.warning("Did not read %r: %s", url, str(error) or "it took too long")
            return []

    async def _read(self, url: str) -> list[Attachment]:
        address = URL(url)
        if link_id := short_link_id(url):
            answer = await self._download(address.with_path(f"/api/shortlinkinfo/{link_id}"), self.explorer_origins)
            return attachments_of(url, json.loads(answer))[: self.limits.members]
        data = await self._download(address, self.file_origins)
        return await asyncio.to_thread(read_files, url, address.name, data, self.limits)

    async def _download(self, address: URL, origins: tuple[str, ...]) -> bytes:
        for _ in range(self.limits.redirects + 1):
            if not _is_allowed(address, origins):
                raise LinkRefusedError(f"{address.host!r} is not on the list of hosts")
            async with self.session.get(address, allow_redirects=False, raise_for_status=False) as response:
                if response.status not in _REDIRECTS:
                    return await self._body(response)
                address = address.join(URL(response.headers.get("Location", "")))
        raise LinkRefusedError("it redirects too often")

    async def _body(self, response: aiohttp.ClientResponse) -> bytes:
        if response.status != 200:
            raise LinkRefusedError(f"the server answered {response.status}")
        if response.content_type == "text/html":
            raise LinkRefusedError("the server answered with a web page")
        body = bytearray()
        async for chunk in response.content.iter_any():
            body += chunk
            if len(body) > self.limits.download_bytes:
                raise LinkRefusedError(f"it is larger than {self.limits.download_bytes:,} bytes")
        return bytes(body)


def _is_allowed(address: URL, origins: tuple[str, ...]) -> bool:
    if not address.absolute or address.user is not None or address.password is not None:
        return False
    return any(fnmatchcase(str(address.origin()), each) for each in origins)
