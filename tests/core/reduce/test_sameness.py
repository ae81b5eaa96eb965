import pytest

from bot.core.failures import read_output
from bot.core.failures.failure import Failure, Frame, Kind
from bot.core.reduce import batch
from bot.core.reduce.sameness import is_same_failure
from bot.core.reduce.symptom import Symptom, bounded


def failure(kind, message=None, stack="", **fields):
    """In `stack`, a number is a nameless frame's offset."""
    frames = (Frame(None, module="opt", offset=int(word)) if word.isdigit() else Frame(word) for word in stack.split())
    return Failure(kind, message, f"{message} {stack}", frames=tuple(frames), **fields)


def crash(stack, **fields):
    return failure(Kind.SIGNAL, "Segmentation fault", stack, **fields)


def fatal(message):
    return failure(Kind.FATAL_ERROR, message)


ASSERTION = failure(Kind.ASSERTION, "rank > 0", "lower convert run")
CAST = "isa<To>(Val)"


@pytest.mark.parametrize(
    ("reported", "observed", "same"),
    [
        (crash("fold visit run"), crash("inlined fold visit"), True),
        (crash("foldAdd fold run"), crash("foldDiv fold run"), False),
        (crash("foldAdd fold run"), crash("11 22 33"), True),
        (crash("foldAdd fold run"), crash("11 22 33 check verify verifyAll"), False),
        (crash("11 22 33 99"), crash("10 22 33 99"), True),
        (crash("11 22 33 99"), crash("44 55 66 99"), False),
        (crash("11", passes=("InstCombinePass",)), crash("22", passes=("instcombine",)), True),
        (crash("11", passes=("gvn",)), crash("22", passes=("licm",)), False),
        (ASSERTION, crash("getType 11 convert"), True),
        (ASSERTION, crash("parse read main"), False),
        (ASSERTION, fatal("out of memory"), True),
        (ASSERTION, fatal("Cannot select"), False),
        (ASSERTION, failure(Kind.ASSERTION, "rank > 1 || scalar", "lower convert run"), False),
        (crash("lower convert run"), ASSERTION, True),
        (failure(Kind.ASSERTION, CAST, "a b c", generic=True), failure(Kind.ASSERTION, CAST, "x y z"), False),
        (fatal("Cannot select: t5: v4i32 = rotl t1, t2"), fatal("Cannot select: t9: v4i32 = rotl t3, t4"), True),
        (fatal("Cannot select: intrinsic %llvm.x86.aesenc"), fatal("Cannot select: intrinsic %llvm.x86.aesdec"), False),
        (
            fatal("the op `a.b` was built, but it is not loaded"),
            fatal("the op `a.b` was made, but it is not loaded"),
            True,
        ),
        (
            failure(Kind.LEGALIZATION, "failed", op="tosa.add"),
            failure(Kind.LEGALIZATION, "failed", op="tosa.sub"),
            False,
        ),
    ],
)
def test_failures_across_builds(reported, observed, same):
    assert is_same_failure(reported, observed, has_assertions=False) is same


def test_a_build_with_assertions_must_assert():
    assert not is_same_failure(ASSERTION, crash("lower convert run"), has_assertions=True)


def trace(stack, base="55aa"):
    """In `stack`, three hex digits end a nameless frame's address."""
    frames = [("libLLVM.so", "111", ""), ("libc.so.6", "050", "")]
    frames += [("opt", word, "") if len(word) == 3 else ("opt", "000", f" {word}() + 4") for word in stack.split()]
    return "".join(f"{n}  {module} 0x0000{base}12345{end}{name}\n" for n, (module, end, name) in enumerate(frames))


@pytest.mark.parametrize(
    ("original", "perturbed", "candidate", "shows"),
    [
        ("a01 fold b02 c03", "", "a01 fold b02 d04", True),
        ("a01 fold b02", "", "a09 fold b02", False),
        ("a01 b02 c03 d04", "e05 b02 c03 d04", "f06 f07 b02 c03 d04", True),
        ("fold b02 c03 d04", "e05 b02 c03 d04", "f06 b02 c03 d04", False),
        ("a01 " + "even b02 " * 120, "", "c03 d04 " + "b02 even " * 120, True),
    ],
)
def test_symptoms_within_one_build(original, perturbed, candidate, shows):
    symptom = Symptom.of(crash(""), trace(original)).steadied(trace(original), trace(perturbed))
    assert symptom.shows_in(trace(candidate, base="7f00")) is shows


def test_a_diagnostic_may_move_but_not_change_its_op():
    output = "a.mlir:9:3: error: failed to legalize operation 'tosa.add'\n"
    symptom = Symptom.of(read_output(output)[0], output)
    assert symptom.shows_in(output.replace("9:3", "2:1"))
    assert not symptom.shows_in(output.replace("add", "sub"))


def test_a_batchs_output_is_split_by_input():
    marker = f"in.mlir:2:1: error: custom op '{batch.MARKER}' is unknown\n{batch.MARKER}\n^\n"
    assert [part.strip() for part in batch.split(f"first\n{marker}{marker}crash")] == ["first", "", "crash"]


def test_long_output_keeps_its_start_and_end():
    short = bounded("first\n" + "noise\n" * 1_000 + "last\n", 100)
    assert (short[:6], short[-5:]) == ("first\n", "last\n")
    assert len(short) <= 105
