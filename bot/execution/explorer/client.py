"""Requests to Compiler Explorer. None is repeated or waited for: after trouble, none is made for a while."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import closing, suppress
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import TypeVar

import aiohttp
from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from yarl import URL

from bot.core.errors import UserError
from bot.core.explorer.compilation import Compilation

CONNECT_SECONDS = 3.0
LISTING_SECONDS = 5.0
COMPILE_SECONDS = 30.0  # Its own limit is 20.
PAUSE_SECONDS = 300.0
_LONGEST_PAUSE_SECONDS = 24 * 60 * 60
_LARGEST_REPLY_BYTES = 8_000_000
# These are about one request, and say nothing of the service.
_REFUSALS = (HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)

T = TypeVar("T")
logger = logging.getLogger(__name__)


class ListedCompiler(BaseModel):
    id: str
    semver: str | None = None


class PrintedLine(BaseModel):
    text: str = ""


class CompileReply(BaseModel):
    code: int
    timed_out: bool = Field(False, alias="timedOut")
    truncated: bool = False
    stderr: list[PrintedLine] = []


class ExplorerClient:
    def __init__(self, url: str, open_session: Callable[[], aiohttp.ClientSession], clock: Callable[[], float]) -> None:
        self.url = _address(url)
        self._open_session = open_session
        self._clock = clock
        self._paused_until = 0.0

    @property
    def is_paused(self) -> bool:
        return self._clock() < self._paused_until

    def compilers(self, language: str) -> list[ListedCompiler] | None:
        """None if the service gave no answer."""
        address = (self.url / "api/compilers" / language).with_query(fields="id,name,semver")
        listed = self._ask(address, None, TypeAdapter(list[ListedCompiler]), LISTING_SECONDS, is_hurried=False)
        return None if self.is_paused else listed or []

    def compile(self, compiler: str, compilation: Compilation, seconds: float) -> CompileReply | None:
        request = {
            "source": compilation.case.text,
            "options": {
                "userArguments": compilation.options,
                "filters": compilation.filters,
                "compilerOptions": {"skipAsm": True},
            },
            "files": [{"filename": name, "contents": text} for name, text in compilation.case.others.items()],
            "allowStoreCodeDebug": False,
        }
        address, is_hurried = self.url / "api/compiler" / compiler / "compile", seconds < COMPILE_SECONDS
        return self._ask(address, request, TypeAdapter(CompileReply), min(seconds, COMPILE_SECONDS), is_hurried)

    def _ask(self, address: URL, request: object, reply: TypeAdapter[T], seconds: float, is_hurried: bool) -> T | None:
        """A service that misses a hurried caller's deadline may be well."""
        if self.is_paused:
            return None
        try:
            # `asyncio.run` would wait for a name look-up that hangs.
            with closing(asyncio.new_event_loop()) as loop:
                body = loop.run_until_complete(self._exchange(address, request, seconds))
            return None if body is None else reply.validate_json(body)
        except aiohttp.ClientResponseError as error:
            if error.status in _REFUSALS:
                logger.warning("Compiler Explorer answered %s to %s", error.status, address.path)
            else:
                self._pause(f"it answered {error.status}", error.headers.get("Retry-After") if error.headers else None)
        except aiohttp.ClientError as error:
            self._pause(str(error))
        except ValidationError:
            self._pause("its answer is not Compiler Explorer's")
        except TimeoutError:
            if not is_hurried:
                self._pause("it took too long")
        return None

    async def _exchange(self, address: URL, request: object, seconds: float) -> bytes | None:
        """None if the reply is too large to keep."""
        async with (
            self._open_session() as session,
            session.request(
                "GET" if request is None else "POST",
                address,
                json=request,
                headers={"Accept": "application/json"},
                allow_redirects=False,
                raise_for_status=True,
                timeout=aiohttp.ClientTimeout(total=seconds, connect=CONNECT_SECONDS),
            ) as response,
        ):
            try:
                await response.content.readexactly(_LARGEST_REPLY_BYTES)
            except asyncio.IncompleteReadError as whole:
                return whole.partial
            return None

    def _pause(self, reason: str, retry_after: str | None = None) -> None:
        now, seconds = self._clock(), PAUSE_SECONDS
        if retry_after:
            with suppress(ValueError):
                is_count = retry_after.isdecimal()
                seconds = float(retry_after) if is_count else parsedate_to_datetime(retry_after).timestamp() - now
        seconds = min(max(seconds, 1), _LONGEST_PAUSE_SECONDS)
        self._paused_until = max(self._paused_until, now + seconds)
        logger.warning("Compiler Explorer is left alone for %d s: %s", seconds, reason)


def _address(url: str) -> URL:
    with suppress(ValueError):
        address = URL(url)
        if address.scheme in ("http", "https") and address.host and not (address.user or address.password):
            return address
    raise UserError("Compiler Explorer's address must look like https://godbolt.org, with no user name or password.")
