"""A reproducer in the form that is run and minimised: known tools, their options, and one input."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from bot.core.reduce.tools import Family, Language, family_of, known_tools, matches
from bot.core.reproducer import Invocation, Reproducer

MAX_INPUT_CHARACTERS = 8_000_000
MAX_FILES = 32
MAX_STAGES = 16
MAX_COMMAND_CHARACTERS = 32_000
MAX_ARGUMENTS = 1_000
PLAIN_NAME = re.compile(r"\w[\w.+-]{0,99}")
RELEASE_SUFFIX = re.compile(r"-(\d{1,2})$")  # As in `clang-19`.


@dataclass(frozen=True, slots=True)
class Option:
    flag: str  # With its dashes.
    value: str | None = None
    apart: bool = False  # The value is a word of its own.

    @property
    def name(self) -> str:
        return self.flag.lstrip("-")

    @property
    def words(self) -> tuple[str, ...]:
        if self.value is None:
            return (self.flag,)
        return (self.flag, self.value) if self.apart else (f"{self.flag}={self.value}",)

    @classmethod
    def parse(cls, word: str) -> "Option":
        flag, equals, value = word.partition("=")
        return cls(flag, value if equals else None)


@dataclass(frozen=True, slots=True)
class Command:
    tool: str
    options: tuple[Option, ...] = ()

    @property
    def family(self) -> Family:
        return family_of(self.tool)

    def named(self, *patterns: str) -> tuple[Option, ...]:
        return tuple(option for option in self.options if matches(option.name, patterns))

    def adding(self, *words: str) -> "Command":
        """With each of `words`, unless it has an option of that name."""
        new = (option for option in map(Option.parse, words) if not self.named(option.name))
        return replace(self, options=(*self.options, *new))

    def keeping(self, options: Iterable[Option]) -> "Command":
        return replace(self, options=tuple(options))


@dataclass(frozen=True, slots=True)
class Case:
    commands: tuple[Command, ...]  # A pipe. The first reads the input.
    name: str
    text: str
    others: Mapping[str, str] = field(default_factory=dict, hash=False)  # Such as headers.

    @property
    def first(self) -> Command:
        return self.commands[0]

    @property
    def files(self) -> dict[str, str]:
        return {self.name: self.text, **self.others}

    @property
    def stages(self) -> tuple[Invocation, ...]:
        return tuple(Invocation(command.tool, self._arguments(index)) for index, command in enumerate(self.commands))

    def running(self, *commands: Command) -> "Case":
        return replace(self, commands=commands)

    def reading(self, text: str) -> "Case":
        return replace(self, text=text)

    def _arguments(self, index: int) -> tuple[str, ...]:
        command = self.commands[index]
        words = tuple(word for option in command.options for word in option.words)
        is_clang = command.family.language is Language.CLANG
        # Clang and llc write to a file unless told otherwise.
        if index + 1 < len(self.commands) and (is_clang or command.tool == "llc"):
            words += ("-o", "-")
        if index > 0:
            return (*words, "-") if is_clang else words
        return (*words, self.name) if is_clang else (self.name, *words)  # Clang's `-x` applies to what follows it.


def split_release(tool: str) -> tuple[str, str | None]:
    """`clang-19` is `clang` of release 19."""
    found = RELEASE_SUFFIX.search(tool)
    return (tool[: found.start()], found[1]) if found else (tool, None)


def obstacle(reproducer: Reproducer) -> str | None:
    """Why it cannot be run, whatever is installed."""
    tool = reproducer.stages[0].tool if reproducer.stages else "its tool"
    if split_release(tool)[0] not in known_tools():
        return f"{tool} is not one of the tools that may be run"
    if not _within_limits(reproducer):
        return (
            f"it is over the limit of {MAX_INPUT_CHARACTERS:,} characters in {MAX_FILES} files, "
            f"or of {MAX_COMMAND_CHARACTERS:,} characters in {MAX_ARGUMENTS:,} arguments and {MAX_STAGES} stages"
        )
    return None if _input_name(reproducer) else "its input is not in the report"


def read_case(reproducer: Reproducer) -> Case | None:
    """The stages before the first unknown tool, with all their options; None if there is an `obstacle`."""
    name = None if obstacle(reproducer) else _input_name(reproducer)
    if name is None:
        return None
    commands = []
    for stage in reproducer.stages:
        tool, _ = split_release(stage.tool)
        if tool not in known_tools():
            break
        commands.append(Command(tool, tuple(_read_options(stage.arguments, family_of(tool), reproducer))))
    files = {other: text for other, text in reproducer.files.items() if PLAIN_NAME.fullmatch(other)}
    return Case(tuple(commands), name, files.pop(name), files)


def _input_name(reproducer: Reproducer) -> str | None:
    words = pairwise(("", *reproducer.stages[0].arguments))
    names = (word for before, word in words if before != "-include" and word in reproducer.files)
    return next(filter(PLAIN_NAME.fullmatch, names), None)


def _within_limits(reproducer: Reproducer) -> bool:
    words = [word for stage in reproducer.stages for word in stage.arguments]
    return (
        len(reproducer.stages) <= MAX_STAGES
        and len(words) <= MAX_ARGUMENTS
        and sum(map(len, words)) <= MAX_COMMAND_CHARACTERS
        and len(reproducer.files) <= MAX_FILES
        and sum(map(len, reproducer.files.values())) <= MAX_INPUT_CHARACTERS
    )


def _read_options(words: Sequence[str], family: Family, reproducer: Reproducer) -> Iterator[Option]:
    inputs = {"-", "--", *reproducer.files, *reproducer.missing_files}
    pending = list(reversed(words))
    while pending:
        word = pending.pop()
        if word in inputs:
            continue
        option = Option.parse(word)
        if pending and option.value is None and word.startswith("-"):
            is_plain = not pending[-1].startswith(("-", "@")) and pending[-1] not in inputs
            if is_plain or option.name in family.separate:
                option = Option(word, pending.pop(), apart=family.language is Language.CLANG)
        yield option
