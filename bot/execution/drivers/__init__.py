"""A driver for each language: all that running and minimising need to know of it."""

from bot.core.invocation import Invocation
from bot.core.invocation.case import Case
from bot.execution.drivers.base import Driver
from bot.execution.drivers.clang import ClangDriver, ClangTidyDriver
from bot.execution.drivers.lines import FlangDriver, LineDriver
from bot.execution.drivers.llvm import LlvmDriver
from bot.execution.drivers.mlir import MlirDriver
from bot.execution.drivers.python import PythonDriver

DRIVERS: dict[str, Driver] = {
    "assembler": LineDriver(),
    "clang": ClangDriver(),
    "clang-tidy": ClangTidyDriver(),
    "flang": FlangDriver(),
    "lld": LineDriver(),
    "llvm": LlvmDriver(),
    "mlir": MlirDriver(),
    "python": PythonDriver(),
}


def driver_of(command: Invocation, case: Case | None = None) -> Driver:
    """The tool's own. With `case`, that of its input: clang and mlir-translate read LLVM IR too."""
    reads_ir = case and (case.name.endswith((".ll", ".mir")) or command.named("import-llvm"))
    return DRIVERS["llvm" if reads_ir else command.rules.driver]
