"""One reproducer's way from a guess to a fact: confirm it, minimise it, and try it on the other releases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bot.core.failures.failure import Failure
from bot.core.invocation.admission import admit
from bot.core.invocation.case import Case
from bot.core.reduce.options import Parts, without_linking
from bot.core.reduce.sameness import COMPILED_OUT
from bot.core.reduce.symptom import bounded
from bot.core.reproducer import Outcome, Reproducer, Run, Status
from bot.execution import command_reduction
from bot.execution.builds import InstalledBuild, RunMode
from bot.execution.findings import Finding, examine
from bot.execution.inputs import minimise_input
from bot.execution.oracle import consult
from bot.execution.search import Search
from bot.execution.trials import Trials
from bot.execution.validity import find_witness

MAX_OUTPUT_CHARACTERS = 60_000
MAX_MESSAGE_CHARACTERS = 200
PARTLY_RUN = "part of the command is not allowed or not in that build"
FINAL_RUNS = 6  # The time for as many symbolized runs is kept back from minimising,
LARGEST_RESERVE = 0.4  # but no more than this share of what is left.


@dataclass(frozen=True, slots=True)
class Attempt:
    build: InstalledBuild
    case: Case
    finding: Finding

    @property
    def failure(self) -> Failure:
        """For an attempt that confirmed it."""
        assert self.finding.failure
        return self.finding.failure


@dataclass(frozen=True, slots=True)
class Verification:
    trials: Trials
    builds: Sequence[InstalledBuild]  # That have the tool; the likeliest to fail comes first.
    reported: Failure
    reproducer: Reproducer

    def complete(self, case: Case) -> Reproducer:
        self.trials.report("Confirming", len(case.text))
        attempts = []
        for build in self.builds:
            attempts.append(self._attempt(build, case))
            if attempts[-1].finding.outcome is Outcome.FAILS:
                return self._confirmed(attempts[-1])
        return self.reproducer if self.trials.stop.is_set() else self._not_reproduced(attempts)

    def _attempt(self, build: InstalledBuild, whole: Case) -> Attempt:
        """Run as much of the command as is allowed and installed."""
        admitted = []
        for command in whole.commands:
            if command.tool not in build.toolchain.tools:
                break
            admitted.append(admit(command, build.passes(command.tool)))
        case = whole.running(*(command for command, _ in admitted))
        finding = examine(self.trials, build, case, self.reported, RunMode.EXACT)
        is_partial = len(admitted) < len(self.reproducer.stages) or any(lost for _, lost in admitted)
        if finding.outcome is Outcome.FAILS:
            case = case.running(*case.commands[: finding.trial.stage + 1])
        elif is_partial and not finding.unknown_because:
            finding = Finding(Outcome.UNKNOWN, finding.trial, unknown_because=PARTLY_RUN)
        return Attempt(build, case, finding)

    def _not_reproduced(self, attempts: Sequence[Attempt]) -> Reproducer:
        telling = next((attempt for attempt in attempts if not attempt.finding.unknown_because), attempts[0])
        other = telling.finding.failure
        run = replace(
            _run(Status.NOT_REPRODUCED, telling.build),
            versions=self._versions([(attempt.build, attempt.finding.outcome) for attempt in attempts], self.reported),
            different_failure=(other.message or other.kind.value)[:MAX_MESSAGE_CHARACTERS] if other else None,
            unknown_because=telling.finding.unknown_because,
        )
        return replace(self.reproducer, run=run)

    def _confirmed(self, first: Attempt) -> Reproducer:
        reserve = FINAL_RUNS * first.finding.trial.seconds + 1
        with self.trials.reserving(min(reserve, LARGEST_RESERVE * self.trials.seconds_left)):
            steps = self._minimise(first)
        self.trials.report("Trying other releases")
        on_original = self._elsewhere(first)
        final = self._last_confirmed(first, steps)
        outcomes = [*(self._elsewhere(final) if final.case != first.case else ()), *on_original]
        run = replace(
            _run(Status.CONFIRMED, first.build),
            versions=self._versions([(first.build, Outcome.FAILS), *outcomes], first.failure),
            output=bounded(first.build.without_paths(final.finding.trial.output), MAX_OUTPUT_CHARACTERS),
            passes=(_count_passes(first), _count_passes(final)),
            lines=(len(first.case.text.splitlines()), len(final.case.text.splitlines())),
        )
        return Reproducer(final.case.stages, final.case.files, run=run)

    def _elsewhere(self, attempt: Attempt) -> Iterator[tuple[InstalledBuild, Outcome]]:
        """Starts the runs at once, in the background."""
        return self.trials.pool.map(lambda build: self._outcome(build, attempt.case), self._others(attempt))

    def _outcome(self, build: InstalledBuild, case: Case) -> tuple[InstalledBuild, Outcome]:
        finding = examine(self.trials, build, case, self.reported)
        if finding.outcome is Outcome.UNKNOWN and finding.failure and finding.failure.frames:
            finding = examine(self.trials, build, case, self.reported, RunMode.EXACT)  # The full trace may tell more.
        return build, finding.outcome

    def _others(self, attempt: Attempt) -> list[InstalledBuild]:
        tools = {command.tool for command in attempt.case.commands}
        return [build for build in self.builds if build is not attempt.build and tools <= build.toolchain.tools]

    def _minimise(self, first: Attempt) -> list[Case]:
        """The last few steps, the smallest first."""
        # Clang compiles in a second process when it is to link, and its crashes then look different.
        start = first.case.running(*map(without_linking, first.case.commands))
        oracle = consult(self.trials, first.build, start, first.failure)
        if oracle is None:
            return []
        search = Search(oracle, start)
        command_reduction.shorten_pipe(search)
        oracle.witness = find_witness(self.trials, search.best, [first.build, *self._others(first)])
        command_reduction.minimise_command(search)
        minimise_input(search)
        search.shrink_command(command_reduction.REDUCTIONS)  # Some flags served only the parts that are now gone.
        return [search.best, *search.earlier]

    def _last_confirmed(self, first: Attempt, steps: Sequence[Case]) -> Attempt:
        """A memory error can come and go, so the exact command that will be shown is run once more."""
        for case in steps:
            finding = examine(self.trials, first.build, case, self.reported, RunMode.EXACT)
            if finding.outcome is Outcome.FAILS:
                return Attempt(first.build, case, finding)
            if finding.trial.execution.cut_short and not self.trials.seconds_left:
                return replace(first, case=case)
        return first

    def _versions(self, outcomes: Sequence[tuple[InstalledBuild, Outcome]], failure: Failure) -> dict[str, Outcome]:
        """A release whose runs contradict each other is unknown, as is a pass where the check is compiled out."""
        by_release: dict[int, set[Outcome]] = {}
        for build, outcome in outcomes:
            if (identity := build.identity) and identity.release:
                is_blind = outcome is Outcome.PASSES and failure.kind in COMPILED_OUT and not identity.has_assertions
                by_release.setdefault(identity.release, set()).add(Outcome.UNKNOWN if is_blind else outcome)
        telling = {release: seen - {Outcome.UNKNOWN} for release, seen in sorted(by_release.items())}
        return {str(release): seen.pop() if len(seen) == 1 else Outcome.UNKNOWN for release, seen in telling.items()}


def _run(status: Status, build: InstalledBuild) -> Run:
    assert build.identity
    return Run(status, build.identity.version, build.identity.has_assertions)


def _count_passes(attempt: Attempt) -> int:
    return sum(len(Parts(command).passes(attempt.build.passes(command.tool))) for command in attempt.case.commands)
