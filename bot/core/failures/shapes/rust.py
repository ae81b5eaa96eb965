"""rustc's internal compiler errors and panics, in each form that they have had since 2011."""

from bot.core.failure import Kind
from bot.core.failures.sighting import Line, Rank, Shape, Sighting, unquoted
from bot.core.patterns import Pattern

_ICE = "internal compiler error"
_PLACE = r"(?P<file>\S+\.r[sc]):(?P<line>\d{1,7})(?::\d+)?"
_ICE_PLACE = Pattern(rf"^{_PLACE}: ")
_QUOTED_PANIC = Pattern(rf"^(?:panicked at|failed at|upcall fail) '(?P<message>(?s:.*?))',\s+{_PLACE}")
_UNPLACED_PANIC = Pattern(r"^(?:panicked at|failed at|upcall fail) '(.+?)(?:'[`.,]*)?$")
_PANIC = Pattern(rf"^panicked at {_PLACE}:")
_THREAD = Pattern(r"(?:thread|task) (?:'([^']*)'(?: \(\d+\))?|<\w+>) $|(?:rust: )?task $|rust: $|rt: .*$")
# What the driver says of any panic, and what `bug!` and a dying task panic with.
_EMPTY_WORDS = Pattern(
    r"^(?:unexpected (?:panic|failure)|Box<(?:dyn )?Any>|~Any|explicit (?:failure|panic)|killed|Box$|unprintable span)"
)
_COMPARED_VALUES = Pattern(r" \(left: .*")
_USER_NAMES = Pattern(r"`[^`]*`|[({\[].*")
_MOST_MESSAGE_LINES = 6


def _read_ice(line: Line) -> Sighting | None:
    rest = line.onward.removeprefix(_ICE)
    is_printed = line.before.endswith("error: ") or (rest.startswith(": ") and not line.before.endswith(": "))
    message = unquoted(rest.lstrip(": "))
    if not is_printed or not message:
        return None
    place = _ICE_PLACE.match(message)
    message = message[place.end() :] if place else message
    return Sighting(
        Kind.FATAL_ERROR,
        Rank.ASSERTION,
        message,
        file=place and place["file"],
        line=place and int(place["line"]),
        tool="rustc",
        identity=_USER_NAMES.sub("", message) or None,
        is_envelope=_EMPTY_WORDS.occurs_in(message),
    )


def _read_panic(line: Line) -> Sighting | None:
    thread = _THREAD.search(line.before)
    if not thread and not line.onward.startswith("panicked"):
        return None
    below = line.below(_MOST_MESSAGE_LINES)
    if place := _PANIC.match(line.onward):
        message = line.onward[place.end() :].strip() or "".join(below[:1])
    elif place := _QUOTED_PANIC.match("\n".join([line.onward, *below])):
        message = place["message"].partition("\n")[0]
    elif unplaced := _UNPLACED_PANIC.match(line.onward):
        message = unplaced[1]
    else:
        return None
    kind, message = _classify(message.strip())
    is_rustc = bool(thread and thread[1] == "rustc")
    return Sighting(
        kind,
        Rank.ASSERTION,
        message,
        file=place and place["file"],
        line=place and int(place["line"]),
        tool="rustc" if is_rustc else None,
        identity=_COMPARED_VALUES.sub("", message) if kind is Kind.ASSERTION else None,
        is_envelope=_EMPTY_WORDS.occurs_in(message),
        is_anyones=not is_rustc,
    )


def _classify(message: str) -> tuple[Kind, str]:
    if message.startswith(("assertion ", "Assertion ")):
        return Kind.ASSERTION, message.removeprefix("assertion failed: ")
    return Kind.UNREACHABLE if "entered unreachable code" in message else Kind.FATAL_ERROR, message


def _read_overflow(line: Line) -> Sighting | None:
    if not line.before.endswith("'rustc' "):
        return None
    return Sighting(Kind.SIGNAL, Rank.TRACE, "Stack overflow", tool="rustc")


SHAPES = (
    Shape((_ICE,), _read_ice),
    Shape(("panicked at ", "failed at '", "upcall fail '"), _read_panic),
    Shape(("has overflowed its stack",), _read_overflow),
)
