"""`POST /webhook`: check the signature, store the delivery, and only then say yes."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import structlog
from aiohttp import web
from sqlalchemy import Connection

from bot.github.webhook import MAX_BODY_BYTES, BadDeliveryError, BadSignatureError, read_delivery
from bot.services import tasks
from bot.store import inbox
from bot.store.database import Database, StoreUnavailableError
from bot.store.jobs import Task

LARGE_BODY_BYTES = 256 * 1024  # Above this, checking a body would hold up other requests.
STORE_SECONDS = 4.5  # A delivery waits for at most two commits, and GitHub gives up after ten seconds.
TRUSTED_SECONDS = 1  # After a commit. Anybody may ask for `/healthz`, and must not cause a write each time.

log = structlog.get_logger()


class Intake:
    """Commits deliveries in groups: all that arrive during one commit share the next."""

    def __init__(self, database: Database, on_stored: Callable[[], None]) -> None:
        self._database = database
        self._on_stored = on_stored
        self._waiting: list[tuple[Task, asyncio.Future[None]]] = []
        self._committing: asyncio.Task[None] | None = None
        self._probing: asyncio.Task[None] | None = None
        self._trusted_until = 0.0

    async def can_store(self) -> bool:
        """A full disk can still be read, so only a write tells."""
        if time.monotonic() >= self._trusted_until:
            if self._probing is None or self._probing.done():
                self._probing = asyncio.create_task(self._probe())
            await asyncio.shield(self._probing)
        return time.monotonic() < self._trusted_until

    def store(self, task: Task) -> asyncio.Future[None]:
        """Done once the delivery is on disk."""
        stored = asyncio.get_running_loop().create_future()
        self._waiting.append((task, stored))
        if self._committing is None or self._committing.done():
            self._committing = asyncio.create_task(self._commit_groups())
        return stored

    async def _commit_groups(self) -> None:
        while self._waiting:
            group, self._waiting = self._waiting, []
            failure = None
            try:
                await self._commit(partial(inbox.add, tasks=[task for task, _ in group]))
                self._on_stored()
            except Exception as error:
                failure = error
            for _, stored in group:
                if stored.done():
                    continue
                if failure:
                    stored.set_exception(failure)
                else:
                    stored.set_result(None)

    async def _probe(self) -> None:
        with suppress(StoreUnavailableError, TimeoutError):
            await self._commit(inbox.probe)

    async def _commit(self, work: Callable[[Connection], None]) -> None:
        try:
            async with asyncio.timeout(STORE_SECONDS):
                await self._database.write_first(work)
        except Exception:
            self._trusted_until = 0
            raise
        self._trusted_until = time.monotonic() + TRUSTED_SECONDS


class Webhook:
    def __init__(self, secret: str | None, intake: Intake) -> None:
        self._secret = secret
        self._intake = intake

    async def receive(self, request: web.Request) -> web.Response:
        if not self._secret:
            return web.Response(status=403, text="No delivery is accepted: GITHUB_WEBHOOK_SECRET is not set.")
        try:
            body = await request.clone(client_max_size=MAX_BODY_BYTES + 1).read()
            if len(body) > LARGE_BODY_BYTES:
                delivery_id, notice = await asyncio.to_thread(read_delivery, request.headers, body, self._secret)
            else:
                delivery_id, notice = read_delivery(request.headers, body, self._secret)
        except BadSignatureError as error:
            return web.Response(status=401, text=str(error))
        except BadDeliveryError as error:
            return web.Response(status=400, text=str(error))
        if notice is None:
            return web.Response(text="Nothing to do for this event.")
        try:
            await self._intake.store(tasks.for_delivery(delivery_id, notice))
        except (StoreUnavailableError, TimeoutError) as error:
            log.error("cannot store a delivery", delivery=delivery_id, cause=str(error) or "timed out")
            return web.Response(status=503, text="The delivery was not stored: the database is unavailable or full.")
        return web.Response(status=202, text="Stored.")
