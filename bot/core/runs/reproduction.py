"""What all of an issue's runs prove, and the block that may be posted for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from bot.core.bisection import Blame
from bot.core.failures.compare import COMPILED_OUT, DIFFERENT, SAME, compare, may_go_unnoticed
from bot.core.failures.failure import Failure, Kind
from bot.core.reproduce.shell import LONGEST_RUN_COMMAND, command_line, fits_in_comment, is_repeatable
from bot.core.reproducer import Reproducer
from bot.core.runs import Build, Doubt, Run
from bot.core.runs.dating import Dating, date
from bot.core.runs.footprint import Footprint, footprint_of
from bot.core.runs.ranking import ranked_results, reporters_version
from bot.core.runs.results import Outcome, Result, result_of
from bot.core.runs.scripts import Reprieve, hides_its_ending, reprieve
from bot.core.runs.standing import standing_of
from bot.core.runs.validity import Validity, founded_validity, is_rejection
from bot.core.scripts.endings import read_ending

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
    validity: Validity | None = None
    has_other_flags: bool = False  # The validity may be by other flags than the reporter's.
    dating: Dating = field(default_factory=Dating)
    raised: str | None = None  # The exception that a script gets instead, on the release that has the fix.
    is_telling: bool = False  # It did not fail on a build that should have shown the failure.
    footprint: Footprint | None = None  # If it has failed.
    blame: Blame | None = None  # If it was bisected. The store adds this.

    @property
    def has_failed(self) -> bool:
        return self.status in (Status.CONFIRMED, Status.CRASHED)

    @property
    def is_of_reported_input(self) -> bool:
        """Whether the runs are known to be of what the reporter compiled, and in their way."""
        shown = self.reproducer
        is_as_shown = self.run is not None and self.run.candidate == shown.digest and not shown.guessed
        return (self.has_failed or is_as_shown) and not self.has_other_flags

    @property
    def is_minimised(self) -> bool:
        return bool(self.status is Status.CONFIRMED and self.run and self.run.savings)


def assess(
    reported: Failure, candidates: Sequence[Reproducer], runs: Sequence[Run], stated: Validity | None = None
) -> Reproduction:
    """`candidates` are the thread's reproducers, best first, and `runs` are oldest first.

    `stated` is what the reporter calls the input.
    """
    runs = [run for run in runs if run.candidate] or runs  # Those of format 0001 count until there are better ones.
    results, version = ranked_results(reported, candidates, runs), reporters_version(reported, candidates)
    status, best, doubt = _choose(candidates, results)
    if best is None:
        return Reproduction(candidates[0])
    own = [result for result in results if result.run.candidate == best.run.candidate]
    tried = next((each for each in candidates if each.digest == best.run.candidate), best.run.reproducer)
    validity = founded_validity(reported, tried, [result for result in own if not result.run.savings])
    if stated not in (None, validity):
        validity = None
    known = best.failure if best.failure and status is Status.CONFIRMED else reported
    outcomes = _outcomes(best, own, known, validity)
    found = Reproduction(candidates[0], status, best.run, best.reasons, outcomes, doubt=doubt, validity=validity)
    is_guesswork = tried.assembled and status is Status.NOT_REPRODUCED
    if validity is Validity.INVALID and (is_guesswork or _may_lack_standard(reported, best.run)):
        found = replace(found, has_other_flags=True)
    if status is Status.NOT_REPRODUCED:
        is_telling = outcomes[best.run.build] is Outcome.PASSES and _should_show(best.run.build, reported, version)
        is_open = validity is None or (validity is Validity.INVALID and not found.is_of_reported_input)
        if is_open and stated is not Validity.INVALID:
            found = _with_other_flags(found, reported, candidates, results)
        return replace(found, different_failure=None if doubt else best.failure, is_telling=is_telling)
    if status is Status.CRASHED:
        # A crash that nothing ties to a report without a trace is not that report's.
        if reported.kind is not Kind.CLAIM:
            found = replace(found, footprint=footprint_of(reported, own, None, is_confirmed=False))
        return found if best.run.savings else replace(found, reproducer=_as_run(best.run, candidates))
    refusals = _reprieved(own, Reprieve.REFUSED)
    may_be_fixed = not _passes_where_reported(outcomes, version)
    checking = _checking(own, known, refusals) if may_be_fixed else set()
    dating = date(outcomes, version, checking)
    raised = next((read_ending(run.output).exception for run in refusals if run.build.series == dating.fixed_in), None)
    order = {id(run): index for index, run in enumerate(runs)}
    oldest_first = sorted(own, key=lambda result: order[id(result.run)])
    standing = standing_of(reported, known, version, outcomes, oldest_first, checking) if may_be_fixed else None
    footprint = footprint_of(reported, own, standing, is_confirmed=True)
    return replace(found, reproducer=_as_run(best.run, candidates), dating=dating, raised=raised, footprint=footprint)


def _reprieved(results: Sequence[Result], *ways: Reprieve) -> list[Run]:
    """The runs of a script that end in an exception where it crashed another release."""
    crashes = [each.run for each in results if each.likeness is SAME and each.is_crash and each.run.build.runs_scripts]
    return [each.run for each in results if any(reprieve(each.run, crash) in ways for crash in crashes)]


def _passes_where_reported(outcomes: Mapping[Build, Outcome], version: tuple[int, ...]) -> bool:
    """A script stops failing here on a release that still fails for its reporter, who may have a GPU."""
    run = [build for build in outcomes if build.runs_scripts and outcomes[build] is not Outcome.UNKNOWN]
    last = max((build.order for build in run if outcomes[build] is Outcome.FAILS), default=())
    return any(build.order > last and build.order[:2] <= version[:2] for build in run)


def _checking(results: Sequence[Result], known: Failure, refusals: list[Run]) -> set[Build]:
    """A bad access may go unnoticed, so there only an exception shows a fix. Nothing does, below a later crash."""
    own = [result for result in results if result.run.build.runs_scripts]
    last_crash = max((result.run.build.order for result in own if result.is_crash), default=())
    runs = refusals if may_go_unnoticed(known) else [result.run for result in own]
    return {run.build for run in runs if run.build.order > last_crash}


def _choose(candidates: Sequence[Reproducer], results: list[Result]) -> tuple[Status, Result | None, str | None]:
    """The status, the result that it rests on, and why that does not settle it."""
    thorough = [result for result in results if result.run.doubt is not Doubt.CURSORY]
    agreeing = [result for result in thorough if result.likeness is SAME]
    if best := next((result for result in agreeing if _can_be_posted(result.run)), None):
        return Status.CONFIRMED, best, None
    doubt = NOT_REPEATABLE if agreeing else None
    # Only a confirmed failure is minimised, so what follows keeps the reporter's input.
    thorough.sort(key=lambda result: result.run.savings is not None)
    if best := next((result for result in thorough if result.has_crashed and not _is_explained(result, results)), None):
        return Status.CRASHED, best, doubt
    offered = ("", *(candidate.digest for candidate in candidates))
    first = next((result.run.candidate for result in results if result.run.candidate in offered), None)
    tried = agreeing or [result for result in results if result.run.candidate == first]
    if not tried:
        return Status.NOT_RUN, None, None
    # A crash that comes and goes says more than another build's pass.
    telling = [result for result in tried if result.run.doubt is Doubt.INTERMITTENT]
    plain = [result for result in tried if not (result.run.is_doubtful or result.has_crashed)]
    best = next(iter(telling + plain), tried[0])
    is_unsettled = best.run.is_doubtful or best.has_crashed
    return Status.NOT_REPRODUCED, best, doubt or (best.run.doubt.value if best.run.doubt and is_unsettled else None)


def _may_lack_standard(reported: Failure, run: Run) -> bool:
    """Only a command that the compiler printed is surely whole, and newer C++ is invalid under the usual standard."""
    is_cplusplus = any(name.endswith((".cpp", ".cc", ".cxx", ".cppm")) for name in run.reproducer.files)
    return is_cplusplus and not (reported.arguments or run.reproducer.stages[0].named("std", "std:*"))


def _with_other_flags(
    found: Reproduction, reported: Failure, candidates: Sequence[Reproducer], results: list[Result]
) -> Reproduction:
    """The input is valid if another command accepts that very text. Which command was meant is then not known."""
    texts = {each.digest: list(each.files.values()) for each in candidates}
    own = found.run and texts.get(found.run.candidate)
    for other in (each for each in candidates if texts[each.digest] == own):
        its_results = [result for result in results if result.run.candidate == other.digest]
        if founded_validity(reported, other, its_results) is Validity.VALID:
            return replace(found, validity=Validity.VALID, has_other_flags=True)
    return found


def _should_show(build: Build, reported: Failure, version: tuple[int, ...]) -> bool:
    """It is the reporter's very release, or has assertions and is no older than theirs."""
    if build.runs_scripts:  # Whether it fails also depends on the processor and on the GPU.
        return False
    if build.has_assertions:
        return bool(version) and build.order >= version
    return build.order == version and reported.kind not in COMPILED_OUT


