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
    candidates, rarity = index.candidates(query, query.repository_id, below=query.number)
    own = SearchScope(rarity, partial(index.find, query.repository_id), query.number, rejected)
    matches = rank_candidates(query, candidates, own)
    for repository_id, name in upstreams.items():
        if repository_id != query.repository_id:
            candidates, rarity = index.candidates(query, repository_id, below=sys.maxsize)
            upstream = SearchScope(rarity, partial(index.find, repository_id), sys.maxsize, rejected, name=name)
            matches += rank_candidates(query, candidates, upstream)
    return best_matches(matches)
