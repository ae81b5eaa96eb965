"""Find an issue's duplicates: the index retrieves candidates, and the core ranks them."""

import sys
from collections.abc import Collection, Mapping
from functools import partial
from types import MappingProxyType

from bot.core.duplicates import Entry, SearchScope, best_matches, rank_candidates
from bot.core.verdict import Match
from bot.index import Index


def find_matches(
    index: Index,
    query: Entry,
    *,
    rejected: Collection[int] = (),
    upstreams: Mapping[int, str] = MappingProxyType({}),
) -> tuple[Match, ...]:
    """The best ten among the earlier issues of the query's repository and all issues of `upstreams` (id to name).

    `rejected` holds the numbers that people said are not the same bug. Upstreams share it: numbers rarely clash.
    """
    searched: list[tuple[int, int, str | None]] = [(query.repository_id, query.number, None)]
    searched += ((id_, sys.maxsize, name) for id_, name in upstreams.items() if id_ != query.repository_id)
    matches: list[Match] = []
    for repository_id, below, name in searched:
        candidates, rarity = index.candidates(query, repository_id, below)
        scope = SearchScope(rarity, partial(index.find, repository_id), below, rejected, name=name)
        matches += rank_candidates(query, candidates, scope)
    return best_matches(matches)
