"""The builds on this machine, and the two jobs that they do: confirming and minimising."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from bot.core.failures.failure import Failure
from bot.core.reproducer import Reproducer
from bot.core.runs import Build, Run
from bot.core.runs.agenda import agenda
from bot.execution.builds import InstalledBuild, InstalledBuilds
from bot.execution.confirming import run_reproducer
from bot.execution.minimising import minimise
from bot.execution.session import Session
from bot.sandbox import Runner, Sandbox, Toolchain, Toolchains, Unconfined, own_build


class Verifier:
    """Its jobs block, and return only their new runs. A run that was stopped or never began is no fact."""

    def __init__(self, runner: Runner, toolchains: Iterable[Toolchain]) -> None:
        self.installed = InstalledBuilds(runner, toolchains)
        self.keys = frozenset[str]()  # Of the builds that started when they were last asked.

    def builds(self) -> dict[Build, InstalledBuild]:
        """Those that start."""
        found = self.installed.working()
        self.keys = frozenset(build.key for build in found)
        return found

    def describe(self) -> list[str]:
        """One line for each toolchain."""
        return [installed.describe() for installed in self.installed.all()]

    def confirm(
        self, session: Session, reported: Failure, candidates: Sequence[Reproducer], known: Sequence[Run] = ()
    ) -> list[Run]:
        """Run each candidate in turn on every build that lacks a run of it, until one shows the failure."""
        builds, runs = self.builds(), list[Run]()
        while session.seconds_left and (due := agenda(reported, candidates, [*known, *runs], builds).to_confirm):
            candidate, lacking = due[0]
            session.report("Confirming", sum(map(len, candidate.files.values())))
            runs += _run_on(session, [builds[build] for build in lacking], candidate, candidate.digest)
        return runs

    def minimise(
        self, session: Session, reported: Failure, candidates: Sequence[Reproducer], known: Sequence[Run]
    ) -> list[Run]:
        """Minimise the confirmed reproducer, if there is one, and try the result on the other builds."""
        builds = self.builds()
        confirmed = agenda(reported, candidates, known, builds).to_minimise
        if confirmed is None:
            return []
        own = builds.pop(confirmed.run.build)
        final = minimise(session, reported, confirmed, own, list(builds.values()))
        if final.reproducer == confirmed.run.reproducer or not session.seconds_left:
            return [final]
        session.report("Trying other releases")
        able = [installed for build, installed in builds.items() if final.reproducer.stages[0].tool in build.tools]
        elsewhere = _run_on(session, able, final.reproducer, final.candidate)
        return [*(replace(run, savings=final.savings) for run in elsewhere), final]


def _run_on(session: Session, builds: Sequence[InstalledBuild], reproducer: Reproducer, candidate: str) -> list[Run]:
    def run_in_time(build: InstalledBuild) -> Run | None:
        return run_reproducer(session, build, reproducer, candidate) if session.seconds_left else None

    return [run for run in session.pool.map(run_in_time, builds) if run and not session.stop.is_set()]


def open_verifier(extra: Sequence[Path] = (), *, sandboxed: bool = True) -> Verifier:
    """With the toolchains in `extra`, and whichever are installed at each job. Raises a UserError if it cannot run."""
    mounts = [mount for folder in extra for mount in own_build(folder).mounts]
    if not sandboxed:
        return Verifier(Unconfined(), Toolchains(extra))
    sandbox = Sandbox()
    sandbox.self_test()
    sandbox.check_mounts(mounts)
    return Verifier(sandbox, Toolchains(extra))
