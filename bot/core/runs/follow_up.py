"""The runs that let an issue be compared with others, or be said to no longer fail."""

from collections.abc import Collection, Sequence

from bot.core.failures.failure import Failure
from bot.core.reproducer import Reproducer
from bot.core.runs import Build, Doubt, Run
from bot.core.runs.footprint import newest_crash
from bot.core.runs.ranking import ranked_results
from bot.core.runs.reproduction import assess
from bot.core.runs.standing import State


def to_follow_up(
    reported: Failure, candidates: Sequence[Reproducer], runs: Sequence[Run], builds: Collection[Build]
) -> Run | None:
    """The run to make again next: the newest crash, with symbols, or the newest pass, until it is beyond chance."""
    found = assess(reported, candidates, runs)
    if not (found.footprint and found.run and any(each.digest == found.run.candidate for each in candidates)):
        return None
    own = [
        result for result in ranked_results(reported, candidates, runs) if result.run.candidate == found.run.candidate
    ]
    crash, standing = newest_crash(own), found.footprint.standing
    if crash and crash.doubt is Doubt.CURSORY and crash.build in builds and not crash.build.runs_scripts:
        return crash
    if standing and standing.state is State.UNSETTLED and standing.build in builds:
        return next(result.run for result in own if result.run.build == standing.build and not result.run.savings)
    return None
