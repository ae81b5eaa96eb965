"""A reproducer in the form that is run and minimised: known tools, their options, and one input."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import takewhile

from bot.core.invocation import Invocation
from bot.core.invocation.flags import is_flag
from bot.core.invocation.options import parse_options
from bot.core.invocation.tools import RUNNABLE, tool_for
from bot.core.reproducer import Reproducer
from bot.core.scripts import FRAMEWORKS, INTERPRETER, is_python

MAX_INPUT_CHARACTERS = 8_000_000
MAX_FILES = 32
MAX_STAGES = 16
MAX_COMMAND_CHARACTERS = 32_000
MAX_ARGUMENTS = 1_000
PLAIN_NAME = re.compile(r"\w[\w.+-]{0,99}")


@dataclass(frozen=True, slots=True)
class Case:
    commands: tuple[Invocation, ...]  # A pipe, without the words that name its input and join its stages.
    name: str  # Empty if the pipe starts from a binary file, which is then one of its arguments.
    text: str
    others: Mapping[str, str] = field(default_factory=dict, hash=False)  # Such as headers.
    steps: tuple[Invocation, ...] = ()  # Whole, as they are never minimised.
    binaries: Mapping[str, str] = field(default_factory=dict, hash=False)

    @property
    def first(self) -> Invocation:
        return self.commands[0]

    @property
    def is_script(self) -> bool:
        return self.first.tool == INTERPRETER

    @property
    def reproducer(self) -> Reproducer:
        """Exactly what is run."""
        stages = tuple(map(self._stage, range(len(self.commands))))
        files = {self.name: self.text, **self.others} if self.name else self.others
        return Reproducer(stages, files, steps=self.steps, binaries=self.binaries)

    @property
    def file_names(self) -> set[str]:
        """Of all that is in its folder when the pipe starts."""
        return _file_names(self.reproducer)

    def running(self, *commands: Invocation) -> "Case":
        return replace(self, commands=commands)

    def reading(self, text: str) -> "Case":
        return replace(self, text=text)

    def _stage(self, index: int) -> Invocation:
        command = self.commands[index]
        tool = tool_for(command.tool)
        output = ("-o", "-") if tool.writes_file and index + 1 < len(self.commands) else ()
        given = (self.name,) if self.name and not index else ()
        if tool.input_last:
            return replace(command, arguments=(*command.arguments, *output, *(("-",) if index else given)))
        return replace(command, arguments=(*given, *command.arguments, *output))


def obstacle(reproducer: Reproducer, also: Collection[str] = ()) -> str | None:
    """Why it cannot be run, whatever is installed. `also` are tools to allow beside the usual ones."""
    if reproducer.stages[0].tool.startswith(INTERPRETER) and not reproducer.is_script:
        return f"a script is run only if it is in the report, and imports {' or '.join(FRAMEWORKS)}"
    if not reproducer.is_script and (unknown := sorted(reproducer.tools.difference(RUNNABLE, also))):
        return f"{unknown[0]} is not one of the tools that may be run"
    if not _within_limits(reproducer):
        return (
            f"it is over the limit of {MAX_INPUT_CHARACTERS:,} characters in {MAX_FILES} files, "
            f"or of {MAX_COMMAND_CHARACTERS:,} characters in {MAX_ARGUMENTS:,} arguments and {MAX_STAGES} stages"
        )
    if not (names := _input_names(reproducer)):
        return "its input is not in the report"
    return (
        "its script is not valid Python"
        if reproducer.is_script and not is_python(reproducer.files.get(names[0], "?"))
        else None
    )


def read_case(reproducer: Reproducer) -> Case:
    """The stages before the first unknown tool, with all their options. There must be no `obstacle`."""
    names = _file_names(reproducer)
    name = next((word for word in _input_names(reproducer) if word in reproducer.files), "")

    def command(stage: Invocation, *unsaid: str) -> Invocation:
        # The Windows tools take `-c` for `/c`, and the allow-list knows only dashes.
        words = [f"-{word[1:]}" if word.startswith("/") and is_flag(word) else word for word in stage.arguments]
        unsaid += () if stage.rules.after_dashes else ("--",)
        return stage.keeping(option for option in parse_options(words, names) if option.flag not in unsaid)

    first, *later = reproducer.stages
    known = [first, *(() if first.tool == INTERPRETER else takewhile(lambda stage: stage.tool in RUNNABLE, later))]
    files, binaries = ({n: each[n] for n in each if n in names} for each in (reproducer.files, reproducer.binaries))
    commands = tuple(command(stage, name, "-") for stage in known)
    return Case(commands, name, files.pop(name, ""), files, tuple(map(command, reproducer.steps)), binaries)


def outputs_of(step: Invocation) -> list[str]:
    return [option.value for option in step.named("o", "fmodule-output") if option.value]


def _file_names(reproducer: Reproducer) -> set[str]:
    made = (name for step in reproducer.steps for name in outputs_of(step))
    return set(filter(PLAIN_NAME.fullmatch, (*reproducer.files, *reproducer.binaries, *made)))


def _input_names(reproducer: Reproducer) -> list[str]:
    names = _file_names(reproducer)
    return [option.flag for option in parse_options(reproducer.stages[0].arguments, names) if option.flag in names]


def _within_limits(reproducer: Reproducer) -> bool:
    commands = (*reproducer.steps, *reproducer.stages)
    words = [word for command in commands for word in command.arguments]
    return (
        len(commands) <= MAX_STAGES
        and len(words) <= MAX_ARGUMENTS
        and sum(map(len, words)) <= MAX_COMMAND_CHARACTERS
        and len(reproducer.files) + len(reproducer.binaries) <= MAX_FILES
        and reproducer.size <= MAX_INPUT_CHARACTERS
    )
