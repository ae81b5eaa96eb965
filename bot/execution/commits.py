"""Running a reproducer on the build of one commit, which is no part of the pool."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from bot.core.invocation import Invocation
from bot.execution.builds import SYMBOLIZER, InstalledBuild
from bot.sandbox import Runner, Toolchain, identities, own_build
from bot.sandbox.toolchains import Identity

LLVM_HELP = "OPTIONS:"


class CommitBuild(InstalledBuild):
    """Its tools need not answer `--version` or `--help` as LLVM's do. Raises a UserError if it has none."""

    def __init__(self, output: Path, tools: Collection[str], runner: Runner, symbolizer: Toolchain | None) -> None:
        super().__init__(own_build(output, also=tools), runner)
        if SYMBOLIZER not in self.toolchain.helpers:
            self.symbolizer = symbolizer
        self._has_help: dict[str, bool] = {}
        self.identify()

    def _ask_identity(self, key: str) -> Identity:
        found = identities.read_identity(self.ask_version().stdout.decode(errors="replace"))
        # Unless it says otherwise, a crash is not taken for an assertion that was compiled out.
        return found if found.version != "unknown" else replace(found, has_assertions=True)

    def passes(self, command: Invocation) -> frozenset[str]:
        """A tool that lists no options is taken to know the command's. Paths and refused options still stay out."""
        if command.tool not in self._has_help:
            self._has_help[command.tool] = LLVM_HELP in (self.ask(command.tool, "--help") or "")
        if self._has_help[command.tool]:
            return super().passes(command)
        return frozenset(option.name for option in command.options)
