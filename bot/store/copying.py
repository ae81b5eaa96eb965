"""Copying one database into another: a backup, a restore, or a move between SQLite and PostgreSQL."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection, Table, delete, func, insert, inspect, select

from bot.core.errors import UserError
from bot.store import counters, schema
from bot.store.counters import Counter
from bot.store.database import Database, sqlite_file
from bot.store.migrations import SchemaAge, format_of, upgrade

BATCH = 100  # Rows in memory at once. One may hold a whole thread.
VERSION_TABLE = "alembic_version"
UNCOPIABLE = {
    SchemaAge.BLANK: "holds no crash-triage data",
    SchemaAge.OLDER: "is in an earlier release's format. Run `crash-triage db migrate` on it first",
    SchemaAge.NEWER: "was written by a newer crash-triage. Copy it with that release",
}


def copy_database(source_url: str, target_url: str) -> dict[str, int]:
    """Copy all of the source as it was at one instant, or nothing. Returns the number of rows in each table."""
    with _snapshot(source_url) as source, _blank(target_url) as target:
        copied = {table.name: _copy_table(source, target, table) for table in schema.metadata.sorted_tables}
        # The copy's revisions will part from the source's, so no search cache may serve both.
        target.execute(delete(schema.counters).where(schema.counters.c.name == Counter.IDENTITY))
        counters.identity(target)
    return copied


@contextmanager
def _snapshot(url: str) -> Iterator[Connection]:
    if (file := sqlite_file(url)) and not file.is_file():
        raise UserError(f"There is no database at {file}.")
    with closing(Database(url)) as database, database.snapshot() as connection:
        if obstacle := UNCOPIABLE.get(format_of(connection)):
            raise UserError(f"The database at {database.url} {obstacle}.")
        yield connection


@contextmanager
def _blank(url: str) -> Iterator[Connection]:
    """One transaction, which also makes the tables."""
    with _staged(url) as staging_url, closing(Database(staging_url)) as database, database.writing() as connection:
        if _holds_anything(connection):
            raise UserError(f"The database at {database.url} is not empty. Copy into a new one.")
        upgrade(connection)
        yield connection


@contextmanager
def _staged(url: str) -> Iterator[str]:
    """A SQLite file is written under another name, and takes its own only when it is whole."""
    file = sqlite_file(url)
    if file is None:
        yield url
        return
    # SQLite would replay an earlier database's log into the new one.
    for taken in filter(os.path.lexists, (str(file), f"{file}-wal")):
        raise UserError(f"{taken} already exists. Move it away, or choose another name.")
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f".{file.name}-", dir=file.parent) as folder:
            staging = Path(folder, "copy.db")
            yield f"sqlite:///{staging}"
            if Path(f"{staging}-wal").exists():  # Closing moves the log into the file, and is silent if it cannot.
                raise UserError(f"Cannot finish {file}. Is its disk full?")
            file.hardlink_to(staging)  # Unlike a rename, this never replaces a file.
    except OSError as error:
        raise UserError(f"Cannot write {file}: {error.strerror}.") from error


def _holds_anything(connection: Connection) -> bool:
    """The empty tables that a platform's release step makes do not count."""
    ours = schema.metadata.tables
    names = set(inspect(connection).get_table_names()) - {VERSION_TABLE}
    has_rows = (connection.scalar(select(select(1).select_from(ours[name]).exists())) for name in names)
    return not names.issubset(ours) or any(has_rows)


def _copy_table(source: Connection, target: Connection, table: Table) -> int:
    copied = 0
    with source.execute(select(table), execution_options={"yield_per": BATCH}) as rows:
        for batch in rows.mappings().partitions(BATCH):
            target.execute(insert(table), [dict(row) for row in batch])
            copied += len(batch)
    key = table.autoincrement_column
    if copied and key is not None and target.dialect.name == "postgresql":
        target.execute(select(func.setval(func.pg_get_serial_sequence(table.name, key.name), func.max(key))))
    return copied
