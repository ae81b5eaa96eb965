"""Running a stranger's input on the installed compilers."""

from bot.sandbox.bubblewrap import Sandbox
from bot.sandbox.process import Process, ProcessResult, ResourceLimits, Runner, SandboxError
from bot.sandbox.toolchains import Toolchain, Toolchains, find_toolchains, own_build
from bot.sandbox.unconfined import Unconfined

__all__ = [
    "Process",
    "ProcessResult",
    "ResourceLimits",
    "Runner",
    "Sandbox",
    "SandboxError",
    "Toolchain",
    "Toolchains",
    "Unconfined",
    "find_toolchains",
    "own_build",
]
