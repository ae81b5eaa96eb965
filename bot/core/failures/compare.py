"""The one comparison of two failures. Callers differ only in how much agreement they demand."""

import re
import string
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import IntEnum

from bot.core.failures.failure import Failure, Frame, Kind
from bot.core.failures.frames.roles import Role, role_of
from bot.core.failures.shapes.checks import condition_of
from bot.core.failures.signature import normalize_message, short_name

TOP_FRAMES = 3
SHORTEST_EXCERPT = 30  # A pasted message may be cut short,
SHORTEST_QUOTATION = 8  # and one without its file may be only a few words of it.
REWORDED, EDITED = 0.85, 0.7  # The least similarity of two wordings of one message, and of two versions of one check.
COMPILED_OUT = (Kind.ASSERTION, Kind.UNREACHABLE)  # Absent from a release build, which runs on and may crash.
# What memory errors look like when they do not end in a plain signal.
CORRUPTION = ("out of memory", "bad_alloc", "bad_array_new_length", "length_error", "unable to grow")
BAD_ACCESS = {"Segmentation fault", "Bus error", "Stack overflow"}
ARITHMETIC = "Floating point exception"

_OP_VERSION = re.compile(r"v\d$")


class Likeness(IntEnum):
    DIFFERENT = 0
    COMPATIBLE = 1  # Nothing says either way.
    SAME = 2


DIFFERENT, COMPATIBLE, SAME = Likeness


@dataclass(frozen=True, slots=True)
class Comparison:
    likeness: Likeness
    message: Likeness  # Or the signal, where there is no message.
    place: Likeness  # Frames, offsets and pass.
    op: Likeness = COMPATIBLE

    @property
    def reasons(self) -> tuple[str, ...]:
        parts = {"message": self.message, "place": self.place, "op": self.op}
        return tuple(f"{said.name.lower()} {part}" for part, said in parts.items() if said is not COMPATIBLE)


def compare(reported: Failure, observed: Failure, *, has_assertions: bool = False) -> Comparison:
    """SAME if all that `reported` shows agrees with `observed`. `has_assertions` is about the build of `observed`."""
    message, place = _compare_messages(reported, observed, has_assertions), _compare_places(reported, observed)
    are_checks = reported.kind is observed.kind is Kind.ASSERTION
    if are_checks and message is DIFFERENT and place is SAME and _are_alike(reported, observed, EDITED):
        message = COMPATIBLE  # Perhaps one check, whose condition has been changed.
    is_specific = message is SAME and not reported.generic
    op = (
        DIFFERENT
        if _differ(_plain_op(reported), _plain_op(observed))
        else SAME
        if reported.op and observed.op
        else COMPATIBLE
    )
    if DIFFERENT in (message, op):
        likeness = DIFFERENT
    elif place is DIFFERENT:
        likeness = COMPATIBLE if is_specific else DIFFERENT
    elif message is SAME:
        likeness = SAME if is_specific or place is SAME or _is_all_it_shows(reported, observed) else COMPATIBLE
    else:
        # The frames stand in for a message that one side could not print, but not for one that it prints otherwise.
        are_both_told = reported.message and observed.message and _is_bare(reported) == _is_bare(observed)
        likeness = COMPATIBLE if are_both_told and reported.kind is not Kind.SANITIZER else place
    return Comparison(likeness, message, place, op)


def may_go_unnoticed(failure: Failure) -> bool:
    """A bad access can pass on another build, by the luck of its memory layout."""
    return failure.kind is Kind.SIGNAL and failure.message != ARITHMETIC


def _plain_op(failure: Failure) -> str | None:
    """`tf.gather` calls `tf.raw_ops.GatherV2`."""
    if failure.op and failure.op.startswith("tf."):
        return _OP_VERSION.sub("", failure.op.rpartition(".")[2].replace("_", "").lower())
    return failure.op


def gist(failure: Failure) -> str:
    if failure.kind is Kind.CHECK_FAILED:
        return normalize_message(condition_of(failure.message or ""))
    return normalize_message(failure.message or "", mask_values=failure.kind not in COMPILED_OUT)


def _is_all_it_shows(reported: Failure, observed: Failure) -> bool:
    """Whether a signal, or a message that many bugs share, leaves nothing in the report unchecked."""
    if _differ(*(failure.tool and failure.tool.rstrip("+") for failure in (reported, observed))):
        return False
    has_frames = any(_is_bare(reported) or not _is_check(frame, reported) for frame in reported.frames)
    if _passes(reported) & _passes(observed):
        return not (has_frames and _is_bare(reported))
    return not (has_frames or reported.passes)


def _is_bare(failure: Failure) -> bool:
    """Whether it is a crash with no message of its own."""
    is_corruption = failure.kind not in COMPILED_OUT and any(sign in (failure.message or "") for sign in CORRUPTION)
    return failure.kind in (Kind.SIGNAL, Kind.SANITIZER) or is_corruption


def _compare_messages(reported: Failure, observed: Failure, has_assertions: bool) -> Likeness:
    if _is_bare(reported) and _is_bare(observed):
        return _compare_signals(reported, observed)
    if _is_bare(observed):
        return COMPATIBLE if reported.kind in COMPILED_OUT and not has_assertions else DIFFERENT
    if _is_bare(reported):
        may_be_its_abort = observed.kind is Kind.FATAL_ERROR and reported.message in (None, "Aborted")
        return COMPATIBLE if observed.kind in COMPILED_OUT or may_be_its_abort else DIFFERENT
    pasted, printed = gist(reported), gist(observed)
    if not pasted:
        return COMPATIBLE if reported.kind is observed.kind else DIFFERENT
    is_excerpt = len(pasted) >= SHORTEST_EXCERPT and printed.startswith(pasted)
    if pasted != printed and not is_excerpt and not _was_reworded(reported, observed):
        shorter, longer = sorted((pasted, printed), key=len)
        is_quoted = len(shorter) >= SHORTEST_QUOTATION and shorter in longer and not (reported.file and observed.file)
        return COMPATIBLE if is_quoted else DIFFERENT
    has_other_types = _differ(reported.template_arguments, observed.template_arguments)
    return COMPATIBLE if reported.generic and has_other_types else SAME


