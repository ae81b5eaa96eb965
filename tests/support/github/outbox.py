"""Signed webhooks, waiting for a test to deliver them in order, shuffled, twice or never."""

import hmac
import json
import uuid
from dataclasses import dataclass, field
from datetime import datetime

import aiohttp

NO_ANSWER = 0
ANSWER_TIMEOUT = aiohttp.ClientTimeout(total=10)


@dataclass(frozen=True, eq=False)
class Delivery:
    name: str
    action: str | None
    guid: str
    headers: dict = field(repr=False)
    body: bytes = field(repr=False)

    @property
    def payload(self):
        return json.loads(self.body)


@dataclass(frozen=True)
class Attempt:
    id: int
    delivery: Delivery
    status: int
    at: datetime


class Outbox:
    def __init__(self, world):
        self._world = world
        self.pending = []
        self.attempts = {}  # By id, oldest first.

    def add(self, name, payload):
        body = json.dumps(payload, ensure_ascii=False, separators=(",", ":")).encode()
        guid = str(uuid.uuid4())
        headers = {
            "Content-Type": "application/json",
            "User-Agent": "GitHub-Hookshot/test",
            "X-GitHub-Event": name,
            "X-GitHub-Delivery": guid,
            "X-Hub-Signature-256": "sha256=" + hmac.digest(self._world.webhook_secret.encode(), body, "sha256").hex(),
        }
        self.pending.append(Delivery(name, payload.get("action"), guid, headers, body))

    def take(self):
        taken, self.pending = self.pending, []
        return taken

    def lose(self):
        """Every pending delivery fails, as when the bot is down."""
        for delivery in self.take():
            self._record(delivery, NO_ANSWER)

    async def deliver(self, client, url="/webhook", deliveries=None):
        """Post these, or all that are pending, through a session or test client, and return the statuses."""
        return [await self.send(client, url, each) for each in (self.take() if deliveries is None else deliveries)]

    async def send(self, client, url, delivery):
        try:
            async with client.post(url, data=delivery.body, headers=delivery.headers, timeout=ANSWER_TIMEOUT) as answer:
                status = answer.status
        except (aiohttp.ClientError, TimeoutError):
            status = NO_ANSWER
        self._record(delivery, status)
        return status

    def _record(self, delivery, status):
        attempt = Attempt(self._world.new_id(), delivery, status, self._world.now())
        self.attempts[attempt.id] = attempt
