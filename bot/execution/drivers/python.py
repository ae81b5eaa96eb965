"""Python scripts, whatever framework they are for."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from bot.core.invocation.case import Case
from bot.core.reduce.python import REDUCTIONS
from bot.core.reduce.python.edits import Script
from bot.core.reduce.python.layout import laid_out
from bot.execution.drivers.base import Driver

if TYPE_CHECKING:
    from bot.execution.search import Search


class PythonDriver(Driver):
    suffix = ".py"
    diagnoses_on_stdout = True  # Where a script prints the exception that it catches.

    def laid_out(self, case: Case) -> str:
        return laid_out(case.text)

    def minimise_input(self, search: Search) -> None:
        search.try_inputs(Script(search.best.text).replacing({})())  # Without comments, and one statement to a line.
        search.exhaust(REDUCTIONS)
        for variable in search.best.first.environment:
            command = search.best.first
            rest = tuple(other for other in command.environment if other != variable)
            search.try_first([search.best.running(replace(command, environment=rest))])
