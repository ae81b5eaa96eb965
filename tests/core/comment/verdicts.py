"""Verdicts for the comment's tests."""

from dataclasses import replace

from bot.core.failures.failure import Failure, Frame, Kind
from bot.core.invocation import Invocation
from bot.core.pipeline import Verdict, read
from bot.core.reproduce.gaps import Gaps
from bot.core.reproducer import Reproducer
from bot.core.rules import Rules
from bot.core.text.thread import Thread

FAILURE = Failure(
    Kind.ASSERTION,
    "idx < size()",
    "signature",
    file="llvm/include/llvm/ADT/SmallVector.h",
    line=294,
    frames=(
        Frame("foldShuffle", "mlir/lib/Dialect/Vector/IR/VectorOps.cpp", 18),
        Frame("mlir::Folder<mlir::Op<int>>::fold", "Folder.cpp"),
    ),
)
REPRODUCER = Reproducer((Invocation("mlir-opt", ("a.mlir", "--canonicalize")),), {"a.mlir": "module {}\n"})


def verdict(
    failure=FAILURE, reproducer=None, components=(), labels=(), matches=(), gaps=None, others=(), assessed=None
):
    reading = replace(
        read(Thread("", ""), Rules()),
        failures=(failure, *others) if failure else (),
        candidates=(reproducer,) if reproducer else (),
        assessed=assessed,
        components=components,
        gaps=gaps or Gaps(),
    )
    return Verdict(reading, labels, matches)
