"""Wiring: settings in, a running bot out."""

import asyncio
import logging
import os
import signal
import socket
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager
from functools import partial

import structlog
from aiohttp import web

from bot.core.errors import UserError
from bot.execution import Verifier, open_verifier
from bot.execution.explorer import Explorer
from bot.fetch import Fetcher
from bot.github import Access, TokenAccess
from bot.github.workflows import AppTokenAccess
from bot.jobs import handlers
from bot.jobs.worker import Chore, Worker, repeating
from bot.proxies import open_http
from bot.sandbox import Sandbox
from bot.server_settings import CREDENTIALS_FILE, ServerSettings, load_settings
from bot.services import runs, tasks
from bot.services.backlog.recheck import ask_for_rechecks
from bot.services.bisect import nightly
from bot.services.classify.labellers import Labellers
from bot.services.classify.search import SearchCache
from bot.services.context import Context, app_of, endpoints_of
from bot.services.repositories.throttle import SharedThrottle
from bot.services.tasks import JobKind
from bot.store import bisections, jobs
from bot.store.database import Database
from bot.store.migrations import migrate
from bot.web.server import create_server
from bot.web.setup import Setup

SEARCH_REFRESH_SECONDS = 5  # So that a new issue never waits for a backfill's pages to be indexed.
HOUSEKEEPING_SECONDS = 600
CREDENTIALS_POLL_SECONDS = 1
BACKLOG = 1024
INDEX_FOLDER = "index"

Become = Callable[[ServerSettings], None]  # Starts the process's work afresh under these settings.
Main = Callable[[ServerSettings, asyncio.Event, Become], Awaitable[None]]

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
async def open_context(
    settings: ServerSettings, *, use_token: bool = False, app_token: str | None = None
) -> AsyncIterator[Context]:
    """GitHub is reached with `app_token`; else, with `use_token`, with GITHUB_TOKEN if it is set; else as the App."""
    with open_database(settings.database_url) as database:
        async with open_http() as http:
            throttle = SharedThrottle(database, settings.write_interval)
            access: Access | None = app_of(settings, http, throttle)
            if app_token:
                access = AppTokenAccess(http, endpoints_of(settings), app_token, throttle)
            elif use_token and settings.github_token:
                access = TokenAccess(http, endpoints_of(settings), settings.github_token.get_secret_value(), throttle)
            fetcher = Fetcher(http) if settings.fetch_links else None
            with closing(SearchCache(database, settings.data_dir / INDEX_FOLDER)) as search:
                yield Context(settings, database, search, Labellers(), http, access, fetcher)


def create_worker(context: Context, verifier: Verifier | None = None, *, verify_only: bool = False) -> Worker:
    """A worker takes only the kinds of job that it has the means for."""
    able = {} if verify_only else handlers.local_handlers(context)
    if context.access and not verify_only:
        able |= handlers.github_handlers(context)
    if verifier:
        able |= handlers.verification_handlers(context, verifier) | handlers.bisect_handlers(context, verifier)
    able |= handlers.recheck_handlers(context, verifier)
    return Worker(context.database, able, context.settings.lease_seconds, verifier)


def find_verifier(settings: ServerSettings, *, verify_only: bool = False) -> Verifier | None:
    if not (settings.verify or verify_only):
        return None
    explorer = Explorer(settings.explorer_url, open_http) if settings.explorer_url else None
    try:
        verifier = open_verifier(settings.toolchains, explorer=explorer)
    except UserError as error:
        if verify_only and not explorer:
            raise
        log.warning("reproducers will not be run on this machine", cause=str(error))
        return Verifier(Sandbox(), (), explorer) if explorer else None
    verifier.installed.is_keyless = lambda: verify_only and not _can_reach_github(settings)
    return verifier


def stop_on_signals() -> asyncio.Event:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop


@asynccontextmanager
async def working(context: Context, stop: asyncio.Event, *, verify_only: bool = False) -> AsyncIterator[Worker]:
    """Run a worker and its chores. Leaving waits until `stop` is set and running jobs have drained."""
    database = context.database
    verifier = await asyncio.to_thread(find_verifier, context.settings, verify_only=verify_only)
    chores: list[Chore] = []
    if verifier:
        await _announce(database, verifier)
        chores.append((runs.ANNOUNCE_SECONDS, partial(_announce, database, verifier)))
        chores += _source_chores(context, verifier)
    if not verify_only:
        recurring = [tasks.background(kind) for kind in (JobKind.REREAD, *([JobKind.CATCH_UP] if context.app else []))]
        chores += [
            (context.settings.catch_up_seconds, partial(database.write, jobs.add, *recurring)),
            (HOUSEKEEPING_SECONDS, partial(database.write_rows, jobs.prune)),
            (HOUSEKEEPING_SECONDS, partial(database.write, ask_for_rechecks)),  # For imports and edits.
            *_search_chores(context),
        ]
    worker = create_worker(context, verifier, verify_only=verify_only)
    running = asyncio.create_task(worker.run(stop))
    running.add_done_callback(lambda _: stop.set())  # A server must not go on accepting work that nobody does.
    try:
        with repeating(*chores):
            yield worker
    finally:
        stop.set()
        await running


