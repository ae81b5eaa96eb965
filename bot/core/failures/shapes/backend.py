"""Errors that LLVM's code generator prints as plain diagnostics, although no input should be able to cause them."""

from bot.core.failures.failure import Kind
from bot.core.failures.sighting import Line, Rank, Shape, Sighting

# Where the user's inline assembly needs too many registers, LLVM says so in other words.
_MESSAGES = (
    "ran out of registers during register allocation",
    "no registers from class available to allocate",
    "illegal VGPR to SGPR copy",
    "illegal SGPR to VGPR copy",
)


def _read(line: Line) -> Sighting | None:
    # A test that expects the error has it in a `CHECK` line.
    if "error: " not in line.before or line.before.lstrip().startswith((";", "#", "//")):
        return None
    # Older releases raise these as fatal errors, so both forms get one signature.
    return Sighting(Kind.FATAL_ERROR, Rank.FATAL_ERROR, next(filter(line.onward.startswith, _MESSAGES)))


SHAPES = (Shape(_MESSAGES, _read),)
