"""MLIR's diagnostics: failed legalization, an op's verifier, a failed pipeline, and other errors about MLIR."""

from itertools import takewhile

from bot.core.failures.failure import Kind
from bot.core.failures.shapes import OP_NAME, SOURCE_FILE
from bot.core.failures.sighting import Line, Rank, Shape, Sighting, unquoted
from bot.core.text.patterns import Pattern

_QUOTE = "['`\"\u2018\u2019]"
_LEGALIZATION = Pattern(
    rf"^failed to legalize (?:operation ?{_QUOTE}?(?P<op>{OP_NAME}){_QUOTE}?"
    r"(?: that was explicitly marked illegal| marked as erased)?|unresolved (?:\w+ )?materialization.*)"
)
_WRAPPED_OP = Pattern(r'torch\.operator"?(?: "|\(.*?name = ")([\w.]+)"')
_LEADING_LOCATION = Pattern(r"^(?:loc\(.*?\)|\S+:\d+(?::\d+)?): (?:error: )?")
_OP_ERROR = Pattern(rf"^'({OP_NAME})' op ")
_CURRENT_OP = Pattern(rf'see current operation: (?:[^"]*= )?"?({OP_NAME})')
_VERIFIER_WORDS = Pattern(
    r"(?:operand|result|region) #\d|\b(?:requires?|expect(?:s|ed)|failed to verify|must|invalid|incompatible)\b"
)
_MLIR_LOCATION = Pattern(r"\.(?:mlir(?:bc)?|fir|ttg?ir|py):\d+:\d+: $|<unknown>:0: $|loc\(.*\): $")
_MLIR_WORDS = Pattern(
    r"\b(?:[dD]ialect|SSA value|custom op)\b|\b(?:tensor|memref|vector)<[\d?*\[]|does not dominate this use|^loc\("
    r"|[sS]hape inference|\b(?:un|not )ranked\b|Failed to scan \w+ parameters|could(?: not|n't) be inferred"
)
_BUILD_ERROR = Pattern(rf"(?:{SOURCE_FILE}|\.td):\d|\b(?:ld|lld|ninja|collect2): |fatal $")
# These say that a pipeline failed, but not why.
_PIPELINE_FAILED = Pattern(
    r"^(?:Failures have been detected while|verification of lowering to FIR|Lowering to LLVM IR failed)"
)
_FAILED_PASS = Pattern(r"Pipeline failed while executing \[?(?:.*, )?`(\w+)`|IR Dump After (\w+) Failed")
_FOLLOWING_ERROR = Pattern(rf"failed to legalize |'{OP_NAME}' op ")
_MOST_NOTES = 12


def _read_legalization(line: Line) -> Sighting | None:
    is_wrapped = line.onward.count("'") == 1 or "ailed to legalize operation".startswith(line.onward[1:].rstrip())
    found = _LEGALIZATION.match("f" + line.onward[1:] + ("".join(line.below(1)) if is_wrapped else ""))
    if not found or _is_expected(line):
        return None
    op, message = found["op"], unquoted(found[0])
    if op == "torch.operator" and (wrapped := _WRAPPED_OP.search("\n".join([line.text, *line.below(_MOST_NOTES)]))):
        op = wrapped[1]
        message += f": {op}"
    identity = f"failed to legalize {op}" if op else None
    return Sighting(Kind.LEGALIZATION, Rank.DIAGNOSTIC, message, op=op, identity=identity, passes=_failed_pass(line))


def _read_error(line: Line) -> Sighting | None:
    printed = unquoted(line.onward.removeprefix("error: "))
    message = _LEADING_LOCATION.sub("", printed) if ": " in printed else printed
    if not message or "failed to legalize" in message or "not yet implemented: " in message or _is_expected(line):
        return None
    if op := _OP_ERROR.match(message):
        kind = Kind.VERIFIER if _VERIFIER_WORDS.occurs_in(message) else Kind.DIAGNOSTIC
        return Sighting(kind, Rank.DIAGNOSTIC, message, op=op[1], passes=_failed_pass(line))
    if _PIPELINE_FAILED.occurs_in(message):
        return Sighting(Kind.DIAGNOSTIC, Rank.DIAGNOSTIC, message, passes=_failed_pass(line), is_envelope=True)
    notes = "\n".join(line.below(_MOST_NOTES)).partition("error: ")[0]
    current = _CURRENT_OP.search(notes) if "see current operation" in notes else None
    is_mlir = (
        current
        or "note: called from" in notes
        or _MLIR_LOCATION.occurs_in(line.before)
        or (not _BUILD_ERROR.occurs_in(line.before) and (_MLIR_WORDS.occurs_in(printed) or _leads_to_mlirs(line)))
    )
    if not is_mlir or message.endswith(("string not found in input", "string found in input", "previous match")):
        return None
    return Sighting(Kind.DIAGNOSTIC, Rank.DIAGNOSTIC, message, op=current and current[1], passes=_failed_pass(line))


def _leads_to_mlirs(line: Line) -> bool:
    """Whether it is one of a row of errors with no place, of which a later one is plainly MLIR's."""
    if line.before.strip():
        return False
    row = takewhile(lambda below: "error: " in below or _FOLLOWING_ERROR.occurs_in(below), line.below(_MOST_NOTES))
    return any(_MLIR_WORDS.occurs_in(below) or _FOLLOWING_ERROR.occurs_in(below) for below in row)


def _read_bare_op_error(line: Line) -> Sighting | None:
    """Tools with their own diagnostic handler, and Python's exceptions, leave out the word `error`."""
    message = unquoted(line.text[line.before.rfind("'") :])
    op = _OP_ERROR.match(message)
    if not op or "error: " in line.before or _is_expected(line) or not (line.block.is_code or message == line.text):
        return None
    return Sighting(Kind.DIAGNOSTIC, Rank.DIAGNOSTIC, message, op=op[1])


def _is_expected(line: Line) -> bool:
    """A test's own annotation, or a warning, is no failure."""
    return any(word in line.before for word in ("expected-", "CHECK", "warning: ", "note: ", "remark: "))


def _failed_pass(line: Line) -> tuple[str, ...]:
    notes = "\n".join(line.below(_MOST_NOTES))
    found = _FAILED_PASS.search(notes) if "ailed" in notes else None
    return (found[1] or found[2],) if found else ()


SHAPES = (
    Shape(("failed to legalize ", "Failed to legalize "), _read_legalization),
    Shape(("error: ",), _read_error),
    Shape(("' op ",), _read_bare_op_error),
)
