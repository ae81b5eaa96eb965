"""rustc's internal compiler errors and panics, in each form that they have had since 2011."""

from bot.core.failures.failure import Kind
from bot.core.failures.frames.paths import source_path
from bot.core.failures.sighting import Line, Rank, Shape, Sighting, unquoted
from bot.core.text.patterns import Pattern

_ICE = "internal compiler error"
_PLACE = r"(?P<file>\S+\.r[sc]|<[\w -]+>):(?P<line>\d{1,7})(?::\d+)?"
_ICE_PLACE = Pattern(rf"^{_PLACE}: ")
_QUOTED_PANIC = Pattern(rf"^(?:panicked at|failed at|upcall fail) '(?P<message>(?s:.*?))',\s+{_PLACE}")
_UNPLACED_PANIC = Pattern(r"^(?:panicked at|failed at|upcall fail) '(.+?)(?:'[`.,]*|', \S*)?$")
_PANIC = Pattern(rf"^panicked at {_PLACE}:")
_THREAD = Pattern(r"(?:thread|task) (?:'([^']*)'(?: \(\d+\))?|<\w+>) $|(?:rust: )?task $|rust: $|rt: .*$")
# What the driver says of any panic, and what `bug!` panics with.
_EMPTY_WORDS = Pattern(r"^(?:unexpected (?:panic|failure)|Box(?:<(?:dyn )?Any>)?$|unprintable span)")
# Before 1.0, rustc failed its task to stop after an error, and other tasks died with it.
_ORDINARY_EXIT = Pattern(r"^(?:explicit failure|~Any) .*\b(?:diagnostic|driver|rustc|librustc/lib)\.r[sc]$|^killed ")
_COMPILER_SOURCE = Pattern(r"^(?:src|compiler)/(?:lib)?(?:rustc|rustdoc|syntax|comp/)")
_COMPARED_VALUES = Pattern(r" \(left: .*")
_USER_NAMES = Pattern(r"`[^`]*`|\w*(?:::\w+)* ?[({\[].*")
_DETAILS = Pattern(r"^(.{24,}?): .*")
_MOST_MESSAGE_LINES = 6
_MOST_TRACE_LINES = 20


def _read_ice(line: Line) -> Sighting | None:
    rest = line.onward.removeprefix(_ICE)
    is_printed = line.before.endswith("error: ") or (rest.startswith(": ") and line.is_title)
    message = unquoted(rest.lstrip(": "))
    if not is_printed or not message:
        return None
    place = _ICE_PLACE.match(message)
    message = message[place.end() :] if place else message
    return _crash(Kind.FATAL_ERROR, message).at(place)


def _crash(kind: Kind, message: str) -> Sighting:
    identity = _COMPARED_VALUES.sub("", message) if kind is Kind.ASSERTION else _without_users_code(message)
    is_envelope = _EMPTY_WORDS.occurs_in(message)
    return Sighting(kind, Rank.ASSERTION, message, tool="rustc", identity=identity, is_envelope=is_envelope)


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
    file = source_path(place["file"]) if place else ""
    if not _is_rustcs(line, thread and thread[1], file) or _ORDINARY_EXIT.occurs_in(f"{message} {file}"):
        return None
    return _crash(kind, message).at(place)


def _is_rustcs(line: Line, thread: str | None, file: str) -> bool:
    """Early versions of rustc did not name their thread."""
    if thread == "rustc" or _COMPILER_SOURCE.occurs_in(file):
        return True
    # The oldest runtime prints its whole trace before the driver speaks.
    if line.before.startswith("rust: ") and any("/librustc-" in frame for frame in line.below(_MOST_TRACE_LINES)):
        return True
    return any(_ICE in near for near in (*line.above(_MOST_MESSAGE_LINES), *line.below(_MOST_MESSAGE_LINES)))


def _without_users_code(message: str) -> str | None:
    """rustc goes on to dump the types and syntax that it failed on."""
    return _DETAILS.sub(r"\1", _USER_NAMES.sub("", message)) or None


def _classify(message: str) -> tuple[Kind, str]:
    if message.startswith("Assertion "):
        return Kind.ASSERTION, message.removeprefix("Assertion ").removesuffix(" failed")
    if message.startswith("assertion "):
        return Kind.ASSERTION, message.removeprefix("assertion failed: ")
    return Kind.UNREACHABLE if "entered unreachable code" in message else Kind.FATAL_ERROR, message


def _read_overflow(line: Line) -> Sighting | None:
    if not line.before.endswith("'rustc' ") and not _is_rustcs(line, None, ""):
        return None
    return Sighting(Kind.SIGNAL, Rank.TRACE, "Stack overflow", tool="rustc")


SHAPES = (
    Shape((_ICE,), _read_ice),
    Shape(("panicked at ", "failed at '", "upcall fail '"), _read_panic),
    Shape(("has overflowed its stack", "ran out of stack"), _read_overflow),
)
