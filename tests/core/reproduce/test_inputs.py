"""Text that is no input, inputs under the wrong name, and pipes that are written oddly."""

import pytest

from bot.core.reproduce import command_line
from tests.core.reproduce.test_find import IR, MLIR, C, block, candidates_of, log, reproducer_of

OTHER_IR = IR.replace("@f", "@g")


def test_members_of_a_json_object_are_no_input():
    body = block('  "Severity": {\n    "Type": "High"\n  },') + log("clang", "clang -c a.c")
    assert reproducer_of(body).missing_files == ("a.c",)


@pytest.mark.parametrize("prompt", ["[build tests]$", "bash-5.2$", "mac:~/work ada$", r"PS C:\work>"])
def test_a_prompt_is_no_part_of_the_input(prompt):
    body = block(f"{prompt} cat a.ll\n{IR}{prompt} llc a.ll") + log("llc")
    assert reproducer_of(body).files == {"a.ll": IR}


def test_c_is_tried_as_c_first_whichever_name_the_driver_had():
    found = candidates_of(block(C, "c") + "It crashes at -O2." + log("clang++"))
    assert list(map(command_line, found[:2])) == ["clang -c -O2 repro.c", "clang++ -c -O2 repro.cpp"]


def test_cplusplus_under_the_label_c_stays_so():
    body = block("template <class T> T f();", "c") + "It crashes at -O2." + log("clang++")
    assert command_line(reproducer_of(body)) == "clang++ -c -O2 repro.cpp"


@pytest.mark.parametrize(
    "parts",
    [
        (block(IR), block("llc good.ll"), block(OTHER_IR), block("llc bad.ll")),
        (block("llc good.ll"), block(IR), block("llc bad.ll"), block(OTHER_IR)),
    ],
)
def test_each_test_goes_with_its_own_command(parts):
    assert reproducer_of("".join(parts) + log("llc", "llc bad.ll")).files == {"bad.ll": OTHER_IR}


PIPES = {
    "a break after the bar": "mlir-opt a.mlir --cse |\n  mlir-opt --inline",
    "a break before it": "mlir-opt a.mlir --cse\n  | mlir-opt --inline",
    "a wrapper": "mlir-opt a.mlir --cse | timeout 5 mlir-opt --inline",
    "a copy on the way": "mlir-opt a.mlir --cse | tee b.mlir | mlir-opt --inline",
    "arguments in a variable": "mlir-opt a.mlir --cse | mlir-opt $PASSES",
    "a stage after the failing one": "mlir-opt a.mlir --cse | mlir-opt --inline | mlir-opt --sccp",
}


@pytest.mark.parametrize("typed", PIPES.values(), ids=PIPES)
def test_a_pipe_ends_in_the_failing_stage_with_its_arguments(typed):
    body = block(MLIR) + block(typed) + log("mlir-opt", "mlir-opt --inline")
    assert command_line(reproducer_of(body)) == "mlir-opt a.mlir --cse | mlir-opt --inline"


def test_an_entry_point_in_a_sentence_does_not_end_the_command():
    body = block(MLIR) + "Run mlir-opt a.mlir --cse | mlir-runner -e main -O3 to see it." + log("mlir-runner")
    assert command_line(reproducer_of(body)).endswith("| mlir-runner -e main -O3")


def test_a_pipeline_in_the_prose_is_for_opt():
    body = "This asserts with `-p gvn`:" + block(IR)
    assert command_line(reproducer_of(body, "Assertion `size > 0' failed")) == "opt -p gvn repro.ll"
