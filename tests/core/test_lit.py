"""What a regression test says, from runs that are made up. `tests/execution/test_lit.py` runs some."""

from dataclasses import replace

import pytest

from bot.core.comment.regression import render_lit_test
from bot.core.invocation import Invocation
from bot.core.lit import Expectation, NoLitTestError, lit_test
from bot.core.lit.suites import conventions
from bot.core.pipeline import Verdict, read
from bot.core.profiles import load_profile, profile_names
from bot.core.reproducer import Reproducer
from bot.core.rules import Rules
from bot.core.runs import Build, Run
from bot.core.runs.reproduction import Reproduction, Status
from bot.core.runs.results import Outcome
from bot.core.runs.validity import Validity
from bot.core.text.thread import Thread
from bot.core.verdict import Component

ASSERTION = "tool: Lower.cpp:10: void lowerSplat(Node): Assertion `lanes > 0' failed.\n"
FATAL = "LLVM ERROR: out of lanes\n"
BUILD = Build("19", "llvm", "19.1.7", has_assertions=True)


def confirmed(command, text="input\n", log=FATAL, component=None, code=134, validity=Validity.VALID, **more):
    tool, *arguments = command.split()
    name = next(word for word in arguments if word.startswith("a."))
    reproducer = Reproducer((Invocation(tool, tuple(arguments)),), **{"files": {name: text}} | more)
    run = Run(reproducer, reproducer.digest, BUILD, code, log)
    shown = Reproduction(reproducer, Status.CONFIRMED, run, outcomes={BUILD: Outcome.FAILS}, validity=validity)
    reading = read(Thread("", f"```\n{log}```"), Rules())
    return replace(reading, assessed=shown, components=(Component(component, ()),) if component else ())


@pytest.mark.parametrize(
    ("command", "component", "start", "folder"),
    [
        ("opt a.ll -passes=function(gvn<pre>)", None, "; RUN: opt %s -passes='func", "llvm/test/Transforms/GVN"),
        ("opt a.ll -passes=gvn,sroa", "GVN", "; RUN: opt %s -passes=gvn,sroa -o /dev/null\n", None),
        ("llc a.mir -mtriple=riscv64-linux", None, "# REQUIRES: riscv-registered-target\n", "llvm/test/CodeGen/RISCV"),
        ("llc a.ll", "X86 backend", "; RUN: llc %s -o /dev/null\n", None),
        ("llc a.ll -debug-only=isel", None, "; REQUIRES: asserts\n", None),
        ("clang -fsyntax-only --target=arm64 a.c", "Clang frontend", "// RUN: %clang -fsyntax-only", "clang/test/Sema"),
        ("clang -cc1 a.cxx", "Clang codegen", "// RUN: %clang_cc1 %s\n", "clang/test/CodeGenCXX"),
        ("clang -c -march=armv8-a --target=aarch64 a.c", "GVN", "// REQUIRES: aarch64-registered-target\n", None),
        ("clang -cc1 -code-completion-at=a.c:1:2 a.c", None, "// RUN: rm -rf %t && split-file %s %t && cd %t\n", None),
        ("clang -c a.ii", None, "# RUN: rm -rf %t && split-file", None),
        ("flang -fc1 a.f90", "Flang frontend", "! RUN: %flang_fc1 %s\n", "flang/test/Semantics"),
        ("mlir-opt a.mlir --canonicalize", "tosa", "// RUN: mlir-opt %s --canonicalize", "mlir/test/Dialect/Tosa"),
        ("mlir-opt a.mlir --tosa-to-scf", "tosa", "// RUN: mlir-opt", "mlir/test/Conversion/TosaToSCF"),
        ("mlir-opt a.mlir --convert-tosa-to-new", "tosa", "// RUN: mlir-opt", None),
        ("iree-opt a.mlir --iree-spirv-tile", None, "// RUN:", "compiler/src/iree/compiler/Codegen/SPIRV/test"),
        ("onnx-mlir-opt a.mlir --shape-inference", "ONNX dialect", "// RUN: onnx-mlir-opt %s", "test/mlir/onnx"),
        ("triton-opt a.mlir --cse", "arith", "// RUN: triton-opt %s", None),
    ],
)
def test_each_suite_has_its_spelling_and_its_places(command, component, start, folder):
    test = lit_test(confirmed(command, component=component))
    assert (test.text[: len(start)], test.folder) == (start, folder)


def test_the_table_names_only_components_that_exist():
    known = {area.name for name in profile_names() for area in load_profile(name).areas}
    rows = (row for suite in conventions().suites for row in suite.places if "components" in row)
    assert {name for row in rows for name in row["components"].split("|")}.union(conventions().targets) <= known


def test_assertions_are_required_only_if_needed_and_known_to_the_suite():
    reading = confirmed("mlir-opt a.mlir --cse", log=ASSERTION)
    assert lit_test(reading).text.startswith("// REQUIRES: asserts\n")
    outcomes = dict.fromkeys([BUILD, Build("20", "llvm", "20.1.0")], Outcome.FAILS)
    assert "REQUIRES" not in lit_test(replace(reading, assessed=replace(reading.assessed, outcomes=outcomes))).text
    assert "REQUIRES" not in lit_test(confirmed("iree-opt a.mlir --cse", log=ASSERTION)).text


def test_an_ordinary_error_that_is_the_bug_must_go():
    log = "a.mlir:5:13: error: failed to legalize operation 'arith.addi' that was explicitly marked illegal\n"
    assert lit_test(confirmed("mlir-opt a.mlir", log=log, code=1, validity=None)).expectation is Expectation.SUCCESS


def test_a_binary_input_is_beside_the_test():
    test = lit_test(confirmed("llc a.bc", files={}, binaries={"a.bc": "QkM="}))
    assert ("llc %S/Inputs/a.bc" in test.text, test.inputs) == (True, {"a.bc": "QkM="})


@pytest.mark.parametrize("status", [Status.NOT_RUN, Status.CRASHED, Status.NOT_REPRODUCED])
def test_only_a_confirmed_failure_has_a_test(status):
    reading = confirmed("llc a.ll")
    answer = render_lit_test(Verdict(replace(reading, assessed=replace(reading.assessed, status=status)), ()))
    assert answer.startswith("There is no regression test, because ")


def test_a_script_has_none():
    with pytest.raises(NoLitTestError, match="Python script"):
        lit_test(confirmed("python a.py", "import tensorflow as tf\n"))


def test_the_input_cannot_name_files_for_split_file():
    with pytest.raises(NoLitTestError, match="split-file"):
        lit_test(confirmed("clang -c a.c", files={"a.c": "//--- ../b.h\n", "b.h": "\n"}))


@pytest.mark.parametrize(
    "text", ["; /home/ann/a.c\n", "/close\n", "; <!-- crash-triage -->\n", f"; ghp_{'a1' * 18}\n", "; long\n" * 3000]
)
def test_what_is_unsafe_or_long_is_not_posted(text):
    answer = render_lit_test(Verdict(confirmed("llc a.ll", text), ()))
    assert ("to repeat here" in answer, "```" in answer) == (True, False)


def test_the_input_cannot_close_the_fence():
    assert "\n````llvm\n" in render_lit_test(Verdict(confirmed("llc a.ll", "```\n@ann\n"), ()))
