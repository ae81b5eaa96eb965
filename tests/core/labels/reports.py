"""Small crash reports, and what the pipeline makes of them."""

from bot.core.pipeline import read
from bot.core.rules import Rules
from bot.core.text.thread import Thread

LLVM = Rules(repository="llvm/llvm-project")
ONNX = Rules(repository="onnx/onnx-mlir")


def crash(*frames, command="mlir-opt in.mlir", dump=(), title="It crashes", prose=""):
    """Each frame is a function, or `function path`."""
    activities = [f"{number}.\t{line}" for number, line in enumerate([f"Program arguments: {command}", *dump])]
    trace = [
        f"#{depth} 0x000055d0c0de{depth:04x} {function}() {f'/src/{path}:10:3' if path else '(/bin/tool+0x10)'}"
        for depth, (function, _, path) in enumerate(frame.partition(" ") for frame in frames)
    ]
    log = "\n".join(["Stack dump:", *activities, *trace, "Segmentation fault (core dumped)"])
    return Thread(title, f"{prose}\n```\n{log}\n```\n")


def evidence(thread, rules=LLVM):
    return read(thread, rules).evidence


def applied(labeller, thread, rules=LLVM):
    return [label.name for label in labeller.rank(evidence(thread, rules)) if label.apply]


VECTOR = crash("mlir::vector::ExtractOp::fold llvm-project/mlir/lib/Dialect/Vector/IR/VectorOps.cpp")
