"""Wiring: settings in, a running bot out."""

import asyncio
import logging
import signal
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager
from functools import partial

import aiohttp
import structlog
from aiohttp import web

from bot.core.errors import UserError
from bot.fetch import Fetcher
from bot.github import Access, Endpoints, GitHubApp, TokenAccess
from bot.services import handlers, tasks, verifying
from bot.services.context import Context
from bot.services.labellers import Labellers
from bot.services.search import SearchCache
from bot.services.tasks import Kind
from bot.services.throttle import SharedThrottle
from bot.services.verify import Verifier, open_verifier
from bot.settings import Settings
from bot.store import jobs
from bot.store.database import Database
from bot.store.migrations import migrate
from bot.web.server import create_server
from bot.worker import Worker, every

SEARCH_REFRESH_SECONDS = 5  # So that a new issue never waits for a backfill's pages to be indexed.
HOUSEKEEPING_SECONDS = 600

log = structlog.get_logger()


def configure_logging(level: int = logging.INFO) -> None:
    """One JSON object a line, or plain lines on a terminal. Tracebacks never show variables, which may be secrets."""
    plain = structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.format_exc_info,
            plain if sys.stderr.isatty() else structlog.processors.JSONRenderer(),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: structlog.WriteLogger(sys.stderr),
    )


@contextmanager
def open_database(url: str) -> Iterator[Database]:
    with closing(Database(url)) as database:
        migrate(database)
        yield database


@asynccontextmanager
async def open_context(settings: Settings, *, use_token: bool = False) -> AsyncIterator[Context]:
    """With `use_token`, GitHub is reached with GITHUB_TOKEN where that is set, and not as the App."""
    with open_database(settings.database_url) as database:
        async with aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar(), trust_env=True) as http:
            with closing(SearchCache(database, settings.data_dir / "index")) as search:
                access = _access(settings, http, database, use_token=use_token)
                fetcher = Fetcher(http) if settings.fetch_links else None
                yield Context(settings, database, search, Labellers(), http, access, fetcher)


def _access(settings: Settings, http: aiohttp.ClientSession, database: Database, *, use_token: bool) -> Access | None:
    endpoints = Endpoints(settings.github_api_url, settings.github_graphql_url, settings.github_web_url)
    throttle = SharedThrottle(database, settings.write_interval)
    if use_token and settings.github_token:
        return TokenAccess(http, endpoints, settings.github_token.get_secret_value(), throttle)
    if settings.github_app_id and settings.github_private_key:
        return GitHubApp(
            http, endpoints, settings.github_app_id, settings.github_private_key.get_secret_value(), throttle
        )
    return None


def create_worker(context: Context, verifier: Verifier | None = None, *, verify_only: bool = False) -> Worker:
    """A worker takes only the kinds of job that it has the means for."""
    able = {} if verify_only else handlers.local_handlers(context)
    if context.access and not verify_only:
        able |= handlers.github_handlers(context)
    if verifier:
        able |= handlers.verification_handlers(context, verifier)
    return Worker(context.database, able, context.settings.lease_seconds)


def find_verifier(settings: Settings, *, required: bool = False) -> Verifier | None:
    if not (settings.verify or required):
        return None
    try:
        return open_verifier(settings.toolchains)
    except UserError as error:
        if required:
            raise
        log.warning("reproducers will not be run here", cause=str(error))
        return None


def stop_on_signals() -> asyncio.Event:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop


@asynccontextmanager
async def working(context: Context, stop: asyncio.Event, *, verify_only: bool = False) -> AsyncIterator[Worker]:
    """Run a worker and its chores. Leaving waits until `stop` is set and running jobs have drained."""
    database = context.database
    verifier = await asyncio.to_thread(find_verifier, context.settings, required=verify_only)
    chores: list[tuple[float, Callable[[], Awaitable[object]]]] = []
    if verifier:
        await database.write(verifying.note_verifier)
        chores.append((HOUSEKEEPING_SECONDS, partial(database.write, verifying.note_verifier)))
    if not verify_only:
        recurring = [tasks.background(kind) for kind in (Kind.REREAD, *([Kind.CATCH_UP] if context.app else []))]
        chores += [
            (context.settings.catch_up_seconds, partial(database.write, jobs.add, *recurring)),
            (HOUSEKEEPING_SECONDS, partial(database.write_rows, jobs.prune)),
            (SEARCH_REFRESH_SECONDS, partial(asyncio.to_thread, context.search.refresh)),
        ]
    worker = create_worker(context, verifier, verify_only=verify_only)
    timers = [asyncio.create_task(every(seconds, chore)) for seconds, chore in chores]
    running = asyncio.create_task(worker.run(stop))
    running.add_done_callback(lambda _: stop.set())  # A server must not go on accepting work that nobody does.
    try:
        yield worker
    finally:
        stop.set()
        for timer in timers:
            timer.cancel()
        await running


@asynccontextmanager
async def listening(server: web.Application, settings: Settings) -> AsyncIterator[str]:
    """Serve until the block ends. Gives the address to show to the operator."""
    runner = web.AppRunner(server, access_log=None, shutdown_timeout=10)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, settings.host, settings.port, backlog=1024).start()
        except OSError as error:
            raise UserError(f"Cannot listen on {settings.host}:{settings.port}: {error.strerror}. Set PORT.") from error
        host, port = runner.addresses[0][:2]
        yield settings.public_url or f"http://{f'[{host}]' if ':' in host else host}:{port}"
    finally:
        await runner.cleanup()


async def serve(settings: Settings, announce: Callable[[str], None], *, with_worker: bool = True) -> None:
    stop = stop_on_signals()
    async with open_context(settings) as context, AsyncExitStack() as stack:
        worker = await stack.enter_async_context(working(context, stop)) if with_worker else None
        server = create_server(context, worker.wake if worker else lambda: None)
        announce(f"Listening on {await stack.enter_async_context(listening(server, settings))}")
        await stop.wait()


async def work(settings: Settings, *, verify_only: bool = False) -> None:
    stop = stop_on_signals()
    async with open_context(settings) as context, working(context, stop, verify_only=verify_only):
        log.info("working", github=context.access is not None and not verify_only)
        await stop.wait()
