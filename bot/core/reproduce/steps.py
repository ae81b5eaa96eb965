"""The earlier commands of a thread that make the files which the failing one reads."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from bot.core.failures.frames.paths import base_name
from bot.core.invocation import Invocation
from bot.core.invocation.case import MAX_STAGES, outputs_of
from bot.core.invocation.options import Option, is_input
from bot.core.reproduce.inputs import pair_inputs, safe_name
from bot.core.reproduce.scanner import Origin, QuotedCommand
from bot.core.reproduce.sources import Source
from bot.core.reproduce.tidy import tidy
from bot.core.reproducer import Reproducer

_MODULE_SEARCH = "fprebuilt-module-path"
# What a command writes when it is given no `-o`. The first that it has counts.
_USUAL_SUFFIXES = {"precompile": ".pcm", "fmodule-header": ".pcm", "emit-llvm": ".bc", "c": ".o"}
_MOST_EARLIER_COMMANDS = 40


def with_steps(command: QuotedCommand, commands: list[QuotedCommand], sources: list[Source]) -> Reproducer | None:
    """None unless the thread has a step for it, and every file that is needed."""
    if len(command.stages) > 1:
        return None
    chain = command.stages
    earlier = [each for each in commands if each.start < command.start and each.origin is not Origin.PRINTED]
    for step in _with_outputs(earlier[-_MOST_EARLIER_COMMANDS:][::-1]):
        is_made = not _made_by(chain[:-1]).isdisjoint(_made_by((step,)))
        if not is_made and len(chain) < MAX_STAGES and any(_reads(later, step) for later in chain):
            chain = (step, *chain)
    made = _made_by(chain[:-1])
    if not made:
        return None
    files, paired = dict[str, str](), list[Invocation]()
    for each in chain:
        one = next(pair_inputs(_in_one_folder(each, made), sources, None, made))
        if one.missing_files or one.test:
            return None
        files |= one.files
        paired += one.stages
    return Reproducer((paired.pop(),), files, steps=tuple(paired))


def _with_outputs(commands: list[QuotedCommand]) -> Iterator[Invocation]:
    """Each single command that writes a file, made to name it."""
    for step in (command.stages[0] for command in commands if len(command.stages) == 1):
        inputs = [option.flag for option in step.options if is_input(option.flag)]
        suffix = next((suffix for flag, suffix in _USUAL_SUFFIXES.items() if step.named(flag)), None)
        if step.named("o"):
            yield step
        elif suffix and len(inputs) == 1:
            yield step.adding("-o", PurePosixPath(safe_name(inputs[0])).stem + suffix)


def _made_by(steps: tuple[Invocation, ...]) -> set[str]:
    return {safe_name(path) for step in steps for path in outputs_of(step) if path not in ("-", "/dev/null")}


def _file_in(option: Option) -> str:
    return base_name(option.words[-1].rpartition("=")[2])


def _reads(later: Invocation, step: Invocation) -> bool:
    made = _made_by((step,))
    if later.named(_MODULE_SEARCH) and any(name.endswith(".pcm") for name in made):
        return True
    return any(_file_in(option) in made for option in later.options if option.name not in ("o", "fmodule-output"))


def _in_one_folder(command: Invocation, made: set[str]) -> Invocation:
    """Tidied, but still naming the files that pass from step to step."""

    def local(option: Option) -> Option:
        if (name := _file_in(option)) not in made:
            return option
        if option.value is None:
            return Option(name)
        module, equals, _ = option.value.rpartition("=")
        return replace(option, value=module + equals + name)

    command = command.keeping(map(local, command.options))
    kept = [word for option in command.named("o") if option.value in made for word in option.words]
    kept += [f"-{_MODULE_SEARCH}=."] if command.named(_MODULE_SEARCH) else []
    return tidy(command, None).adding(*kept)
