"""From one view of a failure to its `Failure`."""

import re
from dataclasses import replace

from bot.core.failures.failure import Failure, Frame, Kind
from bot.core.failures.frames.culprit import MAX_FRAMES, CulpritStack, select_frames
from bot.core.failures.frames.names import plain_name
from bot.core.failures.frames.paths import source_path, without_home
from bot.core.failures.frames.roles import Role, role_of
from bot.core.failures.pretty_stack import PrettyStack, read_pretty_stack
from bot.core.failures.shapes.lit import failed_test
from bot.core.failures.sighting import Rank, Sighting
from bot.core.failures.signature import is_generic, is_generic_file, sign
from bot.core.failures.views import View
from bot.core.scripts.endings import read_ending
from bot.core.text.document import Document
from bot.core.text.patterns import Pattern

_LONGEST_MESSAGE = 600
_LONGEST_PRETTY_STACK = 200_000
_FARTHEST_TEST_HEADING = 20_000
_FARTHEST_SCRIPT = 70_000
_INLINING_DEPTH = 4
_MOST_NAMELESS_REPORTERS = 2
_ENDINGS = {"assert": Kind.ASSERTION, "llvm_unreachable": Kind.UNREACHABLE, "report_fatal_error": Kind.FATAL_ERROR}
_TOOL_SUFFIX = re.compile(r"(?:-\d[\d.]{0,8})?(?:\.exe)?$")
_LIBRARY = re.compile(r"^lib|^\?|\.(?:so|dylib|dll|DLL)\b")
_TENSORFLOW_OP = re.compile(r"raw_ops\.\w{1,80}")
_TENSORFLOW_FUNCTION = re.compile(r"\btf(?:\.\w{1,80}+){1,6}")
# What is printed just above an assertion, and says more than it does.
_TELLING_LINE = Pattern(r"^(?:While deleting: |Use still stuck around|[A-Z][^:]*[a-z]!$)|error: ")
_VERIFYING_CALL = Pattern(r"\bverify\w*\(")


def describe(view: View, document: Document, noise_frames: tuple[str, ...]) -> Failure:
    stack = _read_stack(view, noise_frames)
    sighting = _with_ending(view.sighting, stack)
    file = source_path(sighting.file) if sighting.file else None
    pretty = read_pretty_stack(document.text[view.start : _pretty_stack_end(view, document)])
    failure = Failure(
        kind=sighting.kind,
        message=_presentable(sighting.message),
        signature="",
        file=file,
        line=sighting.line,
        tool=_tool(sighting, pretty, stack),
        frames=_with_site(stack.frames, sighting, file, noise_frames),
        template_arguments=_presentable(sighting.template_arguments),
        diagnostic=_presentable(sighting.diagnostic or _line_above(view)),
        op=sighting.op or _tensorflow_op(sighting, document),
        arguments=pretty.arguments,
        passes=pretty.passes or sighting.passes,
        context=pretty.context,
        test=_enclosing_test(view, document),
        position=view.start,
    )
    failure = replace(failure, generic=is_generic(failure, sighting.function))
    return replace(failure, signature=sign(failure, sighting.identity, stack.cycle))


def _tool(sighting: Sighting, pretty: PrettyStack, stack: CulpritStack) -> str | None:
    """An assertion names the program that failed, where a driver's last words may name only the one that started it."""
    modules = (frame.module for frame in stack.frames if frame.module and not _LIBRARY.search(frame.module))
    asserting = sighting.tool if sighting.kind is Kind.ASSERTION else None
    tool = asserting or pretty.tool or sighting.tool or next(modules, None)
    return _presentable(tool and _TOOL_SUFFIX.sub("", tool[:_LONGEST_MESSAGE]).strip("."))


