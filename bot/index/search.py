"""Candidate search over the committed entries and the recent ones together."""

import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from bot.core.duplicates import Entry, Rarity, choose_search_terms
from bot.core.errors import UserError
from bot.index.folder import IndexFolder
from bot.index.segments import Hit, Segments, place
from bot.index.tail import UncommittedEntries

TAIL_ENTRIES = 256  # Changes held in memory before a commit.
CANDIDATES = 100
SIGNATURE_CANDIDATES = 20
# More hits are fetched than kept, so that ties are settled by number and not by tantivy's order of segments.
TIE_MARGIN = 2


class IndexDamaged(UserError):  # noqa: N818
    """The files cannot be used. Call `Index.clear`, then feed it again."""


class Index:
    """Entries of any number of repositories, safe to share between threads. A folder serves one process at a time.

    Every method but `clear`, `adopt` and `close` may raise `IndexDamaged`.
    """

    def __init__(self, path: Path | None) -> None:
        self._folder = IndexFolder(path) if path else None
        self._lock = threading.Lock()
        self._segments: Segments | None = None  # Opened on first use, so that a damaged index can be cleared.
        self._recent = UncommittedEntries()
        self._replaced = UncommittedEntries()  # Committed entries that were since changed or removed.
        self._revision: int | None = None  # Set while there is something to commit.

    @property
    def revision(self) -> int:
        """What `update` was last given, or 0. After a kill it is an earlier one, which the entries match."""
        with self._open() as segments:
            return segments.revision if self._revision is None else self._revision

    @property
    def edition(self) -> int | None:
        return self._folder.edition if self._folder else None

    def update(self, entries: Iterable[Entry], removed_ids: Iterable[int], revision: int) -> None:
        """Add or replace `entries`, then forget `removed_ids`. Idempotent."""
        changes: dict[int, Entry | None] = {entry.id: entry for entry in entries} | dict.fromkeys(removed_ids)
        with self._open() as segments:
            self._revision = revision
            if len(self._recent.entries) + len(self._replaced.entries) + len(changes) >= TAIL_ENTRIES:
                self._commit(segments, changes)
                return
            for id_, entry in changes.items():
                if id_ not in self._replaced.entries and (committed := segments.get(id_)):
                    self._replaced.add(committed)
                self._recent.discard(id_)
                if entry:
                    self._recent.add(entry)

    def find(self, repository_id: int, number: int) -> Entry | None:
        with self._open() as segments:
            recent = (entry for entry in self._recent.of_repository(repository_id) if entry.number == number)
            return next(recent, None) or self._unless_replaced(segments.get(place(repository_id, number)))

    def candidates(self, query: Entry, repository_id: int, below: int) -> tuple[list[Entry], Rarity]:
        """The repository's issues numbered under `below` that are most like `query`, and how rare its terms are."""
        with self._open() as segments:
            rarity = self._rarity(segments, query, repository_id)
            weights = choose_search_terms(query.fingerprint, rarity)
            hits = self._search(segments, repository_id, weights, below, CANDIDATES)
            if crash := query.fingerprint.crash:
                hits += self._search(segments, repository_id, {crash.signature: 1}, below, SIGNATURE_CANDIDATES)
            addresses = {hit.id: hit.address for hit in hits}
            return [
                self._recent.entries[id_] if address is None else segments.load(id_, address)
                for id_, address in addresses.items()
            ], rarity

    def clear(self, edition: int | None = None) -> None:
        """Forget everything, damaged or not."""
        with self._lock:
            self._drop_tail()
            self._close_segments()
            if self._folder:
                self._folder.clear(edition)

    def adopt(self, spare: Path) -> None:
        """Take the entries, revision and edition of the closed index in `spare`, and leave the old files there."""
        with self._lock:
            self._drop_tail()
            self._close_segments()
            if self._folder:
                self._folder.swap_with(spare)

    def close(self) -> None:
        """Commit what is recent, and release the folder."""
        if self._revision is not None:
            with suppress(IndexDamaged), self._open() as segments:
                self._commit(segments, {})
        with self._lock:
            self._close_segments()
            if self._folder:
                self._folder.close()

    def _rarity(self, segments: Segments, query: Entry, repository_id: int) -> Rarity:
        issues, counts = segments.count(repository_id, query.fingerprint.terms())
        issues += len(self._recent.of_repository(repository_id)) - len(self._replaced.of_repository(repository_id))
        # The query's own entry is left out, so that its verdict is the same before and after it is stored.
        own = self._recent.entries.get(query.id) or self._unless_replaced(segments.get(query.id))
        own_terms: set[str] = set()
        if own and own.repository_id == repository_id:
            issues, own_terms = issues - 1, own.fingerprint.terms()
        for term, count in counts.items():
            change = self._recent.count(repository_id, term) - self._replaced.count(repository_id, term)
            counts[term] = max(count + change - (term in own_terms), 0)
        return Rarity(issues, counts)

    def _search(
        self, segments: Segments, repository_id: int, weights: Mapping[str, int], below: int, limit: int
    ) -> list[Hit]:
        hidden = self._replaced.entries.keys()
        hits = segments.search(repository_id, weights, below=below, hidden=hidden, limit=limit * TIE_MARGIN)
        for id_, score in self._recent.score(repository_id, weights).items():
            if (number := self._recent.entries[id_].number) < below:
                hits.append(Hit(score, number, id_))
        return sorted(hits, key=lambda hit: (hit.score, hit.number), reverse=True)[:limit]

    def _unless_replaced(self, committed: Entry | None) -> Entry | None:
        return None if committed is None or committed.id in self._replaced.entries else committed

    def _commit(self, segments: Segments, changes: Mapping[int, Entry | None]) -> None:
        latest = {**dict.fromkeys(self._replaced.entries), **self._recent.entries, **changes}
        segments.commit(filter(None, latest.values()), latest.keys(), self._revision or 0)
        self._drop_tail()

    def _drop_tail(self) -> None:
        self._recent, self._replaced, self._revision = UncommittedEntries(), UncommittedEntries(), None

    def _close_segments(self) -> None:
        segments, self._segments = self._segments, None
        if segments:
            with suppress(IndexDamaged), self._naming_damage():
                segments.close()

    @contextmanager
    def _open(self) -> Iterator[Segments]:
        with self._lock, self._naming_damage():
            if self._segments is None:
                self._segments = Segments(self._folder.segments if self._folder else None)
            yield self._segments

    @contextmanager
    def _naming_damage(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            # A panic in tantivy arrives as a class that cannot be imported and is not an `Exception`.
            if isinstance(error, ValueError | OSError) or type(error).__name__ == "PanicException":
                where = self._folder.segments if self._folder else "memory"
                raise IndexDamaged(f"The search index in {where} is damaged: {error}") from error
            raise
