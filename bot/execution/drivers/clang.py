"""C, C++ and their relatives."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from bot.core.invocation import Invocation
from bot.core.invocation.case import Case
from bot.core.reduce.text import deletions, layout, names
from bot.core.runs import Build
from bot.core.runs.validity import SOURCE_ERROR
from bot.execution import reducers
from bot.execution.drivers.base import Driver, errors_without_names
from bot.execution.drivers.llvm import LlvmDriver

if TYPE_CHECKING:
    from bot.execution.builds import InstalledBuild
    from bot.execution.search import Search
    from bot.execution.session import Session

TEXT = (deletions.statements, names.c_names, deletions.brackets, deletions.runs)


class ClangDriver(Driver):
    suffix = ".c"

    def quickened(self, command: Invocation) -> Invocation:
        if "-cc1" in command.arguments:
            return command
        return replace(command, arguments=("-fno-crash-diagnostics", *command.arguments))  # Or it compiles again.

    def reader(self, build: Build, command: Invocation) -> Invocation:
        return command.keeping(command.named(*command.rules.parsing)).adding("-fsyntax-only")

    def misreads(self, session: Session, build: InstalledBuild, case: Case) -> bool:
        """An assembler name can stand for an intrinsic."""
        emitting = case.running(self.printing(self.split_at_back_end(case.first)[0]))
        ir = session.output_of(build, emitting) if '"llvm.' in case.text else None
        return LlvmDriver().misreads(session, build, case.reading(ir or ""))

    def source_errors(self, output: str) -> set[str]:
        return errors_without_names(output)

    def printing(self, command: Invocation) -> Invocation:
        textual = () if command.named("cc1") else ("-S",)  # The front end takes only one action.
        return command.adding(*textual, "-o", "-") if command.named("emit-llvm") else command

    def split_at_back_end(self, command: Invocation) -> list[Invocation]:
        """The IR shows what all the ways to name a feature come to: flags, attributes, pragmas and macros."""
        return [command.without("c", "S", "emit-*").adding("-emit-llvm"), command.keeping(command.named("*abi"))]

    def laid_out(self, case: Case) -> str:
        return layout.laid_out(case.text, by_line=False)

    def minimise_input(self, search: Search) -> None:
        search.shrink_input([deletions.comments])
        has_errors = self.source_errors(search.oracle.original.output)
        if not search.oracle.validator and not has_errors:  # It may be valid, and nothing reads past the crash.
            search.exhaust([deletions.unused_units])
            if not search.oracle.find_validator(search.best):
                return
        search.exhaust([deletions.statements])
        search.shrink_input(TEXT)
        reducers.run_cvise(search, forbidden="" if has_errors else SOURCE_ERROR.pattern)
        search.exhaust(TEXT)


class ClangTidyDriver(ClangDriver):
    diagnoses_on_stdout = True

    def quickened(self, command: Invocation) -> Invocation:
        return command

    def reader(self, build: Build, command: Invocation) -> Invocation:
        """It fails on an error, whatever it checks. It needs one check, and this one is harmless."""
        rest = command.without("checks", "config", "warnings-as-errors", "fix*")
        return replace(rest, arguments=("--checks=-*,misc-unused-alias-decls", *rest.arguments))

    def split_at_back_end(self, command: Invocation) -> list[Invocation]:
        return []

    def misreads(self, session: Session, build: InstalledBuild, case: Case) -> bool:
        return False
