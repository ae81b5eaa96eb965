"""The commands and inputs that may show a report's failure, best first, from the thread's text alone."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from bot.core.failures.failure import Failure
from bot.core.invocation import Invocation
from bot.core.invocation.case import obstacle
from bot.core.invocation.options import is_input
from bot.core.invocation.tools import PYTHON_TOOL, RUNNABLE, find_tool
from bot.core.reproduce.choice import contrast_with, failing_tool, rank_commands, same_settings, with_producer
from bot.core.reproduce.environment import find_environment
from bot.core.reproduce.inputs import pair_inputs, safe_name
from bot.core.reproduce.prose import assemble, pipeline_stage, stated_contrast
from bot.core.reproduce.scanner import Origin, QuotedCommand, find_commands
from bot.core.reproduce.shell import command_line, script
from bot.core.reproduce.sources import Source, find_sources
from bot.core.reproduce.tidy import is_driver_made, shorten, through_driver, tidy, with_debug_info
from bot.core.reproducer import Reproducer
from bot.core.text.document import Document

__all__ = ["command_line", "find_candidates", "script"]

MAX_CANDIDATES = 6
MAX_ALTERNATIVE_CHARACTERS = 500_000  # In the files of all but the first, since each is stored with its own copy.
_SYSTEM_HEADER = re.compile(r"#[ \t]*+include[ \t]*+<")


def find_candidates(document: Document, failure: Failure | None) -> tuple[Reproducer, ...]:
    """The first is for showing, and may lack its input. The others are distinct from it, and can all be run.

    Without a failure there is nothing to confirm, so only the best plainly given command counts.
    """
    tool = failing_tool(failure)
    if failure and not find_tool(tool or "") and _is_in_debugger(failure):
        return ()
    commands = find_commands(document, tool, failure.position if failure else 0)
    failing, working = rank_commands(document, commands, failure, tool)
    if not failing and not failure:
        return ()
    sources = find_sources(document, commands)
    material = _Material(document, failure, sources, working)
    offers = [material.from_command(command, with_producer(command, commands)) for command in failing]
    if stage := pipeline_stage(document, tool):
        # A recorded pipeline takes the Python program out of the way, so only a compiler's own command is better.
        runs_compiler = failing and find_tool(failing[0].stages[0].tool) is not PYTHON_TOOL
        offers.insert(1 if runs_compiler else 0, (replace(each, assembled=True) for each in material.complete(stage)))
    if failure and (not offers or (sources and tool in RUNNABLE)):
        offers.append(material.from_prose(tool, failure))
    ranked = _in_turn(offers)
    first = next(ranked, None)
    if first and failure and sources:
        return (first, *islice(_alternatives(first, ranked), MAX_CANDIDATES - 1))
    return (first,) if first else ()


def _in_turn(offers: list[Iterator[Reproducer]]) -> Iterator[Reproducer]:
    """Each offer is one command with each of its inputs. Pairs come in order of the sum of their two ranks."""
    for turn in range(1, MAX_CANDIDATES + 1):
        for offer in offers[:turn]:
            yield from islice(offer, 1)


def _alternatives(first: Reproducer, others: Iterable[Reproducer]) -> Iterator[Reproducer]:
    room, digests = MAX_ALTERNATIVE_CHARACTERS, {first.digest}
    for other in others:
        size = sum(map(len, other.files.values()))
        if size <= room and not (other.missing_files or obstacle(other) or other.digest in digests):
            room -= size
            digests.add(other.digest)
            yield other


def _is_in_debugger(failure: Failure) -> bool:
    """The compiler's command in such a report only builds the program that was being debugged."""
    return any((frame.function or "").startswith("lldb_private::") for frame in failure.frames)


@dataclass(frozen=True, slots=True)
class _Material:
    """What a thread has for making reproducers of its commands."""

    document: Document
    failure: Failure | None
    sources: list[Source]
    working: list[Invocation]  # What the reporter says works.

    def from_command(self, command: QuotedCommand, pipe: tuple[Invocation, ...] | None) -> Iterator[Reproducer]:
        found = list(self.complete(*command.stages))
        piped = [each for each in self.complete(*pipe) if each.files] if pipe else []
        found = piped + found if found[0].missing_files else found + piped
        shown = found[0].stages[-1]
        contrast = contrast_with(command.stages[-1], self.working) or stated_contrast(self.document, shown)
        yield from (replace(each, assembled=command.origin is Origin.SENTENCE, contrast=contrast) for each in found)

    def from_prose(self, tool: str | None, failure: Failure) -> Iterator[Reproducer]:
        stage = assemble(self.document, tool, self.sources)
        if not stage or any(same_settings(stage, other) for other in self.working):
            return
        environment = find_environment(self.document.text, failure.position)
        is_script, contrast = find_tool(stage.tool) is PYTHON_TOOL, stated_contrast(self.document, stage)
        stage = replace(with_debug_info(stage, failure), environment=environment)
        for reproducer in self.complete(stage):
            if reproducer.files or stage.arguments:
                yield replace(reproducer, assembled=not is_script, contrast=contrast)

    def complete(self, *stages: Invocation) -> Iterator[Reproducer]:
        """The tidied command with each of its likeliest inputs, or once with none."""
        tidied, *later = (tidy(stage, self.failure) for stage in stages)
        for paired in islice(pair_inputs(tidied, self.sources, self.failure), MAX_CANDIDATES):
            text = "".join(paired.files.values())
            first = shorten(paired.stages[0], self.failure, text)
            if is_driver_made(stages[0]) and "-cc1" in first.arguments and _SYSTEM_HEADER.search(text):
                first = through_driver(first)
            own_input = paired.test or next(iter((*paired.files, *paired.missing_files)), "")
            yield replace(paired, stages=(first, *(_with_local_inputs(stage, own_input) for stage in later)))


def _with_local_inputs(stage: Invocation, own_input: str) -> Invocation:
    """A later stage can name files too: FileCheck reads its patterns from the first stage's input."""

    def local(word: str) -> str:
        if word == "-" or not is_input(word):
            return word
        return own_input if word == "%s" or safe_name(word) == safe_name(own_input) else safe_name(word)

    return replace(stage, arguments=tuple(map(local, stage.arguments)))
