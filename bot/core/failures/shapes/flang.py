"""Flang's `CHECK`, `DIE` and `TODO`."""

from bot.core.failures.failure import Kind
from bot.core.failures.shapes import SITE, SOURCE_FILE
from bot.core.failures.sighting import Line, Rank, Shape, Sighting, unquoted
from bot.core.text.patterns import Pattern

_INTERNAL_ERROR = "fatal internal error: "
_NOT_IMPLEMENTED = "not yet implemented: "
_PLACE = Pattern(rf" at (?P<file>{SOURCE_FILE})\((?P<line>\d{{1,7}})\)")
_TODO_PLACE = Pattern(rf"{SITE}: $")


def _read_internal_error(line: Line) -> Sighting | None:
    text = unquoted(line.onward.removeprefix(_INTERNAL_ERROR))
    place = _PLACE.search(text)
    message = text[: place.start()] if place else text
    kind = Kind.CHECK_FAILED if message.startswith("CHECK(") else Kind.FATAL_ERROR
    return Sighting(kind, Rank.ASSERTION, message).at(place) if message else None


def _read_todo(line: Line) -> Sighting | None:
    place = _TODO_PLACE.search(line.before)
    if not place and "error: " not in line.before:
        return None
    return Sighting(Kind.FATAL_ERROR, Rank.FATAL_ERROR, unquoted(line.onward)).at(place)


SHAPES = (Shape((_INTERNAL_ERROR,), _read_internal_error), Shape((_NOT_IMPLEMENTED,), _read_todo))
