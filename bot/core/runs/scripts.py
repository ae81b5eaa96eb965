"""What a script's run says. Its framework's checks are in every build, and an exception is how it refuses bad input."""

from dataclasses import replace
from difflib import SequenceMatcher
from enum import Enum, auto

from bot.core.failures.compare import COMPATIBLE, SAME, Comparison, compare
from bot.core.failures.failure import Failure, Kind
from bot.core.runs import Run
from bot.core.scripts import swallows_errors
from bot.core.scripts.endings import CHANGED_INTERFACE, RAW_OP, has_died, raised_text, read_ending
from bot.core.text.patterns import Pattern

_LEAST_LIKENESS_OF_OPS = 0.6
_PRINTED_ERROR = Pattern(r"(?m)^\w*(?:Error|Exception)\b|\{\{function_node ")
_FATAL = (Kind.CHECK_FAILED, Kind.FATAL_ERROR, Kind.SANITIZER)


class Reprieve(Enum):
    """How a script that crashed one release ends in an exception on another."""

    REFUSED = auto()  # In place of the crash.
    WENT_ON = auto()  # Only after the statement that crashed.


def is_only_quoted(observed: Failure, run: Run) -> bool:
    """People note the crash in a comment, which a traceback repeats, or have the script print what to expect."""
    is_alive = run.exit_code == 1 and not has_died(run.output)
    return is_alive and observed.kind in _FATAL and (observed.message or "") not in raised_text(run.output)


def hides_its_ending(run: Run) -> bool:
    """It exits 0, but may have caught an error that kept it from the code that crashes."""
    if run.exit_code or not (catching := [text for text in run.reproducer.files.values() if "except" in text]):
        return False
    return CHANGED_INTERFACE.occurs_in(run.output) or any(map(swallows_errors, catching))


def compare_script(reported: Failure, observed: Failure, run: Run) -> Comparison:
    """Python's frames are not compared, since they show the way to an op and not the place in it."""
    if reported.kind is not Kind.EXCEPTION:
        native = tuple(frame for frame in reported.frames if not (frame.file or ".py").endswith(".py") or frame.module)
        reported = replace(reported, frames=native, tool=None)
    found = compare(reported, replace(observed, frames=(), op=None, tool=None))
    says_only_abort = reported.kind is Kind.SIGNAL and reported.message == "Aborted" and not reported.frames
    if says_only_abort and run.output.endswith("\nAborted\n"):
        found = replace(found, likeness=SAME, message=SAME)
    is_elsewhere = reported.generic and _is_in_other_op(reported, run)
    return replace(found, likeness=min(found.likeness, COMPATIBLE)) if is_elsewhere else found


def _is_in_other_op(reported: Failure, run: Run) -> bool:
    """The report names a raw op that the script does not call, and the crash is in nothing like it."""
    named, op = (reported.op or "").removeprefix(RAW_OP), read_ending(run.output).op
    if not (op and reported.op and named != reported.op) or any(
        named in text for text in run.reproducer.files.values()
    ):
        return False
    return SequenceMatcher(None, named.lower(), op.replace("_", "")).ratio() < _LEAST_LIKENESS_OF_OPS


def reprieve(run: Run, crashed: Run) -> Reprieve | None:
    """None if it does not raise. Also if it does before the crash's place, and so may have any cause."""
    if run.doubt or run.exit_code not in (0, 1) or run.reproducer != crashed.reproducer or hides_its_ending(run):
        return None
    if run.exit_code == 0:  # Many scripts catch it, and print it.
        catches = any("except" in text for text in run.reproducer.files.values())
        return Reprieve.REFUSED if catches and _PRINTED_ERROR.occurs_in(run.output) else None
    ending, crash = read_ending(run.output), read_ending(crashed.output)
    # A traced function raises from within, but crashes at its call.
    depth = min(len(ending.lines), len(crash.lines))
    if ending.lines[:depth] > crash.lines[:depth]:
        return Reprieve.WENT_ON
    is_at_crash = depth > 0 and ending.lines[:depth] == crash.lines[:depth]
    return Reprieve.REFUSED if is_at_crash or ending.is_refusal else None
