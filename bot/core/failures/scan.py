"""Offering each line that holds an anchor to the family that declared it."""

from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

import re2

from bot.core.failures import shapes
from bot.core.failures.sighting import REACH, Line, Shape, Sighting
from bot.core.plugins import declared_in
from bot.core.text.document import Document

# In a flood of lines with one anchor, this many are read from each end.
_MOST_LINES = 500


class Seen(NamedTuple):
    """A sighting, and where it was."""

    line: Line
    sighting: Sighting


@cache
def known_shapes() -> tuple[Shape, ...]:
    return declared_in(shapes, "SHAPES")


@cache
def _anchors() -> tuple[list[tuple[str, Shape]], Any]:
    """Each anchor with its shape, and a matcher that tells in one pass which of them a text holds."""
    anchors = [(anchor, shape) for shape in known_shapes() for anchor in shape.anchors]
    matcher = re2.Set.SearchSet()
    for anchor, _ in anchors:
        matcher.Add(re2.escape(anchor))
    matcher.Compile()
    return anchors, matcher


def scan(document: Document) -> list[Seen]:
    """Every sighting, in the order of the text. Of several on one line, the most telling is kept."""
    anchors, matcher = _anchors()
    present = (anchors[index] for index in sorted(matcher.Match(document.text) or ()))
    found = [
        Seen(line, sighting)
        for anchor, shape in present
        for line in _lines_with(anchor, document)
        if (sighting := shape.read(line))
    ]
    found.sort(key=lambda seen: (seen.line.start, seen.sighting.is_envelope, seen.sighting.rank))
    return [next(on_line) for _, on_line in groupby(found, key=lambda seen: seen.line.start)]


def _lines_with(anchor: str, document: Document) -> Iterator[Line]:
    text = document.text
    positions = []
    position = text.find(anchor)
    while position >= 0:
        positions.append(position)
        position = text.find(anchor, text.index("\n", position))
    del positions[_MOST_LINES:-_MOST_LINES]
    for position in positions:
        earliest = max(position - REACH, 0)
        start = max(text.rfind("\n", earliest, position) + 1, earliest)
        end = text.find("\n", position, position + REACH)
        yield Line(text[start : end if end >= 0 else position + REACH], start, position - start, document)
