"""The frames that a comment shows, and the one that its heading blames."""

import re

from bot.core.failures.failure import Failure, Frame, Kind
from bot.core.failures.frames.names import plain_name
from bot.core.failures.frames.roles import Role, is_listed, role_of
from bot.core.failures.signature import is_generic_file

_PUBLIC_HEADER = re.compile(r"include/(?:clang|mlir)/.*\.h$")
_FUNCTION_ALIGNMENT = 16
_DEEPEST_NAMELESS = 3
_DEEPEST_CULPRIT = 6


def telling_frames(failure: Failure) -> list[Frame]:
    """The named frames, without those that only pass a call on, or whose name cannot be trusted."""
    frames = failure.frames[1:] if _is_misnamed(failure) else failure.frames
    named = [frame for frame in frames if frame.function]
    return [frame for frame in named if not _is("trampolines", frame)] or named


def culprit_of(failure: Failure) -> Frame | None:
    """The first frame that is more than a check on its caller's behalf."""
    if _is_misnamed(failure):
        return None
    suspects = [frame for frame in telling_frames(failure)[:_DEEPEST_CULPRIT] if not _is_bystander(frame)]
    # An assertion in one of these headers is usually the caller's mistake. LLVM's own hold whole algorithms.
    in_header = _PUBLIC_HEADER.search(failure.file or "")
    return next(
        (frame for frame in suspects if not (in_header and frame.file == failure.file)), next(iter(suspects), None)
    )


def is_near_top(failure: Failure) -> bool:
    """Whether the trace names the code that failed, and not only its distant callers."""
    # A quoted assertion may come with the trace of a build without assertions, which ran further.
    is_quoted = failure.kind is Kind.ASSERTION and failure.message and not failure.file and len(failure.frames) > 1
    return not is_quoted and any(frame.function for frame in failure.frames[:_DEEPEST_NAMELESS])


def is_source_file(file: str | None) -> bool:
    """As against a header."""
    return (file or "").endswith((".cpp", ".cc", ".rs"))


def _is_bystander(frame: Frame) -> bool:
    is_in_shared_header = is_generic_file(frame.file) and not is_source_file(frame.file)
    is_helper = role_of(frame.function or "") is Role.HELPER
    return is_in_shared_header or is_helper or _is("accessors", frame) or _is("trampolines", frame)


def _is(kind: str, frame: Frame) -> bool:
    return is_listed("heading", kind, plain_name(frame.function or ""))


def _is_misnamed(failure: Failure) -> bool:
    """A call that never returns may end its function, and then the address after it is the next function's start."""
    top = next(iter(failure.frames), None)
    if not (top and top.function and top.offset and failure.kind is Kind.UNREACHABLE and failure.file):
        return False
    return not top.file and top.offset % _FUNCTION_ALIGNMENT == 0
