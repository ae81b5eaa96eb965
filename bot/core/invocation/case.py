"""A reproducer in the form that is run and minimised: known tools, their options, and one input."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import takewhile

from bot.core.invocation import Invocation
from bot.core.invocation.options import parse_options
from bot.core.invocation.tools import RUNNABLE, tool_for
from bot.core.reproducer import Reproducer

MAX_INPUT_CHARACTERS = 8_000_000
MAX_FILES = 32
MAX_STAGES = 16
MAX_COMMAND_CHARACTERS = 32_000
MAX_ARGUMENTS = 1_000
PLAIN_NAME = re.compile(r"\w[\w.+-]{0,99}")


@dataclass(frozen=True, slots=True)
class Case:
    commands: tuple[Invocation, ...]  # A pipe, without the words that name its input and join its stages.
    name: str
    text: str
    others: Mapping[str, str] = field(default_factory=dict, hash=False)  # Such as headers.

    @property
    def first(self) -> Invocation:
        return self.commands[0]

    @property
    def reproducer(self) -> Reproducer:
        """Exactly what is run."""
        return Reproducer(tuple(map(self._stage, range(len(self.commands)))), {self.name: self.text, **self.others})

    def running(self, *commands: Invocation) -> "Case":
        return replace(self, commands=commands)

    def reading(self, text: str) -> "Case":
        return replace(self, text=text)

    def _stage(self, index: int) -> Invocation:
        command = self.commands[index]
        tool = tool_for(command.tool)
        output = ("-o", "-") if tool.writes_file and index + 1 < len(self.commands) else ()
        if tool.input_last:
            return replace(command, arguments=(*command.arguments, *output, "-" if index else self.name))
        return replace(command, arguments=(*(() if index else (self.name,)), *command.arguments, *output))


def obstacle(reproducer: Reproducer) -> str | None:
    """Why it cannot be run, whatever is installed."""
    if (tool := reproducer.stages[0].tool) not in RUNNABLE:
        return f"{tool} is not one of the tools that may be run"
    if not _within_limits(reproducer):
        return (
            f"it is over the limit of {MAX_INPUT_CHARACTERS:,} characters in {MAX_FILES} files, "
            f"or of {MAX_COMMAND_CHARACTERS:,} characters in {MAX_ARGUMENTS:,} arguments and {MAX_STAGES} stages"
        )
    return None if _input_name(reproducer) else "its input is not in the report"


def read_case(reproducer: Reproducer) -> Case:
    """The stages before the first unknown tool, with all their options. There must be no `obstacle`."""
    name = _input_name(reproducer)
    commands = tuple(
        stage.keeping(o for o in parse_options(stage.arguments, reproducer.files) if o.flag not in (name, "-", "--"))
        for stage in takewhile(lambda stage: stage.tool in RUNNABLE, reproducer.stages)
    )
    files = {other: text for other, text in reproducer.files.items() if PLAIN_NAME.fullmatch(other)}
    return Case(commands, name, files.pop(name), files)


def _input_name(reproducer: Reproducer) -> str:
    words = (option.flag for option in parse_options(reproducer.stages[0].arguments, reproducer.files))
    return next((word for word in words if word in reproducer.files and PLAIN_NAME.fullmatch(word)), "")


def _within_limits(reproducer: Reproducer) -> bool:
    words = [word for stage in reproducer.stages for word in stage.arguments]
    return (
        len(reproducer.stages) <= MAX_STAGES
        and len(words) <= MAX_ARGUMENTS
        and sum(map(len, words)) <= MAX_COMMAND_CHARACTERS
        and len(reproducer.files) <= MAX_FILES
        and sum(map(len, reproducer.files.values())) <= MAX_INPUT_CHARACTERS
    )
