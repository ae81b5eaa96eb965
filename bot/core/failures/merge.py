"""Recognising two views of one failure, and joining what each of them knows."""

from dataclasses import fields, replace
from itertools import pairwise

from bot.core.failures.failure import Failure, Kind
from bot.core.failures.frames.paths import base_name
from bot.core.failures.signature import frame_names, normalize_message

_SHORTEST_QUOTATION = 8
_TOP_FRAMES = 4


def are_one(best: Failure, other: Failure) -> bool:
    """Whether `other`, which ranks no higher and says no more, shows the failure `best`."""
    if best.signature == other.signature:
        return True
    best_top, other_top = frame_names(best)[:_TOP_FRAMES], frame_names(other)[:_TOP_FRAMES]
    if other.kind is Kind.SIGNAL or not (other.message or other.file):
        # Without assertions, the same bug runs a little further before it crashes.
        shares_calls = set(pairwise(best_top)) & set(pairwise(other_top))
        if best.kind is Kind.SIGNAL:
            return not best.frames or not other.frames or best_top[:1] == other_top[:1] != []
        return not other.frames or not best.frames or bool(shares_calls) or bool(best_top and best_top[0] in other_top)
    if best.kind is not other.kind:
        return False
    if len(other_top) > 1 and len(best_top) > 1 and best.generic and best_top[0] != other_top[0]:
        return False
    if best.file and other.file:
        is_same_file = base_name(best.file) == base_name(other.file)
        if is_same_file and best.line == other.line and not best.generic:
            return True
        if not is_same_file:
            return False
    shorter, longer = sorted((normalize_message(failure.message or "") for failure in (best, other)), key=len)
    return shorter == longer or (
        len(shorter) >= _SHORTEST_QUOTATION and shorter in longer and not (best.file and other.file)
    )


def join(best: Failure, other: Failure) -> Failure:
    """`best`, with its gaps filled from `other`."""
    gaps = {
        field.name: getattr(other, field.name)
        for field in fields(Failure)
        if getattr(best, field.name) in (None, ()) and field.name not in ("message", "file", "line")
    }
    if best.kind is other.kind and not best.file:
        best = replace(best, file=other.file, line=other.line)
    if best.kind is Kind.SIGNAL and not best.frames:
        best = replace(best, signature=other.signature)
    return replace(best, **gaps, position=min(best.position, other.position))
