"""C, C++ and their relatives."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from bot.core.invocation import Invocation
from bot.core.reduce.text import deletions, names
from bot.core.runs import Build
from bot.execution import reducers
from bot.execution.drivers.base import Driver

if TYPE_CHECKING:
    from bot.execution.search import Search

SOURCE_ERROR = re.compile(r":\d++:\d++: (?:fatal )?error: ([^\n]*+)")
QUOTED = re.compile(r"'\w[^']*+'")
TEXT = (deletions.statements, names.c_names, deletions.repeated_words, deletions.brackets, deletions.runs)


class ClangDriver(Driver):
    suffix = ".c"

    def quickened(self, command: Invocation) -> Invocation:
        if "-cc1" in command.arguments:
            return command
        return replace(command, arguments=("-fno-crash-diagnostics", *command.arguments))  # Or it compiles again.

    def reader(self, build: Build, command: Invocation) -> Invocation:
        return command.keeping(command.named(*command.rules.parsing)).adding("-fsyntax-only")

    def source_errors(self, output: str) -> set[str]:
        """Without the names in them."""
        return {QUOTED.sub("", message) for message in SOURCE_ERROR.findall(output)}

    def printing(self, command: Invocation) -> Invocation:
        return command.adding("-S", "-o", "-") if command.named("emit-llvm") else command

    def minimise_input(self, search: Search) -> None:
        search.shrink_input([deletions.comments])
        with search.keeping_time_to_reprint():
            search.exhaust([deletions.statements])
            search.shrink_input(TEXT)
            has_errors = self.source_errors(search.oracle.original.output)
            reducers.run_cvise(search, forbidden="" if has_errors else SOURCE_ERROR.pattern)
            search.exhaust(TEXT)
        reducers.run_clang_format(search)