def _read_stack(view: View, noise_frames: tuple[str, ...]) -> CulpritStack:
    if not view.trace:
        return CulpritStack()
    stack = select_frames(view.trace.frames(reverse=view.sighting.rank is Rank.EXCEPTION), noise_frames)
    if view.sighting.kind in (Kind.SIGNAL, Kind.SANITIZER):
        return stack
    # The code that raises a failure is often split off into a nameless function, even in a build with symbols.
    top = stack.frames[: _MOST_NAMELESS_REPORTERS + 1]
    return CulpritStack(stack.frames[next((depth for depth, frame in enumerate(top) if frame.function), 0) :])


def _with_ending(sighting: Sighting, stack: CulpritStack) -> Sighting:
    """Where only a trace was pasted, it still shows how the run ended."""
    if sighting.kind is not Kind.SIGNAL:
        return sighting
    if stack.cycle:
        return sighting._replace(message="Stack overflow")
    handlers = " ".join(stack.handlers)
    for mark, kind in _ENDINGS.items():
        if mark in handlers:
            return sighting._replace(kind=kind, message=None)
    return sighting._replace(message="Aborted") if "abort" in handlers and not sighting.message else sighting


def _pretty_stack_end(view: View, document: Document) -> int:
    if view.trace and view.trace.start > view.start:
        end = view.trace.start
    else:
        end = document.block_at(view.end).end if view.sighting.rank <= Rank.TRACE else view.start
    return min(end, view.start + _LONGEST_PRETTY_STACK)


def _with_site(
    frames: tuple[Frame, ...], sighting: Sighting, file: str | None, noise_frames: tuple[str, ...]
) -> tuple[Frame, ...]:
    """Put the function that an assertion names on top, where inlining or stripping has left it out of the trace."""
    if not sighting.function:
        return frames
    site = Frame(sighting.function, file, sighting.line)
    if not frames:
        return (site,)
    name = plain_name(sighting.function).rpartition("::")[2]
    for depth, frame in enumerate(frames[:_INLINING_DEPTH]):
        if frame.function and plain_name(frame.function).rpartition("::")[2] == name:
            return (frame if frame.line else replace(frame, file=file, line=sighting.line), *frames[depth + 1 :])
    is_helper = role_of(sighting.function, noise_frames) is not Role.SUSPECT or is_generic_file(file)
    return frames if is_helper else (site, *frames[: MAX_FRAMES - 1])


def _line_above(view: View) -> str | None:
    if not view.line or view.sighting.kind is not Kind.ASSERTION:
        return None
    is_verifying = _VERIFYING_CALL.occurs_in(view.sighting.message or "")
    above = view.line.above(2)
    deleting = [line for line in above if line.startswith("While deleting: ")]
    for line in deleting or above[:1]:
        if _TELLING_LINE.occurs_in(line) or (is_verifying and view.line.block.is_code and line[0].isupper()):
            return line.rpartition("error: ")[2]
    return None


def _tensorflow_op(sighting: Sighting, document: Document) -> str | None:
    """TensorFlow's checks are in shared code and come with no trace, so only the op called tells them apart."""
    if sighting.kind not in (Kind.CHECK_FAILED, Kind.SIGNAL, Kind.SANITIZER, Kind.FATAL_ERROR):
        return None
    named = _TENSORFLOW_FUNCTION.search(document.title)
    for raw_op in _TENSORFLOW_OP.finditer(document.text, 0, _FARTHEST_SCRIPT):
        # One that is only mentioned says less than the title.
        if not named or raw_op.start() < len(document.title) or document.text.startswith("(", raw_op.end()):
            return f"tf.{raw_op[0]}"
    return named[0] if named else read_ending(document.text[-_FARTHEST_SCRIPT:]).raw_op


def _enclosing_test(view: View, document: Document) -> str | None:
    text = document.text
    mark = text.rfind(" :: ", max(view.start - _FARTHEST_TEST_HEADING, 0), view.end)
    if mark < 0:
        return None
    before = text[max(mark - _LONGEST_MESSAGE, 0) : mark].rpartition("\n")[2]
    return failed_test(before + text[mark : mark + _LONGEST_MESSAGE])


def _presentable(text: str | None) -> str | None:
    return without_home((text or "")[:_LONGEST_MESSAGE]).strip() or None
