"""The builds on this machine: what each says of itself, and how to start its programs."""

import fnmatch
import hashlib
import os
import threading
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from enum import Enum, auto
from pathlib import Path

from bot.core.invocation import Invocation
from bot.core.runs import KEYLESS, Build
from bot.core.scripts import INTERPRETER
from bot.execution.drivers import driver_of
from bot.sandbox import Process, ProcessResult, ResourceLimits, Runner, Toolchain, identities
from bot.sandbox.process import MIB
from bot.sandbox.toolchains import Identity

SYMBOLIZER = "llvm-symbolizer"
# Those that say most come first: clang before release 19 does not say whether it has assertions.
ASKED_FOR_VERSION = ("iree-compile", "onnx-mlir", "llc", "opt", "*-opt", "llvm-*", "*-translate", "clang", "flang", "*")
# The fault handler prints Python's frames on a crash, and with them the op.
SCRIPT_VARIABLES = {"PYTHONFAULTHANDLER": "1", "HOME": "."}
# A framework maps gigabytes of libraries, and starts several pools with a thread for each core.
SCRIPT_LIMITS = ResourceLimits(memory=8192 * MIB, processes=64 + 8 * (os.cpu_count() or 1))


class RunMode(Enum):
    QUICK = auto()  # No symbolizer, which would take most of the time.
    EXACT = auto()  # As a maintainer would run it.


class InstalledBuild:
    def __init__(self, toolchain: Toolchain, runner: Runner) -> None:
        self.toolchain = toolchain
        self.runner = runner
        self.symbolizer = toolchain if SYMBOLIZER in toolchain.helpers else None  # Or one that it has borrowed.
        self.revision: str | None = None  # Of an operator's own build: its commit, or else the day it was built.
        self.is_keyless = False
        self._identity: Build | None = None
        self._passes: dict[str, frozenset[str]] = {}

    def identify(self) -> Build | None:
        """None if it does not start. The answer is cached until its programs change, as a nightly's do."""
        folder, tools = self.toolchain.folder, tuple(sorted(self.toolchain.tools))
        try:
            stamps = [(tool, (file := self.toolchain.path(tool).stat()).st_size, int(file.st_mtime)) for tool in tools]
        except OSError:
            return None
        key = KEYLESS * (self.is_keyless and INTERPRETER in tools) + _digest(f"{folder} {stamps}")
        if self._identity and self._identity.key == key:
            return self._identity
        found = self.toolchain.identity or self._ask_identity(key)
        if found is None:
            return None
        if self.toolchain.is_own_build:
            day = f"{datetime.fromtimestamp(max(stamp[2] for stamp in stamps), UTC):%F}"
            self.revision = self.toolchain.commit or found.commit or day
        self._passes = {}
        self._identity = Build(
            key, found.project, found.version, found.has_assertions, tools, str(folder), self.revision
        )
        return self._identity

    def _ask_identity(self, key: str) -> Identity | None:
        # A build that starts unconfined may lack a library in the sandbox.
        subject = _digest(f"{self.toolchain.folder} {type(self.runner).__name__}")
        if found := identities.recall(subject, key):
            return found
        if not (said := self.ask_version()).succeeded:
            return None
        found = identities.read_identity(said.stdout.decode(errors="replace"))
        identities.remember(subject, key, found)
        return found

    def ask_version(self) -> ProcessResult:
        """Always starts a program."""
        tools = sorted(self.toolchain.tools, key=lambda tool: (tool == "lld", tool))  # Plain `lld` only ever fails.
        tool = next(tool for name in ASKED_FOR_VERSION for tool in fnmatch.filter(tools, name))
        return self.runner.run(self.process([self.path(tool), "--version"]))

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
        return str(self.toolchain.path(program))

    def process(self, arguments: Sequence[str], mode: RunMode = RunMode.QUICK) -> Process:
        if INTERPRETER in self.toolchain.tools:
            return Process(arguments, environment=SCRIPT_VARIABLES, mounts=self.toolchain.mounts, limits=SCRIPT_LIMITS)
        if mode is RunMode.QUICK or self.symbolizer is None:
            return Process(arguments, environment={"LLVM_DISABLE_SYMBOLIZATION": "1"}, mounts=self.toolchain.mounts)
        environment = {"LLVM_SYMBOLIZER_PATH": str(self.symbolizer.path(SYMBOLIZER))}
        mounts = tuple(dict.fromkeys((*self.toolchain.mounts, *self.symbolizer.mounts)))
        return Process(arguments, environment=environment, mounts=mounts)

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

    def describe(self) -> str:
        build, toolchain = self.identify(), self.toolchain
        state = build.version + " with assertions" * build.has_assertions if build else "does not start"
        revision = f", of {self.revision}" if build and self.revision else ""
        return f"{toolchain.name or toolchain.folder}: {state} ({', '.join(sorted(toolchain.tools))}){revision}"


class InstalledBuilds:
    """Goes through `toolchains` again at each call, and so follows what is added, rebuilt and removed."""

    def __init__(self, runner: Runner, toolchains: Iterable[Toolchain]) -> None:
        self.runner = runner
        self._toolchains = toolchains
        self._installed: dict[Toolchain, InstalledBuild] = {}
        self._lock = threading.Lock()
        self.is_keyless: Callable[[], bool] = lambda: False  # Whether this process has no access to GitHub.

    def all(self) -> list[InstalledBuild]:
        with self._lock:
            self._installed = {
                toolchain: self._installed.get(toolchain) or InstalledBuild(toolchain, self.runner)
                for toolchain in self._toolchains
            }
            is_keyless = self.is_keyless()
            for installed in self._installed.values():
                installed.is_keyless = is_keyless
            return list(self._installed.values())

    def working(self) -> dict[Build, InstalledBuild]:
        """Those that start. One without a symbolizer borrows the newest, by choice a release's."""
        found = {build: installed for installed in self.all() if (build := installed.identify())}
        lenders = [installed for installed in found.values() if SYMBOLIZER in installed.toolchain.helpers]
        best = max(lenders, key=lambda one: (not one.toolchain.is_own_build, one.identity.order), default=None)
        for installed in found.values():
            if installed not in lenders:
                installed.symbolizer = best.toolchain if best else None
        return found


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]
