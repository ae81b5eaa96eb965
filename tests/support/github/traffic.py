"""What the server has been asked: a log for tests to count, and each caller's hourly quota."""

import time
from dataclasses import dataclass, field

from tests.support.github.faults import matches

HOUR = 3600
NOT_WRITES = ("/graphql", "/access_tokens")


@dataclass(frozen=True, slots=True)
class Call:
    method: str
    path: str
    status: int
    body: bytes = field(repr=False)
    faulted: bool

    @property
    def is_write(self):
        return self.method != "GET" and not self.path.endswith(NOT_WRITES)


class Log:
    def __init__(self):
        self.calls = []

    @property
    def writes(self):
        """Those tried, whether or not they succeeded."""
        return [call for call in self.calls if call.is_write]

    def count(self, method=None, pattern=""):
        return sum(matches(call.method, call.path, method, pattern) for call in self.calls)

    def clear(self):
        self.calls.clear()


@dataclass
class Quota:
    resource: str
    limit: int
    remaining: int
    reset_at: int

    def headers(self):
        values = {"Resource": self.resource, "Limit": self.limit, "Remaining": self.remaining, "Reset": self.reset_at}
        return {f"X-RateLimit-{name}": str(value) for name, value in values.items()}


class Quotas:
    def __init__(self, hourly):
        self._hourly = hourly
        self._quotas = {}

    def of(self, caller, resource):
        key = caller.kind, caller.login, caller.scope, resource
        if key not in self._quotas or self._quotas[key].reset_at <= time.time():
            self._quotas[key] = Quota(resource, self._hourly, self._hourly, int(time.time()) + HOUR)
        return self._quotas[key]
