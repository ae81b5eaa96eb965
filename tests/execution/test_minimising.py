"""Every result is run again here, by the real compiler and outside the product."""

import subprocess
from dataclasses import replace

import pytest

from bot.core.invocation import Invocation
from bot.core.reproduce import command_line
from bot.core.reproducer import Reproducer
from bot.core.runs import Doubt
from bot.core.runs.reproduction import Status
from bot.execution import Session, Verifier, minimising, reducers
from bot.execution.drivers import clang, llvm
from tests.support.crashes import (
    FOREIGN_BUILTIN,
    FOREIGN_INTRINSIC,
    RELEASE_19,
    SIZED_COROUTINE,
    WIDE_INTEGER,
    ZERO_UNROLL,
    Crash,
    chain_module,
    prove,
    toolchain_19,
    working_sandbox,
)
from tests.support.needs import program


@pytest.fixture
def shell(tmp_path):
    def run(made, command=None):
        reproducer = made.reproducer
        for name, text in reproducer.files.items():
            (tmp_path / name).write_text(text)
        arguments = ["sh", "-c", command or command_line(reproducer)]
        environment = {"PATH": f"{RELEASE_19}:/usr/bin:/bin", "LLVM_DISABLE_SYMBOLIZATION": "1"}
        return subprocess.run(arguments, cwd=tmp_path, env=environment, capture_output=True, text=True)

    return run


def minimise(verifier, crash, reproducer, session=None):
    result = prove(verifier, crash.failure, reproducer, minimise=True, session=session)
    assert result.status is Status.CONFIRMED
    assert result.reproducer == result.run.reproducer
    return result.run, *result.reproducer.files.values()


def test_flags_and_mlir_shrink_to_a_valid_readable_case(verifier, shell):
    flags = ("--cse", "--affine-loop-unroll=unroll-factor=0 unroll-num-reps=2", "--lower-affine", "-o", "/tmp/out")
    result, text = minimise(verifier, ZERO_UNROLL, ZERO_UNROLL.reproducer(*flags))
    assert result.reproducer.stages == ZERO_UNROLL.reproducer().stages
    assert result.savings.passes == (3, 1)
    assert result.savings.lines == (16, len(text.splitlines()))
    assert len(text) < 120
    assert '"' not in text
    assert "loopUnrollByFactor" in shell(result).stderr
    assert shell(result, "mlir-opt blur.mlir").returncode == 0


def test_a_preparing_pass_is_baked_in(verifier, shell):
    fill = (
        "func.func @f(%m: memref<8xf32>, %x: f32) {\n  linalg.fill ins(%x : f32) outs(%m : memref<8xf32>)\n  return\n}"
    )
    passes = "cse,convert-linalg-to-affine-loops,affine-loop-unroll{unroll-num-reps=1 unroll-factor=0},cse"
    reproducer = ZERO_UNROLL.reproducer(f"--pass-pipeline=builtin.module(func.func({passes}))", text=fill)
    result, text = minimise(verifier, ZERO_UNROLL, reproducer)
    assert result.reproducer.stages[0].arguments[1:] == (
        "--pass-pipeline=builtin.module(func.func(affine-loop-unroll{unroll-factor=0}))",
    )
    assert "affine.for" in text
    assert "loopUnrollByFactor" in shell(result).stderr


def test_a_pipeline_inside_the_input_becomes_a_flag(verifier):
    pipeline = "builtin.module(cse, convert-arith-to-spirv)"
    resources = (
        f'{{-#\n  external_resources: {{\n    mlir_reproducer: {{\n      pipeline: "{pipeline}"\n    }}\n  }}\n#-}}\n'
    )
    reproducer = WIDE_INTEGER.reproducer("--run-reproducer", text=WIDE_INTEGER.text + resources)
    result, text = minimise(verifier, WIDE_INTEGER, reproducer)
    assert result.reproducer.stages[0].arguments[1:] == ("--pass-pipeline=builtin.module(convert-arith-to-spirv)",)
    assert len(text) < 80


def test_an_optimization_level_becomes_its_failing_pass(verifier, monkeypatch):
    monkeypatch.setattr(llvm.LlvmDriver, "minimise_input", lambda *_: None)
    result, _ = minimise(verifier, SIZED_COROUTINE, SIZED_COROUTINE.reproducer("-O1", "-S"))
    assert result.reproducer.stages == SIZED_COROUTINE.reproducer().stages


def test_a_long_chain_takes_far_fewer_runs_than_it_has_ops(verifier, shell):
    steps = []
    reproducer = WIDE_INTEGER.reproducer(text=chain_module(2_000))
    result, text = minimise(verifier, WIDE_INTEGER, reproducer, Session(300, steps.append))
    assert len(text.splitlines()) <= 4
    assert steps[-1].calls < 250
    assert "failed to legalize operation 'arith.addi'" in shell(result).stderr


