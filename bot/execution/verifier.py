"""The builds on this machine, and the two jobs that they do: confirming and minimising."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from bot.core.failures.failure import Failure
from bot.core.reproducer import Reproducer
from bot.core.runs import Build, Run
from bot.core.runs.agenda import agenda, one_of_each_kind
from bot.execution.builds import InstalledBuild, InstalledBuilds
from bot.execution.minimising import minimise
from bot.execution.session import Session
from bot.execution.trials import follow_up, run_on, try_installed, try_remote
from bot.sandbox import Runner, Sandbox, Toolchain, Toolchains, Unconfined, own_build

if TYPE_CHECKING:
    from bot.execution.explorer import Explorer


class Verifier:
    """Its jobs block, and return only their new runs. A run that was stopped or never began is no fact."""

    def __init__(self, runner: Runner, toolchains: Iterable[Toolchain], explorer: Explorer | None = None) -> None:
        self.installed = InstalledBuilds(runner, toolchains)
        self.explorer = explorer
        self.keys = frozenset[str]()  # Of the pool, when it was last looked at.

    def builds(self) -> dict[Build, InstalledBuild]:
        """Those on this machine that start."""
        return self.installed.working()

    def _usable(self, allow_scripts: bool) -> dict[Build, InstalledBuild]:
        return {build: each for build, each in self.builds().items() if allow_scripts or build.may_run_unasked}

    def pool(self) -> list[Build]:
        """With Compiler Explorer's."""
        found = [*self.builds(), *(self.explorer.builds() if self.explorer else ())]
        self.keys = frozenset(build.key for build in found)
        return found

    def describe(self) -> list[str]:
        """One line for each toolchain."""
        return [installed.describe() for installed in self.installed.all()]

    def confirm(
        self,
        session: Session,
        reported: Failure,
        candidates: Sequence[Reproducer],
        known: Sequence[Run] = (),
        *,
        public_report: Hashable | None = None,
        allow_scripts: bool = False,
    ) -> list[Run]:
        """Only a report that `public_report` names may be sent to Compiler Explorer, and only once."""
        runs = try_installed(session, self._usable(allow_scripts), reported, candidates, known)
        if self.explorer and public_report is not None and not any(run.build.is_remote for run in known):
            runs += try_remote(session, self.explorer.for_report(public_report), reported, candidates, [*known, *runs])
        return runs

    def examine(
        self,
        session: Session,
        reported: Failure,
        candidates: Sequence[Reproducer],
        known: Sequence[Run] = (),
        *,
        public_report: Hashable | None = None,
        allow_scripts: bool = False,
    ) -> list[Run]:
        """Confirm, and add the runs that only a tracker has a use for."""
        runs = self.confirm(
            session, reported, candidates, known, public_report=public_report, allow_scripts=allow_scripts
        )
        return runs + follow_up(session, self._usable(allow_scripts), reported, candidates, [*known, *runs])

    def minimise(
        self,
        session: Session,
        reported: Failure,
        candidates: Sequence[Reproducer],
        known: Sequence[Run],
        *,
        allow_scripts: bool = False,
    ) -> list[Run]:
        """Minimise the confirmed reproducer, if there is one, and try the result on the other builds."""
        builds = self._usable(allow_scripts)
        confirmed = agenda(reported, candidates, known, builds).to_minimise
        if confirmed is None:
            return []
        own = builds.pop(confirmed.run.build)
        final = minimise(session, reported, confirmed, own, list(builds.values()))
        if final.reproducer == confirmed.run.reproducer or not session.seconds_left:
            return [final]
        session.report("Trying other releases")
        able = (b for b in builds if final.reproducer.tools.issubset(b.tools) and b.kind != confirmed.run.build.kind)
        elsewhere = run_on(session, [builds[b] for b in one_of_each_kind(able)], final.reproducer, final.candidate)
        return [*(replace(run, savings=final.savings) for run in elsewhere), final]


def open_verifier(extra: Sequence[Path] = (), *, sandboxed: bool = True, explorer: Explorer | None = None) -> Verifier:
    """With the toolchains in `extra`, and whichever are installed at each job. Raises a UserError if it cannot run."""
    mounts = [mount for folder in extra for mount in own_build(folder).mounts]
    if not sandboxed:
        return Verifier(Unconfined(), Toolchains(extra), explorer)
    sandbox = Sandbox()
    sandbox.self_test()
    sandbox.check_mounts(mounts)
    return Verifier(sandbox, Toolchains(extra), explorer)