def _compare_signals(reported: Failure, observed: Failure) -> Likeness:
    signals = {reported.message, observed.message}
    if None in signals:
        return COMPATIBLE
    if gist(reported) == gist(observed) or signals <= BAD_ACCESS:
        return SAME
    # A wild pointer can end in any way but a division by zero.
    return DIFFERENT if ARITHMETIC in signals and reported.kind is not Kind.SANITIZER else COMPATIBLE


def _was_reworded(reported: Failure, observed: Failure) -> bool:
    """Another release's words about the same things."""
    if reported.kind is not observed.kind:
        return False
    if reported.kind in COMPILED_OUT:
        return reported.signature == observed.signature
    if reported.kind is Kind.LEGALIZATION and reported.op and observed.op:
        return True
    names = _code_words(reported)
    return bool(names) and names == _code_words(observed) and _are_alike(reported, observed, REWORDED)


def _are_alike(first: Failure, second: Failure, least: float) -> bool:
    return SequenceMatcher(None, gist(first), gist(second), autojunk=False).ratio() >= least


def _code_words(failure: Failure) -> set[str]:
    """The names of ops, types and functions in its message."""
    words = (word.strip(string.punctuation) for word in (failure.message or "").split())
    return {word for word in words if word and not (word.replace("'", "").isalpha() and word[1:] == word[1:].lower())}


def _compare_places(reported: Failure, observed: Failure) -> Likeness:
    if len({f.offset for f in reported.frames if f.offset} & {f.offset for f in observed.frames}) > 1:
        stack = _compare_offsets(reported.frames, observed.frames)
    else:
        stack = _compare_names(reported, observed)
    ours, theirs = _passes(reported), _passes(observed)
    return DIFFERENT if stack is not SAME and ours and theirs and not ours & theirs else stack


def _compare_offsets(first: Sequence[Frame], second: Sequence[Frame]) -> Likeness:
    """In the very same build. The top frame alone may be a helper, and after a memory error it varies."""
    ours, theirs = ([{f.function, f.offset} - {None} for f in frames[:TOP_FRAMES]] for frames in (first, second))
    if all(one & other for one, other in zip(ours[:2], theirs, strict=False)):
        return SAME
    return COMPATIBLE if any(one & other for one in ours for other in theirs) else DIFFERENT


def _compare_names(reported: Failure, observed: Failure) -> Likeness:
    """Most builds name only their exported functions, and inline different ones."""
    ours, theirs = _names(reported), _names(observed)
    our_names, their_names = list(filter(None, ours)), list(filter(None, theirs))
    if not (our_names and their_names):
        return COMPATIBLE
    shared = set(our_names) & set(their_names)
    runs_on = reported.kind in COMPILED_OUT and _is_bare(observed)
    # A lone function may be static or inlined in the other build, so its absence says nothing.
    if len(our_names) == 1 and (_is_bare(reported) or _is_bare(observed)):
        return SAME if ours[0] == their_names[0] and ours[0] in theirs[:TOP_FRAMES] else COMPATIBLE
    if ours[0] and ours[0] in theirs[:TOP_FRAMES]:
        return SAME if len(our_names) == 1 or shared.intersection(our_names[1 : 1 + TOP_FRAMES]) else COMPATIBLE
    if _lacks_only_top(ours, theirs):
        return SAME
    if not theirs[0]:  # Only its callers are named.
        return COMPATIBLE if shared or not (any(theirs[:TOP_FRAMES]) or len(their_names) >= TOP_FRAMES) else DIFFERENT
    # Without its check the code runs on, and may crash below any of the check's nearest callers.
    near = our_names[: TOP_FRAMES if runs_on or not ours[0] else 1]
    return COMPATIBLE if shared & {*near, theirs[0]} else DIFFERENT


def _lacks_only_top(ours: list[str | None], theirs: list[str | None]) -> bool:
    """Whether two named frames in a row agree, and ours has above them only what is nameless or was inlined."""
    inlined = [(index, 0) for index in range(1, TOP_FRAMES)]
    nameless = [(index, index) for index in range(1, TOP_FRAMES) if not any(ours[:index])]
    pairs = ((ours[i : i + 2], theirs[j : j + 2]) for i, j in (*inlined, *nameless))
    return any(one == other and len(one) == 2 and all(one) for one, other in pairs)


def _names(failure: Failure) -> list[str | None]:
    return [frame.function and short_name(frame.function) for frame in failure.frames if not _is_check(frame, failure)]


def _is_check(frame: Frame, failure: Failure) -> bool:
    """Whether the frame is only the widely used check that failed, which says nothing of its caller."""
    is_site = failure.generic and failure.line is not None and (frame.file, frame.line) == (failure.file, failure.line)
    return is_site or (frame.function is not None and role_of(frame.function) is Role.HELPER)


def _passes(failure: Failure) -> set[str]:
    """One release prints `InstCombinePass` where another prints `instcombine`."""
    return {"".join(filter(str.isalpha, name.lower())).removesuffix("pass") for name in failure.passes}


def _differ(ours: str | None, theirs: str | None) -> bool:
    return bool(ours and theirs) and ours != theirs