def test_stopping_returns_the_best_so_far(verifier, shell):
    whole = chain_module(200)

    def watch(progress):
        if progress.size < len(whole) / 2:
            stop.set()

    session = Session(300, watch)
    stop = session.stop
    result, text = minimise(verifier, WIDE_INTEGER, WIDE_INTEGER.reproducer(text=whole), session)
    assert 100 < len(text) < len(whole) / 2
    assert text.startswith("func.func @chain(")
    assert all(line.startswith(("  %", "  return")) for line in text.splitlines()[1:-1])
    assert "failed to legalize operation 'arith.addi'" in shell(result).stderr


def test_a_pipe_leaves_its_failing_stage(verifier, shell):
    stages = (
        Invocation("clang", ("-O1", "-S", "-emit-llvm", "lock.c")),
        Invocation("opt", ("-passes=sroa",)),
        Invocation("llc", ("-O2", "-mtriple=x86_64", "-relocation-model=pic")),
        Invocation("FileCheck", ("lock.c",)),
    )
    result, text = minimise(verifier, FOREIGN_INTRINSIC, Reproducer(stages, {"lock.c": FOREIGN_BUILTIN.text}))
    assert result.reproducer.stages == FOREIGN_INTRINSIC.reproducer().stages
    assert len(text.splitlines()) <= 5
    assert '"target-cpu"="x86-64"' in text
    assert FOREIGN_INTRINSIC.output in shell(result).stderr


@pytest.fixture
def only_outside_reducers(monkeypatch):
    monkeypatch.setattr(llvm, "TEXT", ())
    monkeypatch.setattr(clang, "TEXT", ())


def test_what_llvm_reduce_found_survives_its_crash(public_folder, only_outside_reducers):
    (public_folder / "llc").symlink_to(RELEASE_19 / "llc")
    crashing = f'#!/bin/sh\n{RELEASE_19}/llvm-reduce --delta-passes=instructions "$@"\nkill -SEGV $$\n'
    (public_folder / "llvm-reduce").write_text(crashing)
    (public_folder / "llvm-reduce").chmod(0o755)
    toolchain = replace(toolchain_19(), folder=public_folder, tools=frozenset({"llc"}), mounts=(public_folder,))
    _, text = minimise(Verifier(working_sandbox(), [toolchain]), FOREIGN_INTRINSIC, FOREIGN_INTRINSIC.reproducer())
    assert "store" not in text


def test_cvise_simplifies_c_which_stays_valid(verifier, shell, only_outside_reducers):
    program("cvise")
    text = 'typedef int word;\nvoid clear(void) __asm__("llvm.aarch64.clrex");\nword f() { clear(); }\n'
    reproducer = FOREIGN_BUILTIN.reproducer("--target=x86_64", "-O2", "-Wall", "-fsigned-char", text=text)
    result, text = minimise(verifier, FOREIGN_BUILTIN, reproducer)
    assert result.reproducer.stages[0].arguments == ("--target=x86_64", "-c", "lock.c")
    assert "word" not in text
    assert "Cannot select" in shell(result).stderr
    assert shell(result, "clang -fsyntax-only lock.c").returncode == 0


def test_c_shrinks_without_cvise(verifier, shell, monkeypatch):
    monkeypatch.setattr(reducers, "SEARCH_PATH", "/nowhere")
    result, text = minimise(verifier, FOREIGN_BUILTIN, FOREIGN_BUILTIN.reproducer())
    assert len(text) < 90
    assert shell(result, "clang -fsyntax-only lock.c").returncode == 0


# Only the 128-bit form of this instruction exists. Without `i8mm`, that fails in the same words as the 64-bit one.
HALF_MATRIX = Crash(
    "llc",
    "-mtriple=aarch64",
    "matrix.ll",
    """\
define <2 x i32> @multiply(<2 x i32> %sum, <8 x i8> %row) #0 {
  %next = call <2 x i32> @llvm.aarch64.neon.smmla.v2i32.v8i8(<2 x i32> %sum, <8 x i8> %row, <8 x i8> %row)
  ret <2 x i32> %next
}
define void @other() "target-features"="+crc" {
  ret void
}
attributes #0 = { nounwind }
""",
    "LLVM ERROR: Cannot select: intrinsic %llvm.aarch64.neon.smmla\n",
)
HALF_MATRIX_C = """\
typedef int sums __attribute__((vector_size(8)));
sums smmla(sums, sums, sums) __asm__("llvm.aarch64.neon.smmla.v2i32.v2i32");
__attribute__((target("crc"))) void other(void) {}
MARK void multiply(sums *s) { *s = smmla(*s, *s, *s); }
"""


@pytest.mark.parametrize(
    ("pipe", "kept"),
    [
        ("llc -mtriple=aarch64 -O1 -mattr=+i8mm", "llc -mtriple=aarch64 -mattr=+i8mm"),
        ("llc -march=aarch64 -mcpu=neoverse-v1 -O1", "llc -march=aarch64 -mcpu=neoverse-v1"),
        ("clang --target=aarch64 -march=armv8.6-a -g -c", "clang --target=aarch64 -march=armv8.6-a -c"),
    ],
)
def test_the_options_that_set_a_back_ends_features_stay(verifier, monkeypatch, pipe, kept):
    monkeypatch.setattr(llvm.LlvmDriver, "minimise_input", lambda *_: None)
    tool, *flags = pipe.split()
    result, _ = minimise(verifier, HALF_MATRIX, replace(HALF_MATRIX, tool=tool).reproducer(*flags))
    assert command_line(result.reproducer).replace(" matrix.ll", "") == kept


