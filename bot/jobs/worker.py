"""The job loop: claim, keep the lease alive, run, and record how it went."""

import asyncio
import errno
import random
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta

import structlog

from bot.core.errors import UserError
from bot.execution import Verifier
from bot.github.errors import RateLimited, Unavailable
from bot.jobs.handlers import Handler
from bot.services.tasks import JobKind, LaterError
from bot.store import inbox, jobs
from bot.store.database import Database, P, Query, StoreUnavailableError
from bot.store.jobs import Job, Priority

POLL_SECONDS = 0.25
LOG_SECONDS = 2  # How long erased text may stay in SQLite's log.
DRAIN_SECONDS = 20  # Platforms kill a process about 30 s after SIGTERM.
LONGEST_BACKOFF_SECONDS = 300
PATIENT_ATTEMPTS = 300  # About a day of outage, after which each try counts against the job.
DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
LIVE_KINDS = frozenset({JobKind.DELIVERY, JobKind.TRIAGE, JobKind.REVISIT})
RUN_KINDS = frozenset({JobKind.CONFIRM, JobKind.MINIMISE})

Chore = tuple[float, Callable[[], Awaitable[object]]]  # Seconds between runs, and the work.

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class Pool:
    """Slots kept for some kinds of job, so that slow work never delays a new issue."""

    kinds: frozenset[str]
    priority: Priority
    size: int
    yields: bool = False  # It starts nothing while a new report's run is under way.


def _pools(kinds: frozenset[str]) -> list[Pool]:
    bisects = frozenset(kind for kind in kinds if kind.startswith(JobKind.BISECT))
    kinds -= bisects
    pools = [
        Pool(kinds & LIVE_KINDS, Priority.LIVE, size=8),
        Pool(kinds - LIVE_KINDS - RUN_KINDS - {JobKind.RECHECK}, Priority.BACKGROUND, size=2),
        # A first comment waits for its confirming run, which must not wait for another issue's minimising.
        *(Pool(kinds & {kind}, Priority.BACKGROUND, size=1) for kind in sorted(RUN_KINDS)),
        Pool(kinds & {JobKind.RECHECK}, Priority.BACKGROUND, size=1, yields=True),
        Pool(bisects, Priority.BACKGROUND, size=1),  # One may take a day.
    ]
    return [pool for pool in pools if pool.kinds]


