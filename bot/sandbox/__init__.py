"""Running a stranger's input on the installed compilers."""

from bot.sandbox.bubblewrap import Sandbox, SandboxError
from bot.sandbox.process import Execution, Job, Limits, Runner
from bot.sandbox.toolchains import Toolchain, find_toolchains
from bot.sandbox.unconfined import Unconfined

__all__ = [
    "Execution",
    "Job",
    "Limits",
    "Runner",
    "Sandbox",
    "SandboxError",
    "Toolchain",
    "Unconfined",
    "find_toolchains",
]
