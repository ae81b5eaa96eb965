"""Minimising the command: its pipe, its flags and its passes."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import PurePath

from bot.core.invocation.case import Case
from bot.core.reduce import options
from bot.core.reduce.options import Parts
from bot.execution.drivers import driver_of
from bot.execution.search import Search

REDUCTIONS = (
    options.fewer_parts,
    partial(options.fewer_settings, lambda command, option: driver_of(command).simpler_values(command, option)),
)
MAX_BAKING_ATTEMPTS = 6
LLVM_MODULE_HEADER = "; ModuleID"


def shorten_pipe(search: Search) -> None:
    search.try_first(_single_stages(search))


def minimise_command(search: Search) -> None:
    search.session.report("Minimising the command")
    if search.best.others:
        search.try_first([replace(search.best, others={})])
    _leave_one_pass(search)
    before = search.best
    driver_of(before.first).expose_passes(search)
    if search.best is not before:
        _leave_one_pass(search)
        if len(Parts(search.best.first).all) > len(Parts(before.first).all) and search.best.text == before.text:
            search.move_to(before)


def _single_stages(search: Search) -> Iterator[Case]:
    """A pipe's last stage alone: on the original input, then on what the others make of it."""
    case = search.best
    *earlier, last = case.commands
    if not earlier:
        return
    if case.first.rules is last.rules and set(case.first.named(*last.rules.kept)) <= set(last.options):
        yield case.running(last)
    if text := search.oracle.output_of(case, *earlier):
        suffix = ".ll" if text.startswith(LLVM_MODULE_HEADER) else driver_of(last).suffix
        yield Case((last,), PurePath(case.name).stem + suffix, text)


def _leave_one_pass(search: Search) -> None:
    search.shrink_command(REDUCTIONS)
    if len(search.best.commands) == 1 and search.try_first(_baked_passes(search)):
        search.shrink_command(REDUCTIONS)


def _baked_passes(search: Search) -> Iterator[Case]:
    """The later passes, on the output of the earlier ones."""
    case = search.best
    parts = Parts(case.first)
    passes = parts.passes(search.oracle.build.passes(case.first))
    for split in range(len(passes) - 1, 0, -1)[:MAX_BAKING_ATTEMPTS]:
        if text := search.oracle.output_of(case, parts.without(passes[split:])):
            yield case.running(parts.without(passes[:split])).reading(text)