class Worker:
    def __init__(
        self,
        database: Database,
        handlers: Mapping[str, Handler],
        lease_seconds: float,
        verifier: Verifier | None = None,
    ) -> None:
        self._verifier = verifier
        self._database = database
        self._handlers = handlers
        self._lease = timedelta(seconds=lease_seconds)
        self._running: dict[Pool, set[asyncio.Task[None]]] = {pool: set() for pool in _pools(frozenset(handlers))}
        self._wake = asyncio.Event()

    def wake(self) -> None:
        """Look for work now. Jobs from other processes are found by polling."""
        self._wake.set()

    async def run(self, stop: asyncio.Event) -> None:
        """Work until told to stop, then let running jobs finish, or hand them back."""
        try:
            with repeating((self._lease.total_seconds() / 3, self._expire_leases), (LOG_SECONDS, self._empty_log)):
                while not stop.is_set():
                    await self._look_for_work()
            if self._tasks:
                await asyncio.wait(self._tasks, timeout=DRAIN_SECONDS)
        finally:
            leftovers = self._tasks
            for task in leftovers:
                task.cancel()
            await asyncio.gather(*leftovers, return_exceptions=True)

    async def run_until_idle(self) -> None:
        """Work until no job is due."""
        await self._expire_leases()
        while True:
            await self._start_jobs()
            if not self._tasks and not self._wake.is_set():
                break
            await self._wake.wait()
        await self._empty_log()

    @property
    def _tasks(self) -> set[asyncio.Task[None]]:
        return set().union(*self._running.values())

    @property
    def _is_running_reports(self) -> bool:
        return any(running for pool, running in self._running.items() if pool.kinds <= RUN_KINDS)

    async def _look_for_work(self) -> None:
        try:
            await self._start_jobs()
        except StoreUnavailableError as error:
            log.error("cannot claim jobs", cause=str(error))
            await asyncio.sleep(1)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._wake.wait(), POLL_SECONDS)

    async def _expire_leases(self) -> None:
        await self._database.write_rows(jobs.expire_leases)

    async def _empty_log(self) -> None:
        await self._database.run(self._database.empty_log)

    async def _start_jobs(self) -> None:
        self._wake.clear()
        if await self._database.write_rows(inbox.admit):
            self.wake()
        for pool, running in self._running.items():
            while len(running) < pool.size and not (pool.yields and self._is_running_reports):
                builds = self._verifier.keys if self._verifier else ()
                job = await self._database.write_rows(jobs.claim, pool.kinds, pool.priority, self._lease, builds)
                if job is None:
                    break
                task = asyncio.create_task(self._attempt(job))
                running.add(task)
                task.add_done_callback(running.discard)
                task.add_done_callback(lambda _: self.wake())

    async def _attempt(self, job: Job) -> None:
        structlog.contextvars.bind_contextvars(**{"delivery" if job.kind == JobKind.DELIVERY else "job": job.key})
        started, lease = time.monotonic(), asyncio.timeout(self._lease.total_seconds())
        try:
            async with lease:
                renewing = asyncio.create_task(self._keep_leased(job, lease))
                try:
                    again = await self._handlers[job.kind](job.payload)
                finally:
                    renewing.cancel()
        except asyncio.CancelledError:
            await self._settle(jobs.postpone, job, timedelta(), "The worker was stopped.")
            raise
        except Exception as raised:
            # Only the lease's own `TimeoutError` is an outage.
            error = StoreUnavailableError("The job's lease could not be renewed.") if lease.expired() else raised
            wait, strikes = _consequence(job, error)
            cause = str(error) if isinstance(error, UserError | LaterError) else repr(error)
            (log.error if strikes else log.warning)("job put back", cause=cause, exc_info=_is_a_bug(error))
            await self._settle(jobs.postpone, job, wait, cause, strikes=strikes)
        else:
            log.info("job done", kind=job.kind, seconds=round(time.monotonic() - started, 3))
            await (self._settle(jobs.finish, job) if again is None else self._settle(jobs.repeat, job, again))

    async def _keep_leased(self, job: Job, lease: asyncio.Timeout) -> None:
        """The job's time-out is its lease, so it stops before another worker can start it."""
        seconds, loop = self._lease.total_seconds(), asyncio.get_running_loop()
        while True:
            await asyncio.sleep(seconds / 4)
            asked_at = loop.time()
            with suppress(StoreUnavailableError):
                is_held = await self._database.write_rows(jobs.renew, job, self._lease)
                if not lease.expired():
                    lease.reschedule(asked_at + seconds * 0.9 if is_held else asked_at)

    async def _settle(self, outcome: Query[P, None], /, *args: P.args, **kwargs: P.kwargs) -> None:
        try:
            await self._database.write_rows(outcome, *args, **kwargs)
        except StoreUnavailableError as error:
            log.error("cannot record the job's outcome; it runs again when its lease ends", cause=str(error))


@contextmanager
def repeating(*chores: Chore) -> Iterator[None]:
    """While the block runs, do each chore now and at its interval, whatever became of the last try."""
    timers = [asyncio.create_task(_every(*chore)) for chore in chores]
    try:
        yield
    finally:
        for timer in timers:
            timer.cancel()


async def _every(seconds: float, chore: Callable[[], Awaitable[object]]) -> None:
    while True:
        try:
            await chore()
        except Exception as error:
            log.error("a chore failed", cause=str(error), exc_info=_is_a_bug(error))
        await asyncio.sleep(seconds)


def _consequence(job: Job, error: Exception) -> tuple[timedelta, int]:
    """How long a job waits after an error, and whether that is a strike against it."""
    if isinstance(error, LaterError):
        return error.wait, 0
    if isinstance(error, RateLimited):
        return timedelta(seconds=error.retry_after), 0
    backoff = min(LONGEST_BACKOFF_SECONDS, 2 ** min(job.attempts - 1, 10)) * random.uniform(0.75, 1)
    return timedelta(seconds=backoff), 0 if _is_outage(error) and job.attempts < PATIENT_ATTEMPTS else 1


def _is_outage(error: Exception) -> bool:
    is_disk_full = isinstance(error, OSError) and error.errno in DISK_FULL
    return is_disk_full or isinstance(error, Unavailable | StoreUnavailableError)


def _is_a_bug(error: Exception) -> bool:
    return not (isinstance(error, UserError | LaterError) or _is_outage(error))
