"""What one run says of the reported failure."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache

from bot.core.failures import read_output
from bot.core.failures.compare import COMPATIBLE, COMPILED_OUT, DIFFERENT, SAME, Likeness, compare
from bot.core.failures.failure import Failure, Kind
from bot.core.runs import Doubt, Run
from bot.core.runs.scripts import compare_script, is_only_quoted

ORDINARY_ERRORS = (Kind.DIAGNOSTIC, Kind.VERIFIER, Kind.LEGALIZATION)
SIGNAL_BASE = 128  # As in a shell, death by signal N is the exit code 128 + N.
_CAUGHT_CRASH = re.compile(r"^Stack dump|^\S++ error: .{0,40}command failed", re.MULTILINE)  # Clang then exits 1.
_NAMES_TARGET = re.compile(r"^--?(?:m?triple|target|march)\b|^target triple", re.MULTILINE)
ECHOED = re.compile(r"^ {0,6}+\d++ \| [^\n]*+\n", re.MULTILINE)  # A line of the input, under a diagnostic.


class Outcome(StrEnum):
    FAILS = "fails"
    PASSES = "passes"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Result:
    run: Run
    failure: Failure | None = None  # Of those that it printed, the most like the reported one.
    likeness: Likeness = DIFFERENT
    reasons: tuple[str, ...] = ()

    @property
    def has_crashed(self) -> bool:
        """In a way that may be the reported one."""
        return bool(self.likeness) and self.is_crash

    @property
    def is_crash(self) -> bool:
        """Of any kind. A verifier's error is one if it aborted the tool."""
        if self.run.build.runs_scripts:  # An exception is none.
            return self.failure is not None and self.run.exit_code > SIGNAL_BASE
        has_aborted = _has_aborted(self.run.exit_code, self.run.output)
        return self.failure is not None and (has_aborted or self.failure.kind not in ORDINARY_ERRORS)


def result_of(run: Run, reported: Failure) -> Result:
    if run.exit_code == 0 or run.doubt in (Doubt.LIMIT, Doubt.ASKS_TO_CRASH, Doubt.INTERMITTENT):
        return Result(run)
    # An input that is invalid from the start gives the same words as one that a pass has broken.
    if run.doubt in (Doubt.REJECTED, Doubt.REJECTED_IN_PART) and (reported.kind is Kind.VERIFIER or reported.passes):
        return Result(run)
    # Where an option was ignored, the same words may have another cause.
    most = COMPATIBLE if run.doubt is Doubt.IGNORED else SAME
    printed = [_as_called(failure, run) for failure in printed_failures(run.exit_code, run.output)]
    printed = [failure for failure in printed if not (run.build.runs_scripts and is_only_quoted(failure, run))]
    results = []
    for failure in printed:
        if run.build.runs_scripts:
            found = compare_script(reported, failure, run)
        else:
            found = compare(reported, failure, has_assertions=run.build.has_assertions)
        result = Result(run, failure, found.likeness, found.reasons)
        if reported.kind is Kind.CLAIM:
            likeness = COMPATIBLE if _may_be_for_other_target(failure, run) else SAME
            result = Result(run, failure, likeness if result.is_crash else DIFFERENT)
        elif found.likeness is DIFFERENT and _may_have_run_on(reported, result):
            result = Result(run, failure, COMPATIBLE)
        results.append(replace(result, likeness=min(result.likeness, most)))
    unread = Failure(Kind.DIAGNOSTIC, run.output.strip().partition("\n")[0], signature="")
    return max(results, key=lambda result: result.likeness, default=Result(run, unread))


def _as_called(failure: Failure, run: Run) -> Failure:
    """Catalyst stands in for `mlir-opt`, but prints its own name."""
    return replace(failure, tool=run.reproducer.stages[-1].tool) if failure.tool == "catalyst" else failure


def _may_be_for_other_target(failure: Failure, run: Run) -> bool:
    """With no target named, code for the reporter's processor is compiled for this one, whose back end gives up."""
    given = (*run.reproducer.files.values(), *(word for stage in run.reproducer.stages for word in stage.arguments))
    return failure.kind is Kind.FATAL_ERROR and not any(map(_NAMES_TARGET.search, given))


def _may_have_run_on(reported: Failure, result: Result) -> bool:
    """Without its check the code goes on, and may crash later in the same work, or leave IR that the verifier meets."""
    seen = result.failure
    if not (seen and result.is_crash and reported.kind in COMPILED_OUT) or result.run.build.has_assertions:
        return False
    ours, theirs = ({frame.function for frame in each.frames} - {None} for each in (reported, seen))
    is_verifying = seen.kind is Kind.VERIFIER or any("erifyModule" in (name or "") for name in theirs)
    is_nearby = bool(ours & theirs or set(reported.passes[:1]) & set(seen.passes))
    return is_verifying or (seen.kind is Kind.SIGNAL and is_nearby)


def _has_aborted(exit_code: int, output: str) -> bool:
    return exit_code > SIGNAL_BASE or _CAUGHT_CRASH.search(output) is not None


@lru_cache(maxsize=256)  # The agenda is worked out again after every few runs.
def printed_failures(exit_code: int, output: str) -> tuple[Failure, ...]:
    """A diagnostic can quote anything, so the words of a crash count only if there was one."""
    has_crashed = _has_aborted(exit_code, output)
    failures = read_output(ECHOED.sub("", output))
    return tuple(each for each in failures if has_crashed or each.kind not in (*COMPILED_OUT, Kind.SIGNAL))
