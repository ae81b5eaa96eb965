"""MLIR, in any project's tool."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from bot.core.invocation import Invocation
from bot.core.invocation.admission import admit
from bot.core.invocation.options import Option
from bot.core.reduce import batch, mlir, pass_pipelines
from bot.core.reduce.mlir import generic
from bot.core.reduce.text import deletions, forms, names, shapes
from bot.core.runs import Build
from bot.execution.drivers.base import Driver

if TYPE_CHECKING:
    from bot.execution.builds import InstalledBuild
    from bot.execution.search import Search

TEXT = (
    shapes.splats,
    shapes.plain_constants,
    shapes.smaller_shapes,
    shapes.lower_ranks,
    shapes.fewer_types,
    names.ir_names,
    shapes.smaller_numbers,
    deletions.lines,
    deletions.brackets,
    deletions.runs,
    shapes.shorter_scalars,
)
GENERIC_FORM = ("--mlir-print-op-generic", "--mlir-print-local-scope")
LAST_RELEASE_WITH_IMPLICIT_MODULE = 15
OUTER_MODULE = "builtin.module("
LISTED_PASS = re.compile(r"^ {6}--([\w-]+)", re.MULTILINE)  # In `--help`. The passes' own options are indented further.
EMBEDDED_PIPELINE = re.compile(r'^ *+pipeline: "([^"\n]++)"', re.MULTILINE)


class MlirDriver(Driver):
    suffix = ".mlir"

    def listed_passes(self, build: InstalledBuild, tool: str) -> frozenset[str]:
        return frozenset(LISTED_PASS.findall(build.ask(tool, "--help") or ""))

    def adapted(self, command: Invocation, build: Build) -> Invocation:
        if not build.release or build.release > LAST_RELEASE_WITH_IMPLICIT_MODULE:
            return command
        # There, an outer `builtin.module(...)` means inner modules: it would run nothing and exit 0.
        return command.keeping(
            replace(option, value=option.value.removeprefix(OUTER_MODULE)[:-1])
            if option.value and option.value.startswith(OUTER_MODULE)
            else option
            for option in command.options
        )

    def reader(self, build: Build, command: Invocation) -> Invocation:
        """It also prints the input. A translator or a driver cannot do nothing, but its project's `-opt` tool can."""
        project = command.tool.partition("-")[0]
        siblings = (name for name in build.tools if name.startswith(project) and name.endswith("-opt"))
        tool = command.tool if command.tool.endswith("-opt") else next(siblings, command.tool)
        return replace(command, tool=tool).keeping(command.named(*command.rules.parsing))

    def simpler_values(self, command: Invocation, option: Option) -> Iterable[str]:
        if option.name in command.rules.pipeline:
            return map(
                pass_pipelines.render, pass_pipelines.with_fewer_settings(pass_pipelines.parse(option.value or ""))
            )
        return () if option.name in command.rules.kept else pass_pipelines.fewer_settings(option.value or "")

    def printing(self, command: Invocation) -> Invocation:
        return command.without("emit-bytecode")

    def expose_passes(self, search: Search) -> None:
        """MLIR's own crash reproducers carry their pipeline in the input."""
        case = search.best
        if found := EMBEDDED_PIPELINE.search(case.text):
            command, _ = admit(case.first.without("run-reproducer").adding(f"--pass-pipeline={found[1]}"))
            search.try_first([case.running(command).reading(case.text.rpartition("{-#")[0])])

    def minimise_input(self, search: Search) -> None:
        if batch.SEPARATOR in search.best.text:
            search.try_inputs(*search.best.text.split(batch.SEPARATOR))
        search.shrink_input([deletions.comments])
        if not search.oracle.validator and search.oracle.accepts(search.best.reading(f"{search.best.text}\n?\n")):
            search.exhaust([partial(deletions.unused_units, by_line=True)])  # The parser never reaches the end.
            return
        search.batching = search.oracle.can_batch(search.best)
        self._shrink_structure(search)
        search.exhaust(TEXT)
        # Simpler types let more values merge, and fewer values let more types be simplified.
        while True:
            before = search.best
            if self._shrink_structure(search):
                search.exhaust(TEXT)
            if len(search.best.text) >= len(before.text):
                search.move_to(before)
                return

    def _shrink_structure(self, search: Search) -> bool:
        """Returns whether anything was gained. It works on the generic form, and leaves that even if time is up."""
        has_gained = False
        with suppress(generic.NotGenericError):
            printed = self._printed(search, *GENERIC_FORM)
            if printed and search.try_inputs(generic.render(generic.parse(printed))):
                has_gained = search.exhaust(mlir.REDUCTIONS)
                with search.session.overtime():
                    self._make_readable(search)
        return has_gained

    def _make_readable(self, search: Search) -> None:
        custom = filter(None, (self._printed(search), self._printed(search, "--mlir-print-local-scope")))
        readable = sorted((form for text in custom for form in (forms.without_module(text), text)), key=len)
        if not search.try_inputs(*readable):
            search.try_inputs(self._printed(search, *GENERIC_FORM))

    def _printed(self, search: Search, *flags: str) -> str | None:
        build = search.oracle.validator or search.oracle.build
        reader = self.reader(build.identity, search.best.first)
        return search.session.output_of(build, search.best.running(reader.adding(*flags)))
