"""What all of an issue's runs prove, and the block that may be posted for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from bot.core.failures.compare import DIFFERENT, SAME, compare
from bot.core.failures.failure import Failure
from bot.core.reproduce.shell import LONGEST_RUN_COMMAND, command_line, fits_in_comment, is_repeatable
from bot.core.reproducer import Reproducer
from bot.core.runs import Build, Doubt, Run, order_of
from bot.core.runs.results import Outcome, Result, outcome_of, result_of

NOT_REPEATABLE = "what was run cannot be repeated here unchanged"


class Status(StrEnum):
    NOT_RUN = "not_run"
    CONFIRMED = "confirmed"  # All that the report shows agrees with a run.
    CRASHED = "crashed"  # A run crashed, and nothing says whether it is that bug.
    NOT_REPRODUCED = "not_reproduced"


@dataclass(frozen=True, slots=True)
class Reproduction:
    reproducer: Reproducer  # To be shown. If it crashed or was confirmed, exactly what was run.
    status: Status = Status.NOT_RUN
    run: Run | None = None  # The one that the status rests on.
    reasons: tuple[str, ...] = ()  # Where that run agrees with the report, and where not.
    outcomes: Mapping[Build, Outcome] = field(default_factory=dict)  # Oldest build first.
    different_failure: Failure | None = None
    doubt: str | None = None  # Why the run does not settle it.

    @property
    def is_minimised(self) -> bool:
        return bool(self.status is Status.CONFIRMED and self.run and self.run.savings)


def assess(reported: Failure, candidates: Sequence[Reproducer], runs: Sequence[Run]) -> Reproduction:
    """`candidates` are the thread's reproducers, best first, and `runs` are oldest first."""
    runs = [run for run in runs if run.candidate] or runs  # Those of format 0001 count until there are better ones.
    results, first = ranked_results(reported, candidates, runs), candidates[0]
    agreeing = [result for result in results if result.likeness is SAME]
    if best := next((result for result in agreeing if _can_be_posted(result.run)), None):
        outcomes = _outcomes(best, results, best.failure or reported)
        return Reproduction(_as_run(best.run, candidates), Status.CONFIRMED, best.run, best.reasons, outcomes)
    # Only a confirmed failure is minimised, so what follows keeps the reporter's input.
    results.sort(key=lambda result: result.run.savings is not None)
    if best := next((result for result in results if result.has_crashed and not _is_explained(result, results)), None):
        shown = first if best.run.savings else _as_run(best.run, candidates)
        outcomes, doubt = _outcomes(best, results, reported), NOT_REPEATABLE if agreeing else None
        return Reproduction(shown, Status.CRASHED, best.run, best.reasons, outcomes, doubt=doubt)
    digests = (first.digest, "")
    tried = agreeing or [result for result in results if result.run.candidate in digests]
    if not tried:
        return Reproduction(first)
    # A crash that comes and goes says more than another build's pass.
    telling = [result for result in tried if result.run.doubt is Doubt.INTERMITTENT]
    best = next(iter(telling + [result for result in tried if not (result.run.doubt or result.has_crashed)]), tried[0])
    doubt = NOT_REPEATABLE if agreeing else best.run.doubt and best.run.doubt.value
    outcomes, other = _outcomes(best, results, reported), None if doubt else best.failure
    return Reproduction(first, Status.NOT_REPRODUCED, best.run, best.reasons, outcomes, other, doubt)


def ranked_results(reported: Failure, candidates: Sequence[Reproducer], runs: Sequence[Run]) -> list[Result]:
    """Minimised first; then by candidate; then the reporter's release, assertions, the nearest release; then newest."""
    ranks = {candidate.digest: rank for rank, candidate in enumerate(candidates)}
    named = next(iter(order_of(reported.version) or order_of(candidates[0].stages[0].release)), None)

    def rank(run: Run) -> tuple[int, ...]:
        release = run.build.release or 0
        nearness = (release != named, not run.build.has_assertions, abs(release - named) if named else -release)
        return run.savings is None, ranks.get(run.candidate, len(ranks)), *nearness

    newest_first = runs[::-1]
    return [result_of(run, reported) for run in sorted(newest_first, key=rank)]


def _is_explained(crash: Result, results: Sequence[Result]) -> bool:
    """Whether a build that says more shows this input crashing of something else, which this crash may well be."""
    same_input = (other for other in results if other.run.candidate == crash.run.candidate and not other.run.doubt)
    others = (other.failure for other in same_input if other.failure and other.likeness is DIFFERENT)
    return crash.likeness is not SAME and any(
        crash.failure and compare(other, crash.failure).likeness for other in others
    )


def _can_be_posted(run: Run) -> bool:
    """A long input of the reporter's is pointed to, and so stays as it is. Any other must be shown."""
    if len(command_line(run.reproducer)) > LONGEST_RUN_COMMAND:
        return False
    if fits_in_comment(run.reproducer.files, minimised=run.savings is not None):
        return is_repeatable(run.reproducer)
    return run.savings is None and is_repeatable(replace(run.reproducer, files={}))


def _as_run(run: Run, candidates: Sequence[Reproducer]) -> Reproducer:
    """With what the reporter said of the command, unless minimising has changed it."""
    source = next((each for each in candidates if each.digest == run.candidate and not run.savings), None)
    return replace(run.reproducer, contrast=source.contrast) if source else run.reproducer


def _outcomes(best: Result, results: Sequence[Result], known: Failure) -> dict[Build, Outcome]:
    """A build on which the minimised and the original input disagree is unknown, unless it is the confirming one."""
    seen: dict[Build, set[Outcome]] = {}
    for result in results:
        if result.run.candidate == best.run.candidate:
            seen.setdefault(result.run.build, set()).update({outcome_of(result, known)} - {Outcome.UNKNOWN})
    if best.likeness is SAME:
        seen[best.run.build] = {Outcome.FAILS}
    ordered = sorted(seen, key=lambda build: (build.order, build.has_assertions, build.key))
    return {build: seen[build].pop() if len(seen[build]) == 1 else Outcome.UNKNOWN for build in ordered}
