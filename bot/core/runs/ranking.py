"""Which of an issue's runs speaks for it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from bot.core.failures.compare import COMPATIBLE, SAME
from bot.core.failures.failure import Failure, Kind
from bot.core.reproducer import Reproducer
from bot.core.runs import Build, Doubt, Run, order_of
from bot.core.runs.results import Result, result_of

_MOST_MINOR_RELEASES = 1000


def reporters_version(reported: Failure, candidates: Sequence[Reproducer]) -> tuple[int, ...]:
    return order_of(reported.version) or order_of(candidates[0].stages[0].release)


def nearness(reported: Failure, candidates: Sequence[Reproducer]) -> Callable[[Build], tuple[int, ...]]:
    """Sorts builds: the reporter's release, then those with assertions, then the nearest, or else the newest."""
    version = reporters_version(reported, candidates)

    def key(build: Build) -> tuple[int, ...]:
        named, release = _release_number(build, version) or None, _release_number(build, build.order)
        distance = abs(release - named) if named else -release
        return release != named, not build.has_assertions, distance, build.is_remote

    return key


def ranked_results(reported: Failure, candidates: Sequence[Reproducer], runs: Sequence[Run]) -> list[Result]:
    """Minimised first; then by candidate; then by the nearness of the build; then the newest."""
    ranks, near = {candidate.digest: rank for rank, candidate in enumerate(candidates)}, nearness(reported, candidates)
    thorough = {(run.candidate, run.build.key) for run in runs if run.doubt is not Doubt.CURSORY and not run.savings}
    current = (r for r in reversed(runs) if r.doubt is not Doubt.CURSORY or (r.candidate, r.build.key) not in thorough)
    ranked = sorted(current, key=lambda r: (r.savings is None, ranks.get(r.candidate, len(ranks)), *near(r.build)))
    results = [result_of(run, reported) for run in ranked]
    if reported.kind is not Kind.CLAIM:
        return results
    return [
        replace(result, likeness=COMPATIBLE)
        if result.likeness is SAME and _is_too_old(result.run.build, reporters_version(reported, candidates))
        else result
        for result in results
    ]


def _is_too_old(build: Build, reported_on: tuple[int, ...]) -> bool:
    """To stand for the reporter's build. The release just before may, since theirs may have been its next day's."""
    return bool(build.release and _release_number(build, build.order) < _release_number(build, reported_on) - 1)


def _release_number(build: Build, version: tuple[int, ...]) -> int:
    """One more for each release of that build's project. A framework's releases are its second number."""
    major, minor, *_ = *version, 0, 0
    return major * _MOST_MINOR_RELEASES + minor if build.runs_scripts else major
