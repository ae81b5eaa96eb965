"""The two ways in which a profile's names are matched."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

import re2

V = TypeVar("V")

_BUCKET_LENGTH = 2


class Names(Generic[V]):
    """Finds a value by exact name, else by the longest `prefix*`. Of two with one name, the earlier wins."""

    def __init__(self, entries: Iterable[tuple[str, V]], normalise: Callable[[str], str] = str) -> None:
        self._normalise = normalise
        self._exact: dict[str, V] = {}
        self._prefixes: dict[str, list[tuple[str, V]]] = {}
        for name, value in entries:
            key = normalise(name.removesuffix("*"))
            if name.endswith("*"):
                self._prefixes.setdefault(key[:_BUCKET_LENGTH], []).append((key, value))
            else:
                self._exact.setdefault(key, value)
        for bucket in self._prefixes.values():
            bucket.sort(key=lambda entry: -len(entry[0]))

    def get(self, name: str) -> V | None:
        key = self._normalise(name)
        if key in self._exact:
            return self._exact[key]
        for prefix, value in self._prefixes.get(key[:_BUCKET_LENGTH]) or self._prefixes.get(key[:1], []):
            if key.startswith(prefix):
                return value
        return None


class Phrases(Generic[V]):
    """Finds, in one pass and in any case, which of some phrases a text holds."""

    def __init__(self, entries: Iterable[tuple[str, V]]) -> None:
        self._entries = list(entries)
        options = re2.Options()
        options.literal, options.case_sensitive = True, False
        self._matcher = re2.Set.SearchSet(options)
        for phrase, _ in self._entries:
            self._matcher.Add(phrase)
        self._matcher.Compile()

    def find(self, text: str) -> list[tuple[str, V]]:
        return [self._entries[index] for index in sorted(self._matcher.Match(text) or ())]
