"""The top of a comment: what failed, and where."""

import re
from itertools import groupby, islice

from bot.core.comment.markup import code, fence, one_line, prose
from bot.core.failures.failure import Failure, Frame, Kind
from bot.core.failures.frames.paths import base_name
from bot.core.failures.frames.roles import Role, role_of
from bot.core.pipeline import Verdict
from bot.core.scripts.endings import RAW_OP

_HEADINGS = {
    Kind.ASSERTION: "Assertion failed",
    Kind.UNREACHABLE: "Unreachable code reached",
    Kind.FATAL_ERROR: "Fatal error",
    Kind.CHECK_FAILED: "Check failed",
    Kind.SIGNAL: "Crash",
    Kind.SANITIZER: "Sanitizer error",
    Kind.VERIFIER: "Verifier error",
    Kind.LEGALIZATION: "Failed to legalize",
    Kind.DIAGNOSTIC: "Compiler error",
    Kind.TEST_FAILURE: "Test failed",
    Kind.EXCEPTION: "Uncaught exception",
}
_PANIC_PAYLOADS = ("Box<Any>", "Box<dyn Any>", "~Any")  # What Rust prints where a panic has no message.
_SHOWN_FRAMES = 3
_LEAST_COMPONENT_SCORE = 0.7  # More than words in the text and a target triple earn.
_LEAST_LEAD = 1.5  # Over the next component, where no label says how sure it is.
_LONGEST_MESSAGE = 220
_LONGEST_NAME = 80
_TEMPLATE_ARGUMENTS = re.compile(r"(?<=\w)(?<!operator)<[^<>]*+>")
_NAMELESS_SCOPE = re.compile(r"^(?:_::)++|::_(?=::|$)")  # Rust's, for an `impl` or a closure.
_DEEPEST_TEMPLATE = 8


def headline(verdict: Verdict, failure: Failure) -> str:
    signal = f" ({code(failure.message)})" if failure.message and failure.kind is Kind.SIGNAL else ""
    parts = [f"**{_HEADINGS[failure.kind]}**{signal}{place_of(failure)}"]
    if component := _sure_component(verdict):
        parts.append(f"component **{prose(component)}**")
    if verdict.reading.untraced:
        is_only_op = failure.op and failure.op.startswith(RAW_OP) and not failure.frames
        parts.append(f"{'op' if is_only_op else 'trace'} from the run below")
    elif failure.sightings > 1:
        times = "twice" if failure.sightings == 2 else f"{failure.sightings} times"
        parts.append(f"one failure, seen {times} in this thread")
    return " · ".join(parts)


def _sure_component(verdict: Verdict) -> str | None:
    """The likeliest component, unless it is a guess or the repository's history speaks against it."""
    components = verdict.reading.components
    if not components or (best := components[0]).score < _LEAST_COMPONENT_SCORE:
        return None
    if label := next((label for label in verdict.labels if label.component == best.name), None):
        return None if label.tentative else best.name
    return best.name if all(best.score >= _LEAST_LEAD * other.score for other in components[1:]) else None


def excerpt(failure: Failure, frame_count: int = _SHOWN_FRAMES) -> str | None:
    """The message and the top frames, as a code block."""
    lines = [one_line(failure.diagnostic, _LONGEST_MESSAGE)] if failure.diagnostic else []
    if failure.message and failure.kind is not Kind.SIGNAL and failure.message not in _PANIC_PAYLOADS:
        lines.append(f"{one_line(failure.message, _LONGEST_MESSAGE)}    {site(failure.file, failure.line)}".rstrip())
    named = (frame for frame in failure.frames if frame.function)
    # Instances of one template read alike once they are shortened.
    frames = [next(alike) for _, alike in islice(groupby(named, key=short_name), frame_count)]
    # A lone frame with no site of its own is already in the headline.
    if len(frames) > 1 or (frames and frames[0].file not in (None, failure.file)):
        names = [short_name(frame) for frame in frames]
        width = max(map(len, names))
        lines += (
            f"  {name:<{width}}   {site(frame.file, frame.line)}".rstrip()
            for name, frame in zip(names, frames, strict=True)
        )
    return fence("\n".join(lines)) if lines else None


def describe(failure: Failure) -> str:
    """A failure in one line."""
    return f"{_HEADINGS[failure.kind]}{place_of(failure)}" + (f": {code(failure.message)}" if failure.message else "")


def place_of(failure: Failure) -> str:
    culprit = next((frame for frame in failure.frames[:_SHOWN_FRAMES] if frame.function), None)
    # A quoted assertion may come with the trace of a build without assertions, which ran further.
    is_quoted = failure.kind is Kind.ASSERTION and failure.message and not failure.file and len(failure.frames) > 1
    # Where a trace has nothing else, its one frame may be a helper such as `llvm::cast`, which says nothing.
    if culprit and not is_quoted and role_of(culprit.function or "") is not Role.HELPER:
        return f" in {code(short_name(culprit))}"
    if failure.op:
        return f" {'' if failure.kind is Kind.LEGALIZATION else 'on '}{code(failure.op)}"
    if failure.passes:
        return f" in pass {code(failure.passes[0])}"
    where = failure.test or failure.tool
    return f" in {code(where)}" if where else ""


def short_name(frame: Frame) -> str:
    name = _NAMELESS_SCOPE.sub("", (frame.function or "")[:2000])
    for _ in range(_DEEPEST_TEMPLATE if "<" in name else 0):
        name = _TEMPLATE_ARGUMENTS.sub("", name)
    return one_line(name, _LONGEST_NAME)


def site(file: str | None, line: int | None) -> str:
    return one_line(base_name(file) + (f":{line}" if line else ""), _LONGEST_NAME) if file else ""
