import pytest

from bot.core.failures import read_output
from bot.core.failures.failure import Failure, Kind
from bot.core.reduce import batch
from bot.core.reduce.symptom import Symptom
from bot.core.runs import bounded

SEGFAULT = Failure(Kind.SIGNAL, "Segmentation fault", "")


def trace(stack, base="55aa"):
    """In `stack`, three hex digits end a nameless frame's address."""
    frames = [("libLLVM.so", "111", ""), ("libc.so.6", "050", "")]
    frames += [("opt", word, "") if len(word) == 3 else ("opt", "000", f" {word}() + 4") for word in stack.split()]
    return "".join(f"{n}  {module} 0x0000{base}12345{end}{name}\n" for n, (module, end, name) in enumerate(frames))


@pytest.mark.parametrize(
    ("original", "candidate", "shows"),
    [
        ("a01 fold b02 c03", "a01 fold b02 d04", True),
        ("a01 fold b02", "a09 fold b02", False),
        ("a01 b02 c03 d04", "f06 a01 b02 c03", False),
        ("a01 " + "even b02 " * 120, "c03 d04 " + "b02 even " * 120, True),
    ],
)
def test_symptoms_within_one_build(original, candidate, shows):
    symptom = Symptom.of(SEGFAULT, trace(original))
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
