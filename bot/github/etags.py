"""Remembered answers, so that asking again for something unchanged costs no quota."""

import json
from collections.abc import Hashable
from typing import Any, NamedTuple

from cachetools import LRUCache

PAGE_SIZE = 100
CACHE_BYTES = 32 * 2**20
ENTRY_OVERHEAD = 512  # Roughly the key, the tag and Python's own bookkeeping.

# gidgethub's entry: ETag, Last-Modified, the decoded body, and the next page's address.
CacheEntry = tuple[str | None, str | None, Any, str | None]


class _CachedAnswer(NamedTuple):
    etag: str
    body: bytes
    next_page: str | None

    def size(self) -> int:
        return len(self.body) + ENTRY_OVERHEAD


class AnswerCache:
    """One budget of bytes for all credentials, none of which can see another's answers."""

    def __init__(self, max_bytes: int = CACHE_BYTES) -> None:
        self._answers: LRUCache[tuple[Hashable, str], _CachedAnswer] = LRUCache(max_bytes, getsizeof=_CachedAnswer.size)

    def view(self) -> "CacheView":
        return CacheView(self._answers)


class CacheView:
    """One credential's part of the cache: as much of a mapping as gidgethub uses."""

    def __init__(self, answers: LRUCache[tuple[Hashable, str], _CachedAnswer]) -> None:
        self._answers = answers

    def __getitem__(self, url: str) -> CacheEntry:
        answer = self._answers[self, url]
        # Last-Modified is left out: it misses a second change within the same second.
        return answer.etag, None, json.loads(answer.body), answer.next_page

    def __setitem__(self, url: str, entry: CacheEntry) -> None:
        etag, _, data, next_page = entry
        self._answers.pop((self, url), None)
        # A full last page keeps its ETag when another page appears after it, and a 304 would hide that one.
        is_full_last_page = isinstance(data, list) and len(data) >= PAGE_SIZE and next_page is None
        if etag is None or is_full_last_page:
            return
        answer = _CachedAnswer(etag, json.dumps(data).encode(), next_page)
        if answer.size() <= self._answers.maxsize:
            self._answers[self, url] = answer
