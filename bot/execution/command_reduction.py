"""Minimising the command: its pipe, its flags and its passes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath

from bot.core.invocation.admission import admit
from bot.core.invocation.case import Case, Command, Option
from bot.core.reduce import options
from bot.core.reduce.options import Parts
from bot.execution.search import Search

REDUCTIONS = (options.fewer_parts, options.fewer_settings)
MAX_BAKING_ATTEMPTS = 6
LLVM_MODULE_HEADER = "; ModuleID"
EMBEDDED_PIPELINE = re.compile(r'^ *+pipeline: "([^"\n]++)"', re.MULTILINE)
OPTIMIZATION_LEVEL = re.compile(r"^-O[0-3sz]$|(?:default|lto|pre-link)<O")


def shorten_pipe(search: Search) -> None:
    search.try_first(_single_stages(search))


def minimise_command(search: Search) -> None:
    search.trials.report("Minimising the command")
    search.try_first(_with_embedded_pipeline(search.best))
    if search.best.others:
        search.try_first([replace(search.best, others={})])
    _leave_one_pass(search)
    _open_optimization_level(search)


def _single_stages(search: Search) -> Iterator[Case]:
    """A pipe's last stage alone: on the original input, then on what the others make of it."""
    case = search.best
    *earlier, last = case.commands
    if not earlier:
        return
    if case.first.family is last.family:
        yield case.running(last)
    if text := _bake(search, *earlier):
        suffix = ".ll" if text.startswith(LLVM_MODULE_HEADER) else last.family.suffix
        yield Case((last,), PurePath(case.name).stem + suffix, text)


def _with_embedded_pipeline(case: Case) -> Iterator[Case]:
    """MLIR's own crash reproducers carry their pipeline in the input, where it could not be minimised."""
    if found := EMBEDDED_PIPELINE.search(case.text):
        command = case.first.keeping(option for option in case.first.options if option.name != "run-reproducer")
        text = case.text.rpartition("{-#")[0]
        command, _ = admit(command.adding(f"--pass-pipeline={found[1]}"))
        yield case.running(command).reading(text)


def _bake(search: Search, *commands: Command) -> str | None:
    """The input after `commands`, as text."""
    *earlier, last = commands
    last = last.keeping(option for option in last.options if option.name not in ("emit-bytecode", "disable-output"))
    if last.tool == "opt":
        last = last.adding("-S")
    elif last.named("emit-llvm"):
        last = last.keeping((*last.adding("-S").options, Option("-o", "-", apart=True)))
    return search.trials.output_of(search.oracle.build, search.best.running(*earlier, last))


def _leave_one_pass(search: Search) -> None:
    search.shrink_command(REDUCTIONS)
    if len(search.best.commands) == 1 and search.try_first(_baked_passes(search)):
        search.shrink_command(REDUCTIONS)


def _baked_passes(search: Search) -> Iterator[Case]:
    """The later passes, on the output of the earlier ones."""
    case = search.best
    parts = Parts(case.first)
    passes = parts.passes(search.oracle.build.passes(case.first.tool))
    for split in range(len(passes) - 1, 0, -1)[:MAX_BAKING_ATTEMPTS]:
        if text := _bake(search, parts.without(passes[split:])):
            yield case.running(parts.without(passes[:split])).reading(text)


def _open_optimization_level(search: Search) -> None:
    """Find the pass behind `opt -O2`."""
    before = search.best
    command = before.first
    levels = [option for option in command.options if OPTIMIZATION_LEVEL.search(option.words[0])]
    if command.tool != "opt" or len(before.commands) > 1 or not levels:
        return
    listing = before.running(command.adding("-print-pipeline-passes", "-disable-output"))
    if pipeline := search.trials.output_of(search.oracle.build, listing):
        spelled_out = command.keeping(option for option in command.options if option not in levels)
        if search.try_first([before.running(spelled_out.adding(f"-passes={pipeline.strip()}"))]):
            _leave_one_pass(search)
        if len(Parts(search.best.first).all) > len(Parts(command).all):
            search.move_to(before)
