"""`llvm_unreachable`: an optional message, then `UNREACHABLE executed at FILE:LINE!`."""

from itertools import takewhile

from bot.core.failures.failure import Kind
from bot.core.failures.sighting import Line, Rank, Shape, Sighting
from bot.core.text.patterns import Pattern

_ANCHOR = "UNREACHABLE executed"
_SITE = Pattern(r"^ at (?P<file>.+?):(?P<line>\d{1,7})")
# A command, a diagnostic, its source line or a dump of IR: none is the message.
_OTHER_OUTPUT = Pattern(
    r"^\s*(?:[$%>#^~|}\[]|\d+ +\||t\d+:|0x)|(?:warning|error|note): |generated\.$| --?[a-zA-Z][\w-]*[ =]|[:;{]$"
    r"|^WARNING: |force output with the"  # opt's, about printing bitcode.
)
# The first line of a message of two, and no dump of a value.
_SENTENCE = Pattern(r"^[A-Z][^:]*$")
_LONGEST_MESSAGE = 300


def _read(line: Line) -> Sighting | None:
    site = _SITE.match(line.onward.removeprefix(_ANCHOR))
    if not site and (line.before.strip() or not line.onward.startswith(f"{_ANCHOR}!")):
        return None
    sighting = Sighting(Kind.UNREACHABLE, Rank.ASSERTION, _ANCHOR).at(site)
    last, *earlier = [*(text.strip() for text in takewhile(_is_message, _lines_before(line))), ""]
    if not last:
        # With no message, only the line tells one `llvm_unreachable` in a file from another.
        return sighting._replace(identity=f"line{sighting.line}")
    if _SENTENCE.occurs_in(earlier[0]):
        return sighting._replace(message=f"{earlier[0]} {last}", identity=last)
    return sighting._replace(message=last, diagnostic=earlier[0] or None)


def _lines_before(line: Line) -> list[str]:
    """Nearest first. Outside a code block, less of what comes before is likely to be the tool's."""
    if glued := line.before.strip("`\"' "):
        return [glued] if line.block.is_code else []
    return line.above(2 if line.block.is_code else 1)


def _is_message(text: str) -> bool:
    return len(text) <= _LONGEST_MESSAGE and not _OTHER_OUTPUT.occurs_in(text)


SHAPES = (Shape((_ANCHOR,), _read),)
