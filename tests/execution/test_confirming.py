"""What runs on the real compilers prove, and what they do not."""

from contextlib import closing
from dataclasses import replace
from functools import partial

import pytest

from bot.core.errors import UserError
from bot.core.failures import read_output
from bot.core.invocation import Invocation
from bot.core.reproducer import Reproducer
from bot.core.runs import Doubt
from bot.core.runs.reproduction import Status
from bot.core.runs.results import Outcome
from bot.execution import Session, Verifier, builds
from bot.execution.drivers import DRIVERS
from bot.sandbox import Process, ResourceLimits, Unconfined, find_toolchains
from bot.sandbox.process import MIB
from tests.support.crashes import FOREIGN_INTRINSIC, WIDE_INTEGER, ZERO_UNROLL, prove, toolchain_19, working_sandbox

ASSERTION = read_output(
    "mlir-opt: LoopUtils.cpp:1022: LogicalResult mlir::affine::loopUnrollByFactor(AffineForOp, uint64_t): "
    'Assertion `unrollFactor > 0 && "unroll factor should be positive"\' failed.\n'
)[0]


[SEGFAULT] = read_output("Segmentation fault (core dumped)\n")
[NAMELESS_ASSERTION] = read_output('Assertion `shape.size() == rank && "ranks differ"\' failed.\n')


def outcomes(reproduction):
    return [(build.release, outcome) for build, outcome in reproduction.outcomes.items()]


def one_file(tool, name, text, *flags):
    return Reproducer((Invocation(tool, (*flags, name)),), {name: text})


SPIN = "constexpr int spin(int n) { return n ? spin(n - 1) + spin(n - 1) : 0; }\nconstexpr int x = spin(99);\n"
ENDLESS = one_file("clang++", "a.cpp", SPIN, "-c", "-fconstexpr-steps=2147483647")


def test_a_release_build_confirms_an_assertion_by_crashing_in_its_function(verifier):
    result = prove(verifier, ASSERTION, ZERO_UNROLL.reproducer())
    assert (result.status, outcomes(result)) == (Status.CONFIRMED, [(19, Outcome.FAILS)])
    assert (result.run.build.folder, result.run.build.has_assertions) == (str(toolchain_19().folder), False)
    assert read_output(result.run.output)[0].frames[0].function == "mlir::affine::loopUnrollByFactor"
    assert "/usr/lib/llvm-19" not in result.run.output


def test_a_crash_that_nothing_ties_to_the_report_is_not_confirmed_or_minimised(verifier):
    reproducer = ZERO_UNROLL.reproducer("--cse", ZERO_UNROLL.flag)
    result = prove(verifier, NAMELESS_ASSERTION, reproducer, minimise=True)
    assert (result.status, outcomes(result)) == (Status.CRASHED, [(19, Outcome.UNKNOWN)])
    assert result.reproducer == reproducer


@pytest.mark.parametrize(
    ("signal", "status"), [("Floating point exception", "confirmed"), ("Bus error", "not_reproduced")]
)
def test_a_report_of_only_a_signal_needs_that_signal(verifier, signal, status):
    assert prove(verifier, read_output(f"{signal} (core dumped)")[0], ZERO_UNROLL.reproducer()).status == status


@pytest.mark.parametrize(("failure", "outcome"), [(ZERO_UNROLL.failure, Outcome.PASSES), (ASSERTION, Outcome.UNKNOWN)])
def test_a_pass_says_nothing_of_a_check_that_is_compiled_out(verifier, failure, outcome):
    reproducer = ZERO_UNROLL.reproducer("--cse")
    result = prove(verifier, failure, reproducer)
    assert (result.status, outcomes(result), result.reproducer) == (Status.NOT_REPRODUCED, [(19, outcome)], reproducer)


def test_another_failure_is_called_different(verifier):
    result = prove(verifier, ZERO_UNROLL.failure, WIDE_INTEGER.reproducer())
    assert (result.status, outcomes(result), result.doubt) == (Status.NOT_REPRODUCED, [(19, Outcome.UNKNOWN)], None)
    assert result.different_failure.op == "arith.addi"


def test_a_crash_in_another_function_contradicts_an_assertion(verifier):
    [reported] = read_output(
        "mlir-opt: Tile.cpp:40: void splitBand(Band): Assertion `band.size() > 1' failed.\n"
        " #3 0x000055aa00001c44 splitBand(Band) Tile.cpp:40:3\n"
        " #4 0x000055aa00002e90 mlir::scf::tileLoops(Band) Tile.cpp:90:9\n"
    )
    result = prove(verifier, reported, ZERO_UNROLL.reproducer())
    assert (result.status, result.different_failure.message) == (Status.NOT_REPRODUCED, "Floating point exception")


