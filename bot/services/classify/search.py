"""This process's search cache: fed from the database, and rebuilt when it is missing or damaged."""

import itertools
import threading
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import TypeVar

import structlog

from bot.core.duplicates import Entry
from bot.core.verdict import Match
from bot.index import Index, IndexBusy, IndexDamaged
from bot.services.classify.matching import find_matches
from bot.store import contents, counters
from bot.store.counters import Counter
from bot.store.database import Database

FEED_BATCH = 2_000

T = TypeVar("T")
log = structlog.get_logger()


class SearchCache:
    """Its methods block, and may be called from any thread."""

    def __init__(self, database: Database, folder: Path) -> None:
        self._database = database
        self._folder = folder
        self._index: Index | None = None
        self._lock = threading.Lock()

    def matches(self, query: Entry, rejected: Collection[int], upstreams: Mapping[int, str]) -> tuple[Match, ...]:
        return self._use(lambda index: find_matches(index, query, rejected=rejected, upstreams=upstreams))

    def refresh(self) -> None:
        self._use(lambda _: None)

    def close(self) -> None:
        with self._lock:
            if self._index:
                self._index.close()
            self._index = None

    def _use(self, work: Callable[[Index], T]) -> T:
        with self._lock:
            index = self._index = self._index or self._open()
            try:
                return work(self._feed(index))
            except IndexDamaged as damage:
                log.warning("rebuilding the search cache from the database", cause=str(damage))
                index.clear()
                return work(self._feed(index))

    def _open(self) -> Index:
        """Take the first folder that no other process on this machine holds."""
        with self._database.writing() as connection:
            folder = self._folder / f"{counters.identity(connection):x}"
        slots = itertools.count()
        while True:
            try:
                return Index(folder / str(next(slots)))
            except IndexBusy:
                continue

    def _feed(self, index: Index) -> Index:
        with self._database.reading() as connection:
            latest = counters.get(connection, Counter.REVISION)
            if index.revision > latest:  # The database was put back to an earlier copy.
                index.clear()
            while index.revision < latest:
                changes = contents.changes_after(connection, index.revision, FEED_BATCH)
                index.update(changes.entries, changes.removed_ids, changes.revision or latest)
        return index
