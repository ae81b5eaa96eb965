"""Ways for a request to go wrong. A fault is a coroutine that is given the request and its proper handler."""

import asyncio
import random
import re
import time
from dataclasses import dataclass

from aiohttp import web

SECONDARY_LIMIT = {"message": "You have exceeded a secondary rate limit. Please wait before you try again."}
PRIMARY_LIMIT = {"message": "API rate limit exceeded for installation."}
GRAPHQL_LIMIT = {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded for installation."}]}


def answer(status, body, headers=None):
    """This answer instead of the proper one: JSON, or HTML if it is a string."""

    async def fault(request, handler):
        if isinstance(body, str):
            return web.Response(status=status, text=body, content_type="text/html", headers=headers)
        return web.json_response(body, status=status, headers=headers)

    return fault


def server_error(status=502):
    return answer(status, "<html><h1>Server Error</h1></html>")


def secondary_limit(status=403, retry_after=None):
    return answer(status, SECONDARY_LIMIT, None if retry_after is None else {"Retry-After": str(retry_after)})


def primary_limit(status=403, reset_in=3600, body=PRIMARY_LIMIT):
    async def fault(request, handler):
        reset_at = str(int(time.time() + reset_in))
        headers = {"X-RateLimit-Limit": "5000", "X-RateLimit-Remaining": "0", "X-RateLimit-Reset": reset_at}
        return web.json_response(body, status=status, headers=headers)

    return fault


def graphql_limit(reset_in=3600):
    return primary_limit(200, reset_in, GRAPHQL_LIMIT)


def graphql_secondary_limit(retry_after=None, message=SECONDARY_LIMIT["message"]):
    """Status 200, and an error with no type."""
    headers = None if retry_after is None else {"Retry-After": str(retry_after)}
    return answer(200, {"errors": [{"message": message}]}, headers)


def drop():
    """The connection closes before anything is done."""

    async def fault(request, handler):
        if request.transport:
            request.transport.abort()
        return web.Response(status=499)

    return fault


def accept_then(failure):
    """The request takes effect, but its sender sees the failure."""

    async def fault(request, handler):
        await handler(request)
        return await failure(request, handler)

    return fault


def accept_then_drop():
    return accept_then(drop())


def delay(seconds):
    async def fault(request, handler):
        await asyncio.sleep(seconds)
        return await handler(request)

    return fault


def passing_faults():
    """Those that are over within a second. A limit that names no time costs a minute, so it is not among them."""
    return [
        *map(server_error, (500, 502, 503)),
        secondary_limit(403, retry_after=1),
        secondary_limit(429, retry_after=1),
        primary_limit(403, reset_in=1),
        drop(),
        accept_then_drop(),
        accept_then(server_error(504)),
    ]


def matches(request_method, request_path, method, pattern):
    return method in (None, request_method) and re.search(pattern, request_path) is not None


@dataclass
class _Planned:
    fault: object
    method: str | None
    pattern: str
    times: float
    after: int


class Faults:
    def __init__(self):
        self.clear()

    def clear(self):
        self._planned = []
        self.at_random(seed=0, rate=0)

    def add(self, fault, method=None, pattern="", *, times=1, after=0):
        """Fail `times` matching requests, once `after` of them have passed. `math.inf` is for ever."""
        self._planned.append(_Planned(fault, method, pattern, times, after))

    def at_random(self, *, seed, rate, choices=None):
        self._random, self._rate, self._choices = random.Random(seed), rate, choices or passing_faults()

    def pick(self, request):
        for planned in self._planned:
            if planned.times > 0 and matches(request.method, request.path, planned.method, planned.pattern):
                if planned.after == 0:
                    planned.times -= 1
                    return planned.fault
                planned.after -= 1
        return self._random.choice(self._choices) if self._random.random() < self._rate else None
