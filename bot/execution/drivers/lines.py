"""Languages with one statement to a line: assembly and Fortran."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bot.core.invocation import Invocation
from bot.core.invocation.case import Case
from bot.core.reduce.text import deletions
from bot.core.runs import Build
from bot.execution.drivers.base import Driver, errors_without_names

if TYPE_CHECKING:
    from bot.execution.search import Search


class LineDriver(Driver):
    suffix = ".s"

    def source_errors(self, output: str) -> set[str]:
        return errors_without_names(output)

    def laid_out(self, case: Case) -> str:
        return case.text  # Columns can matter.

    def minimise_input(self, search: Search) -> None:
        search.exhaust([deletions.lines])


class FlangDriver(LineDriver):
    suffix = ".f90"

    def reader(self, build: Build, command: Invocation) -> Invocation:
        return command.keeping(command.named(*command.rules.parsing)).adding("-fsyntax-only")
