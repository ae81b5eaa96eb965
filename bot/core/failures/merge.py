"""Recognising two views of one failure, and joining what each of them knows."""

from dataclasses import fields, replace

from bot.core.failures.compare import SAME, compare
from bot.core.failures.failure import Failure, Kind
from bot.core.failures.frames.paths import base_name


def are_one(best: Failure, other: Failure) -> bool:
    """Whether `other`, which ranks no higher and says no more, shows the failure `best`.

    One thread is mostly about one bug, so little is demanded: what `other` does show must agree.
    """
    if best.signature == other.signature:
        return True
    comparison = compare(other, best)
    if other.kind is Kind.SIGNAL or not (other.message or other.file):
        return not (best.frames and other.frames) or SAME in (comparison.place, compare(best, other).place)
    if best.kind is not other.kind or (best.file and other.file and base_name(best.file) != base_name(other.file)):
        return False
    is_one_line = best.line and best.line == other.line and not best.generic
    return bool(is_one_line or comparison.likeness)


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
