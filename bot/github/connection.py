"""Requests under one credential: gidgethub, with retries, rate limits and errors that callers can act on."""

import json
from collections.abc import AsyncIterator, Mapping
from http import HTTPStatus
from typing import Any, TypeVar, cast

import aiohttp
import tenacity
from gidgethub.abc import CACHE_TYPE
from gidgethub.aiohttp import GitHubAPI
from pydantic import BaseModel, ValidationError
from yarl import URL

from bot.github.credentials import RenewedToken
from bot.github.endpoints import Endpoints
from bot.github.errors import GitHubError, Gone, Moved, RateLimited, Unavailable
from bot.github.etags import PAGE_SIZE, CacheView
from bot.github.limits import RateLimits
from bot.github.replies import Reply

USER_AGENT = "crash-triage"
API_VERSION = "2022-11-28"
MEDIA_TYPE = "application/vnd.github+json"
TIMEOUT = aiohttp.ClientTimeout(total=20)  # GitHub itself gives up after 10 s.
ATTEMPTS = 4
BACKOFF = tenacity.wait_random_exponential(multiplier=0.3, min=0.05)
LONGEST_SLEEP = 5.0  # A longer wait is the job queue's business.
NO_BODY = b""

ModelT = TypeVar("ModelT", bound=BaseModel)


class Connection(GitHubAPI):
    """Addresses are already percent-encoded, and either absolute or relative to the API's root."""

    def __init__(
        self,
        session: aiohttp.ClientSession,
        endpoints: Endpoints,
        token: RenewedToken | str | None,
        limits: RateLimits | None = None,
        cache: CacheView | None = None,
    ) -> None:
        super().__init__(session, USER_AGENT, base_url=endpoints.api_url, cache=cast("CACHE_TYPE | None", cache))
        self._endpoints = endpoints
        self._token = token
        self._limits = limits or RateLimits()
        self.page_turn = self._limits.page_turn

    async def read(self, model: type[ModelT], url: str) -> ModelT:
        data, _ = await self._call("GET", url)
        return parse(model, data)

    async def read_each(self, model: type[ModelT], url: str, *, within: str | None = None) -> AsyncIterator[ModelT]:
        """Go through a paged list. `within` is its key, where GitHub wraps it in an object."""
        page: str | None = f"{url}{'&' if '?' in url else '?'}per_page={PAGE_SIZE}"
        while page:
            data, page = await self._call("GET", page)
            items = data.get(within) if isinstance(data, dict) else data
            if not isinstance(items, list):
                raise GitHubError(f"GitHub's answer is not a list of {model.__name__}")
            for item in items:
                yield parse(model, item)

    async def read_all(self, model: type[ModelT], url: str, *, within: str | None = None) -> list[ModelT]:
        return [item async for item in self.read_each(model, url, within=within)]

    async def write(self, method: str, url: str, data: object = NO_BODY, *, repeatable: bool = True) -> Any:
        """Unless it is `repeatable`, a write that may have happened is not sent again."""
        answer, _ = await self._call(method, url, data, repeatable=repeatable)
        return answer

    async def query(self, query: str, variables: Mapping[str, object], *, repeatable: bool = True) -> Any:
        """The whole GraphQL answer, `errors` included."""
        url, request = self._endpoints.graphql_url, {"query": query, "variables": variables}
        try:
            return await self.write("POST", url, request, repeatable=repeatable)
        except (Gone, Moved) as error:  # About the address, so it must not pass for news of the issue.
            raise GitHubError(f"There is no GraphQL API at {url}", error.status) from error

    async def _call(
        self, method: str, url: str, data: object = NO_BODY, *, repeatable: bool = True
    ) -> tuple[Any, str | None]:
        def is_passing(error: BaseException) -> bool:
            if isinstance(error, RateLimited):
                return error.retry_after <= LONGEST_SLEEP
            return repeatable and isinstance(error, Unavailable)

        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception(is_passing),
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            wait=_pause,
            reraise=True,
        )
        return await retrying(self._call_once, method, url, data)

    async def _call_once(self, method: str, url: str, data: object) -> tuple[Any, str | None]:
        try:
            answer, next_page, _ = await self._make_request(method, url, None, data, MEDIA_TYPE)
        except (json.JSONDecodeError, UnicodeDecodeError) as error:
            raise Unavailable(f"GitHub's answer to {method} {url} is damaged: {error}") from error
        return answer, next_page

    async def _request(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes = NO_BODY
    ) -> tuple[int, Mapping[str, str], bytes]:
        if not self._endpoints.serves(url):
            raise GitHubError(f"Refusing to send credentials to {URL(url).host}, which is not the configured GitHub")
        resource = "graphql" if url == self._endpoints.graphql_url else "core"
        await self._limits.admit(resource, writes=resource == "core" and method != "GET")
        reply = await self._send_signed(method, url, headers, body)
        await self._limits.note_quota(resource, reply.headers)
        if reply.is_rate_limit:
            raise self._limits.reached(resource, method, reply.headers)
        self._limits.passed(resource, method)
        if not reply.succeeded:
            raise reply.error(f"{method} {URL(url).path}")
        return reply.status, reply.headers, reply.body

    async def _send_signed(self, method: str, url: str, headers: Mapping[str, str], body: bytes) -> Reply:
        async def send_with(token: str | None) -> Reply:
            signature = {"authorization": f"Bearer {token}"} if token else {}
            all_headers = {**headers, **signature, "x-github-api-version": API_VERSION}
            return await exchange(self._session, method, url, all_headers, body)

        if not isinstance(self._token, RenewedToken):
            return await send_with(self._token)
        reply = await send_with(token := await self._token.token())
        if reply.status == HTTPStatus.UNAUTHORIZED:
            self._token.discard(token)
            reply = await send_with(await self._token.token())
        return reply


async def exchange(
    session: aiohttp.ClientSession, method: str, url: str, headers: Mapping[str, str], body: bytes
) -> Reply:
    """One request. Redirects are not followed: aiohttp would turn a POST into a GET that looks like success."""
    try:
        async with session.request(
            method, URL(url, encoded=True), headers=headers, data=body or None, allow_redirects=False, timeout=TIMEOUT
        ) as response:
            return Reply(response.status, response.headers, await response.read())
    except (aiohttp.ClientError, TimeoutError) as error:
        # Not chained: aiohttp's errors can hold the request's headers.
        raise Unavailable(f"No answer from {URL(url).host}: {str(error) or 'timed out'}") from None


def parse(model: type[ModelT], data: object) -> ModelT:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # Only the place is named, since the values may be secrets.
        first = error.errors()[0]
        place = ".".join(map(str, (model.__name__, *first["loc"])))
        raise GitHubError(f"GitHub's answer is not as expected at {place}: {first['msg']}") from None


def _pause(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    return error.retry_after if isinstance(error, RateLimited) else BACKOFF(state)