def test_candidates_are_run_until_one_shows_the_failure(verifier):
    candidates = [ZERO_UNROLL.reproducer(flag) for flag in ("--cse", ZERO_UNROLL.flag, "--inline")]
    with closing(Session(300)) as running:
        runs = verifier.confirm(running, ZERO_UNROLL.failure, candidates)
        assert [(run.reproducer, run.doubt) for run in runs] == [
            (candidates[0], None),
            (candidates[1], Doubt.CURSORY),
            (candidates[1], None),
        ]
        assert verifier.confirm(running, ZERO_UNROLL.failure, candidates, runs) == []
    assert prove(verifier, ZERO_UNROLL.failure, *candidates).reproducer == candidates[1]


NEWER_INTRINSIC = """\
declare i32 @llvm.of.tomorrow.i32(i32) nounwind memory(none)
define i32 @f(i32 %a) {
  %r = call i32 @llvm.of.tomorrow.i32(i32 %a)
  ret i32 %r
}
"""
NEWER_INTRINSIC_IN_C = 'void w(void) __asm__("llvm.tomorrow");\nvoid f(void) { w(); }\n'
CRASH_BY_MACRO = "#define SAY(x) _Pragma(#x)\n#define DEBUG(x) SAY(clang __debug x)\nDEBUG(crash)\n"
QUOTED_ASSERTION = f"int x = ; // {ASSERTION.file}:1022: void f(): Assertion `{ASSERTION.message}' failed.\n"


@pytest.mark.parametrize(
    ("reproducer", "doubt"),
    [
        (ZERO_UNROLL.reproducer(text="func.func @f( {"), Doubt.REJECTED),
        (ZERO_UNROLL.reproducer("--pass-pipeline=builtin.module(pass-of-tomorrow)"), Doubt.UNKNOWN_OPTION),
        (ZERO_UNROLL.reproducer("--pass-of-tomorrow"), Doubt.PARTIAL),
        (ZERO_UNROLL.reproducer("--load-pass-plugin=libmine.so", "--cse"), Doubt.PARTIAL),
        (Reproducer((Invocation("mlir-opt", ("a.mlir",)), Invocation("mlir-runner")), {"a.mlir": ""}), Doubt.PARTIAL),
        (one_file("clang", "a.c", "#pragma clang __debug crash\n", "-c"), Doubt.ASKS_TO_CRASH),
        (one_file("clang", "a.c", '_Pragma("clang __debug llvm_fatal_error")\n', "-c"), Doubt.ASKS_TO_CRASH),
        (one_file("clang", "a.c", "#pragma clang __debug /* now */ parser_crash\n", "-c"), Doubt.ASKS_TO_CRASH),
        (one_file("clang", "a.c", CRASH_BY_MACRO, "-c"), Doubt.ASKS_TO_CRASH),
        (one_file("opt", "a.ll", "\n", "-passes=trigger-crash-module"), Doubt.ASKS_TO_CRASH),
        (one_file("llc", "a.ll", "\n", "-mtriple=x86_64", "-mattr=+avx4096"), Doubt.IGNORED),
        (one_file("llc", "a.ll", "\n", "-mtriple=aarch64", "-mcpu=tomorrow"), Doubt.IGNORED),
        (one_file("llc", "a.ll", NEWER_INTRINSIC), Doubt.IGNORED),
        (one_file("clang", "a.ll", NEWER_INTRINSIC, "-c", "-Wno-override-module"), Doubt.IGNORED),
        (
            one_file("clang", "a.c", NEWER_INTRINSIC_IN_C, "-c"),
            Doubt.IGNORED,
        ),
        (one_file("clang", "a.c", 'char *why = "out of memory" 1;\n', "-c"), Doubt.REJECTED),
        (one_file("opt", "a.ll", "\n", "-S", "-pass-remarks-output=remarks.yaml"), Doubt.PARTIAL),
        (one_file("clang", "a.c", "[[clang::tomorrow]] int x;\n", "-c"), Doubt.IGNORED),
        (one_file("clang", "a.c", QUOTED_ASSERTION, "-c"), Doubt.REJECTED),
        (one_file("clang", "a.c", f"#error Assertion `{ASSERTION.message}' failed.\n", "-c"), Doubt.REJECTED),
    ],
)
@pytest.mark.parametrize("failure", [ASSERTION, SEGFAULT])
def test_an_inconclusive_run_is_unknown(verifier, failure, reproducer, doubt):
    result = prove(verifier, failure, reproducer)
    assert (result.status, outcomes(result)) == (Status.NOT_REPRODUCED, [(19, Outcome.UNKNOWN)])
    assert (result.doubt, result.different_failure) == (doubt.value, None)


