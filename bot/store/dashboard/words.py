"""Search for words and parts of words, so that `shapecast` finds `foldExtractFromShapeCast`."""

import re
from array import array
from collections.abc import Iterator

import numpy as np

from bot.store.dashboard.columns import Mask, marked

SHORTEST_PART = 3  # Anything shorter, and any number, must be a whole word.
MOST_TERMS = 12  # The longest are used.

_WORD = re.compile(r"\w+")


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


class WordIndex:
    def __init__(self) -> None:
        self._slots: dict[str, array[int]] = {}
        self._vocabulary = bytearray(b" ")  # Every word that has parts, each followed by a space.

    def add(self, slot: int, text: str) -> None:
        for word in _words(text):
            if slots := self._slots.get(word):
                slots.append(slot)
            else:
                self._slots[word] = array("i", [slot])
                if not word.isdigit():
                    self._vocabulary += f"{word} ".encode()

    def search(self, query: str, size: int) -> Mask:
        """The slots whose text holds every word of the query."""
        terms = sorted(_words(query), key=lambda term: (-len(term), term))[:MOST_TERMS]
        found = np.full(size, bool(terms))
        for term in terms:
            words = [term] if len(term) < SHORTEST_PART or term.isdigit() else self._containing(term.encode())
            slots = b"".join([self._slots.get(word, b"") for word in words])
            found &= marked(size, np.frombuffer(slots, np.intc))
        return found

    def _containing(self, part: bytes) -> Iterator[str]:
        vocabulary, end = self._vocabulary, 0
        while (hit := vocabulary.find(part, end)) >= 0:
            end = vocabulary.index(b" ", hit)
            yield vocabulary[vocabulary.rindex(b" ", 0, hit) + 1 : end].decode()
