"""What one run on one build says about the reported failure."""

from dataclasses import dataclass

from bot.core.failures import read_output
from bot.core.failures.failure import Failure, Kind
from bot.core.invocation.case import Case
from bot.core.reduce.sameness import is_same_failure
from bot.core.reduce.symptom import bounded
from bot.core.reduce.tools import Language
from bot.core.reproducer import Outcome
from bot.execution.builds import InstalledBuild, RunMode
from bot.execution.trials import Trial, Trials
from bot.execution.validity import find_witness

UNKNOWN_OPTION = (
    "Unknown command line argument",
    "does not refer to a registered pass",
    "unknown pass name",
    "unknown argument",
    "no such option",
    "syntax for the new pass manager is not supported",
)
ORDINARY_ERRORS = (Kind.DIAGNOSTIC, Kind.VERIFIER, Kind.LEGALIZATION)


@dataclass(frozen=True, slots=True)
class Finding:
    outcome: Outcome
    trial: Trial
    failure: Failure | None = None  # The reported one if the outcome is FAILS, and else a different one.
    unknown_because: str | None = None


def examine(
    trials: Trials, build: InstalledBuild, case: Case, reported: Failure, mode: RunMode = RunMode.QUICK
) -> Finding:
    trial = trials.run(build, case, mode=mode)
    if trial.execution.cut_short:
        return Finding(Outcome.UNKNOWN, trial, unknown_because="it ran into a limit on time or output")
    if trial.succeeded:
        return Finding(Outcome.PASSES, trial)
    observed = read_output(bounded(trial.output))
    has_assertions = bool(build.identity and build.identity.has_assertions)
    for failure in observed:
        if is_same_failure(reported, failure, has_assertions=has_assertions):
            return Finding(Outcome.FAILS, trial, failure)
    if any(sign in trial.output for sign in UNKNOWN_OPTION):
        return Finding(Outcome.UNKNOWN, trial, unknown_because="that build does not know one of the options")
    if observed and (observed[0].kind not in ORDINARY_ERRORS or _is_valid_mlir(trials, build, case)):
        return Finding(Outcome.UNKNOWN, trial, observed[0])
    return Finding(Outcome.UNKNOWN, trial, unknown_because="that build rejects the input")


def _is_valid_mlir(trials: Trials, build: InstalledBuild, case: Case) -> bool:
    """Then an error comes from a pass, not from the parser."""
    return case.first.family.language is Language.MLIR and find_witness(trials, case, [build]) is not None
