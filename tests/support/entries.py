"""Small crash reports, and the entries that duplicate search makes of them."""

from datetime import UTC, datetime, timedelta

from bot.core.duplicates import Entry
from bot.core.pipeline import read
from bot.core.rules import Rules
from bot.core.text.thread import Thread

FOLD = ("mlir::vector::foldLanes", "mlir::vector::ExtractOp::fold", "mlir::vector::simplifyExtract")
TILE = ("mlir::linalg::computeTileSizes", "mlir::linalg::tileLoopNest", "mlir::linalg::tileAndFuse")
SPECIFIC = ("VectorOps.cpp", 'lanes > 0 && "a folded vector keeps its lanes"')
OTHER_SPECIFIC = ("Tiling.cpp", 'step != 0 && "tile sizes must be positive here"')
GENERIC = ("SmallVector.h", "idx < size()")
INPUT = """func.func @pick(%v: vector<2x4xf32>, %i: index) -> f32 {
  %0 = vector.shape_cast %v : vector<2x4xf32> to vector<8xf32>
  %1 = vector.extract %0[%i] : f32 from vector<8xf32>
  return %1 : f32
}"""


def day(number):
    return datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=number)


def crash_log(assertion=None, frames=(), flag="--canonicalize", offset=0x1000):
    """A segfault if there is no assertion. A frame of None has no name."""
    lines = []
    if assertion:
        function = f"void {frames[0]}()" if frames and assertion != GENERIC else "T &llvm::SmallVector<T>::operator[]()"
        lines.append(f"mlir-opt: /src/mlir/lib/{assertion[0]}:40: {function}: Assertion `{assertion[1]}' failed.")
    lines += ["Stack dump:", f"0.\tProgram arguments: mlir-opt {flag} a.mlir"]
    for depth, function in enumerate(("llvm::sys::PrintStackTrace", *frames)):
        name = f"{function}() " if function else ""
        lines.append(f" #{depth} 0x000055d0c0de{depth:04x} {name}(/bin/mlir-opt+{offset + 64 * depth:#x})")
    return "```\n" + "\n".join(lines) + "\n```\n"


def with_input(log, code=INPUT):
    return f"```mlir\n{code}\n```\n{log}"


def entry(number, body="", title="A crash", repository_id=1, closed=None, duplicate_of=None):
    """Filed on day `number`, and closed on day `closed`."""
    fingerprint = read(Thread(title, body), Rules()).fingerprint
    closed_at = None if closed is None else day(closed)
    id_ = repository_id * 100_000 + number
    return Entry(id_, repository_id, number, fingerprint, day(number), closed_at, closed is None, duplicate_of)
