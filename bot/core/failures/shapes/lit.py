"""A failed lit test, and FileCheck's complaint."""

from bot.core.failures.failure import Kind
from bot.core.failures.sighting import Line, Rank, Shape, Sighting, unquoted
from bot.core.text.patterns import Pattern

_FAILED_TEST = Pattern(r"TEST '([^']+ :: [^']+)' FAILED|\bFAIL: ([\w.+-]+ :: \S+)")
_MISMATCH = Pattern(
    r"error: ((?:[\w-]+: )?(?:\w+ string (?:not )?found in input|is (?:not )?on the .* previous match))"
)


def failed_test(text: str) -> str | None:
    """The name of the first failed test in the text, as `SUITE :: PATH`."""
    found = _FAILED_TEST.search(text)
    return found and (found[1] or found[2])


def _read_test(line: Line) -> Sighting | None:
    test = failed_test(line.text)
    return Sighting(Kind.TEST_FAILURE, Rank.TEST, f"{test} failed", is_envelope=True) if test else None


def _read_mismatch(line: Line) -> Sighting | None:
    if not (found := _MISMATCH.search(line.text)):
        return None
    check = "".join(line.below(1)).strip()
    return Sighting(Kind.TEST_FAILURE, Rank.TEST, unquoted(found[1]), diagnostic=check or None)


SHAPES = (Shape(("' FAILED", "FAIL: "), _read_test), Shape(("found in input", "previous match"), _read_mismatch))
