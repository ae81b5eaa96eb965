import shlex

import pytest

from bot.core.invocation import Invocation
from bot.core.invocation.admission import admit
from bot.core.invocation.case import MAX_INPUT_CHARACTERS, obstacle, read_case
from bot.core.reproducer import Reproducer

PASSES = {"cse", "snapshot-op-locations", "nvvm-attach-target"}


def reproducer(line, files=None):
    stages = (Invocation(words[0], tuple(words[1:])) for words in map(shlex.split, line.split("|")))
    return Reproducer(tuple(stages), files or {"in": "", "a.h": ""})


def admitted(line):
    case = read_case(reproducer(line))
    command, lost = admit(case.first, PASSES)
    (stage,) = case.running(command).reproducer.stages
    return " ".join((stage.tool, *stage.arguments)), lost


@pytest.mark.parametrize(
    ("line", "run"),
    [
        ("mlir-opt --cse in -o /tmp/out -split-input-file", "mlir-opt in --cse -split-input-file"),
        ("mlir-opt -pass-pipeline 'any(cse)' in", "mlir-opt in -pass-pipeline any(cse)"),
        (
            "llc -mtriple riscv64 -global-isel in -riscv-v-fixed=1",
            "llc in -mtriple riscv64 -global-isel -riscv-v-fixed=1",
        ),
        ("clang -x c++ -I /src -include a.h in -MF dep -O2", "clang -x c++ -include a.h -O2 in"),
        ("clang -cc1 -target-feature -sse2 in", "clang -cc1 -target-feature -sse2 in"),
        ("clang -Xclang -target-feature -Xclang +avx in", "clang -Xclang -target-feature -Xclang +avx in"),
        ("opt -unroll-count 4 in -S", "opt in -unroll-count 4 -S"),
        ("clang -mllvm -unroll-count=2 -Xclang -verify in", "clang -mllvm -unroll-count=2 -Xclang -verify in"),
    ],
)
def test_ordinary_options_pass(line, run):
    assert admitted(line) == (run, False)


@pytest.mark.parametrize(
    ("tool", "option"),
    [
        ("mlir-opt", "--load-pass-plugin=libx.so"),
        ("mlir-opt", "--load-dialect-plugin libx.so"),
        ("mlir-opt", "--irdl-file=x"),
        ("mlir-opt", "--mlir-print-ir-tree-dir=x"),
        ("mlir-opt", "--snapshot-op-locations"),
        ("mlir-opt", "--nvvm-attach-target=l=x"),
        ("mlir-opt", "'--pass-pipeline=any(cse,transform-preload-library{a=x})'"),
        ("mlir-opt", "'-p=any(gpu-module-to-binary)'"),
        ("mlir-opt", "--not-a-listed-pass"),
        ("mlir-opt", "@flags"),
        ("opt", "-load libx.so"),
        ("clang", "--mllvm=-load=x"),
        ("clang-tidy", "'--config={ExtraArgs: [-Xclang, -load, -Xclang, x]}'"),
        ("clang-tidy", """'--config={"Extra\\x41rgs": [-fsyntax-only]}'"""),
        ("clang-tidy", "--extra-arg=-fplugin=x"),
        ("ld.lld", "--plugin-opt=-load=x"),
        ("ld.lld", "--mllvm=-load=x"),
        ("lld-link", "-mllvm:-load=x"),
        ("flang", "-fno-integrated-as"),
        ("opt", "/etc/hostname"),
        ("llc", "--x86-lvi-load-opt-plugin=x"),
        ("llc", "-mcpu=../x"),
        ("clang", "-fplugin=libx.so"),
        ("clang", "-fpass-plugin=libx.so"),
        ("clang", "-Xclang -load"),
        ("clang", "-Xclang @flags"),
        ("clang", "-mllvm -load=libx.so"),
        ("clang", "-Xlinker -O2"),
        ("clang", "-Wl,-plugin,x"),
        ("clang", "-B bin"),
        ("clang", "--gcc-toolchain=x"),
        ("clang", "-fuse-ld=x"),
        ("clang", "--config=x"),
        ("clang", "-include /etc/hostname"),
    ],
)
def test_options_that_reach_code_or_files_are_dropped(tool, option):
    assert admitted(f"{tool} in {option}") == (f"{tool} in", True)


def test_variables_are_held_to_the_list_too():
    steering, inert, foreign = ("MLIR_ENABLE_DUMP", "1"), ("LLVM_DISABLE_SYMBOLIZATION", "1"), ("LD_PRELOAD", "x.so")
    assert admit(Invocation("opt", (), (steering, inert))) == (Invocation("opt", (), (steering,)), False)
    assert admit(Invocation("opt", (), (foreign, ("ASAN_OPTIONS", "log_path=/x")))) == (Invocation("opt"), True)


def test_a_pipe_is_joined_by_standard_streams_up_to_an_unknown_tool():
    stages = read_case(reproducer("clang -S in | llc | clang -x assembler - | lli | opt")).reproducer.stages
    assert [stage.arguments for stage in stages] == [("-S", "-o", "-", "in"), ("-o", "-"), ("-x", "assembler", "-")]


@pytest.mark.parametrize(
    ("line", "files", "cause"),
    [
        ("bash in", None, "not one of the tools"),
        ("llc absent.ll", None, "not in the report"),
        ("llc ../in", {"../in": ""}, "not in the report"),
        ("llc in", {"in": "x" * (MAX_INPUT_CHARACTERS + 1)}, "over the limit"),
    ],
)
def test_obstacles_are_named(line, files, cause):
    assert cause in obstacle(reproducer(line, files))
