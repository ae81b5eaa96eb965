"""Which remote build to ask next. Requests are few, so releases are bisected and not all tried."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from bot.core.failures.failure import Failure
from bot.core.invocation.case import obstacle
from bot.core.reproducer import Reproducer
from bot.core.runs import Build, Run
from bot.core.runs.ranking import nearness
from bot.core.runs.reproduction import Status, assess
from bot.core.runs.results import Outcome

MOST_CANDIDATES = 3


def remote_runs_wanted(
    reported: Failure, candidates: Sequence[Reproducer], runs: Sequence[Run], builds: Collection[Build]
) -> Iterator[tuple[Reproducer, Build]]:
    """The most useful first. Ask again after each run."""
    found = assess(reported, candidates, runs)
    done = {(run.candidate, run.build.version) for run in runs if run.build.is_remote}
    shown = found.run.candidate if found.run and found.status is Status.CONFIRMED else None
    runnable = [each for each in candidates if not obstacle(each) and shown in (None, each.digest)]
    for candidate in runnable[:MOST_CANDIDATES]:
        able = sorted((b for b in builds if candidate.tools.issubset(b.tools)), key=lambda build: build.order)
        wanted = [*able[-1:], *sorted(able, key=nearness(reported, candidates))[:1]]  # Trunk, and the reporter's.
        if shown:
            fails = {b.version for b, outcome in found.outcomes.items() if b.is_remote and outcome is Outcome.FAILS}
            wanted += _halfway(able, {version for digest, version in done if digest == shown}, fails)
        yield from ((candidate, build) for build in wanted if (candidate.digest, build.version) not in done)


def _halfway(builds: Sequence[Build], tried: Collection[str], failing: Collection[str]) -> Iterator[Build]:
    """Between each build that fails and its tried neighbour that does not, or the start of the list."""
    marks = [(-1, False), *((i, build.version in failing) for i, build in enumerate(builds) if build.version in tried)]
    for (low, low_fails), (high, high_fails) in pairwise(marks):
        if low_fails != high_fails and high - low > 1:
            yield builds[(low + high + 1) // 2]
