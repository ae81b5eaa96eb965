from dataclasses import replace

import pytest

from bot.core.failures.compare import COMPATIBLE, DIFFERENT, SAME, compare
from bot.core.failures.failure import Failure, Frame, Kind


def failure(kind, message=None, stack="", **fields):
    """In `stack`, a number is a nameless frame's offset."""
    frames = (Frame(None, module="opt", offset=int(word)) if word.isdigit() else Frame(word) for word in stack.split())
    return Failure(kind, message, f"{message} {stack}", frames=tuple(frames), **fields)


def crash(stack, **fields):
    return failure(Kind.SIGNAL, "Segmentation fault", stack, generic=True, **fields)


def fatal(message):
    return failure(Kind.FATAL_ERROR, message)


ASSERTION = failure(Kind.ASSERTION, "rank > 0", "lower convert run")
CAST = "isa<To>(Val)"


DIVISION = failure(Kind.SIGNAL, "Floating point exception", generic=True)


def cast(stack, **fields):
    return failure(Kind.ASSERTION, CAST, stack, generic=True, **fields)


@pytest.mark.parametrize(
    ("reported", "observed", "likeness"),
    [
        # Frames by name
        (crash("fold visit run"), crash("inlined fold visit"), SAME),
        (crash("foldAdd fold run"), crash("foldDiv fold run"), DIFFERENT),
        (crash("foldAdd fold run"), crash("11 fold run"), COMPATIBLE),
        (crash("foldAdd fold run"), crash("11 22 33"), COMPATIBLE),
        (crash("foldAdd fold run"), crash("11 22 33 check verify verifyAll"), DIFFERENT),
        (crash("lookUp foldAdd fold"), crash("lookUp parseType parse"), COMPATIBLE),
        # Offsets, which compare only in the very same build
        (crash("11 22 33 99"), crash("11 22 33 99"), SAME),
        (crash("11 22 33 99"), crash("10 22 33 99"), COMPATIBLE),
        (crash("11 22 33 98 99"), crash("44 55 66 98 99"), DIFFERENT),
        (crash("11 22 33"), crash("44 55 66"), COMPATIBLE),
        # Passes
        (crash("11", passes=("InstCombinePass",)), crash("22", passes=("instcombine",)), COMPATIBLE),
        (crash("11", passes=("gvn",)), crash("22", passes=("licm",)), DIFFERENT),
        # Only a signal
        (crash(""), crash("fold visit"), SAME),
        (crash(""), DIVISION, DIFFERENT),
        (DIVISION, crash("fold visit"), DIFFERENT),
        (failure(Kind.SIGNAL), crash("fold visit"), COMPATIBLE),
        (failure(Kind.SIGNAL, "Aborted"), crash("fold visit"), COMPATIBLE),
        (crash(""), fatal("Cannot select"), DIFFERENT),
        # An assertion, on a build without assertions
        (ASSERTION, crash("getType lower convert"), SAME),
        (ASSERTION, crash("getType 11 convert"), COMPATIBLE),
        (ASSERTION, crash("11 22 33"), COMPATIBLE),
        (ASSERTION, crash("parse read main"), DIFFERENT),
        (ASSERTION, fatal("SmallVector unable to grow"), COMPATIBLE),
        (ASSERTION, fatal("Cannot select"), DIFFERENT),
        (crash("lower convert run"), ASSERTION, SAME),
        # Messages
        (ASSERTION, failure(Kind.ASSERTION, "rank > 1 || scalar", "lower convert run"), DIFFERENT),
        (cast("a b c"), cast("x y z"), DIFFERENT),
        (cast("a b c"), cast("11 22 33"), COMPATIBLE),
        (cast("a b c"), cast("a b c"), SAME),
        (cast("", template_arguments="To = VectorType"), cast("a b", template_arguments="To = MemRefType"), COMPATIBLE),
        (fatal("Cannot select: t5: v4i32 = rotl t1, t2"), fatal("Cannot select: t9: v4i32 = rotl t3, t4"), SAME),
        (
            fatal("Cannot select: intrinsic %llvm.x86.aesenc"),
            fatal("Cannot select: intrinsic %llvm.x86.aesdec"),
            DIFFERENT,
        ),
        (
            fatal("the op `a.b` was built, but it is not loaded"),
            fatal("the op `a.b` was made, but it is not loaded"),
            SAME,
        ),
        (
            failure(Kind.LEGALIZATION, "failed", op="tosa.add"),
            failure(Kind.LEGALIZATION, "failed", op="tosa.sub"),
            DIFFERENT,
        ),
    ],
)
def test_failures_across_builds(reported, observed, likeness):
    assert compare(reported, observed).likeness is likeness


def test_offsets_compare_where_only_one_side_has_names():
    named = tuple(Frame(name, module="opt", offset=offset) for name, offset in (("fold", 11), ("visit", 22)))
    assert compare(crash("11 22"), replace(crash(""), frames=named)).likeness is SAME


def test_a_build_with_assertions_must_assert():
    comparison = compare(ASSERTION, crash("lower convert run"), has_assertions=True)
    assert (comparison.likeness, comparison.reasons) == (DIFFERENT, ("different message", "same place"))
