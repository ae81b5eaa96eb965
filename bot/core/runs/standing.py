"""Whether a confirmed failure is still there, by the newest build that could show it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

from bot.core.failures.compare import COMPILED_OUT, may_go_unnoticed
from bot.core.failures.failure import Failure
from bot.core.runs import TRUNK, Build, Doubt
from bot.core.runs.results import Outcome, Result

PASSES_NEEDED = 3
# LLVM has branched a release each January and July since release 4.
_FIRST_REGULAR_RELEASE, _ITS_YEAR = 4, 2017


class State(StrEnum):
    FAILS = "fails"
    RETURNED = "returned"  # It fails, after a build on which it was fixed.
    UNSETTLED = "unsettled"  # It passes, but has not been run often enough.
    GONE = "gone"


@dataclass(frozen=True, slots=True)
class Standing:
    state: State
    build: Build
    is_after_report: bool = False  # The build that passes is known to be later than the reporter's.


def standing_of(
    reported: Failure,
    known: Failure,
    reported_on: tuple[int, ...],
    outcomes: Mapping[Build, Outcome],
    results: Sequence[Result],
    checking: Collection[Build] = (),
) -> Standing | None:
    """`known` is the failure as a confirming run printed it, and `results` are that candidate's, oldest first.

    The builds in `checking` would have noticed the bug, as those with assertions would.
    """
    first_run = {result.run.build: index for index, result in reversed(list(enumerate(results)))}
    # Where a check is compiled out its crash is chance, and the check may go on failing after the crash has gone.
    is_check = reported.kind in COMPILED_OUT or known.kind in COMPILED_OUT
    able = [b for b in outcomes if b.order and (b.has_assertions or not is_check or outcomes[b] is Outcome.FAILS)]
    able.sort(key=lambda build: (build.order, first_run.get(build, 0)))
    failing = [build for build in able if outcomes[build] is Outcome.FAILS]
    if not failing:
        return None
    passing = [build for build in able if outcomes[build] is Outcome.PASSES]
    sure = {build for build in passing if build.has_assertions or build in checking or not may_go_unnoticed(known)}
    first, last = able.index(failing[0]), able.index(failing[-1])
    between, later = [build for build in able[first:last] if build in passing], able[last + 1 :]
    if all(build.series == failing[-1].series and build not in passing for build in later):
        if not failing[-1].has_assertions and failing[-1].series != max(outcomes, key=lambda build: build.order).series:
            return None
        fixed = [b for b in between if b in sure and _is_later(b, failing[0]) and _is_later(failing[-1], b)]
        is_after_report = any(_is_after_report(build, failing, reported_on) for build in fixed)
        return Standing(State.RETURNED if fixed else State.FAILS, failing[-1], is_after_report)
    clean = [build for build in later if build in passing and _is_later(build, failing[-1])]
    if len(clean) < 2 and sure.isdisjoint(clean):
        return None
    if not sure.issuperset(between) or any(_is_troubled(each) for each in results if each.run.build in later):
        return None
    return _passing(clean, failing, reported_on, results)


def _passing(
    clean: Sequence[Build], failing: Sequence[Build], reported_on: tuple[int, ...], results: Sequence[Result]
) -> Standing | None:
    needs_assertions = all(build.has_assertions for build in failing)
    fit = [build for build in clean if (build.has_assertions or not needs_assertions) and not build.is_remote]
    # Builds that already pass where the reporter's failed say nothing of a fix.
    if not fit or (reported_on and not _is_after_report(fit[0], failing, reported_on)):
        return None
    build = fit[-1]
    endings = [(r.run.exit_code, r.run.doubt) for r in results if r.run.build == build and not r.run.savings]
    if len(set(endings)) != 1:
        return None
    state = State.GONE if len(endings) >= PASSES_NEEDED else State.UNSETTLED
    return Standing(state, build, _is_after_report(build, failing, reported_on))


def _is_after_report(build: Build, failing: Sequence[Build], reported_on: tuple[int, ...]) -> bool:
    """A report of `22` may be of any 22.x."""
    is_rebuilt = build.revision is not None and any(build.folder == each.folder for each in failing)
    order = build.order[: len(reported_on)]
    return order > reported_on or (order == reported_on and is_rebuilt)


def _is_later(build: Build, other: Build) -> bool:
    """Of two builds with one version, only a folder that was rebuilt says which is later."""
    return build.order > other.order or (build.order == other.order and build.folder == other.folder)


def _is_troubled(result: Result) -> bool:
    return result.is_crash or result.run.doubt in (Doubt.INTERMITTENT, Doubt.LIMIT)


def holds_changes_up_to(build: Build) -> datetime | None:
    """The build has every change to LLVM's main branch before this time. None if that is not known."""
    if build.project != "llvm" or build.version == TRUNK or len(build.order) < 2:
        return None
    major, minor = build.order[:2]
    is_release = minor > 0 or build.version.replace(".", "").isdecimal()
    halves = (major if is_release else major - 1) - _FIRST_REGULAR_RELEASE
    return datetime(_ITS_YEAR + halves // 2, 7 if halves % 2 else 1, 1, tzinfo=UTC) if 0 <= halves < 200 else None
