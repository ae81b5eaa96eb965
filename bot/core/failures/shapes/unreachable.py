"""`llvm_unreachable`: an optional message, then `UNREACHABLE executed at FILE:LINE!`."""

from bot.core.failure import Kind
from bot.core.failures.sighting import Line, Rank, Shape, Sighting
from bot.core.patterns import Pattern

_ANCHOR = "UNREACHABLE executed"
_SITE = Pattern(r"^ at (.+?):(\d{1,7})")
# A command, a diagnostic, its source line or a dump of IR: none is the message.
_OTHER_OUTPUT = Pattern(
    r"^\s*(?:[$%>#^~|}\[]|\d+ +\||t\d+:|0x)|(?:warning|error|note): |generated\.$| --?[a-zA-Z][\w-]*[ =]|[:;{]$"
)
_LONGEST_MESSAGE = 300


def _read(line: Line) -> Sighting | None:
    site = _SITE.match(line.onward[len(_ANCHOR) :])
    starts_line = not line.before.strip()
    if not site and not (starts_line and line.onward.startswith(f"{_ANCHOR}!")):
        return None
    above = line.above(2) if starts_line else [line.before.strip("`\"' ")] if line.block.is_code else []
    message, earlier = (*(text.strip() if _is_message(text) else None for text in above), None, None)[:2]
    return Sighting(
        Kind.UNREACHABLE,
        Rank.ASSERTION,
        message or _ANCHOR,
        file=site and site[1],
        line=site and int(site[2]),
        diagnostic=earlier if message and line.block.is_code else None,
        # With no message, only the line tells one `llvm_unreachable` in a file from another.
        identity=None if message or not site else f"line{site[2]}",
    )


def _is_message(text: str) -> bool:
    return len(text) <= _LONGEST_MESSAGE and not _OTHER_OUTPUT.occurs_in(text)


SHAPES = (Shape((_ANCHOR,), _read),)
