"""An ETag cache, so that asking again for something unchanged costs no quota."""

import json
from collections.abc import Hashable
from contextlib import suppress
from typing import Any

from cachetools import LRUCache

PAGE_SIZE = 100
CACHE_BYTES = 32 * 2**20
ENTRY_OVERHEAD = 512  # Roughly the key, the tag and Python's own bookkeeping.

# gidgethub's entry: ETag, Last-Modified, the decoded body, and the next page's address.
CacheEntry = tuple[str | None, str | None, Any, str | None]


# By view and address: the ETag, the body as JSON, and the next page's address.
AnswerCache = LRUCache[tuple[Hashable, str], tuple[str, bytes, str | None]]


def answer_cache(max_bytes: int = CACHE_BYTES) -> AnswerCache:
    """One budget of bytes for all credentials, none of which can see another's answers."""
    return LRUCache(max_bytes, getsizeof=lambda answer: len(answer[1]) + ENTRY_OVERHEAD)


class CacheView:
    """One credential's part of the cache: as much of a mapping as gidgethub uses."""

    def __init__(self, answers: AnswerCache) -> None:
        self._answers = answers

    def __getitem__(self, url: str) -> CacheEntry:
        etag, body, next_page = self._answers[self, url]
        # Last-Modified is left out: it misses a second change within the same second.
        return etag, None, json.loads(body), next_page

    def __setitem__(self, url: str, entry: CacheEntry) -> None:
        etag, _, data, next_page = entry
        self._answers.pop((self, url), None)
        # A full last page keeps its ETag when another page appears after it, and a 304 would hide that one.
        is_full_last_page = isinstance(data, list) and len(data) >= PAGE_SIZE and next_page is None
        if etag is not None and not is_full_last_page:
            with suppress(ValueError):  # It is larger than the whole cache.
                self._answers[self, url] = etag, json.dumps(data).encode(), next_page
