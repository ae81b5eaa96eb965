"""A build on this machine: what it says of itself, and how to start its programs."""

import hashlib
import re
from collections.abc import Sequence
from enum import Enum, auto
from pathlib import Path

from bot.core.invocation import Invocation
from bot.core.runs import Build
from bot.execution.drivers import driver_of
from bot.sandbox import Process, Runner, Toolchain

VERSION = re.compile(r"(?:LLVM|clang) version (\d++\.\d++\.\d++\w*+)")
ASSERTIONS = ("with assertions", "+assertions")


class RunMode(Enum):
    QUICK = auto()  # No symbolizer, which would take most of the time.
    EXACT = auto()  # As a maintainer would run it.


class InstalledBuild:
    def __init__(self, toolchain: Toolchain, runner: Runner, symbolizer: Toolchain | None) -> None:
        self.toolchain = toolchain
        self.runner = runner
        self._symbolizer = toolchain if "llvm-symbolizer" in toolchain.helpers else symbolizer
        self._identity: Build | None = None
        self._passes: dict[str, frozenset[str]] = {}

    def identify(self) -> Build | None:
        """None if it does not start. The answer is cached until its programs change, as a nightly's do."""
        folder, tools = self.toolchain.folder, tuple(sorted(self.toolchain.tools))
        try:
            stamps = [(tool, (status := (folder / tool).stat()).st_size, int(status.st_mtime)) for tool in tools]
        except OSError:
            return None
        key = hashlib.sha256(f"{folder} {stamps}".encode()).hexdigest()[:32]
        if self._identity and self._identity.key == key:
            return self._identity
        # Clang before release 19 does not say whether it has assertions, so ask another tool if there is one.
        said = self.ask(min(tools, key=lambda name: (name != "llc", name.startswith("clang"))), "--version")
        if said is None:
            return None
        version = found[1] if (found := VERSION.search(said)) else "unknown"
        self._passes = {}
        self._identity = Build(key, "llvm", version, any(sign in said for sign in ASSERTIONS), tools, str(folder))
        return self._identity

    @property
    def identity(self) -> Build:
        assert self._identity, "`identify` comes first"
        return self._identity

    def passes(self, command: Invocation) -> frozenset[str]:
        """Those that the tool takes as flags."""
        if not self._passes.get(command.tool):
            self._passes[command.tool] = driver_of(command).listed_passes(self, command.tool)
        return self._passes[command.tool]

    def path(self, program: str) -> str:
        return str(self.toolchain.folder / program)

    def process(self, arguments: Sequence[str], mode: RunMode = RunMode.QUICK) -> Process:
        environment = {"LLVM_DISABLE_SYMBOLIZATION": "1"}
        if mode is RunMode.EXACT and self._symbolizer:
            environment = {"LLVM_SYMBOLIZER_PATH": str(self._symbolizer.folder / "llvm-symbolizer")}
        return Process(arguments, environment=environment, mounts=self.toolchain.mounts)

    def command_line(self, stage: Invocation, mode: RunMode = RunMode.QUICK) -> list[str]:
        stage = stage if mode is RunMode.EXACT else driver_of(stage).quickened(stage)
        return [self.path(stage.tool), *stage.arguments]

    def without_paths(self, output: str) -> str:
        folder = self.toolchain.folder
        private = folder.parent if folder.name == "bin" else folder
        return output.replace(f"{private}/", "/toolchain/") if private != Path("/") else output

    def ask(self, tool: str, flag: str) -> str | None:
        result = self.runner.run(self.process([self.path(tool), flag]))
        return result.stdout.decode(errors="replace") if result.code == 0 else None
