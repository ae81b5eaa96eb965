"""`Assertion failed: ...` from macOS, FreeBSD, MSVC and musl, and the assertions of libc++, Abseil and gdb."""

from bot.core.failures.failure import Kind
from bot.core.failures.frames.names import function_name
from bot.core.failures.sighting import Line, Rank, Shape, Sighting, unquoted
from bot.core.text.patterns import Pattern

_LINE = r"(?P<line>\d{1,7})"
_FORMS = (
    Pattern(rf"^\((?P<expression>.+)\), +function (?P<function>.+?), +file (?P<file>.+?), +line {_LINE}"),
    Pattern(rf"^(?P<expression>.+), +(?P<function>)file (?P<file>.+?), +line {_LINE}"),
    Pattern(rf"^(?P<expression>.+) \((?P<file>\S+): (?P<function>.+): {_LINE}\)"),
)
_DIALOG = Pattern(
    rf"File: (?P<file>.+?) Line: {_LINE}(?P<function>) Expression: (?P<expression>.+?)(?: For information|$)"
)
_ABSEIL = Pattern(rf"failed at (?P<file>\S+):{_LINE} in (?P<function>.+?[^:]): (?P<expression>.+)")
_LIBCXX = Pattern(
    rf"(?P<file>\S+):{_LINE}: (?P<function>)(?:libc\+\+ Hardening )?assertion (?P<expression>.+) failed: "
)
_GDB = Pattern(
    rf'assertion=[^"]*"(?P<expression>.+?)"(?:\.\.\.)?,\s+file=[^"]*"(?P<file>[^"]+)",\s+line=\D*{_LINE}(?P<function>)'
)
_CODE = Pattern(r"&&|[=!<>]=|\w\(|->")
_MOST_PIECES = 3
_DIALOG_LINES = 4


def _match(form: Pattern, text: str) -> Sighting | None:
    if not (found := form.search(text)):
        return None
    expression, function = found["expression"].strip(), function_name(found["function"])
    return Sighting(Kind.ASSERTION, Rank.ASSERTION, expression, function=function, is_anyones=True).at(found)


def _read(line: Line) -> Sighting | None:
    rest = line.onward.partition(":")[2].strip()
    for text in (rest, " ".join([rest, *map(str.strip, line.below(_MOST_PIECES))]).strip()):
        for form in _FORMS:
            if sighting := _match(form, text):
                return sighting
    if not _CODE.occurs_in(rest):
        return None
    expression = unquoted(rest).strip("`").partition(", function ")[0].rstrip(",")
    if expression.startswith("(") and expression.endswith('")'):
        expression = expression[1:-1]
    return Sighting(Kind.ASSERTION, Rank.ASSERTION, expression, is_anyones=True)


def _read_dialog(line: Line) -> Sighting | None:
    return _match(_DIALOG, " ".join(map(str.strip, line.below(_DIALOG_LINES))))


def _read_gdb_arguments(line: Line) -> Sighting | None:
    return _match(_GDB, " ".join([line.onward, *line.below(_MOST_PIECES)]).replace('\\"', '"'))


SHAPES = (
    Shape(("(assertion=",), _read_gdb_arguments),
    Shape(("Assertion failed:",), _read),
    Shape(("Assertion failed!",), _read_dialog),
    Shape(("assertion failed at ",), lambda line: _match(_ABSEIL, line.onward)),
    Shape((": assertion ", "libc++ Hardening assertion "), lambda line: _match(_LIBCXX, line.text)),
)