def _is_explained(crash: Result, results: Sequence[Result]) -> bool:
    """Whether a build that says more shows this input crashing of something else, which this crash may well be."""
    same_input = (other for other in results if other.run.candidate == crash.run.candidate)
    told = (other for other in same_input if other.likeness is DIFFERENT and not other.run.is_doubtful)
    others = (other.failure for other in told if other.failure)
    return crash.likeness is not SAME and any(
        crash.failure and compare(other, crash.failure).likeness for other in others
    )


def _can_be_posted(run: Run) -> bool:
    """A long input of the reporter's is pointed to, and so stays as it is. Any other must be shown."""
    if len(command_line(run.reproducer)) > LONGEST_RUN_COMMAND:
        return False
    # A script is pointed to also if it is unsafe to repeat, as many hold addresses or arguments named `token`.
    is_pointed_to = run.build.runs_scripts and run.savings is None
    if not is_pointed_to and fits_in_comment(run.reproducer.files, minimised=run.savings is not None):
        return is_repeatable(run.reproducer)
    return run.savings is None and is_repeatable(replace(run.reproducer, files={}))


def _as_run(run: Run, candidates: Sequence[Reproducer]) -> Reproducer:
    """With what the reporter said of the command, unless minimising has changed it."""
    source = next((each for each in candidates if each.digest == run.candidate and not run.savings), None)
    return replace(run.reproducer, contrast=source.contrast, mended=source.mended) if source else run.reproducer


