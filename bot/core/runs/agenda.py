"""Which runs an issue still lacks. It follows from the runs that it has, so no state is kept and none can go stale."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bot.core.failures.compare import SAME
from bot.core.failures.failure import Failure
from bot.core.invocation.case import obstacle
from bot.core.reproducer import Reproducer
from bot.core.runs import Build, Run
from bot.core.runs.reproduction import ranked_results
from bot.core.runs.results import Result


@dataclass(frozen=True, slots=True)
class Agenda:
    to_confirm: list[tuple[Reproducer, list[Build]]]  # Best candidate first.
    to_minimise: Result | None


def agenda(reported: Failure, candidates: Sequence[Reproducer], runs: Sequence[Run], builds: Iterable[Build]) -> Agenda:
    """What `builds` could add. Once a candidate is confirmed, the others are not run."""
    available = {build.key: build for build in builds}
    agreeing = [result for result in ranked_results(reported, candidates, runs) if result.likeness is SAME]
    confirmed = {result.run.candidate for result in agreeing}
    done = {(run.candidate, run.build.key) for run in runs}
    to_confirm = []
    for candidate in candidates:
        digest = candidate.digest
        if not obstacle(candidate) and (digest in confirmed or not confirmed):
            able = (build for build in available.values() if candidate.stages[0].tool in build.tools)
            if lacking := [build for build in able if (digest, build.key) not in done]:
                to_confirm.append((candidate, lacking))
    minimised = {run.candidate for run in runs if run.savings}
    wanted = (result for result in agreeing if result.run.build.key in available and not minimised & confirmed)
    return Agenda(to_confirm, next(wanted, None))
