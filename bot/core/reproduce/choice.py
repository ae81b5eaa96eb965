"""Choosing the command that fails, among all that a thread holds."""

import re
from dataclasses import dataclass, replace

from bot.core.failures.failure import Failure, Kind
from bot.core.failures.frames.paths import base_name
from bot.core.invocation import Invocation, flags
from bot.core.invocation.languages import extension_of
from bot.core.invocation.options import Option, is_input
from bot.core.invocation.tools import FILECHECK, PYTHON_TOOL, find_tool, program_name, same_program, tool_for
from bot.core.reproduce.generators import only_makes_input
from bot.core.reproduce.remarks import is_in_passing, verdicts_on
from bot.core.reproduce.scanner import Origin, QuotedCommand, printed_stage
from bot.core.reproduce.tidy import is_driver_made, without_flags
from bot.core.reproducer import Contrast, Reproducer
from bot.core.text.document import Document

# What speaks for a command. One that a person wrote beats the tool's own line, which is often from another run.
_ORIGIN_POINTS = {Origin.TYPED: 3.0, Origin.PRINTED: 1.5, Origin.LINKED: 1.0, Origin.SENTENCE: -1.0}
_FAILURE_FOLLOWS = 2.0
_CALLED_FAILING = 1.0
_CALLED_WORKING = -4.0
_DRIVER_MADE = -3.5
_HAS_INPUT = 0.5
_ERROR_IS_IN_ITS_INPUT = 2.5
_AGREES_WITH_PRINTED = 3.0
_ONLY_PART_OF_PRINTED = -6.0
_OF_ANOTHER_RUN = -6.0
_BEFORE_FAILURE = 0.3
_RUNS_A_SCRIPT = -3.0

_MOST_COMMANDS = 40
_MOST_CONTRASTED_FLAGS = 2
_NEAR_FAILURE = 200
_QUOTED_MESSAGE = 60
_LOG_SIGN = re.compile(r"Stack dump|PLEASE submit|Segmentation fault|Aborted|internal compiler error")
_NEUTRAL_FLAGS = frozenset({"S", "c", "disable-output"})


@dataclass(frozen=True, slots=True)
class _Candidate:
    command: QuotedCommand
    works: bool | None  # What the reporter says of it, if anything.
    output: str  # The text up to the next command.
    is_in_passing: bool  # A sentence mentions it, but not as the way to reproduce.


def failing_tool(failure: Failure | None) -> str | None:
    if not failure:
        return None
    printed = printed_stage(failure.arguments) if failure.arguments else None
    return printed.tool if printed else failure.tool and program_name(failure.tool)


def rank_commands(
    document: Document, commands: list[QuotedCommand], failure: Failure | None, tool: str | None
) -> tuple[list[QuotedCommand], list[Invocation]]:
    """The distinct commands that may fail, likeliest first; and the last stage of each that is said to work."""
    candidates = _candidates(document, commands, failure.position if failure else 0)
    failing = [each for each in candidates if not each.works or (failure and _shows(each.output, failure))]
    if failure:
        failing = [each for each in failing if not only_makes_input(document, each.command, failure, tool)]
    if tool:
        own = [each for each in failing if _index_of(tool, each.command) is not None]
        failing = own or [each for each in failing if _may_launch(each.command.stages[-1].tool, tool)]
    if len(failing) > 1:
        printed = printed_stage(failure.arguments) if failure and failure.arguments else None
        place = _place_of_error(document, failure)
        failing.sort(key=lambda each: _score(each, failure, printed, place), reverse=True)
        failing.sort(key=lambda each: not document.thread.is_authors(document.block_at(each.command.start).post))
    working = [each.command.stages[-1] for each in candidates if each.works and each not in failing[:1]]
    ranked: dict[tuple[Invocation, ...], QuotedCommand] = {}
    for each in failing:
        stages = _up_to_failing_stage(each.command, failure, tool)
        if not ranked or stages[-1] not in working:
            ranked.setdefault(stages, replace(each.command, stages=stages))
    return list(ranked.values()), working


def same_settings(one: Invocation, other: Invocation) -> bool:
    return one.tool == other.tool and _settings(one) == _settings(other)


