import threading
from dataclasses import replace

import pytest

from bot.core.failures import read_output
from bot.core.reproducer import Invocation, Outcome, Reproducer, Status
from bot.execution import Verifier
from bot.execution.validity import source_errors
from bot.sandbox import Unconfined, find_toolchains
from tests.support.crashes import FOREIGN_INTRINSIC, WIDE_INTEGER, ZERO_UNROLL, toolchain_19, working_sandbox

ASSERTION = read_output(
    "mlir-opt: LoopUtils.cpp:1022: LogicalResult mlir::affine::loopUnrollByFactor(AffineForOp, uint64_t): "
    'Assertion `unrollFactor > 0 && "unroll factor should be positive"\' failed.\n'
)[0]


def confirm(verifier, failure, reproducer, **settings):
    """Stops as soon as minimising begins."""
    stop = threading.Event()

    def watch(progress):
        if progress.step.startswith("Minimising"):
            stop.set()

    return verifier.verify(failure, reproducer, progress=watch, stop=stop, **settings)


def test_a_release_build_confirms_an_assertion_by_crashing(verifier):
    run = confirm(verifier, ASSERTION, ZERO_UNROLL.reproducer()).run
    assert (run.status, run.versions, run.has_assertions) == (Status.CONFIRMED, {"19": Outcome.FAILS}, False)
    assert run.version.startswith("19.")
    assert read_output(run.output)[0].frames[0].function == "mlir::affine::loopUnrollByFactor"
    assert "/usr/lib/llvm-19" not in run.output


@pytest.mark.parametrize(("failure", "outcome"), [(ZERO_UNROLL.failure, Outcome.PASSES), (ASSERTION, Outcome.UNKNOWN)])
def test_a_pass_says_nothing_of_a_check_that_is_compiled_out(verifier, failure, outcome):
    reproducer = ZERO_UNROLL.reproducer("--cse")
    result = verifier.verify(failure, reproducer)
    assert (result.run.status, result.run.versions) == (Status.NOT_REPRODUCED, {"19": outcome})
    assert replace(result, run=None) == reproducer


def test_another_failure_is_called_different(verifier):
    run = verifier.verify(ZERO_UNROLL.failure, WIDE_INTEGER.reproducer()).run
    assert (run.status, run.versions, run.unknown_because) == (Status.NOT_REPRODUCED, {"19": Outcome.UNKNOWN}, None)
    assert "arith.addi" in run.different_failure


@pytest.mark.parametrize(
    ("reproducer", "cause"),
    [
        (ZERO_UNROLL.reproducer(text="func.func @f( {"), "rejects the input"),
        (ZERO_UNROLL.reproducer("--pass-pipeline=builtin.module(pass-of-tomorrow)"), "does not know"),
        (ZERO_UNROLL.reproducer("--pass-of-tomorrow"), "part of the command"),
        (ZERO_UNROLL.reproducer("--load-pass-plugin=libmine.so", "--cse"), "part of the command"),
        (
            Reproducer((Invocation("mlir-opt", ("a.mlir",)), Invocation("mlir-runner")), {"a.mlir": ""}),
            "part of the command",
        ),
    ],
)
def test_an_inconclusive_run_is_unknown(verifier, reproducer, cause):
    run = verifier.verify(ZERO_UNROLL.failure, reproducer).run
    assert (run.versions, run.different_failure) == ({"19": Outcome.UNKNOWN}, None)
    assert cause in run.unknown_because


@pytest.mark.parametrize(
    "reproducer",
    [
        Reproducer((Invocation("lli", ("a.ll",)),), {"a.ll": ""}),
        Reproducer((Invocation("tf-opt", ("a.mlir",)),), {"a.mlir": ""}),
        Reproducer((Invocation("llc", ("a.ll",)),), missing_files=("a.ll",)),
    ],
)
def test_what_cannot_run_is_left_alone(verifier, reproducer):
    assert not verifier.can_run(reproducer)
    assert verifier.verify(ZERO_UNROLL.failure, reproducer) is reproducer


