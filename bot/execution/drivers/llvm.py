"""LLVM IR and machine IR."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from bot.core.invocation import Invocation
from bot.core.invocation.case import Case
from bot.core.invocation.options import Option
from bot.core.reduce import pass_pipelines
from bot.core.reduce.text import deletions, forms, names, shapes
from bot.core.runs import Build
from bot.execution import reducers
from bot.execution.drivers.base import Driver

if TYPE_CHECKING:
    from bot.execution.builds import InstalledBuild
    from bot.execution.search import Search
    from bot.execution.session import Session

TEXT = (
    deletions.lines,
    names.ir_names,
    shapes.poison_operands,
    shapes.returned_store,
    deletions.brackets,
    deletions.runs,
)
OPTIMIZATION_LEVEL = re.compile(r"^-O[0-3sz]$|(?:default|lto|pre-link)<O")
INTRINSIC = re.compile(r"^[ \t]*+(declare [^@\n]*+@llvm\.[\w.]++\([^\n]*\))[^\n)]*+$", re.MULTILINE)
FUNCTION_ATTRIBUTES = re.compile(r"\)(?: [a-z_]++(?:\([^\n()]*+\))?)++$")


class LlvmDriver(Driver):
    suffix = ".ll"

    def adapted(self, command: Invocation, build: Build) -> Invocation:
        """Only a build with assertions has the options that trace what it does."""
        return command if build.has_assertions else command.without("debug", "debug-only")

    def reader(self, build: Build, command: Invocation) -> Invocation | None:
        """LLVM's own tools verify their input unless told not to. A release of clang does not."""
        is_unverified = command.rules.driver != "llvm" or command.named("disable-verify")
        return Invocation("opt", ("-disable-output",)) if is_unverified and "opt" in build.tools else None

    def misreads(self, session: Session, build: InstalledBuild, case: Case) -> bool:
        """An intrinsic of a later release is a plain call here. LLVM gives attributes to each one that it knows."""
        if "opt" not in build.identity.tools or not INTRINSIC.search(case.text):
            return False
        bare = INTRINSIC.sub(lambda declaration: FUNCTION_ATTRIBUTES.sub(")", declaration[1]), case.text)
        printed = session.output_of(build, Case((Invocation("opt", ("-S",)),), "input.ll", bare)) or ""
        return any(" #" not in declaration[0].rpartition(")")[2] for declaration in INTRINSIC.finditer(printed))

    def simpler_values(self, command: Invocation, option: Option) -> Iterator[str]:
        if option.name in command.rules.pipeline:
            passes = pass_pipelines.parse(option.value or "")
            # It puts back the adaptors that a pass needs.
            for simpler in (pass_pipelines.with_fewer_settings, pass_pipelines.with_fewer_adaptors):
                yield from map(pass_pipelines.render, simpler(passes))
        elif option.name == "mattr":
            yield from filter(None, pass_pipelines.fewer_settings(option.value or "", ","))

    def printing(self, command: Invocation) -> Invocation:
        return command.without("disable-output").adding("-S") if command.tool == "opt" else command

    def split_at_back_end(self, command: Invocation) -> list[Invocation]:
        return [command] if command.tool in ("llc", "clang", "clang++") else []

    def laid_out(self, case: Case) -> str:
        return case.text if case.name.endswith(".mir") else super().laid_out(case)  # YAML has its own indentation.

    def expose_passes(self, search: Search) -> None:
        """Find the passes behind `opt -O2`."""
        case, command = search.best, search.best.first
        levels = [option for option in command.options if OPTIMIZATION_LEVEL.search("=".join(option.words))]
        if command.tool == "opt" and len(case.commands) == 1 and levels:
            listing = case.running(command.adding("-print-pipeline-passes", "-disable-output"))
            if pipeline := search.session.output_of(search.oracle.build, listing):
                rest = command.keeping(option for option in command.options if option not in levels)
                search.try_first([case.running(rest.adding(f"-passes={pipeline.strip()}"))])

    def minimise_input(self, search: Search) -> None:
        _move_triple_to_command(search)
        if search.best.name.endswith(".mir"):
            search.exhaust([deletions.lines])
            return
        search.try_inputs(forms.without_llvm_comments(search.best.text))
        search.shrink_input([partial(deletions.lines, depth=1)])  # Whole functions, which is quick.
        reducers.run_llvm_reduce(search)
        search.exhaust(TEXT)


def _move_triple_to_command(search: Search) -> None:
    """Otherwise it would be deleted wherever this machine's own target fails too."""
    case = search.best
    if case.first.tool in ("llc", "opt") and (found := forms.TARGET_TRIPLE.search(case.text)):
        targeted = case.running(case.first.adding(f"-mtriple={found[1]}"), *case.commands[1:])
        search.try_first([targeted.reading(case.text.replace(found[0], "")), targeted])