def covers(one: Reproducer, other: Reproducer) -> bool:
    """Whether the other gives the same program the same text, with no setting that this one lacks."""
    inputs = [[(extension_of(name), text) for name, text in each.files.items()] for each in (one, other)]
    ours, theirs = one.stages[0], other.stages[0]
    is_alike = inputs[0] == inputs[1] and (one.steps, one.stages[1:]) == (other.steps, other.stages[1:])
    is_alike = is_alike and (one.binaries, ours.environment) == (other.binaries, theirs.environment)
    return is_alike and ours.tool == theirs.tool and _settings(ours) >= _settings(theirs)


def contrast_with(failing: Invocation, working: list[Invocation]) -> Contrast | None:
    return next(filter(None, (_contrast(failing, other) for other in working)), None)


def with_producer(command: QuotedCommand, commands: list[QuotedCommand]) -> tuple[Invocation, ...] | None:
    """The command as the end of a pipe, if an earlier one writes the file that it reads."""
    reader, *later = command.stages
    inputs = [word for word in reader.arguments if is_input(word)]
    if len(inputs) != 1 or not tool_for(reader.tool).takes_pipe:
        return None
    for earlier in reversed([each for each in commands if each.start < command.start][-_MOST_COMMANDS:]):
        *first, writer = earlier.stages
        outputs = writer.named("o")
        if outputs and base_name(outputs[-1].value or "") == base_name(inputs[0]):
            writer = replace(writer, arguments=(*writer.arguments, "-o", "-"))
            reader = replace(reader, arguments=tuple(word for word in reader.arguments if word not in inputs))
            return (*first, writer, reader, *later)
    return None


def _candidates(document: Document, commands: list[QuotedCommand], position: int) -> list[_Candidate]:
    commands = sorted(commands, key=lambda command: abs(command.start - position))[:_MOST_COMMANDS]
    commands.sort(key=lambda command: command.start)
    spans = [(command.start, command.end) for command in commands if command.origin is not Origin.PRINTED]
    verdicts = dict(zip(spans, verdicts_on(document.text, spans, len(document.title)), strict=True))
    candidates = []
    for command in commands:
        output_end = next((start for start, _ in spans if start > command.start), len(document.text))
        works = verdicts.get((command.start, command.end))
        output = document.text[command.end : output_end]
        candidates.append(_Candidate(command, works, output, is_in_passing(document, command.start, command.end)))
    return candidates


def _index_of(tool: str, command: QuotedCommand) -> int | None:
    indices = [index for index, stage in enumerate(command.stages) if same_program(stage.tool, tool)]
    return indices[-1] if indices else None


def _may_launch(launcher: str, tool: str) -> bool:
    """Whether a failure reported by this tool can come from running another."""
    family = tool_for(launcher).family
    is_driver = family in ("clang", "flang") and tool_for(tool).family == "lld"
    return is_driver or family in ("python", "lit", "onnx-mlir") or find_tool(tool) in (None, FILECHECK)


def _shows(output: str, failure: Failure) -> bool:
    if failure.message and failure.kind is not Kind.SIGNAL:
        return failure.message[:_QUOTED_MESSAGE] in output
    return _LOG_SIGN.search(output) is not None


def _place_of_error(document: Document, failure: Failure | None) -> str:
    """The text round a diagnostic, which names the file that it is about."""
    if not failure or failure.kind not in (Kind.DIAGNOSTIC, Kind.LEGALIZATION, Kind.VERIFIER):
        return ""
    return document.text[max(failure.position - _NEAR_FAILURE, 0) : failure.position + _NEAR_FAILURE]


def _score(candidate: _Candidate, failure: Failure | None, printed: Invocation | None, place: str) -> tuple[float, int]:
    command = candidate.command
    points = _ORIGIN_POINTS[command.origin]
    inputs = _input_names(command.stages[0])
    points += _HAS_INPUT * bool(inputs) + _ERROR_IS_IN_ITS_INPUT * any(f"{name}:" in place for name in inputs)
    points += _RUNS_A_SCRIPT * (find_tool(command.stages[0].tool) is PYTHON_TOOL)
    points += _DRIVER_MADE * (command.origin is Origin.TYPED and is_driver_made(command.stages[0]))
    if not failure:
        return points, -command.start
    if command.origin is Origin.PRINTED:
        points += _FAILURE_FOLLOWS * (printed is None or command.stages[0] == printed)
    else:
        points += _FAILURE_FOLLOWS * _shows(candidate.output, failure) + _CALLED_FAILING * (candidate.works is False)
        points += _BEFORE_FAILURE * (command.start < failure.position)
        points += _agreement(command, printed) if printed and command.origin is not Origin.SENTENCE else 0
        points += _OF_ANOTHER_RUN * bool(printed and _is_of_another_run(candidate, failure, printed))
    if candidate.works:
        points += _CALLED_WORKING
    return points, -abs(command.start - failure.position)


