"""Inputs that make release 19 of the real compilers fail, and what is needed to run them."""

import tempfile
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

from bot.core.failures import read_output
from bot.core.invocation import Invocation
from bot.core.reproducer import Reproducer
from bot.core.runs.reproduction import assess
from bot.execution import Session, Verifier
from bot.sandbox import Sandbox, SandboxError, find_toolchains
from tests.support.needs import require

RELEASE_19 = Path("/usr/lib/llvm-19/bin")


@dataclass(frozen=True)
class Crash:
    tool: str
    flag: str  # The only one that it needs.
    name: str
    text: str
    output: str  # As a reporter would paste it.

    @property
    def failure(self):
        return read_output(self.output)[0]

    def reproducer(self, *flags, text=None):
        return Reproducer(
            (Invocation(self.tool, (self.name, *(flags or [self.flag]))),), {self.name: text or self.text}
        )


ZERO_UNROLL = Crash(
    "mlir-opt",
    "--affine-loop-unroll=unroll-factor=0",
    "blur.mlir",
    """\
// Two kernels of an image filter.
func.func @clamp(%value: f32, %limit: f32) -> f32 {
  %over = arith.cmpf ogt, %value, %limit : f32
  %result = arith.select %over, %limit, %value : f32
  return %result : f32
}
func.func @blur(%image: memref<66xf32>, %out: memref<64xf32>, %limit: f32) {
  affine.for %x = 0 to 64 {
    %left = affine.load %image[%x] : memref<66xf32>
    %right = affine.load %image[%x + 2] : memref<66xf32>
    %sum = arith.addf %left, %right : f32
    %clamped = func.call @clamp(%sum, %limit) : (f32, f32) -> f32
    affine.store %clamped, %out[%x] : memref<64xf32>
  }
  return
}
""",
    """\
PLEASE submit a bug report to https://github.com/llvm/llvm-project/issues/ and include the crash backtrace.
Stack dump:
0.\tProgram arguments: mlir-opt blur.mlir --affine-loop-unroll=unroll-factor=0
 #0 0x00007f85326b73c6 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) (libLLVM.so.19.1+0xeb73c6)
 #1 0x00005627aba908c5 mlir::affine::loopUnrollByFactor(mlir::affine::AffineForOp, unsigned long) (mlir-opt+0xfdc8c5)
Floating point exception
""",
)

# Release 20 and later pass.
EXTERNAL_FUNCTION = Crash(
    "mlir-opt",
    "--remove-dead-values",
    "log.mlir",
    "func.func private @log(i32) -> i32\n",
    """\
Stack dump:
0.\tProgram arguments: mlir-opt log.mlir --remove-dead-values
 #0 0x00005654ae693d20 mlir::Block::eraseArguments(llvm::function_ref<bool (mlir::BlockArgument)>) (mlir-opt+0x33add20)
 #1 0x00005654ae693cb8 mlir::Block::eraseArguments(llvm::BitVector const&) (mlir-opt+0x33adcb8)
Segmentation fault
""",
)

WIDE_INTEGER = Crash(
    "mlir-opt",
    "--convert-arith-to-spirv",
    "hash.mlir",
    """\
func.func @mix(%state: i128, %word: i128, %rounds: index) -> i128 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %mixed = scf.for %round = %c0 to %rounds step %c1 iter_args(%sum = %state) -> i128 {
    %next = arith.addi %sum, %word : i128
    scf.yield %next : i128
  }
  return %mixed : i128
}
""",
    "hash.mlir:5:13: error: failed to legalize operation 'arith.addi' that was explicitly marked illegal\n",
)

FOREIGN_INTRINSIC = Crash(
    "llc",
    "-mtriple=x86_64",
    "lock.ll",
    """\
declare void @llvm.aarch64.clrex()

define i32 @twice(i32 %value) {
  %result = shl i32 %value, 1
  ret i32 %result
}

define i32 @unlock(ptr %lock, i1 %contended) {
entry:
  %owner = load i32, ptr %lock, align 4 ; who holds it
  br i1 %contended, label %clear, label %done
clear:
  call void @llvm.aarch64.clrex()
  br label %done
done:
  store i32 0, ptr %lock, align 4
  ret i32 %owner
}
""",
    "LLVM ERROR: Cannot select: intrinsic %llvm.aarch64.clrex\n",
)

SIZED_COROUTINE = Crash(
    "opt",
    "-passes=coro-split",
    "generator.ll",
    """\
define ptr @generator(ptr %buffer, i32 %size) presplitcoroutine {
  %id = call token @llvm.coro.id.retcon(i32 %size, i32 4, ptr %buffer, ptr null, ptr null, ptr null)
  %frame = call ptr @llvm.coro.begin(token %id, ptr null)
  ret ptr %frame
}
""",
    "LLVM ERROR: size argument to coro.id.retcon.* must be constant\n",
)

FOREIGN_BUILTIN = Crash(
    "clang",
    "--target=x86_64",
    "lock.c",
    """\
/* A spin lock, built for the wrong processor. */
void clear(void) __asm__("llvm.aarch64.clrex");
static int twice(int value) { return value * 2; }
int unlock(int *lock) {
  int owner = twice(*lock);
  if (owner > 2) {
    clear();
  }
  return owner;
}
""",
    "fatal error: error in backend: Cannot select: intrinsic %llvm.aarch64.clrex\n",
)


def chain_module(lines):
    """One function in which each op reads the one before. Two thirds of the way down is `WIDE_INTEGER`'s op."""
    ops = ["%v0 = arith.addi %a, %b : i32"]
    for index in range(1, lines):
        name = ("muli", "xori", "subi", "andi")[index % 4]
        if index == lines * 2 // 3:
            ops.append(f"%wide = builtin.unrealized_conversion_cast %v{index - 1} : i32 to i128")
            ops.append("%sum = arith.addi %wide, %wide : i128")
            ops.append(f"%v{index} = builtin.unrealized_conversion_cast %sum : i128 to i32")
        else:
            ops.append(f"%v{index} = arith.{name} %v{index - 1}, %v{index // 2} : i32")
    body = "".join(f"  {op}\n" for op in ops)
    return f"func.func @chain(%a: i32, %b: i32) -> i32 {{\n{body}  return %v{lines - 1} : i32\n}}\n"


@cache
def working_sandbox():
    sandbox = Sandbox()
    try:
        sandbox.self_test()
    except SandboxError as error:
        require(False, f"a sandbox: {error}")
    return sandbox


@cache
def toolchain_19():
    tools = {"mlir-opt", "opt", "llc", "clang"}
    found = [chain for chain in find_toolchains() if chain.folder == RELEASE_19 and tools <= chain.tools]
    return require(found, "mlir-19-tools, llvm-19 and clang-19")[0]


@cache
def verifier_19():
    """With that release only, so that results do not depend on what else is installed."""
    return Verifier(working_sandbox(), [toolchain_19()])


def prove(verifier, failure, *candidates, minimise=False, session=None):
    """By default with time to spare, so that no result depends on the machine's speed."""
    with closing(session or Session(300)) as session:
        runs = verifier.confirm(session, failure, candidates, allow_scripts=True)
        runs += verifier.minimise(session, failure, candidates, runs, allow_scripts=True) if minimise else []
    return assess(failure, candidates, runs)


@pytest.fixture
def public_folder():
    """Unlike `tmp_path`, open to every user, so that only the sandbox can hide it."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)
