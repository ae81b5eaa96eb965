"""This process's search cache: fed from the database, and rebuilt if it is missing, damaged or holds erased words."""

import asyncio
import itertools
import os
import threading
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

import structlog

from bot.core.duplicates import Entry
from bot.core.verdict import Match
from bot.index import Index, IndexBusy, IndexDamaged
from bot.index.folder import delete_spares, make_spare
from bot.services.classify.child import run_in_child
from bot.services.classify.matching import find_matches
from bot.store import contents, counters
from bot.store.counters import Counter
from bot.store.database import Database

FEED_BATCH = 2_000
REST_FACTOR = 4  # After a purge, times as long as it took. So purging takes at most a fifth of one core.
NICENESS = 10

T = TypeVar("T")
log = structlog.get_logger()


class SearchCache:
    """Its plain methods block, and may be called from any thread."""

    def __init__(self, database: Database, folder: Path) -> None:
        self._database = database
        self._folder = folder
        self._slot = folder  # This process's own, once the index is open.
        self._index: Index | None = None
        self._rests_until = 0.0
        self._lock = threading.Lock()

    def matches(self, query: Entry, rejected: Collection[int], upstreams: Mapping[int, str]) -> tuple[Match, ...]:
        return self._use(lambda index: find_matches(index, query, rejected=rejected, upstreams=upstreams))

    def refresh(self) -> None:
        self._use(lambda _: None)

    async def purge(self) -> None:
        """Refresh, and take erased words off the disk. tantivy keeps them until a merge, which may never come."""
        is_stale = await asyncio.to_thread(self._sweep)
        if not is_stale or time.monotonic() < self._rests_until:
            return
        started, url = time.monotonic(), self._database.url.render_as_string(hide_password=False)
        try:
            spare = make_spare(self._slot)
            await run_in_child("Rebuilding the search cache", _build, url, spare)
            await asyncio.to_thread(self._adopt, spare)
        finally:
            await asyncio.to_thread(delete_spares, self._slot)
            self._rests_until = time.monotonic() + REST_FACTOR * (time.monotonic() - started)

    def close(self) -> None:
        with self._lock:
            if self._index:
                self._index.close()
            self._index = None

    def _use(self, work: Callable[[Index], T]) -> T:
        with self._lock:
            index = self._index = self._index or self._open()
            try:
                return work(_feed(self._database, index))
            except IndexDamaged as damage:
                log.warning("rebuilding the search cache from the database", cause=str(damage))
                index.clear()
                return work(_feed(self._database, index))

    def _open(self) -> Index:
        """Take the first folder that no other process on this machine holds."""
        with self._database.writing() as connection:
            folder = self._folder / f"{counters.identity(connection):x}"
        slots = itertools.count()
        while True:
            with suppress(IndexBusy):
                self._slot = folder / str(next(slots))
                return Index(self._slot)

    def _sweep(self) -> bool:
        """Empty the stale folders that no process holds, and say whether this process's own is stale."""
        edition = self._use(lambda index: index.edition)
        with self._database.reading() as connection:
            erasures = counters.get(connection, Counter.ERASURES)
        for slot in self._folder.glob("*/*/"):
            with suppress(IndexBusy), closing(Index(slot)) as abandoned:
                if slot.parent != self._slot.parent or abandoned.edition != erasures:
                    abandoned.clear()
        return edition != erasures

    def _adopt(self, spare: Path) -> None:
        with self._lock:
            if self._index:
                self._index.adopt(spare)


def _build(database_url: str, folder: Path) -> None:
    os.nice(NICENESS)
    with closing(Database(database_url)) as database, closing(Index(folder)) as index:
        _feed(database, index)
        _feed(database, index)  # What changed meanwhile, which searches would otherwise wait for.


def _feed(database: Database, index: Index) -> Index:
    with database.reading() as connection:
        latest = counters.get(connection, Counter.REVISION)
        # It is ahead if the database was put back to an earlier copy.
        if index.edition is None or index.revision > latest:
            index.clear(edition=counters.get(connection, Counter.ERASURES))
        while index.revision < latest:
            changes = contents.changes_after(connection, index.revision, FEED_BATCH)
            index.update(changes.entries, changes.removed_ids, changes.revision or latest)
    return index