def with_nightly(folder, body):
    """Release 19, and an operator's build that calls itself release 99."""
    version = 'case "$1" in --version) echo "LLVM version 99.0.0git, with assertions"; exit;; esac'
    (folder / "llc").write_text(f"#!/bin/sh\n{version}\n{body}\n")
    (folder / "llc").chmod(0o755)
    return Verifier(working_sandbox(), [find_toolchains([folder])[0], toolchain_19()])


@pytest.mark.parametrize(("reported", "used"), [("19.1.0", "19."), ("99.0.0git", "99."), (None, "99.")])
def test_the_reporters_release_comes_first_and_then_assertions(public_folder, reported, used):
    verifier = with_nightly(public_folder, f'exec {toolchain_19().folder}/llc "$@"')
    failure = replace(FOREIGN_INTRINSIC.failure, version=reported)
    assert confirm(verifier, failure, FOREIGN_INTRINSIC.reproducer()).run.version.startswith(used)


def test_each_release_gets_a_verdict(public_folder):
    verifier = with_nightly(public_folder, "exit 0")
    small = FOREIGN_INTRINSIC.reproducer(text="define void @f() {\n  call void @llvm.aarch64.clrex()\n  ret void\n}\n")
    run = verifier.verify(FOREIGN_INTRINSIC.failure, small).run
    assert run.versions == {"19": Outcome.FAILS, "99": Outcome.PASSES}
    assert "99.0.0git with assertions (llc)" in verifier.describe()[0]


SOURCES_THAT_READ_FILES = {
    "clang": ("a.c", '#include "{path}"\n', "-c"),
    "llc": ("a.ll", 'module asm ".include \\22{path}\\22"\n', "-filetype=obj"),
    "mlir-opt": ("a.mlir", '"func.return"() : () -> () loc("{path}":1:1)\n', "--cse"),
}


class Recording:
    def __init__(self, runner):
        self.runner, self.printed = runner, ""

    def run(self, job, stop=None):
        execution = self.runner.run(job, stop)
        self.printed += execution.stderr
        return execution


@pytest.mark.parametrize("tool", SOURCES_THAT_READ_FILES)
def test_an_input_cannot_read_a_file(public_folder, tool):
    (public_folder / "key").write_text("swordfish swordfish\n")
    name, text, flag = SOURCES_THAT_READ_FILES[tool]
    reproducer = Reproducer((Invocation(tool, (name, flag)),), {name: text.format(path=public_folder / "key")})
    for runner, leaks in ((Recording(Unconfined()), True), (Recording(working_sandbox()), False)):
        Verifier(runner, [toolchain_19()]).verify(ZERO_UNROLL.failure, reproducer)
        assert ("swordfish" in runner.printed) is leaks


def test_errors_are_compared_without_their_names():
    original = source_errors("a.c:1:2: error: unknown type name 'word'\na.c:3:4: warning: unused\n")
    assert source_errors("a.c:7:8: error: unknown type name 'b'\n") == original
    assert not source_errors("a.c:1:2: error: expected ';'\n") <= original


def test_it_carries_on_after_an_input_that_never_ends(verifier):
    endless = "constexpr int spin(int n) { return n ? spin(n - 1) + spin(n - 1) : 0; }\nconstexpr int x = spin(99);\n"
    reproducer = Reproducer(
        (Invocation("clang++", ("-c", "-fconstexpr-steps=2147483647", "a.cpp")),), {"a.cpp": endless}
    )
    run = verifier.verify(ZERO_UNROLL.failure, reproducer, budget=1).run
    assert "limit on time" in run.unknown_because
    assert confirm(verifier, ZERO_UNROLL.failure, ZERO_UNROLL.reproducer()).run.status is Status.CONFIRMED
