"""Where and on which releases an input crashes, which is how two issues' runs are compared."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from bot.core.digests import digest
from bot.core.failures.compare import SAME, gist
from bot.core.failures.failure import Failure, Kind
from bot.core.runs import Build, Doubt, Run, order_of
from bot.core.runs.results import Result
from bot.core.runs.standing import Standing, State
from bot.core.scripts.endings import read_ending

FRAMES_OF_A_PLACE = 3


@dataclass(frozen=True, slots=True)
class CrashSite:
    """Digests, so that nothing of an input is kept with them."""

    version: str
    exact: str | None  # Of the message and the top frames' addresses. None if the crash does not say where it is.
    rough: tuple[str, ...]  # Of the message and each of those frames. Crashes that share none are apart.


@dataclass(frozen=True, slots=True)
class Footprint:
    reported: str  # The signature of what the report shows.
    is_confirmed: bool
    failing: Mapping[str, bool] = field(default_factory=dict)  # By release, oldest first. Any crash counts.
    places: Mapping[str, CrashSite] = field(default_factory=dict)  # By the key of a build.
    key: str | None = None  # The same for inputs that crash the newest build that they crash in one place.
    standing: Standing | None = None


def footprint_of(
    reported: Failure, results: Sequence[Result], standing: Standing | None, *, is_confirmed: bool
) -> Footprint:
    """`results` are those of the candidate that crashed."""
    whole = [result for result in results if not result.run.savings]
    failing: dict[str, bool] = {}
    for result in sorted(whole, key=lambda result: result.run.build.order):
        if series := result.run.build.series:
            failing[series] = failing.get(series, False) or _has_crashed(result) or result.likeness is SAME
    places = {
        result.run.build.key: _place(result.run, result.failure)
        for result in whole
        if result.failure and result.has_crashed and not result.run.doubt
    }
    newest = newest_crash(whole)
    place = places.get(newest.build.key) if newest else None
    key = digest(newest.build.key, place.exact) if newest and place and place.exact else None
    return Footprint(reported.signature, is_confirmed, failing, places, key, standing)


def newest_crash(results: Sequence[Result]) -> Run | None:
    """Two inputs that stop failing on the same release are compared there, so that run needs its symbols."""
    crashed = (r.run for r in results if _has_crashed(r) and not (r.run.savings or r.run.build.is_remote))
    return max(crashed, key=lambda run: _age(run.build), default=None)


def same_place_on(ours: Footprint, theirs: Footprint) -> str | None:
    """The version that both crash in one place, if they also start and stop failing together."""
    if not (ours.key and ours.key == theirs.key):
        return None
    # A build without assertions lets several different checks run on to one crash.
    if not (ours.is_confirmed or theirs.is_confirmed or ours.reported == theirs.reported):
        return None
    if any(theirs.failing.get(release, fails) != fails for release, fails in ours.failing.items()):
        return None
    pairs = _on_common_builds(ours, theirs)
    if any(one.exact != other.exact for one, other in pairs):
        return None
    return max((one.version for one, _ in pairs), key=order_of)


def refutation(ours: Footprint, theirs: Footprint) -> str | None:
    """Why the two are not one bug. Only a confirmed run speaks for its report."""
    if not (ours.is_confirmed and theirs.is_confirmed):
        return None
    pairs = _on_common_builds(ours, theirs)
    if pairs and all(one.rough and other.rough and set(one.rough).isdisjoint(other.rough) for one, other in pairs):
        return f"the two inputs crash {max((one.version for one, _ in pairs), key=order_of)} in different places"
    for fixed, other in ((ours.standing, theirs), (theirs.standing, ours)):
        is_failing = other.standing is not None and other.standing.state in (State.FAILS, State.RETURNED)
        if fixed and fixed.state is State.GONE and is_failing and other.failing.get(fixed.build.series or ""):
            return f"only one of the two inputs still fails on {fixed.build.series}"
    return None


def _on_common_builds(ours: Footprint, theirs: Footprint) -> list[tuple[CrashSite, CrashSite]]:
    return [(place, theirs.places[key]) for key, place in ours.places.items() if key in theirs.places]


def _has_crashed(result: Result) -> bool:
    return result.is_crash and result.run.doubt in (None, Doubt.CURSORY)


def _age(build: Build) -> tuple[object, ...]:
    return build.order, build.has_assertions, build.key


def _place(run: Run, failure: Failure) -> CrashSite:
    version = run.build.version if run.build.order else "one build"
    message = None if failure.kind is Kind.SIGNAL else (gist(failure), failure.file, failure.line)
    if run.build.runs_scripts:  # Python's frames end at the op, in which a bare signal could be anywhere.
        op = read_ending(run.output).op
        exact = digest(message, op) if message and op else None
        return CrashSite(version, exact, tuple(digest(part) for part in (message, op) if part) if exact else ())
    frames = failure.frames[:FRAMES_OF_A_PLACE]
    addresses = [(frame.module, frame.offset) if frame.offset else (frame.function, frame.line) for frame in frames]
    is_located = bool(frames) and all(frame.offset or frame.function for frame in frames)
    parts = (message, *(frame.function or frame.offset for frame in frames))
    rough = tuple(digest(part) for part in parts if part) if is_located else ()
    return CrashSite(version, digest(failure.signature, message, addresses) if is_located else None, rough)
