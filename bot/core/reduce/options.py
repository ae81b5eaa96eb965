"""Commands with fewer flags, passes and pass options."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

from bot.core.invocation.case import Case, Command, Option
from bot.core.reduce import pass_pipelines
from bot.core.reduce.drafts import Draft, chunks
from bot.core.reduce.pass_pipelines import Pass, Pipeline
from bot.core.reduce.tools import Language, matches

CLANG_ACTIONS = ("c", "S", "E", "cc1", "fsyntax-only", "analyze")
MAX_PARTS_TRIED_ALONE = 16

Part = Option | Pass


class Parts:
    """What can be taken out of a command: its flags, and each pass of its pipelines."""

    def __init__(self, command: Command) -> None:
        self.command = command
        self.pipelines: dict[Option, Pipeline] = {
            option: pass_pipelines.parse(option.value or "") for option in command.named(*command.family.pipeline)
        }
        self.all: list[Part] = []
        for option in command.options:
            if option in self.pipelines:
                self.all += pass_pipelines.leaves(self.pipelines[option])
            elif not matches(option.name, command.family.kept):
                self.all.append(option)

    def passes(self, listed: Collection[str]) -> list[Part]:
        return [part for part in self.all if isinstance(part, Pass) or part.name in listed]

    def without(self, parts: Sequence[Part]) -> Command:
        removed = {id(part) for part in parts}  # By identity, as a flag may be given twice.
        removed_passes = {part for part in parts if isinstance(part, Pass)}
        options = []
        for option in self.command.options:
            if option in self.pipelines:
                if left := pass_pipelines.without(self.pipelines[option], removed_passes):
                    options.append(replace(option, value=pass_pipelines.render(left)))
            elif id(option) not in removed:
                options.append(option)
        return without_linking(self.command.keeping(options))


def without_linking(command: Command) -> Command:
    would_link = command.family.language is Language.CLANG and not command.named(*CLANG_ACTIONS)
    return command.adding("-c") if would_link else command


def weight(case: Case) -> tuple[int, int, int]:
    """Orders commands: every step of minimising must lower it."""
    parts = sum(len(Parts(command).all) for command in case.commands)
    return len(case.commands), parts, sum(len(word) for stage in case.stages for word in stage.arguments)


def fewer_parts(case: Case) -> Iterator[Draft[Case]]:
    for index, command in enumerate(case.commands):
        parts = Parts(command)
        removals = list(chunks(parts.all))
        # Most failures need one pass and nothing else.
        if 2 < len(parts.all) <= MAX_PARTS_TRIED_ALONE:
            removals[1:1] = ([other for other in parts.all if other is not part] for part in parts.all)
        for removed in removals:
            yield partial(_without, case, index, parts, removed)


def fewer_settings(case: Case) -> Iterator[Draft[Case]]:
    for index, command in enumerate(case.commands):
        for position, option in enumerate(command.options):
            for value in _simpler_values(command, option):
                options = list(command.options)
                options[position] = replace(option, value=value or None)
                yield partial(_with_command, case, index, command.keeping(options))


def _simpler_values(command: Command, option: Option) -> Iterator[str]:
    if not option.value:
        return
    if option.name in command.family.pipeline:
        passes = pass_pipelines.parse(option.value)
        yield from map(pass_pipelines.render, pass_pipelines.with_fewer_settings(passes))
        if command.family.language is Language.LLVM:  # It puts back the adaptors that a pass needs.
            yield from map(pass_pipelines.render, pass_pipelines.with_fewer_adaptors(passes))
    elif option.name == "mattr":
        yield from filter(None, pass_pipelines.fewer_settings(option.value, ","))
    elif command.family.language is Language.MLIR and option.name not in command.family.kept:
        yield from pass_pipelines.fewer_settings(option.value)


def _without(case: Case, index: int, parts: Parts, removed: Sequence[Part]) -> Case:
    return _with_command(case, index, parts.without(removed))


def _with_command(case: Case, index: int, command: Command) -> Case:
    return case.running(*case.commands[:index], command, *case.commands[index + 1 :])