@pytest.mark.parametrize("by_pipe", [False, True])
def test_the_failing_functions_features_stay_in_ir(verifier, by_pipe):
    marked = HALF_MATRIX.text.replace("nounwind", 'nounwind "target-features"="+i8mm"')
    reproducer = HALF_MATRIX.reproducer(text=marked)
    if by_pipe:
        first = Invocation("opt", ("matrix.ll", "-mtriple=aarch64", "-mattr=+i8mm"))
        reproducer = Reproducer((first, Invocation("llc")), {"matrix.ll": HALF_MATRIX.text})
    result, text = minimise(verifier, HALF_MATRIX, reproducer)
    assert result.reproducer.stages == HALF_MATRIX.reproducer().stages
    assert " #0 {\n" in text
    assert text.endswith('attributes #0 = { "target-features"="+i8mm" }\n')
    assert "crc" not in text


@pytest.mark.parametrize(
    ("flags", "mark"),
    [
        (["-march=armv8-a+i8mm"], ""),
        (["-Xclang", "-target-feature", "-Xclang", "+i8mm"], ""),
        ([], '__attribute__((target("i8mm")))'),
    ],
)
def test_the_failing_functions_features_stay_in_c(verifier, monkeypatch, flags, mark):
    monkeypatch.setattr(reducers, "SEARCH_PATH", "/nowhere")
    crash = replace(HALF_MATRIX, tool="clang", name="matrix.c", text=HALF_MATRIX_C.replace("MARK", mark))
    result, text = minimise(verifier, crash, crash.reproducer("--target=aarch64", *flags, "-mno-red-zone", "-c"))
    assert result.reproducer.stages[0].arguments == ("--target=aarch64", *flags, "-c", "matrix.c")
    assert mark in text
    assert "crc" not in text


def test_a_processor_goes_if_the_cause_is_a_feature_that_it_lacks(verifier, monkeypatch):
    monkeypatch.setattr(llvm.LlvmDriver, "minimise_input", lambda *_: None)
    text = "define i32 @f(i32 %a) {\n  %b = call i32 @llvm.x86.bmi.pext.32(i32 %a, i32 %a)\n  ret i32 %b\n}\n"
    crash = Crash("llc", "-march=x86-64", "bits.ll", text, "LLVM ERROR: Cannot select: t3: i32 = X86ISD::PEXT t2, t2\n")
    result, _ = minimise(verifier, crash, crash.reproducer("-march=x86-64", "-mcpu=core2", "-mattr=+popcnt"))
    assert result.reproducer.stages == crash.reproducer().stages


def test_c_is_laid_out_with_no_other_tool(verifier, monkeypatch):
    monkeypatch.setattr(reducers, "SEARCH_PATH", "/nowhere")
    text = 'void clear(void) __asm__("llvm.aarch64.clrex"); void\n unlock(int n) { if (n) {{ clear(); }} n++; }'
    _, text = minimise(verifier, FOREIGN_BUILTIN, FOREIGN_BUILTIN.reproducer(text=text))
    assert text == 'void a() __asm__("llvm.aarch64.clrex");\nvoid b() {\n  a();\n}\n'


def test_code_that_no_build_can_check_loses_only_what_is_unused(verifier):
    needed = """\
template <class...> struct list {};
template <class T> struct box {
  using item = T;
};
template <class R> R count() {
  return []<class... Ts>(list<Ts...>) {
    return ([](typename box<Ts>::item one) {
      return one;
    }(1) + ...);
  }(list<int, long>{});
}
long total = count<long>();
"""
    output = "Stack dump:\n #0 0x00007f85326b73c6 clang::Stmt::getSourceRange() const (libclang-cpp.so.19.1+0xeb73c6)\n"
    crash = Crash("clang++", "-std=c++20", "count.cpp", f"int spare();\n{needed}int twice = spare() * 2;\n", output)
    assert minimise(verifier, crash, crash.reproducer("-std=c++20", "-c"))[1] == needed


def test_a_block_that_crashes_only_by_chance_is_not_claimed(verifier, monkeypatch):
    runs = []

    def flaky(session, build, reproducer, candidate):
        run = run_reproducer(session, build, reproducer, candidate)
        is_steady = runs and reproducer != runs[0].reproducer
        runs.append(run if is_steady else replace(run, doubt=Doubt.INTERMITTENT))
        return runs[-1]

    run_reproducer = minimising.run_reproducer
    monkeypatch.setattr(minimising, "run_reproducer", flaky)
    result, _ = minimise(verifier, ZERO_UNROLL, ZERO_UNROLL.reproducer())
    assert result.reproducer == runs[-1].reproducer != runs[0].reproducer
