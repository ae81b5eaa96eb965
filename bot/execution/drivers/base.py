"""What a driver does, and what it need not say."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING

from bot.core.invocation import Invocation
from bot.core.invocation.case import Case
from bot.core.invocation.options import Option
from bot.core.reduce.text.layout import laid_out
from bot.core.runs import Build
from bot.core.runs.validity import SOURCE_ERROR

if TYPE_CHECKING:
    from bot.execution.builds import InstalledBuild
    from bot.execution.search import Search
    from bot.execution.session import Session

QUOTED = re.compile(r"'\w[^']*+'")


def errors_without_names(output: str) -> set[str]:
    return {QUOTED.sub("", message) for message in SOURCE_ERROR.findall(output)}


class Driver(ABC):
    suffix: str  # Of its input.
    diagnoses_on_stdout = False

    def listed_passes(self, build: InstalledBuild, tool: str) -> frozenset[str]:
        return frozenset()

    def adapted(self, command: Invocation, build: Build) -> Invocation:
        """The command as this build must be given it."""
        return command

    def quickened(self, command: Invocation) -> Invocation:
        """Without the work that only serves a person who reads the crash."""
        return command

    def reader(self, build: Build, command: Invocation) -> Invocation | None:
        """The command that only reads and verifies the input. None if no invalid input could fail as a valid one."""
        return None

    def accepts(self, session: Session, build: InstalledBuild, case: Case) -> bool:
        reader = self.reader(build.identity, case.first)
        return reader is not None and session.run(build, case.running(reader)).succeeded

    def misreads(self, session: Session, build: InstalledBuild, case: Case) -> bool:
        """Whether this build silently takes the input for something else."""
        return False

    def source_errors(self, output: str) -> set[str]:
        """The errors that the tool reported and went on after."""
        return set()

    def simpler_values(self, command: Invocation, option: Option) -> Iterable[str]:
        return ()

    def printing(self, command: Invocation) -> Invocation:
        """The command, made to write its result as text to standard output."""
        return command

    def split_at_back_end(self, command: Invocation) -> list[Invocation]:
        """What makes its IR, if anything does, then what sets the target beside that IR. Empty if it makes no code."""
        return []

    def laid_out(self, case: Case) -> str:
        return laid_out(case.text, by_line=True)

    def expose_passes(self, search: Search) -> None:  # noqa: B027 - most languages hide none
        """Spell out the passes that a flag or the input stands for, so that they can be minimised."""

    @abstractmethod
    def minimise_input(self, search: Search) -> None: ...
