"""Since when a failure is there, and from when it is gone."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from bot.core.runs import TRUNK, Build, order_of
from bot.core.runs.results import Outcome


@dataclass(frozen=True, slots=True)
class Dating:
    since: str | None = None  # The first release that fails,
    last_good: str | None = None  # if this one, just before it, passes.
    fixed_in: str | None = None


def by_release(outcomes: Mapping[Build, Outcome]) -> dict[str, Outcome]:
    """Oldest first. A release fails if any build of it does, and else passes if any does."""
    seen: dict[str, set[Outcome]] = {}
    for build in sorted(outcomes, key=lambda build: build.order):
        if build.series:
            seen.setdefault(build.series, set()).add(outcomes[build])
    return {series: next(outcome for outcome in Outcome if outcome in found) for series, found in seen.items()}


def date(outcomes: Mapping[Build, Outcome], reported_on: tuple[int, ...], checking: Collection[Build] = ()) -> Dating:
    """`reported_on` is the order of the reporter's own build, which fails too, or empty.

    The builds in `checking` would have noticed the bug, as those with assertions would.
    """
    releases = by_release(outcomes)
    names, seen = list(releases), list(releases.values())
    failing = [index for index, outcome in enumerate(seen) if outcome is Outcome.FAILS]
    # A crash on scattered releases is undefined behaviour, which any release may show by chance.
    if not failing or Outcome.PASSES in seen[failing[0] : failing[-1]]:
        return Dating()
    first, later = failing[0], names[failing[-1] + 1 :]
    # Without assertions, a pass may only mean that nothing noticed.
    clean = (
        b
        for b in outcomes
        if outcomes[b] is Outcome.PASSES and (b.has_assertions or b in checking) and b.series in later
    )
    fixed_in = next((build.series for build in sorted(clean, key=lambda b: b.order) if build.order > reported_on), None)
    is_split = any(build.series == names[first] and outcome is Outcome.PASSES for build, outcome in outcomes.items())
    if not first or seen[first - 1] is not Outcome.PASSES or not follows(names[first], names[first - 1]) or is_split:
        return Dating(fixed_in=fixed_in)
    # If the reporter's build is older still, the bug was there before it showed in this way.
    good = order_of(names[first - 1])
    is_older = bool(reported_on) and reported_on[: len(good)] <= good
    return Dating(fixed_in=fixed_in) if is_older else Dating(names[first], names[first - 1], fixed_in)


def follows(release: str, earlier: str) -> bool:
    if release == TRUNK:
        return True
    *major, last = order_of(earlier)
    return order_of(release) == (*major, last + 1)
