"""Running a stranger's input on the installed compilers."""

from bot.sandbox.bubblewrap import Sandbox, SandboxError
from bot.sandbox.process import Process, ProcessResult, ResourceLimits, Runner
from bot.sandbox.toolchains import Toolchain, find_toolchains
from bot.sandbox.unconfined import Unconfined

__all__ = [
    "Process",
    "ProcessResult",
    "ResourceLimits",
    "Runner",
    "Sandbox",
    "SandboxError",
    "Toolchain",
    "Unconfined",
    "find_toolchains",
]
