"""Which runs an issue still lacks. It follows from the runs that it has, so no state is kept and none can go stale."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bot.core.failures.compare import SAME
from bot.core.failures.failure import Failure, Kind
from bot.core.invocation.case import obstacle
from bot.core.reproduce.choice import covers
from bot.core.reproducer import Reproducer
from bot.core.runs import Build, Doubt, Run
from bot.core.runs.ranking import nearness, ranked_results
from bot.core.runs.results import Result
from bot.core.runs.validity import validity_of

MOST_REPEATED = 3  # Of one candidate's crashes.


@dataclass(frozen=True, slots=True)
class Agenda:
    to_repeat: Run | None  # A cursory run's crash, which may be better evidence than any so far.
    to_confirm: list[tuple[Reproducer, list[Build]]]  # Best candidate first, and the reporter's release first.
    to_minimise: Result | None


def agenda(reported: Failure, candidates: Sequence[Reproducer], runs: Sequence[Run], builds: Iterable[Build]) -> Agenda:
    """What the installed `builds` could add. Once a candidate is confirmed, the others are not run."""
    nearest_first = sorted(builds, key=nearness(reported, candidates))
    available = {build.key: build for build in nearest_first if not build.is_remote}
    results = ranked_results(reported, candidates, runs)
    agreeing = [result for result in results if result.likeness is SAME and result.run.doubt is not Doubt.CURSORY]
    confirmed = {result.run.candidate for result in agreeing}
    done = {(run.candidate, run.build.kind) for run in runs}
    to_confirm = []
    for rank, candidate in enumerate(candidates):
        digest = candidate.digest
        is_needless = confirmed or any(_stands_for(earlier, candidate, results) for earlier in candidates[:rank])
        if not obstacle(candidate) and (digest in confirmed or not is_needless):
            able = (build for build in available.values() if candidate.tools.issubset(build.tools))
            if lacking := one_of_each_kind(build for build in able if (digest, build.kind) not in done):
                to_confirm.append((candidate, lacking))
    offered = {candidate.digest for candidate in candidates}
    here = [result for result in results if result.run.build.key in available and result.run.candidate in offered]
    minimised = {run.candidate for run in runs if run.savings}
    wanted = [result for result in agreeing if result.run.build.key in available]
    to_repeat = None if wanted else _to_repeat(here)
    return Agenda(to_repeat, to_confirm, None if minimised & confirmed else next(iter(wanted), None))


def _stands_for(earlier: Reproducer, later: Reproducer, results: Sequence[Result]) -> bool:
    """Fewer flags are worth a try only if the builds could not take them all, or may have failed of them."""
    own = [result for result in results if result.run.candidate == earlier.digest]
    return covers(earlier, later) and validity_of(own) is not None and not any(result.is_crash for result in own)


def one_of_each_kind(builds: Iterable[Build]) -> list[Build]:
    first: dict[tuple[object, ...], Build] = {}
    for build in builds:
        first.setdefault(build.kind, build)
    return list(first.values())


def _to_repeat(results: Sequence[Result]) -> Run | None:
    """The likeliest crash, while symbols or another build may yet tie one to the report."""
    cursory = [result for result in results if result.run.doubt is Doubt.CURSORY]
    for result in sorted(cursory, key=lambda result: -result.likeness):
        others = [other for other in results if other.run.candidate == result.run.candidate and _is_repeated(other)]
        is_settled = any(_names_its_place(other) and other.likeness >= result.likeness for other in others)
        if len(others) < MOST_REPEATED and not is_settled:
            return result.run
    return None


def _is_repeated(result: Result) -> bool:
    return result.run.doubt is Doubt.INTERMITTENT or (result.is_crash and result.run.doubt is not Doubt.CURSORY)


def _names_its_place(result: Result) -> bool:
    failure = result.failure
    return failure is not None and (failure.kind is not Kind.SIGNAL or any(f.function for f in failure.frames[:1]))
