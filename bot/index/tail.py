"""The changes that tantivy has not been given yet. A commit takes many milliseconds, so they go in batches."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from bot.core.duplicates import Entry


class UncommittedEntries:
    """A few entries in memory, with their postings."""

    def __init__(self) -> None:
        self.entries: dict[int, Entry] = {}
        self._postings: defaultdict[int, defaultdict[str, set[int]]] = defaultdict(lambda: defaultdict(set))

    def add(self, entry: Entry) -> None:
        self.entries[entry.id] = entry
        postings = self._postings[entry.repository_id]
        for term in entry.fingerprint.terms():
            postings[term].add(entry.id)

    def discard(self, id_: int) -> None:
        if entry := self.entries.pop(id_, None):
            postings = self._postings[entry.repository_id]
            for term in entry.fingerprint.terms():
                postings[term].discard(id_)

    def of_repository(self, repository_id: int) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.repository_id == repository_id]

    def count(self, repository_id: int, term: str) -> int:
        return len(self._postings[repository_id].get(term, ()))

    def score(self, repository_id: int, weights: Mapping[str, int]) -> Counter[int]:
        """The total weight of the terms that each entry holds, by id."""
        postings = self._postings[repository_id]
        scores: Counter[int] = Counter()
        for term, weight in weights.items():
            for id_ in postings.get(term, ()):
                scores[id_] += weight
        return scores
