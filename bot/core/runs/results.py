"""What one run says of the reported failure."""

import re
from dataclasses import dataclass
from enum import StrEnum

from bot.core.failures import read_output
from bot.core.failures.compare import COMPATIBLE, COMPILED_OUT, DIFFERENT, SAME, Likeness, compare
from bot.core.failures.failure import Failure, Kind
from bot.core.runs import Doubt, Run

ORDINARY_ERRORS = (Kind.DIAGNOSTIC, Kind.VERIFIER, Kind.LEGALIZATION)
SIGNAL_BASE = 128  # As in a shell, death by signal N is the exit code 128 + N.
_CAUGHT_CRASH = re.compile(r"^Stack dump|^\S++ error: .{0,40}command failed", re.MULTILINE)  # Clang then exits 1.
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
        return bool(self.likeness and self.failure and self.failure.kind not in ORDINARY_ERRORS)


def result_of(run: Run, reported: Failure) -> Result:
    if run.exit_code == 0 or run.doubt in (Doubt.LIMIT, Doubt.ASKS_TO_CRASH, Doubt.INTERMITTENT):
        return Result(run)
    # An input that is invalid from the start gives the same words as one that a pass has broken.
    if run.doubt is Doubt.REJECTED and (reported.kind is Kind.VERIFIER or reported.passes):
        return Result(run)
    # Where an option was ignored, the same words may have another cause.
    most = COMPATIBLE if run.doubt is Doubt.IGNORED else SAME
    printed = printed_failures(run.exit_code, run.output)
    compared = {failure: compare(reported, failure, has_assertions=run.build.has_assertions) for failure in printed}
    results = (Result(run, failure, min(found.likeness, most), found.reasons) for failure, found in compared.items())
    unread = Failure(Kind.DIAGNOSTIC, run.output.strip().partition("\n")[0], signature="")
    return max(results, key=lambda result: result.likeness, default=Result(run, unread))


def printed_failures(exit_code: int, output: str) -> list[Failure]:
    """A diagnostic can quote anything, so the words of a crash count only if there was one."""
    has_crashed = exit_code > SIGNAL_BASE or _CAUGHT_CRASH.search(output)
    failures = read_output(ECHOED.sub("", output))
    return [failure for failure in failures if has_crashed or failure.kind not in (*COMPILED_OUT, Kind.SIGNAL)]


def outcome_of(result: Result, known: Failure) -> Outcome:
    """`known` is the failure as a confirming run printed it, or else as it was reported."""
    run = result.run
    if result.likeness is SAME or (result.likeness is COMPATIBLE and result_of(run, known).likeness is SAME):
        return Outcome.FAILS
    is_blind = known.kind in COMPILED_OUT and not run.build.has_assertions
    return Outcome.UNKNOWN if run.exit_code or run.doubt or is_blind else Outcome.PASSES
