"""Where runs that seem to tell whether the input is valid do not."""

from dataclasses import replace

import pytest

from bot.core.pipeline import read
from bot.core.text.thread import Thread
from tests.core.reproduce.test_find import IR, MLIR, block, log
from tests.core.runs.rows import CRASH, LLVM, runs_of, thread_of
from tests.core.runs.test_findings import answer

ASSEMBLY = f'module asm ".cfi_startproc"\n{IR}'


def report(text, command, frame="llvm::Widget::run"):
    return Thread("Crash", block(text) + log(command.split()[0], command, frame))


ACCEPTED = {
    "a failure in a pass": (report(MLIR, "mlir-opt --cse a.mlir"), "valid"),
    "no pass was asked for": (report(MLIR, "mlir-opt a.mlir"), None),
    "a failure in the parser": (report(IR, "opt -O2 a.ll", "llvm::LLParser::parseType"), None),
    "a failure in the assembler": (report(".byte 256\n.text\nnop\n", "llvm-mc a.s"), None),
    "a failure in inline assembly": (report(ASSEMBLY, "llc a.ll", "llvm::MCStreamer::finish"), None),
    "inline assembly that is not at fault": (report(ASSEMBLY, "llc a.ll"), "valid"),
    "the reporter calls it malformed": (thread_of(words="This code is malformed, but should not crash."), None),
    "only the output is called invalid": (thread_of(words="The pass creates invalid code."), "valid"),
}


@pytest.mark.parametrize(("thread", "validity"), ACCEPTED.values(), ids=ACCEPTED)
def test_releases_without_assertions_accept_it(thread, validity):
    found = answer("..", thread)
    assert (found["status"], found["input"]) == ("not_reproduced", validity)


def test_a_build_with_the_check_can_tell_that_it_reads_the_input():
    assert answer("..", report(MLIR, "mlir-opt a.mlir"), has_assertions=True)["input"] == "valid"


def test_an_error_is_not_believed_against_the_reporter():
    assert answer("rr", thread_of(words="It crashes on valid code."))["input"] is None


@pytest.mark.parametrize(("row", "validity"), [("rX", None), ("Xr", "invalid"), ("rr", None)])
def test_ir_is_invalid_only_if_a_release_after_a_crash_refuses_it(row, validity):
    thread = Thread("Crash", block(IR) + block(CRASH.replace("clang++ -c a.cpp", "opt -O2 a.ll")))
    assert answer(row, thread)["input"] == validity


def test_an_error_under_a_composed_command_is_not_held_against_the_input():
    reading = read(Thread("Crash at -O2", block("int a;\n", "c") + log("clang")), LLVM)
    runs = runs_of(reading, "rr")
    typed = replace(reading, candidates=(replace(reading.candidates[0], assembled=False),))
    assert typed.with_runs(runs).assessed.is_of_reported_input
    assert not reading.with_runs(runs).assessed.is_of_reported_input
