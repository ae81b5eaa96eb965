"""The commands and inputs that may show a report's failure, best first, from the thread's text alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

from bot.core.failures.failure import Failure
from bot.core.invocation import Invocation
from bot.core.invocation.case import obstacle
from bot.core.invocation.languages import FORTRAN, looks_like_cplusplus
from bot.core.invocation.options import is_input
from bot.core.invocation.tools import CLANG, PYTHON_TOOL, RUNNABLE, UNLISTED, find_tool
from bot.core.reproduce.choice import contrast_with, failing_tool, rank_commands, same_settings, with_producer
from bot.core.reproduce.environment import find_environment
from bot.core.reproduce.guesses import variants
from bot.core.reproduce.inputs import pair_inputs, safe_name
from bot.core.reproduce.prose import assemble, guess, pipeline_stage, stated_contrast
from bot.core.reproduce.scanner import Origin, QuotedCommand, find_commands
from bot.core.reproduce.scripts import guessed_scripts, with_switches
from bot.core.reproduce.shell import command_line, script
from bot.core.reproduce.source_choice import rank_sources, without_elisions
from bot.core.reproduce.sources import Source, find_sources
from bot.core.reproduce.steps import with_steps
from bot.core.reproduce.targets import with_target
from bot.core.reproduce.tidy import SYSTEM_HEADER, is_driver_made, shorten, through_driver, tidy, with_debug_info
from bot.core.reproducer import Reproducer
from bot.core.scripts import INTERPRETER, framework_of
from bot.core.text.document import Document

__all__ = ["command_line", "find_candidates", "script"]

MAX_CANDIDATES = 6
MAX_ALTERNATIVE_CHARACTERS = 500_000  # In the files of all but the first, since each is stored with its own copy.
_MOST_GUESSED_INPUTS = 2


def find_candidates(
    document: Document, failure: Failure | None, claim: Failure | None = None
) -> tuple[Reproducer, ...]:
    """The first is for showing, unless it is guessed, and may lack its input. The others are distinct, and can be run.

    With neither a failure nor a claim of one there is nothing to confirm, so only the best plain command counts.
    """
    tool, reported = failing_tool(failure), failure or claim
    if failure and not find_tool(tool or "") and _is_in_debugger(failure):
        return ()
    commands = find_commands(document, tool, failure.position if failure else 0)
    failing, working = rank_commands(document, commands, failure, tool)
    if not failing and not reported:
        return ()
    sources = find_sources(document, commands)
    material = _Material(document, failure, sources, commands, working)
    offers = list(map(material.from_command, failing))
    if stage := pipeline_stage(document, tool):
        # A recorded pipeline takes the Python program out of the way, so only a compiler's own command is better.
        runs_compiler = failing and find_tool(failing[0].stages[0].tool) is not PYTHON_TOOL
        offers.insert(1 if runs_compiler else 0, (replace(each, assembled=True) for each in material.complete(stage)))
    if failure and (not offers or (sources and tool in RUNNABLE)):
        offers.append(material.from_prose(tool, failure))
    ranked = chain.from_iterable(with_target(each, failure, document) for each in _in_turn(offers))
    if not (reported and sources):
        return tuple(islice(ranked, 1))
    found = _distinct(each for each in ranked if not _only_builds(each, reported))
    found = _distinct(chain(found, guessed_scripts(document, sources, reported)))
    if not any(each.size for each in found):
        found = _distinct(
            chain(found, (each for each in material.from_guesses(tool) if not _only_builds(each, reported)))
        )
    return _distinct(chain(found, _variants(found, reported, document)))


def _in_turn(offers: list[Iterator[Reproducer]]) -> Iterator[Reproducer]:
    """Each offer is one command with each of its inputs. Pairs come in order of the sum of their two ranks."""
    for turn in range(1, MAX_CANDIDATES + 1):
        for offer in offers[:turn]:
            yield from islice(offer, 1)


def _distinct(ranked: Iterable[Reproducer]) -> tuple[Reproducer, ...]:
    """The first, and the next few that can be run."""
    room, found = MAX_ALTERNATIVE_CHARACTERS, dict[str, Reproducer]()
    for each in ranked:
        if not found:
            found[each.digest] = each
        elif each.size <= room and not (each.missing_files or obstacle(each) or each.digest in found):
            room -= each.size
            found[each.digest] = each
        if len(found) == MAX_CANDIDATES:
            break
    return tuple(found.values())


def _variants(found: Iterable[Reproducer], reported: Failure, document: Document) -> Iterator[Reproducer]:
    """Of the best that can be run."""
    if (best := next((each for each in found if not obstacle(each)), None)) and not best.steps:
        yield from with_switches(best, document)
        for command in variants(best.stages[0], best.files, reported):
            yield replace(best, stages=(command, *best.stages[1:]), guessed=True)


def _only_builds(reproducer: Reproducer, reported: Failure) -> bool:
    """C++ that calls TensorFlow fails when it is run, and not in the compiler that the issue form asks about."""
    is_in_tensorflow = (reported.file or "").startswith("tensorflow/")
    return is_in_tensorflow and reproducer.assembled and find_tool(reproducer.stages[0].tool) is CLANG


def _is_in_debugger(failure: Failure) -> bool:
    """The compiler's command in such a report only builds the program that was being debugged."""
    return any((frame.function or "").startswith("lldb_private::") for frame in failure.frames)


