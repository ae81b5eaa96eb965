"""Whether a run shows the reported failure, though it comes from another build."""

import string
from collections.abc import Sequence
from difflib import SequenceMatcher

from bot.core.failures.failure import Failure, Frame, Kind
from bot.core.failures.signature import normalize_message

TOP_FRAMES = 3
SHORTEST_EXCERPT = 30  # A pasted message may be cut short.
REWORDED = 0.85  # The least similarity of two wordings of one message.
COMPILED_OUT = (Kind.ASSERTION, Kind.UNREACHABLE)  # Absent from a release build, which runs on and may crash.
# What memory errors look like when they do not end in a plain signal.
CORRUPTION = ("out of memory", "bad_alloc", "bad_array_new_length", "length_error", "unable to grow")


def is_same_failure(reported: Failure, observed: Failure, *, has_assertions: bool) -> bool:
    """`has_assertions` is about the build that showed `observed`."""
    if _is_bare_crash(observed):
        if reported.kind in COMPILED_OUT and not has_assertions:
            # Without the check it runs on, and crashes somewhere below one of the check's callers.
            return _shares_top_frames(reported, observed) or not _stacks_differ(reported, observed)
        return _is_bare_crash(reported) and not _stacks_differ(reported, observed)
    if _is_bare_crash(reported):
        return observed.kind in COMPILED_OUT and not _stacks_differ(reported, observed)
    if reported.op and observed.op and reported.op != observed.op:
        return False
    if _says_the_same(reported, observed):
        return not (reported.generic and _stacks_differ(reported, observed))
    return _was_reworded(reported, observed)


def gist(failure: Failure) -> str:
    return normalize_message(failure.message or "", mask_values=failure.kind not in COMPILED_OUT)


def _is_bare_crash(failure: Failure) -> bool:
    is_corruption = failure.kind not in COMPILED_OUT and any(sign in (failure.message or "") for sign in CORRUPTION)
    return failure.kind in (Kind.SIGNAL, Kind.SANITIZER) or is_corruption


def _says_the_same(reported: Failure, observed: Failure) -> bool:
    pasted, printed = gist(reported), gist(observed)
    if not pasted:
        return reported.kind is observed.kind and not _stacks_differ(reported, observed)
    return pasted == printed or (len(pasted) >= SHORTEST_EXCERPT and printed.startswith(pasted))


def _was_reworded(reported: Failure, observed: Failure) -> bool:
    """Another release's words about the same things."""
    if reported.kind is not observed.kind:
        return False
    if reported.kind in COMPILED_OUT:
        return reported.signature == observed.signature
    if reported.kind is Kind.LEGALIZATION and reported.op and observed.op:
        return True
    similarity = SequenceMatcher(None, gist(reported), gist(observed), autojunk=False).ratio()
    return similarity >= REWORDED and bool(_code_words(reported)) and _code_words(reported) == _code_words(observed)


def _code_words(failure: Failure) -> set[str]:
    """The names of ops, types and functions in its message."""
    words = (word.strip(string.punctuation) for word in (failure.message or "").split())
    return {word for word in words if word and not (word.replace("'", "").isalpha() and word[1:] == word[1:].lower())}


def _stacks_differ(first: Failure, second: Failure) -> bool:
    """True only on evidence: most builds name few of their frames, and inline different ones."""
    if first.passes and second.passes and not _letters(first.passes) & _letters(second.passes):
        return not _shares_top_frames(first, second)
    if _offsets(first.frames) & _offsets(second.frames):  # The very same build, so nameless frames compare too.
        top, other_top = (set(map(_place, failure.frames[:TOP_FRAMES])) for failure in (first, second))
        return not top & other_top
    names, other_names = _names(first.frames), _names(second.frames)
    if len(names) < TOP_FRAMES:
        return False
    if not _names(second.frames[:TOP_FRAMES]):  # Only its callers are named.
        return len(other_names) >= TOP_FRAMES and not set(names) & set(other_names)
    return names[0] not in other_names and other_names[0] not in names


def _shares_top_frames(first: Failure, second: Failure) -> bool:
    return bool(set(_names(first.frames[:TOP_FRAMES])) & set(_names(second.frames)))


def _names(frames: Sequence[Frame]) -> list[str]:
    return [frame.function for frame in frames if frame.function]


def _offsets(frames: Sequence[Frame]) -> set[int]:
    return {frame.offset for frame in frames if frame.offset and not frame.function}


def _place(frame: Frame) -> str | int | None:
    return frame.function or frame.offset


def _letters(passes: Sequence[str]) -> set[str]:
    """One release prints `InstCombinePass` where another prints `instcombine`."""
    return {"".join(filter(str.isalpha, name.lower())).removesuffix("pass") for name in passes}