def _agreement(command: QuotedCommand, printed: Invocation) -> float:
    index = _index_of(printed.tool, command)
    if index is None:
        return 0
    own, theirs = _settings(command.stages[index]), _settings(printed)
    if theirs & {"cc1", "fc1"}:
        return _AGREES_WITH_PRINTED * len(own & theirs) / (len(own) + 1)
    names_input = any(map(is_input, command.stages[0].arguments))
    if len(command.stages) == 1 and (own < theirs or (own == theirs and not names_input)):
        return _ONLY_PART_OF_PRINTED
    return _AGREES_WITH_PRINTED * len(own & theirs) / len(own | theirs) if own | theirs else _AGREES_WITH_PRINTED


def _is_of_another_run(candidate: _Candidate, failure: Failure, printed: Invocation) -> bool:
    """A command that is mentioned in passing or after the log, and whose settings are not the trace's."""
    command, theirs = candidate.command, _settings(printed)
    is_aside = candidate.is_in_passing or (command.start > failure.position and not _shows(candidate.output, failure))
    index = _index_of(printed.tool, command)
    if not is_aside or index is None or theirs & {"cc1", "fc1"} or not any(map(is_input, printed.arguments)):
        return False
    own = _settings(command.stages[index])
    is_afterthought = candidate.is_in_passing and command.start > failure.position
    return len(command.stages) == 1 and bool(own ^ theirs if is_afterthought else theirs - own)


def _input_names(stage: Invocation) -> set[str]:
    return {base_name(option.flag) for option in stage.options if is_input(option.flag)}


def _meaningful_flags(stage: Invocation) -> list[Option]:
    ignored = [flags.OUTPUT, flags.LOCAL, flags.EXPLORER, flags.EXPLORER_DEBUG_INFO]
    return [option for option in without_flags(stage.options, ignored) if flags.is_flag(option.flag)]


def _settings(stage: Invocation) -> set[str]:
    """A stage's flags, spelled in one way."""
    return {"=".join(option.words).lstrip("-") for option in _meaningful_flags(stage)} - _NEUTRAL_FLAGS


def _up_to_failing_stage(command: QuotedCommand, failure: Failure | None, tool: str | None) -> tuple[Invocation, ...]:
    if failure and failure.kind is Kind.TEST_FAILURE:
        return command.stages
    stages = tuple(stage for stage in command.stages if find_tool(stage.tool) is not FILECHECK)
    index = _index_of(tool, command) if tool else None
    if index is None:
        return stages
    printed = printed_stage(failure.arguments) if failure and failure.arguments else None
    if not printed or len(stages) == 1 or "-cc1" in printed.arguments:
        return stages[: index + 1]
    # The trace says which stage it was, and has the arguments that a variable or the pasting hid.
    index = next((number for number, stage in enumerate(stages) if same_settings(stage, printed)), index)
    last = stages[index]
    if index and _settings(last) < _settings(printed) and not _input_names(printed) - {"-"}:
        last = replace(last, arguments=printed.arguments)
    return (*stages[:index], last)


def _contrast(one: Invocation, other: Invocation) -> Contrast | None:
    """How two commands differ, if it is only by a flag or two."""
    inputs = [_input_names(one), _input_names(other)]
    if one.tool != other.tool or (inputs[0] != inputs[1] and all(inputs)):
        return None
    ours, theirs = (dict.fromkeys(" ".join(each.words) for each in _meaningful_flags(stage)) for stage in (one, other))
    fails_with = tuple(flag for flag in ours if flag not in theirs)
    works_with = tuple(flag for flag in theirs if flag not in ours)
    is_close = 0 < max(len(fails_with), len(works_with)) <= _MOST_CONTRASTED_FLAGS
    return Contrast(fails_with, works_with) if is_close else None
