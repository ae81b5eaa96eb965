"""What a run says of its commit. One command made all the builds, so each is held to what the two ends printed."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.core.failures.compare import SAME
from bot.core.failures.failure import Failure, Kind
from bot.core.runs import Doubt, Run
from bot.core.runs.results import Outcome, Result, result_of
from bot.core.runs.validity import SOURCE_ERROR, is_rejection

REJECTS = "rejects the input"


def failing_result(reported: Failure, runs: Sequence[Run]) -> Result | None:
    """Of the bad end's runs, the one to follow: the reported failure, or else a crash of its kind that may be it."""
    results = [result_of(run, reported) for run in runs]
    alike = (each for each in results if each.has_crashed and each.failure and each.failure.kind is reported.kind)
    return next((each for each in results if each.likeness is SAME), None) or next(alike, None)


@dataclass(frozen=True, slots=True)
class Ends:
    reported: Failure
    bad: Result
    good: Run | None = None  # Until it has been run, any rejection of the input is a pass.

    def judge(self, run: Run) -> tuple[Outcome, str]:
        """The outcome, and its reason if that is not plain."""
        as_reported, as_seen = result_of(run, self.reported), result_of(run, self.bad.failure or self.reported)
        is_reported = as_reported.likeness is SAME and self.reported.kind is not Kind.CLAIM
        if as_seen.likeness is SAME or (is_reported and as_seen.likeness):
            return Outcome.FAILS, ""
        if run.reproducer != self.bad.run.reproducer:
            return Outcome.UNKNOWN, "does not know one of the options"
        if run.exit_code == 0 and run.doubt in (None, Doubt.PARTIAL):
            return Outcome.PASSES, ""
        # An invalid input has always been an error. Any other error hides whether the bug is there.
        if is_rejection(as_seen) and (self.good is None or _errors(self.good) == _errors(run)):
            return Outcome.PASSES, REJECTS
        return Outcome.UNKNOWN, why_not(as_seen)


def why_not(result: Result) -> str:
    """Why a run is not the failure, to complete "it ..."."""
    run = result.run
    if run.doubt in (Doubt.REJECTED, Doubt.REJECTED_IN_PART):
        return REJECTS
    if run.doubt and run.doubt is not Doubt.PARTIAL:
        return f"tells nothing, as {run.doubt.value}"
    if run.exit_code == 0:
        return "passes" + f", but {Doubt.PARTIAL.value}" * bool(run.doubt)
    return "fails in another way"


def _errors(run: Run) -> set[str]:
    return set(SOURCE_ERROR.findall(run.output)) if run.exit_code else set()
