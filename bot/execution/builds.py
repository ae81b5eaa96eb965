"""One tool of one toolchain: its version, its passes, and how to call it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path

from bot.core.invocation.admission import listed_passes
from bot.core.invocation.case import Case, Command
from bot.core.reduce.tools import Language, family_of
from bot.sandbox import Process, Runner, Toolchain

VERSION = re.compile(r"(?:LLVM|clang) version (\d++\.\d++\.\d++\w*+)")
ASSERTIONS = ("with assertions", "+assertions")
LAST_RELEASE_WITH_IMPLICIT_MODULE = 15


class RunMode(Enum):
    QUICK = auto()  # No symbolizer, which would take most of the time.
    EXACT = auto()  # As a maintainer would run it.
    PERTURBED = auto()  # Quick, with another layout of memory, and what is freed overwritten.


@dataclass(frozen=True, slots=True)
class Identity:
    version: str  # Of LLVM, or `unknown`.
    has_assertions: bool

    @property
    def release(self) -> int | None:
        return release_of(self.version)


def release_of(version: str | None) -> int | None:
    major = (version or "").partition(".")[0]
    return int(major) if major.isdecimal() and len(major) <= 3 else None


class InstalledBuild:
    """An installed toolchain. What it says of itself is asked for once."""

    def __init__(self, toolchain: Toolchain, runner: Runner, symbolizer: Toolchain | None) -> None:
        self.toolchain = toolchain
        self.runner = runner
        self._symbolizer = toolchain if "llvm-symbolizer" in toolchain.helpers else symbolizer
        self._identity: Identity | None = None
        self._passes: dict[str, frozenset[str]] = {}

    @property
    def identity(self) -> Identity | None:
        """None if it does not start, which may be the machine's load and so is not remembered."""
        self._identity = self._identity or self._identify()
        return self._identity

    def _identify(self) -> Identity | None:
        # Clang before release 19 does not say whether it has assertions, so ask another tool if there is one.
        tool = min(self.toolchain.tools, key=lambda name: (name != "llc", name.startswith("clang"), name))
        said = self._ask(tool, "--version")
        if said is None:
            return None
        found = VERSION.search(said)
        return Identity(found[1] if found else "unknown", any(sign in said for sign in ASSERTIONS))

    def passes(self, tool: str) -> frozenset[str]:
        is_new = tool not in self._passes and family_of(tool).language is Language.MLIR
        if is_new and (said := self._ask(tool, "--help")):
            self._passes[tool] = listed_passes(said)
        return self._passes.get(tool, frozenset())

    def path(self, program: str) -> str:
        return str(self.toolchain.folder / program)

    def job(self, arguments: Sequence[str], mode: RunMode = RunMode.QUICK) -> Process:
        environment = {"LLVM_DISABLE_SYMBOLIZATION": "1"}
        if mode is RunMode.PERTURBED:
            environment["MALLOC_PERTURB_"] = "165"
        elif mode is RunMode.EXACT and self._symbolizer:
            environment = {"LLVM_SYMBOLIZER_PATH": str(self._symbolizer.folder / "llvm-symbolizer")}
        return Process(arguments, environment=environment, mounts=self.toolchain.mounts)

    def command_lines(self, case: Case, mode: RunMode = RunMode.QUICK) -> list[list[str]]:
        commands = (self._adapted(command, mode) for command in case.commands)
        return [[self.path(stage.tool), *stage.arguments] for stage in case.running(*commands).stages]

    def without_paths(self, output: str) -> str:
        folder = self.toolchain.folder
        private = folder.parent if folder.name == "bin" else folder
        return output.replace(f"{private}/", "/toolchain/") if private != Path("/") else output

    def _adapted(self, command: Command, mode: RunMode) -> Command:
        if command.family.language is Language.CLANG and mode is not RunMode.EXACT and not command.named("cc1"):
            return command.adding("-fno-crash-diagnostics")  # Or it compiles again, to write a bug report.
        if command.family.language is Language.MLIR and mode is RunMode.PERTURBED:
            command = command.adding("--mlir-disable-threading")
        release = self.identity.release if self.identity else None
        if command.family.language is Language.MLIR and release and release <= LAST_RELEASE_WITH_IMPLICIT_MODULE:
            # There, an outer `builtin.module(...)` means inner modules: it would run nothing and exit 0.
            return command.keeping(
                replace(option, value=option.value.removeprefix("builtin.module(")[:-1])
                if option.value and option.value.startswith("builtin.module(")
                else option
                for option in command.options
            )
        return command

    def _ask(self, tool: str, flag: str) -> str | None:
        execution = self.runner.run(self.job([self.path(tool), flag]))
        return execution.stdout.decode(errors="replace") if execution.code == 0 else None
