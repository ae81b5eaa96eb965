"""Connections and transactions, alike on SQLite and PostgreSQL."""

import asyncio
import contextvars
import fcntl
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, exc, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite

from bot.core.errors import UserError

P = ParamSpec("P")
C = TypeVar("C")
T = TypeVar("T")
Query = Callable[Concatenate[Connection, P], T]

WRITER_LOCK = 0x7472_6961  # The key of PostgreSQL's advisory lock. Any number serves, if every process uses it.
THREADS = 5  # The size of SQLAlchemy's connection pool.
SQLITE_BUSY_SECONDS = 8  # Inside the ten that GitHub waits for a webhook's answer.
CHECKPOINT_WAIT_MILLISECONDS = 20  # For readers to finish. The webhook waits meanwhile.
SQLITE_PRAGMAS = ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON")
# With its defaults, which suit spinning disks, the planner passes over the dashboard's covering indexes.
POSTGRESQL_SNAPSHOT = """
    SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY;
    SET LOCAL random_page_cost = 1.1; SET LOCAL work_mem = '32MB'
"""


class StoreUnavailableError(UserError):
    """The database cannot be reached or written. Nothing was changed, and a later try may work."""


class Database:
    """Each instance has a thread pool and a connection pool of its own."""

    def __init__(self, url: str, threads: int = THREADS) -> None:
        self.url = _parse_url(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self._engine = _sqlite_engine(self.url) if self.is_sqlite else _postgresql_engine(self.url)
        self._queue_lock = threading.Lock()
        # Not asyncio's default executor: slow work fills it, and leases and /healthz would wait for it.
        self._threads = ThreadPoolExecutor(threads)
        self._urgent_thread = ThreadPoolExecutor(1)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                yield connection
        except exc.DBAPIError as error:
            # SQLite reports a damaged file with the plain base class.
            if isinstance(error, exc.OperationalError | exc.InterfaceError) or type(error) is exc.DatabaseError:
                raise StoreUnavailableError(f"The database at {self.url} failed: {error.orig}") from error
            raise

    @contextmanager
    def writing(self, *, exclusive: bool = True, urgent: bool = False) -> Iterator[Connection]:
        """A transaction under the write lock, so that what it reads stays true, and revisions commit in order."""
        with self._sqlite_lock(urgent) if self.is_sqlite else nullcontext(), self.reading() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            elif exclusive:
                connection.execute(select(func.pg_advisory_xact_lock(WRITER_LOCK)))
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """A view that later commits do not change, and that holds up no writer."""
        with self.reading() as connection:
            connection.exec_driver_sql("BEGIN" if self.is_sqlite else POSTGRESQL_SNAPSHOT)
            yield connection

    async def run(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Do any blocking work in this instance's thread pool."""
        return await _in_thread(nullcontext(), lambda _: work(*args, **kwargs), self._threads)

    async def read(self, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await _in_thread(self.reading(), lambda connection: query(connection, *args, **kwargs), self._threads)

    async def write(self, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await _in_thread(self.writing(), lambda connection: query(connection, *args, **kwargs), self._threads)

    async def write_rows(self, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Write without PostgreSQL's advisory lock. For the queue and pacing, which take row locks."""
        transaction = self.writing(exclusive=False)
        return await _in_thread(transaction, lambda connection: query(connection, *args, **kwargs), self._threads)

    async def write_first(self, work: Callable[[Connection], T]) -> T:
        """As `write_rows`, but on a reserved thread. For the webhook, which GitHub is waiting on."""
        return await _in_thread(self.writing(exclusive=False, urgent=True), work, self._urgent_thread)

    @contextmanager
    def _sqlite_lock(self, urgent: bool) -> Iterator[None]:
        """A file lock, since SQLite polls its own at ever longer intervals, and a busy worker would starve the webhook.

        Writers that are not urgent first queue on a thread lock, so an urgent one waits behind few of them.
        """
        queue = nullcontext() if urgent else self._queue_lock
        with queue, open(f"{self.url.database}-lock", "rb", buffering=0, opener=_open_lock) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def empty_log(self) -> None:
        """SQLite's write-ahead log keeps erased text until it is overwritten. If a reader needs it, try again later."""
        log = Path(f"{self.url.database}-wal")
        if not (self.is_sqlite and log.exists() and log.stat().st_size):
            return
        with self._sqlite_lock(urgent=False), self.reading() as connection:
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {CHECKPOINT_WAIT_MILLISECONDS}")
            try:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").close()
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout = {SQLITE_BUSY_SECONDS * 1000}")

    def close(self) -> None:
        self._threads.shutdown()
        self._urgent_thread.shutdown()
        self._engine.dispose()


def sqlite_file(url: str) -> Path | None:
    """Where a SQLite URL points. Unlike opening the database, this creates nothing."""
    parsed = _parse_url(url)
    return Path(str(parsed.database)) if parsed.get_backend_name() == "sqlite" else None


def now() -> datetime:
    return datetime.now(UTC)


def upsert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that takes an ON CONFLICT clause."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def put(connection: Connection, table: Table, rows: list[dict[str, Any]]) -> None:
    """Insert rows, or overwrite the given columns where the primary key is taken."""
    if rows:
        statement = upsert(connection, table)
        changes = {name: statement.excluded[name] for name in rows[0]}
        connection.execute(statement.on_conflict_do_update(index_elements=table.primary_key, set_=changes), rows)


async def _in_thread(transaction: AbstractContextManager[C], work: Callable[[C], T], threads: Executor) -> T:
    def run() -> T:
        with transaction as connection:
            return work(connection)

    return await asyncio.get_running_loop().run_in_executor(threads, contextvars.copy_context().run, run)


def _parse_url(text: str) -> URL:
    try:
        url = make_url(text)
    except (exc.ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
        return url
    raise UserError("A database URL is sqlite:///PATH or postgresql://USER:PASSWORD@HOST/NAME.")


def _open_lock(path: str, flags: int) -> int:
    try:
        return os.open(path, flags | os.O_CREAT, 0o600)
    except OSError as error:
        raise StoreUnavailableError(f"Cannot open {path}: {error.strerror}.") from error


def _postgresql_engine(url: URL) -> Engine:
    return create_engine(url, pool_pre_ping=True, hide_parameters=True, connect_args={"connect_timeout": 5})


def _sqlite_engine(url: URL) -> Engine:
    path = Path(str(url.database))
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)
    except OSError as error:
        raise StoreUnavailableError(f"Cannot create the database {path}: {error.strerror}.") from error
    engine = create_engine(url, hide_parameters=True, connect_args={"timeout": SQLITE_BUSY_SECONDS})

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.isolation_level = None  # `writing` begins transactions; the driver would begin them too late.
        for pragma in SQLITE_PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    return engine
