"""One search for the first commit that fails. It blocks, and needs no database."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager

from bot.core.bisection import Bisection, Probe, short
from bot.core.bisection.choice import next_commit, steps_left, suspects_in
from bot.core.bisection.judging import Ends, failing_result, why_not
from bot.core.comment.markup import counted
from bot.core.errors import UserError
from bot.core.failures.compare import SAME
from bot.core.failures.failure import Failure
from bot.core.invocation.case import obstacle
from bot.core.invocation.tools import tool_for
from bot.core.reproducer import Reproducer
from bot.core.runs import Run
from bot.core.runs.results import Outcome, result_of
from bot.execution import Session, Verifier
from bot.execution.commits import CommitBuild
from bot.execution.confirming import run_reproducer
from bot.sandbox.toolchains import is_program
from bot.source.building import Builder, Built
from bot.source.notes import SearchNotes
from bot.source.processes import StoppedError

RUN_SECONDS = 300  # For one run with its repeats. Each process has the sandbox's own limit.
OUTPUT_SHOWN = 1000


class BisectError(UserError):
    """The search cannot give an answer. `summary` may be posted; what was printed is only for the operator."""

    def __init__(self, summary: str, printed: str = "") -> None:
        super().__init__(f"{summary}\n{printed}".strip())
        self.summary = summary


class Bisector:
    def __init__(
        self, builder: Builder, verifier: Verifier, reported: Failure, candidates: Sequence[Reproducer]
    ) -> None:
        self._builder, self._checkout, self._say = builder, builder.checkout, builder.say
        self._runner = verifier.installed.runner
        self._symbolizer = next((each.symbolizer for each in verifier.builds().values() if each.symbolizer), None)
        self._reported = reported
        self._candidates = [each for each in candidates if not why_unfit(each)]
        if not self._candidates:
            raise BisectError(f"The reproducer cannot be run: {why_unfit(candidates[0])}.")

    def search(self, good: str, bad: str, *, enter_merges: bool) -> Bisection:
        """Between two commits. Without `enter_merges`, only `bad` and its first parents are built after `good`."""
        good = self._start(good, bad)
        builder = self._builder
        inputs = (repr(self._reported), *(each.digest for each in self._candidates))
        key = (str(self._checkout.store), builder.command, good, bad, *inputs)
        waiting = "Waiting for the same search in another process."
        with ExitStack() as stack:
            entry = builder.cache.entry("search", *key, stop=builder.stop, on_wait=lambda: self._say(waiting))
            self._notes = SearchNotes(stack.enter_context(entry))
            if self._notes.probes:
                self._say(f"Resuming, with {counted(len(self._notes.probes), 'commit')} tried.")
            # Both ends stay in the cache, as a search that resumes runs them again.
            self._check_bad(bad, stack.enter_context(self._end(bad, "bad")))
            self._check_good(good, stack.enter_context(self._end(good, "good")))
            found = self._narrow(good, bad)
            while found and enter_merges and (inner := self._within_merge(*found)):
                found = inner
            self._notes.discard()
        if found is None:
            raise BisectError(f"The good commit {short(good)} was merged into a line on which no commit passes.")
        return Bisection(*found, tuple(self._notes.probes.values()), self._ends.bad.likeness is SAME)

    def _start(self, good: str, bad: str) -> str:
        base = self._checkout.merge_base(good, bad)
        if good == bad:
            raise BisectError(f"The good and the bad commit are both {short(good)}.")
        if base is None:
            raise BisectError(f"{short(good)} and {short(bad)} share no history. Is the clone shallow?")
        if base == bad:
            raise BisectError(f"The bad commit {short(bad)} is older than the good one, {short(good)}.")
        if base != good:
            self._say(f"{short(good)} is on another branch, so the search starts where that left: {short(base)}.")
        return base

    @contextmanager
    def _end(self, commit: str, name: str) -> Iterator[Built]:
        with self._builder.built(commit, retry=True) as built:
            if built.failure:
                raise BisectError(f"The {name} commit {short(commit)} {built.failure}.", built.log_tail)
            yield built

    def _check_bad(self, commit: str, built: Built) -> None:
        runs: list[Run] = []
        for candidate in (each for each in self._candidates if not _missing_tool(built, each)):
            runs.append(self._run(self._open(built, candidate), candidate))
            if result_of(runs[-1], self._reported).likeness is SAME:
                break
        if not runs:
            raise BisectError(f"The bad commit {short(commit)} {_missing_tool(built, self._candidates[0])}.")
        if not (result := failing_result(self._reported, runs)):
            summary = f"The bad commit {short(commit)} does not show the reported failure"
            raise BisectError(f"{summary}: it {why_not(result_of(runs[0], self._reported))}.", _printed(runs[0]))
        self._ends = Ends(self._reported, result)
        self._candidate = next(each for each in self._candidates if each.digest == result.run.candidate)
        probe, _ = self._try(commit, built)
        if probe.outcome is not Outcome.FAILS:
            raise BisectError(f"The bad commit {short(commit)} fails only some of the time.")
        self._note(probe)

    def _check_good(self, commit: str, built: Built) -> None:
        probe, run = self._try(commit, built)
        if probe.outcome is not Outcome.PASSES:
            reason = probe.reason or "fails too"
            raise BisectError(f"The good commit {short(commit)} {reason}.", _printed(run) if run else "")
        self._ends = Ends(self._reported, self._ends.bad, run)
        self._note(probe)

    def _narrow(self, good: str, bad: str) -> tuple[str, tuple[str, ...]] | None:
        """A commit that passes, and the suspects that follow it. None if the parent of the oldest does not pass."""
        line = self._checkout.line(good, bad)
        while True:
            known = self._notes.outcomes
            suspects = suspects_in(line, known)
            if not (commit := next_commit(suspects, known)):
                break
            self._say(f"{counted(len(suspects), 'commit')} left, about {counted(steps_left(suspects), 'step')}.")
            self._outcome(commit)
        parent = next(iter(self._checkout.parents(suspects[0])), None)
        return (parent, tuple(suspects)) if parent and self._outcome(parent) is Outcome.PASSES else None

    def _within_merge(self, last_good: str, suspects: tuple[str, ...]) -> tuple[str, tuple[str, ...]] | None:
        """Where a merge brought the failure in from a branch, the culprit on that branch."""
        merged = self._checkout.parents(suspects[0])[1:] if len(suspects) == 1 else []
        new = (parent for parent in merged if self._checkout.line(last_good, parent))
        failing = next((parent for parent in new if self._outcome(parent) is Outcome.FAILS), None)
        return self._narrow(last_good, failing) if failing else None

    def _outcome(self, commit: str) -> Outcome:
        if commit not in self._notes.probes:
            with self._builder.built(commit) as built:
                self._note(self._try(commit, built)[0])
        return self._notes.probes[commit].outcome

    def _note(self, probe: Probe) -> None:
        self._notes.add(probe)
        state = "is skipped" if probe.outcome is Outcome.UNKNOWN else probe.outcome.value
        self._say(f"{short(probe.commit)} {state}" + (f": it {probe.reason}." if probe.reason else "."))

    def _try(self, commit: str, built: Built) -> tuple[Probe, Run | None]:
        """Twice, since one wrong answer would send the whole search astray."""
        if reason := built.failure or _missing_tool(built, self._candidate):
            return Probe(commit, Outcome.UNKNOWN, reason), None
        build = self._open(built, self._candidate)
        run = self._run(build, self._candidate)
        outcome, reason = self._ends.judge(run)
        if outcome is not Outcome.UNKNOWN and self._ends.judge(self._run(build, self._candidate))[0] is not outcome:
            return Probe(commit, Outcome.UNKNOWN, "fails only some of the time"), run
        return Probe(commit, outcome, reason), run

    def _open(self, built: Built, candidate: Reproducer) -> CommitBuild:
        return CommitBuild(built.output, _driven(candidate), self._runner, self._symbolizer)

    def _run(self, build: CommitBuild, candidate: Reproducer) -> Run:
        with closing(Session(RUN_SECONDS)) as session:
            run = run_reproducer(session, build, candidate, candidate.digest)
        if self._builder.stop.is_set():
            raise StoppedError
        return run


def why_unfit(candidate: Reproducer) -> str | None:
    if candidate.is_script:
        return "a Python script needs an installed package, which no build command gives"
    return obstacle(candidate, also=_driven(candidate))


def _driven(candidate: Reproducer) -> list[str]:
    """Its tools whose options are known. A project's own `NAME-opt` is one, as the operator chose to build it."""
    return [tool for tool in candidate.tools if tool_for(tool).runs]


def _missing_tool(built: Built, candidate: Reproducer) -> str | None:
    folder = built.output / "bin"
    present = {tool for tool in candidate.tools if is_program(folder / tool) or is_program(folder / f"{tool}-new")}
    missing = sorted(candidate.tools - present)
    return f"leaves no `{missing[0]}` in $OUTPUT/bin" if missing else None


def _printed(run: Run) -> str:
    return run.output[:OUTPUT_SHOWN]