@dataclass(frozen=True, slots=True)
class _Material:
    """What a thread has for making reproducers of its commands."""

    document: Document
    failure: Failure | None
    sources: list[Source]
    commands: list[QuotedCommand]
    working: list[Invocation]  # What the reporter says works.

    def from_command(self, command: QuotedCommand) -> Iterator[Reproducer]:
        found = list(self.complete(*command.stages))
        if pipe := with_producer(command, self.commands):
            joined = [each for each in self.complete(*pipe) if each.files]
        else:
            joined = list(filter(None, [with_steps(command, self.commands, self.sources)]))
        # With steps, the thread's source is theirs, though the last command could be paired with it too.
        found = joined + found if found[0].missing_files or any(each.steps for each in joined) else found + joined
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
        stages = [replace(stage, tool="clang"), stage] if stage.tool == "clang++" and self._is_c(stage) else [stage]
        for reproducer in chain.from_iterable(map(self.complete, stages)):
            if reproducer.files or stage.arguments:
                yield replace(reproducer, assembled=not is_script, contrast=contrast)

    def _is_c(self, stage: Invocation) -> bool:
        """The program that an assertion names may be `clang++` though it was told to compile C."""
        best = rank_sources("", CLANG, self.sources, self.failure)[:1]
        is_c = any(each.label == "c" and not looks_like_cplusplus(each.text) for each in best)
        return is_c and not any("++" in word for word in stage.arguments)

    def from_guesses(self, tool: str | None) -> Iterator[Reproducer]:
        reader = replace(UNLISTED, reads=(*UNLISTED.reads, FORTRAN))
        for source in rank_sources("", reader, without_elisions(self.sources), self.failure)[:_MOST_GUESSED_INPUTS]:
            alone = replace(self, sources=[source, *(each for each in self.sources if each.name)])
            for stage in guess(self.document, tool, source):
                yield from (replace(each, assembled=True, guessed=True) for each in islice(alone.complete(stage), 1))

    def complete(self, *stages: Invocation) -> Iterator[Reproducer]:
        """The tidied command with each of its likeliest inputs, or once with none."""
        tidied, *later = (tidy(stage, self.failure) for stage in stages)
        for paired in islice(pair_inputs(tidied, self.sources, self.failure), MAX_CANDIDATES):
            text = "".join(paired.files.values())
            first = shorten(paired.stages[0], self.failure, text)
            if is_driver_made(stages[0]) and "-cc1" in first.arguments and SYSTEM_HEADER.search(text):
                first = through_driver(first)
            if first.tool.startswith(INTERPRETER) and framework_of(text):  # Such as `python3.11`.
                first = replace(first, tool=INTERPRETER)
            own_input = paired.test or next(iter((*paired.files, *paired.missing_files)), "")
            yield replace(paired, stages=(first, *(_with_local_inputs(stage, own_input) for stage in later)))


def _with_local_inputs(stage: Invocation, own_input: str) -> Invocation:
    """A later stage can name files too: FileCheck reads its patterns from the first stage's input."""

    def local(word: str) -> str:
        if word == "-" or not is_input(word):
            return word
        return own_input if word == "%s" or safe_name(word) == safe_name(own_input) else safe_name(word)

    return replace(stage, arguments=tuple(map(local, stage.arguments)))
