"""Aborts by the C++ runtime and the allocator: an uncaught exception, or a corrupt heap."""

from bot.core.failures.failure import Kind
from bot.core.failures.sighting import Line, Rank, Shape, Sighting, unquoted
from bot.core.text.patterns import Pattern

_THROWN = Pattern(r"throwing an instance of '(.+?)'|uncaught exception of type (.+)")
_WHAT = "what():"
_HEAP_ERRORS = (
    "free(): ",
    "malloc(): ",
    "realloc(): ",
    "munmap_chunk(): ",
    "double free or corruption",
    "corrupted double-linked list",
    "corrupted size vs. prev_size",
    "*** stack smashing detected",
)


def _read_exception(line: Line) -> Sighting | None:
    if not (thrown := _THROWN.search(line.onward)):
        return None
    what = unquoted(" ".join([line.onward, *line.below(1)]).partition(_WHAT)[2])
    message = unquoted(thrown[1] or thrown[2]) + (f": {what}" if what else "")
    return Sighting(Kind.EXCEPTION, Rank.FATAL_ERROR, message, is_anyones=True)


def _read_heap_error(line: Line) -> Sighting | None:
    if line.before.strip():
        return None
    return Sighting(Kind.SIGNAL, Rank.TRACE, unquoted(line.onward), is_anyones=True)


SHAPES = (
    Shape(("terminate called after", "uncaught exception of type"), _read_exception),
    Shape(_HEAP_ERRORS, _read_heap_error),
)
