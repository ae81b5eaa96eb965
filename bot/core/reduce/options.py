"""Commands with fewer flags, passes and pass options."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from bot.core.invocation import Invocation
from bot.core.invocation.case import Case
from bot.core.invocation.options import Option, matches
from bot.core.reduce import pass_pipelines
from bot.core.reduce.drafts import Draft, chunks
from bot.core.reduce.pass_pipelines import Pass, Pipeline

MAX_PARTS_TRIED_ALONE = 16

Part = Option | Pass


class Parts:
    """What can be taken out of a command: its flags, and each pass of its pipelines."""

    def __init__(self, command: Invocation) -> None:
        self.command = command
        self.options = command.options
        self.pipelines: dict[Option, Pipeline] = {
            option: pass_pipelines.parse(option.value or "") for option in command.named(*command.rules.pipeline)
        }
        self.all: list[Part] = []
        for option in self.options:
            if option in self.pipelines:
                self.all += pass_pipelines.leaves(self.pipelines[option])
            elif not matches(option.name, command.rules.kept):
                self.all.append(option)

    def passes(self, listed: Collection[str]) -> list[Part]:
        return [part for part in self.all if isinstance(part, Pass) or part.name in listed]

    def without(self, parts: Sequence[Part]) -> Invocation:
        removed = {id(part) for part in parts}  # By identity, as a flag may be given twice.
        removed_passes = {part for part in parts if isinstance(part, Pass)}
        options = []
        for option in self.options:
            if option in self.pipelines:
                if left := pass_pipelines.without(self.pipelines[option], removed_passes):
                    options.append(replace(option, value=pass_pipelines.render(left)))
            elif id(option) not in removed:
                options.append(option)
        return without_linking(self.command.keeping(options))


def without_linking(command: Invocation) -> Invocation:
    actions = command.rules.actions
    return command.adding(f"-{actions[0]}") if actions and not command.named(*actions) else command


def weight(case: Case) -> tuple[int, int, int]:
    """Orders commands: every step of minimising must lower it."""
    parts = sum(len(Parts(command).all) for command in case.commands)
    return len(case.commands), parts, sum(len(word) for command in case.commands for word in command.arguments)


def fewer_parts(case: Case) -> Iterator[Draft[Case]]:
    for index, command in enumerate(case.commands):
        parts = Parts(command)
        removals = list(chunks(parts.all))
        # Most failures need one pass and nothing else.
        if 2 < len(parts.all) <= MAX_PARTS_TRIED_ALONE:
            removals[1:1] = ([other for other in parts.all if other is not part] for part in parts.all)
        for removed in removals:
            yield partial(_without, case, index, parts, removed)


def fewer_settings(simpler_values: Callable[[Invocation, Option], Iterable[str]], case: Case) -> Iterator[Draft[Case]]:
    for index, command in enumerate(case.commands):
        options = command.options
        for position, option in enumerate(options):
            for value in simpler_values(command, option) if option.value else ():
                simpler = (*options[:position], replace(option, value=value or None), *options[position + 1 :])
                yield partial(_with_command, case, index, command.keeping(simpler))


def _without(case: Case, index: int, parts: Parts, removed: Sequence[Part]) -> Case:
    return _with_command(case, index, parts.without(removed))


def _with_command(case: Case, index: int, command: Invocation) -> Case:
    return case.running(*case.commands[:index], command, *case.commands[index + 1 :])