async def _announce(database: Database, verifier: Verifier) -> None:
    if await runs.announce_builds(database, verifier):
        await database.write(ask_for_rechecks)


def _can_reach_github(settings: ServerSettings) -> bool:
    """The one-click set-up may save the App's key at any time."""
    return bool(settings.has_app or settings.github_token) or os.access(settings.data_dir / CREDENTIALS_FILE, os.R_OK)


def _source_chores(context: Context, verifier: Verifier) -> list[Chore]:
    names = list(context.settings.sources)
    announce: Chore = (runs.ANNOUNCE_SECONDS, partial(context.database.write, bisections.announce, names))
    builds = (
        (nightly.CHECK_SECONDS, partial(nightly.keep_nightly, context.settings, verifier, each)) for each in names
    )
    return [announce, *builds] if names else []


def _search_chores(context: Context) -> list[Chore]:
    refresh = partial(asyncio.to_thread, context.search.refresh)
    return [(SEARCH_REFRESH_SECONDS, refresh), (SEARCH_REFRESH_SECONDS, context.search.purge)]


def bind(settings: ServerSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, dualstack_ipv6=settings.host == "::")
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot listen on {settings.host}:{settings.port}: {error}. Set HOST and PORT.") from error


def address_of(listener: socket.socket, settings: ServerSettings) -> str:
    """The address to show to the operator."""
    host, port = listener.getsockname()[:2]
    return settings.public_url or f"http://{f'[{host}]' if ':' in host else host}:{port}"


@asynccontextmanager
async def listening(server: web.Application, listener: socket.socket) -> AsyncIterator[None]:
    """Serve until the block ends. The socket stays open, so that connections wait for the next server."""
    runner = web.AppRunner(server, access_log=None, shutdown_timeout=10)
    await runner.setup()
    try:
        await web.SockSite(runner, listener.dup(), backlog=BACKLOG).start()
        yield
    finally:
        await runner.cleanup()


async def serve(settings: ServerSettings, announce: Callable[[str], None], *, with_worker: bool = True) -> None:
    async def run(settings: ServerSettings, stop: asyncio.Event, become: Become) -> None:
        async with open_context(settings) as context, AsyncExitStack() as stack:
            worker = await stack.enter_async_context(working(context, stop)) if with_worker else None
            if worker is None:  # The dashboard searches too.
                stack.enter_context(repeating(*_search_chores(context)))
            server = create_server(context, worker.wake if worker else lambda: None)
            address = address_of(listener, settings)
            setup = None if settings.has_app else Setup(context, address, become)
            server.add_routes(setup.routes() if setup else ())
            await stack.enter_async_context(listening(server, listener))
            announce(f"Listening on {address}")
            if setup:
                announce(setup.invitation)
            await stop.wait()

    with bind(settings) as listener:
        await _run_through_setup(settings, run)


async def work(settings: ServerSettings, *, verify_only: bool = False) -> None:
    async def run(settings: ServerSettings, stop: asyncio.Event, *_: Become) -> None:
        async with open_context(settings) as context, working(context, stop, verify_only=verify_only):
            log.info("working", github=context.access is not None and not verify_only)
            await stop.wait()

    await (run(settings, stop_on_signals()) if verify_only else _run_through_setup(settings, run))


async def _run_through_setup(settings: ServerSettings, run: Main) -> None:
    """Run until a signal. With no App, start afresh once one is registered, here or by a process on this disk."""
    stop, interrupt = stop_on_signals(), asyncio.Event()
    registered: list[ServerSettings] = []

    def become(new: ServerSettings) -> None:
        registered.append(new)
        interrupt.set()

    async def look_for_credentials() -> None:
        if (settings.data_dir / CREDENTIALS_FILE).exists() and (saved := load_settings()).has_app:
            become(saved)

    if settings.has_app:
        await run(settings, stop, become)
        return
    signalled = asyncio.create_task(stop.wait())
    signalled.add_done_callback(lambda _: interrupt.set())
    try:
        with repeating((CREDENTIALS_POLL_SECONDS, look_for_credentials)):
            await run(settings, interrupt, become)
    finally:
        signalled.cancel()
    if registered and not stop.is_set():
        await run(registered[0], stop, become)
