"""The top of a comment: what failed, and where."""

import re
from itertools import groupby

from bot.core.comment.blame import culprit_of, is_near_top, is_source_file, telling_frames
from bot.core.comment.markup import code, fence, one_line, prose
from bot.core.failures.failure import Failure, Frame, Kind
from bot.core.failures.frames.paths import base_name
from bot.core.failures.signature import is_generic_file
from bot.core.invocation.flags import is_flag
from bot.core.pipeline import Verdict
from bot.core.reproducer import Reproducer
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
_LONGEST_FLAG = 60
_NO_PASS = re.compile(r"[Sof]$|disable-output|m?triple|mcpu|mattr|split-input-file|allow-unregistered|verify-|mlir-")
_TELLING_HELPER = re.compile(r"(?!.*(?:cast|isa|detail::|operator))\w++(?:::\w++)++")
_CAST = re.compile(r"\b(?:dyn_)?cast|\bisa<")
_CAST_TYPE = re.compile(r"\b(To|From|X|Y) = (.{1,200}?)(?=[;,] [^;,=]{1,200}+= |;|$)")


def headline(verdict: Verdict, failure: Failure) -> str:
    signal = f" ({code(failure.message)})" if failure.message and failure.kind is Kind.SIGNAL else ""
    parts = [f"**{_HEADINGS[failure.kind]}**{signal}{place_of(failure, verdict.reading.reproducer)}"]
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
    if types := _types(failure):
        lines.append(f"  {one_line(types, _LONGEST_MESSAGE)}")
    frames = _shown_frames(failure, frame_count)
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


def place_of(failure: Failure, reproducer: Reproducer | None = None) -> str:
    """The most exact that is known: a function, an op, a pass, a file, what was called, or what was run."""
    culprit = culprit_of(failure)
    if culprit and is_near_top(failure):
        return f" in {code(short_name(culprit))}"
    if failure.op:
        return f" {'' if failure.kind is Kind.LEGALIZATION else 'on '}{code(failure.op)}"
    if failure.passes and not (failure.kind is Kind.VERIFIER and "erifier" in failure.passes[0]):
        return f" in pass {code(failure.passes[0])}"
    if failure.test:
        return f" in {code(failure.test)}"
    called = None if culprit else _called(failure)
    is_helpers_header = called and failure.frames[0].file == failure.file and not is_source_file(failure.file)
    if failure.file and not (is_generic_file(failure.file) or is_helpers_header):
        return f" in {code(base_name(failure.file))}"
    if culprit:
        return f", with a trace through {code(short_name(culprit))}"
    if reproducer and (flag := _only_pass(reproducer)):
        return f" under {code(flag)}"
    if called:
        return f" in a call of {code(called)}"
    return f" in {code(failure.tool)}" if failure.tool else ""


def _called(failure: Failure) -> str | None:
    """The helper that failed, for a trace that does not show who misused it."""
    is_reported = failure.kind is Kind.VERIFIER or (failure.kind is Kind.FATAL_ERROR and len(failure.frames) > 1)
    name = short_name(failure.frames[0]) if failure.frames and not is_reported else ""
    return name if _TELLING_HELPER.fullmatch(name) else None


def _only_pass(reproducer: Reproducer) -> str | None:
    """An optimiser's short pipeline, or the one option of its command that could matter."""
    stage = reproducer.stages[-1]
    if not stage.tool.endswith("opt") or reproducer.assembled:
        return None
    flags = [each for each in stage.options if is_flag(each.flag) and not _NO_PASS.match(each.name)]
    options = [" ".join(each.words) for each in stage.named("passes", "p") or flags]
    return options[0] if len(options) == 1 and len(options[0]) <= _LONGEST_FLAG else None


def _types(failure: Failure) -> str | None:
    """What a failed cast was from and to. Its message is the same for them all."""
    if not _CAST.search(failure.message or ""):
        return None
    types = dict(_CAST_TYPE.findall(failure.template_arguments or ""))
    target, source = types.get("To") or types.get("X"), types.get("From") or types.get("Y")
    return f"cast to {target}" + (f", from {source}" if source else "") if target else None


def _shown_frames(failure: Failure, count: int) -> list[Frame]:
    """The top ones, and always the culprit."""
    # Instances of one template read alike once they are shortened.
    frames = [next(alike) for _, alike in groupby(telling_frames(failure), key=short_name)]
    culprit = culprit_of(failure)
    return [*frames[: count - 1], culprit] if culprit and culprit in frames[count:] else frames[:count]


def short_name(frame: Frame) -> str:
    name = _NAMELESS_SCOPE.sub("", (frame.function or "")[:2000])
    for _ in range(_DEEPEST_TEMPLATE if "<" in name else 0):
        name = _TEMPLATE_ARGUMENTS.sub("", name)
    return one_line(name, _LONGEST_NAME)


def site(file: str | None, line: int | None) -> str:
    return one_line(base_name(file) + (f":{line}" if line else ""), _LONGEST_NAME) if file else ""
