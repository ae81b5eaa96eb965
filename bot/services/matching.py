"""Find an issue's duplicates: the index retrieves candidates, and the core judges them."""

import sys
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from types import MappingProxyType

from bot.core.duplicates import Entry, best_matches, rank_candidates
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

    `rejected` holds the numbers, in the query's own repository, that people said are not the same bug.
    """
    matches = _search(index, query, query.repository_id, query.number, rejected)
    for repository_id, name in upstreams.items():
        if repository_id != query.repository_id:
            upstream = _search(index, query, repository_id, sys.maxsize, rejected=())
            matches += [replace(match, repository=name) for match in upstream]
    return best_matches(matches)


def _search(index: Index, query: Entry, repository_id: int, below: int, rejected: Collection[int]) -> list[Match]:
    candidates, rarity = index.candidates(query, repository_id, below)
    return rank_candidates(
        query,
        candidates,
        rarity,
        look_up=partial(index.find, repository_id),
        may_name=lambda number: number < below and number not in rejected,
    )