def _outcomes(best: Result, own: Sequence[Result], known: Failure, validity: Validity | None) -> dict[Build, Outcome]:
    """A build on which the minimised and the original input disagree is unknown, unless it is the confirming one."""
    seen: dict[Build, set[Outcome]] = {}
    for result in own:
        seen.setdefault(result.run.build, set()).update(
            {_outcome(result, known, validity, best.likeness is SAME)} - {Outcome.UNKNOWN}
        )
    for run in _reprieved(own, *Reprieve):
        seen[run.build].add(Outcome.PASSES)
    if best.likeness is SAME:
        seen[best.run.build] = {Outcome.FAILS}
    ordered = sorted(seen, key=lambda build: (build.order, build.has_assertions, build.key))
    return {build: seen[build].pop() if len(seen[build]) == 1 else Outcome.UNKNOWN for build in ordered}


def _outcome(result: Result, known: Failure, validity: Validity | None, is_confirmed: bool) -> Outcome:
    """`known` is the failure as a confirming run printed it, or else as it was reported."""
    run = result.run
    if result.likeness is SAME or (is_confirmed and result.is_crash and _is_like(run, known)):
        return Outcome.FAILS
    if known.kind in COMPILED_OUT and not run.build.has_assertions:
        return Outcome.UNKNOWN
    if run.build.runs_scripts and hides_its_ending(run):
        return Outcome.UNKNOWN
    is_wrong_input = is_confirmed and validity is Validity.INVALID
    is_right = is_rejection(result) if is_wrong_input and run.exit_code else not (run.exit_code or run.doubt)
    return Outcome.PASSES if is_right else Outcome.UNKNOWN


def _is_like(run: Run, known: Failure) -> bool:
    """The same input crashes another build, and nothing in its trace, which may have no names, says otherwise."""
    return not run.is_doubtful and bool(result_of(run, known).likeness)