def test_an_input_that_is_invalid_already_does_not_show_that_a_pass_breaks_it(verifier):
    [reported] = read_output(
        "Instruction does not dominate all uses!\n  %y = add i32 %x, 1\n  %z = mul i32 %y, 3\n"
        "LLVM ERROR: Broken module found, compilation aborted!\n"
    )
    invalid = "define i32 @f() {\n  %a = add i32 %b, 1\n  %b = add i32 1, 1\n  ret i32 %a\n}\n"
    result = prove(verifier, reported, one_file("opt", "a.ll", invalid, "-passes=licm", "-S"))
    assert (result.status, result.doubt) == (Status.NOT_REPRODUCED, Doubt.REJECTED.value)


@pytest.mark.parametrize(("tool", "status"), [("mlir-opt", "confirmed"), ("mlir-translate", "crashed")])
def test_a_signal_must_end_the_program_that_the_report_names(verifier, tool, status):
    [reported] = read_output(f"Stack dump:\n0.\tProgram arguments: {tool} a.mlir\nFloating point exception\n")
    assert prove(verifier, reported, ZERO_UNROLL.reproducer()).status == status


def test_remarks_are_asked_for_as_in_the_report(verifier):
    result = prove(verifier, SEGFAULT, one_file("opt", "a.ll", "\n", "-S", "-pass-remarks=*"))
    assert "Invalid regular expression" in result.different_failure.message


def test_a_run_that_never_began_is_left_for_the_next_job(verifier):
    with closing(Session(1)) as running:
        runs = verifier.confirm(running, ZERO_UNROLL.failure, [ENDLESS, ZERO_UNROLL.reproducer()])
    assert [run.doubt for run in runs] == [Doubt.LIMIT]


def test_a_sandbox_that_breaks_leaves_no_run(public_folder):
    verifier = Verifier(working_sandbox(), [toolchain_19()])
    [installed] = verifier.builds().values()
    installed.toolchain = replace(installed.toolchain, mounts=(public_folder / "unmounted",))
    with pytest.raises(UserError, match="The sandbox does not start"):
        prove(verifier, ZERO_UNROLL.failure, ZERO_UNROLL.reproducer())


def test_a_known_intrinsic_is_not_taken_for_a_newer_one(verifier):
    result = prove(verifier, SEGFAULT, one_file("llc", "a.ll", NEWER_INTRINSIC.replace("of.tomorrow", "ctpop")))
    assert outcomes(result) == [(19, Outcome.PASSES)]


def test_the_same_words_prove_nothing_where_a_feature_was_ignored(verifier):
    reproducer = FOREIGN_INTRINSIC.reproducer("-mtriple=x86_64", "-mattr=+avx4096")
    assert prove(verifier, FOREIGN_INTRINSIC.failure, reproducer).status is Status.CRASHED


@pytest.mark.parametrize(
    ("limits", "text"),
    [
        ({"memory": 600 * MIB}, "char table[90000000] = {[89999999] = 1};\n"),
        ({"output": MIB}, "char table[3000000] = {1};\n"),
        ({"disk": MIB}, "char table[3000000] = {1};\n"),
    ],
)
def test_hitting_a_limit_is_inconclusive(verifier, monkeypatch, limits, text):
    monkeypatch.setattr(builds, "Process", partial(Process, limits=ResourceLimits(**limits)))
    result = prove(verifier, SEGFAULT, one_file("clang", "a.c", text, "-c"))
    assert (result.status, result.doubt) == (Status.NOT_REPRODUCED, Doubt.LIMIT.value)


@pytest.mark.parametrize(
    "reproducer",
    [
        one_file("lli", "a.ll", ""),
        one_file("tf-opt", "a.mlir", ""),
        Reproducer((Invocation("llc", ("a.ll",)),), missing_files=("a.ll",)),
    ],
)
def test_what_cannot_run_is_left_alone(verifier, reproducer):
    result = prove(verifier, ZERO_UNROLL.failure, reproducer)
    assert (result.status, result.reproducer) == (Status.NOT_RUN, reproducer)


def with_nightly(folder, body, version="99.0.0git"):
    """Release 19, and an operator's build with assertions."""
    answer = f'case "$1" in --version) echo "LLVM version {version}, with assertions"; exit;; esac'
    (folder / "llc").write_text(f"#!/bin/sh\n{answer}\n{body}\n")
    (folder / "llc").chmod(0o755)
    return Verifier(working_sandbox(), [find_toolchains([folder])[0], toolchain_19()])


@pytest.mark.parametrize(
    ("reported", "named", "used"), [("19.1.0", None, 19), (None, "19", 19), ("99.0.0git", None, 99), (None, None, 99)]
)
def test_the_reporters_release_comes_first_and_then_assertions(public_folder, reported, named, used):
    verifier = with_nightly(public_folder, f'exec {toolchain_19().folder}/llc "$@"')
    reproducer = FOREIGN_INTRINSIC.reproducer()
    reproducer = replace(reproducer, stages=(replace(reproducer.stages[0], release=named),))
    assert prove(verifier, replace(FOREIGN_INTRINSIC.failure, version=reported), reproducer).run.build.release == used


