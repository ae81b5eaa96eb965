"""The command that should show a report's failure, from the thread's text alone."""

import re
from dataclasses import replace

from bot.core.failures.failure import Failure
from bot.core.invocation import Invocation
from bot.core.invocation.options import is_input
from bot.core.invocation.tools import PYTHON_TOOL, find_tool
from bot.core.reproduce.choice import choose, failing_tool, with_producer
from bot.core.reproduce.environment import find_environment
from bot.core.reproduce.inputs import pair_inputs, safe_name
from bot.core.reproduce.prose import assemble, pipeline_stage, stated_contrast
from bot.core.reproduce.scanner import Origin, QuotedCommand, find_commands
from bot.core.reproduce.shell import command_line, script
from bot.core.reproduce.sources import Source, find_sources
from bot.core.reproduce.tidy import is_driver_made, shorten, through_driver, tidy, with_debug_info
from bot.core.reproducer import Reproducer
from bot.core.text.document import Document

__all__ = ["command_line", "find_reproducer", "script"]

_SYSTEM_HEADER = re.compile(r"#[ \t]*+include[ \t]*+<")


def find_reproducer(document: Document, failure: Failure | None) -> Reproducer | None:
    """None if the thread names no tool or script. Without a failure, only a plainly given command counts."""
    tool = failing_tool(failure)
    if failure and not find_tool(tool or "") and _is_in_debugger(failure):
        return None
    commands = find_commands(document, tool, failure.position if failure else 0)
    choice = choose(document, commands, failure, tool)
    if not choice and not failure:
        return None
    sources = find_sources(document, commands)
    # A recorded pipeline takes the Python program out of the way, so only a compiler's own command is better.
    runs_compiler = choice and find_tool(choice.command.stages[0].tool) is not PYTHON_TOOL
    if not runs_compiler and (stage := pipeline_stage(document, tool)):
        return replace(_complete((stage,), sources, failure, len(document.text)), assembled=True)
    if choice:
        reproducer = _from_command(choice.command, commands, sources, failure)
        return replace(reproducer, contrast=choice.contrast or stated_contrast(document, reproducer.stages[-1]))
    return _from_prose(document, tool, sources, failure) if failure else None


def _is_in_debugger(failure: Failure) -> bool:
    """The compiler's command in such a report only builds the program that was being debugged."""
    return any((frame.function or "").startswith("lldb_private::") for frame in failure.frames)


def _from_command(
    command: QuotedCommand, others: list[QuotedCommand], sources: list[Source], failure: Failure | None
) -> Reproducer:
    reproducer = _complete(command.stages, sources, failure, command.start)
    if reproducer.missing_files and (pipe := with_producer(command, others)):
        piped = _complete(pipe, sources, failure, command.start)
        reproducer = piped if piped.files else reproducer
    return replace(reproducer, assembled=True) if command.origin is Origin.SENTENCE else reproducer


def _from_prose(document: Document, tool: str | None, sources: list[Source], failure: Failure) -> Reproducer | None:
    if not (stage := assemble(document, tool, sources)):
        return None
    stage = replace(with_debug_info(stage, failure), environment=find_environment(document.text, failure.position))
    reproducer = _complete((stage,), sources, failure, failure.position)
    if not reproducer.files and not stage.arguments:
        return None
    is_script = find_tool(stage.tool) is PYTHON_TOOL
    return replace(reproducer, assembled=not is_script, contrast=stated_contrast(document, stage))


def _complete(
    stages: tuple[Invocation, ...], sources: list[Source], failure: Failure | None, position: int
) -> Reproducer:
    first, *later = (tidy(stage, failure) for stage in stages)
    pairing = pair_inputs(first, sources, failure, position)
    text = "".join(pairing.files.values())
    first = shorten(pairing.stage, failure, text)
    if is_driver_made(stages[0]) and "-cc1" in first.arguments and _SYSTEM_HEADER.search(text):
        first = through_driver(first)
    own_input = pairing.test or next(iter((*pairing.files, *pairing.missing)), "")
    return Reproducer(
        stages=(first, *(_with_local_inputs(stage, own_input) for stage in later)),
        files=pairing.files,
        missing_files=tuple(dict.fromkeys(pairing.missing)),
        test=pairing.test,
    )


def _with_local_inputs(stage: Invocation, own_input: str) -> Invocation:
    """A later stage can name files too: FileCheck reads its patterns from the first stage's input."""

    def local(word: str) -> str:
        if word == "-" or not is_input(word):
            return word
        return own_input if word == "%s" or safe_name(word) == safe_name(own_input) else safe_name(word)

    return replace(stage, arguments=tuple(map(local, stage.arguments)))
