"""The tests that the bot writes, under the real lit and the real compilers."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from bot.core.invocation import Invocation
from bot.core.lit import Expectation, lit_test
from bot.core.lit.commands import spell_command
from bot.core.pipeline import read
from bot.core.rules import Rules
from bot.core.runs.validity import Validity
from bot.core.text.thread import Thread
from tests.support.crashes import FOREIGN_BUILTIN, FOREIGN_INTRINSIC, RELEASE_19, prove, verifier_19
from tests.support.lit import run_lit
from tests.support.needs import release, require

CAPTURED_TWICE = "void watch() {\n  int level = 0;\n  static auto get = [level, &level] {};\n}\n"
ALIGNED = """\
constexpr int twice(int n) { return 2 * n; }
void *align(char *p) { return __builtin_assume_aligned(p, twice(8)); }
"""
NOT_LOADED = (
    "LLVM ERROR: Building op `tensor.dim` but it isn't known in this MLIRContext: the dialect may not be loaded or "
    "this operation hasn't been added by the dialect. See also "
    "https://mlir.llvm.org/getting_started/Faq/#registered-loaded-dependent-whats-up-with-dialects-management\n"
)
TRANSFER = """\
func.func @row(%image: tensor<?xi32>, %at: index, %pad: i32) -> vector<4xi32> {
  %row = vector.transfer_read %image[%at], %pad : tensor<?xi32>, vector<4xi32>
  return %row : vector<4xi32>
}
"""


def fixed(tool):
    if tool.startswith("clang"):
        return release("llvm@22") / "bin"
    return require(Path("/usr/lib/llvm-22/bin", tool).exists(), "LLVM 22") and Path("/usr/lib/llvm-22/bin")


def confirmed(name, text, command, log=""):
    """The reading of a report that was run on release 19."""
    body = f"This `{name}` crashes 19.1.7:\n```{name.rpartition('.')[2]}\n{text}```\n```\n$ {command}\n{log}```\n"
    reading = read(Thread("It crashes", body), Rules("llvm/llvm-project"))
    return replace(reading, assessed=prove(verifier_19(), reading.reported_failure, *reading.candidates))


def saved(test, folder):
    (folder / test.name).write_text(test.text)
    return folder / test.name


def test_invalid_input_passes_on_an_error_although_the_driver_exits_alike_on_the_crash(tmp_path):
    reading = confirmed("a.cpp", CAPTURED_TWICE, "clang++ -c a.cpp")
    assert reading.reproduction.run.exit_code == 1
    test = lit_test(reading)
    assert test.expectation is Expectation.ERROR
    assert test.text.startswith("// RUN: not %clangxx -c %s")
    verdict, printed = run_lit(saved(test, tmp_path), RELEASE_19)
    assert (verdict, "excluded string found" in printed) == ("FAIL", True)
    assert run_lit(saved(test, tmp_path), fixed("clang"))[0] == "PASS"


@pytest.mark.parametrize(
    ("name", "text", "command", "start"),
    [
        ("a.cc", ALIGNED, "clang -cc1 -emit-llvm a.cc", "// RUN: %clang_cc1 -emit-llvm %s -o %t.out"),
        (
            "a.mlir",
            TRANSFER,
            f"mlir-opt a.mlir --convert-vector-to-llvm\n{NOT_LOADED}",
            "// RUN: mlir-opt %s --convert",
        ),
    ],
    ids=["clang", "mlir"],
)
def test_it_fails_on_the_failing_release_and_passes_on_a_fixed_one(tmp_path, name, text, command, start):
    test = lit_test(confirmed(name, text, command))
    assert test.text.startswith(start)
    assert run_lit(saved(test, tmp_path), RELEASE_19)[0] == "FAIL"
    assert run_lit(saved(test, tmp_path), fixed(command.split()[0]))[0] == "PASS"
    assert {path.name for path in tmp_path.glob("[!.]*")} <= {test.name, "lit.cfg.py", "Output"}


def test_steps_and_several_files_go_through_split_file(tmp_path):
    reading = confirmed("a.cpp", ALIGNED, "clang++ -c a.cpp")
    header, _, source = ALIGNED.partition("\n")
    reproducer = replace(
        reading.reproduction.reproducer,
        steps=(Invocation("clang++", ("-xc++-header", "a.h", "-o", "a.pch")),),
        stages=(Invocation("clang++", ("-include-pch", "a.pch", "-c", "a.cpp")),),
        files={"a.cpp": source, "a.h": f"{header}\n"},
    )
    test = lit_test(replace(reading, assessed=prove(verifier_19(), reading.reported_failure, reproducer)))
    assert "split-file %s %t" in test.text
    verdict, printed = run_lit(saved(test, tmp_path), RELEASE_19)
    assert (verdict, "Stack dump" in printed) == ("FAIL", True)
    assert run_lit(saved(test, tmp_path), fixed("clang"))[0] == "PASS"


def test_a_pipe_needs_its_target(tmp_path):
    crash = FOREIGN_INTRINSIC
    test = lit_test(confirmed(crash.name, crash.text, f"opt -passes=sroa lock.ll | llc {crash.flag}", crash.output))
    assert test.folder == "llvm/test/CodeGen/X86"
    verdict, printed = run_lit(saved(test, tmp_path), RELEASE_19)
    assert (verdict, "Cannot select" in printed) == ("FAIL", True)
    assert run_lit(saved(test, tmp_path), RELEASE_19, features=())[0] == "UNSUPPORTED"


def test_a_back_ends_fatal_error_is_no_ordinary_one(tmp_path):
    crash = FOREIGN_BUILTIN
    reading = confirmed(crash.name, crash.text, f"clang -c {crash.flag} lock.c", crash.output)
    for validity in (None, Validity.INVALID):
        test = lit_test(replace(reading, assessed=replace(reading.assessed, validity=validity)))
        assert run_lit(saved(test, tmp_path), RELEASE_19)[0] == "FAIL"


@pytest.mark.parametrize("validity", [None, Validity.INVALID])
def test_a_silent_crash_after_an_error_fails(tmp_path, validity):
    reading = confirmed("a.ll", FOREIGN_INTRINSIC.text, "llc a.ll", FOREIGN_INTRINSIC.output)
    test = lit_test(replace(reading, assessed=replace(reading.assessed, validity=validity)))
    (tmp_path / "llc").touch(0o755)
    for ending, verdict in (("kill -SEGV $$", "FAIL"), ("exit 1", "PASS"), ("exit 0", "FAIL" if validity else "PASS")):
        (tmp_path / "llc").write_text(f"#!/bin/sh\necho 'a.ll:1:1: error: wrong' >&2\n{ending}\n")
        assert run_lit(saved(test, tmp_path), tmp_path)[0] == verdict


def test_directives_in_the_input_are_not_obeyed(tmp_path):
    canary = tmp_path / "canary"
    text = (
        f"// RUN: touch {canary}\n// XFAIL: *\n// END.\n// CHECK: absent\n{CAPTURED_TWICE}"
        f'const char *a = R"(\nRUN: touch {canary}\nUNSUPPORTED: true\nDEFINE: %{{x}} = y\n)"; /* XFAIL: *\n*/\n'
    )
    reading = confirmed("a.cpp", CAPTURED_TWICE, "clang++ -c a.cpp")
    reproducer = replace(reading.reproduction.reproducer, files={"a.cpp": text})
    test = lit_test(replace(reading, assessed=replace(reading.assessed, reproducer=reproducer)))
    assert "// RUN: touch" not in test.text
    assert run_lit(saved(test, tmp_path), RELEASE_19)[0] == "FAIL"
    assert run_lit(saved(test, tmp_path), fixed("clang"))[0] == "PASS"
    assert not canary.exists()


@pytest.mark.parametrize("in_bash", [False, True])
def test_an_argument_stays_one_word_and_unchanged(tmp_path, in_bash):
    words = (
        *("-DA=%s", "%t", "%%", "%(line)", "%(line+1)", "#_MARKER_#", "%if x %{ y %}", "%{pathsep}", "-DB=opt", "llc"),
        *("a b", "", "-DC=", "it's", '"q"', "*", "a?'*", "$HOME", "`true`", "; true", "a | not b", "2>x", "&&", "~"),
        *("-passes=a<b;c>,d(e)", "RUN: x", "END.", " clang ", "{a,b}", "x\\"),
    )
    show = tmp_path / "show"
    code = "import json, os, sys; json.dump([os.environ['LLVM_X'], *sys.argv[2:]], open(sys.argv[1], 'w'))"
    show.write_text(f"#!{sys.executable}\n{code}\n")
    show.chmod(0o755)
    command = Invocation("show", (str(tmp_path / "seen"), *words), (("LLVM_X", "a %s; b"),))
    (tmp_path / "a.test").write_text(f"# RUN: {spell_command(command, {})}\n")
    verdict, printed = run_lit(tmp_path / "a.test", tmp_path, in_bash=in_bash)
    assert verdict == "PASS", printed
    assert json.loads((tmp_path / "seen").read_text()) == ["a %s; b", *words]