def test_each_build_gets_a_verdict_even_of_one_release(public_folder):
    verifier = with_nightly(public_folder, "exit 0", "19.9.0git")
    result = prove(verifier, FOREIGN_INTRINSIC.failure, FOREIGN_INTRINSIC.reproducer())
    assert outcomes(result) == [(19, Outcome.FAILS), (19, Outcome.PASSES)]
    assert "19.9.0git with assertions (llc)" in verifier.describe()[0]


class Flaky:
    """The real sandbox, in which one run of the input passes."""

    def __init__(self, passing):
        self.passing, self.count = passing, 0

    def run(self, process, stop=None):
        self.count += bool(process.files)
        is_passing = process.files and self.count == self.passing
        return working_sandbox().run(replace(process, arguments=["true"]) if is_passing else process, stop)


@pytest.mark.parametrize(("passing", "doubt"), [(None, None), (2, Doubt.INTERMITTENT), (7, Doubt.INTERMITTENT)])
def test_a_crash_that_does_not_come_back_is_inconclusive(passing, doubt):
    result = prove(Verifier(Flaky(passing), [toolchain_19()]), ZERO_UNROLL.failure, ZERO_UNROLL.reproducer())
    assert (result.status is Status.CONFIRMED, result.doubt) == (not doubt, doubt and doubt.value)


def test_a_systems_own_folder_can_be_named_as_a_toolchain():
    verifier = Verifier(working_sandbox(), find_toolchains([toolchain_19().folder])[:1])
    assert prove(verifier, ZERO_UNROLL.failure, ZERO_UNROLL.reproducer()).status is Status.CONFIRMED


def test_a_rebuilt_folder_is_another_build(public_folder):
    verifier = with_nightly(public_folder, "exit 0")
    before = set(verifier.builds())
    with_nightly(public_folder, "exit 0 # mended")
    assert [build.release for build in set(verifier.builds()) - before] == [99]


def test_the_variables_that_are_shown_are_set(public_folder):
    verifier = with_nightly(public_folder, f'test "$LLVM_STRICT" && exec {toolchain_19().folder}/llc "$@"')
    stage = Invocation("llc", ("lock.ll", "-mtriple=x86_64"), (("LLVM_STRICT", "1"),))
    result = prove(verifier, FOREIGN_INTRINSIC.failure, replace(FOREIGN_INTRINSIC.reproducer(), stages=(stage,)))
    assert (result.run.build.release, result.reproducer.stages) == (99, (stage,))


SOURCES_THAT_READ_FILES = {
    "clang": ("a.c", '#include "{path}"\n', "-c"),
    "llc": ("a.ll", 'module asm ".include \\22{path}\\22"\n', "-filetype=obj"),
    "mlir-opt": ("a.mlir", '"func.return"() : () -> () loc("{path}":1:1)\n', "--cse"),
}


class Recording:
    def __init__(self, runner):
        self.runner, self.printed = runner, ""

    def run(self, process, stop=None):
        result = self.runner.run(process, stop)
        self.printed += result.stderr
        return result


@pytest.mark.parametrize("tool", SOURCES_THAT_READ_FILES)
def test_an_input_cannot_read_a_file(public_folder, tool):
    (public_folder / "key").write_text("swordfish swordfish\n")
    name, text, flag = SOURCES_THAT_READ_FILES[tool]
    reproducer = Reproducer((Invocation(tool, (name, flag)),), {name: text.format(path=public_folder / "key")})
    for runner, leaks in ((Recording(Unconfined()), True), (Recording(working_sandbox()), False)):
        prove(Verifier(runner, [toolchain_19()]), ZERO_UNROLL.failure, reproducer)
        assert ("swordfish" in runner.printed) is leaks


def test_errors_are_compared_without_their_names():
    source_errors = DRIVERS["clang"].source_errors
    original = source_errors("a.c:1:2: error: unknown type name 'word'\na.c:3:4: warning: unused\n")
    assert source_errors("a.c:7:8: error: unknown type name 'b'\n") == original
    assert not source_errors("a.c:1:2: error: expected ';'\n") <= original


def test_it_carries_on_after_an_input_that_never_ends(verifier):
    assert prove(verifier, ZERO_UNROLL.failure, ENDLESS, session=Session(1)).doubt == Doubt.LIMIT.value
    assert prove(verifier, ZERO_UNROLL.failure, ZERO_UNROLL.reproducer()).status is Status.CONFIRMED
