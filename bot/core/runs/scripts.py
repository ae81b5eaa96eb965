"""What a script's run says. Its framework's checks are in every build, and an exception is how it refuses bad input."""

from dataclasses import replace
from difflib import SequenceMatcher

from bot.core.failures.compare import COMPATIBLE, SAME, Comparison, compare
from bot.core.failures.failure import Failure, Kind
from bot.core.runs import Run
from bot.core.scripts.endings import RAW_OP, read_ending
from bot.core.text.patterns import Pattern

_LEAST_LIKENESS_OF_OPS = 0.6
_PRINTED_ERROR = Pattern(r"(?m)^\w*(?:Error|Exception)\b|\{\{function_node ")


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


def refuses(run: Run, crashed: Run) -> bool:
    """Whether it raises on the input that crashed the other. An exception before that point may have any cause."""
    if run.doubt or run.exit_code not in (0, 1):
        return False
    if run.exit_code == 0:  # Many scripts catch it, and print it.
        return any("except" in text for text in run.reproducer.files.values()) and _PRINTED_ERROR.occurs_in(run.output)
    ending, crash = read_ending(run.output), read_ending(crashed.output)
    is_as_far = run.reproducer == crashed.reproducer and (ending.line or 0) >= (crash.line or 0)
    return ending.is_refusal or (is_as_far and ending.exception is not None)
