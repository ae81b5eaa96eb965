"""Which two builds an issue's search runs between."""

import re
from collections.abc import Iterable, Mapping

from bot.core.runs import Build
from bot.core.runs.results import Outcome

_COMMIT = re.compile(r"[0-9a-f]{7,64}")


def names_of(build: Build, tags: Iterable[str]) -> list[str]:
    """What git may know the build as: its commit, or a tag such as `llvmorg-19.1.7` or `v3.14.0`."""
    if build.revision and _COMMIT.fullmatch(build.revision):
        return [build.revision]
    tag = re.compile(rf"(?:[A-Za-z][A-Za-z_-]*)?{re.escape(build.version)}")
    return [f"refs/tags/{name}" for name in sorted(tags, key=len) if build.order and tag.fullmatch(name)]


def may_have_pair(outcomes: Mapping[Build, Outcome]) -> bool:
    """As far as versions tell. Two builds of one version may be of different commits."""
    passing, failing = ([b for b in outcomes if outcomes[b] is each] for each in (Outcome.PASSES, Outcome.FAILS))
    return any(good.order <= bad.order or not bad.order for good in passing for bad in failing)


def choose_pair(places: Iterable[tuple[int, Outcome]]) -> tuple[int, int] | None:
    """The first failing place that follows a passing one, and the last such before it. Older places are lower."""
    seen = list(places)
    failing = {place for place, outcome in seen if outcome is Outcome.FAILS}
    passing = {place for place, outcome in seen if outcome is Outcome.PASSES}
    # A release stands where it branched off. If one from there passes, a later one that fails has a backport.
    pairs = ((max(earlier), bad) for bad in sorted(failing - passing) if (earlier := [p for p in passing if p < bad]))
    return next(pairs, None)
