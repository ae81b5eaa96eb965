"""The installed builds, and which of them a report is tried on first."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from bot.core.errors import UserError
from bot.core.failures.failure import Failure
from bot.core.invocation.case import read_case, split_release
from bot.core.reproducer import Reproducer
from bot.execution.builds import InstalledBuild, release_of
from bot.execution.trials import Progress, Trials
from bot.execution.verification import Verification
from bot.sandbox import Runner, Sandbox, Toolchain, Unconfined, find_toolchains

DEFAULT_BUDGET = 40.0


class Verifier:
    """Safe to share between threads."""

    def __init__(self, runner: Runner, toolchains: Sequence[Toolchain]) -> None:
        symbolizers = [chain for chain in toolchains if "llvm-symbolizer" in chain.helpers and not chain.mounts]
        self._builds = [InstalledBuild(chain, runner, symbolizers[-1] if symbolizers else None) for chain in toolchains]

    def describe(self) -> list[str]:
        """One line for each toolchain."""
        lines = []
        for build in self._builds:
            identity, toolchain = build.identity, build.toolchain
            state = identity.version + " with assertions" * identity.has_assertions if identity else "does not start"
            lines.append(f"{toolchain.folder}: {state} ({', '.join(sorted(toolchain.tools))})")
        return lines

    def can_run(self, reproducer: Reproducer) -> bool:
        """Whether its input is there and its tool is installed. Runs nothing."""
        case = read_case(reproducer)
        return case is not None and any(case.first.tool in build.toolchain.tools for build in self._builds)

    def verify(
        self,
        failure: Failure,
        reproducer: Reproducer,
        *,
        budget: float = DEFAULT_BUDGET,
        progress: Callable[[Progress], None] | None = None,
        stop: threading.Event | None = None,
    ) -> Reproducer:
        """The reproducer with its `run`, and minimised if it was confirmed; unchanged if it cannot be run.

        Blocks for up to `budget` seconds. When they end, or `stop` is set, it returns the best that it has.
        `progress` is called from several threads, one at a time.
        """
        case = read_case(reproducer)
        if case is None:
            return reproducer
        trials = Trials(budget, progress, stop or threading.Event())
        with trials.pool:
            capable = [build for build in self._builds if case.first.tool in build.toolchain.tools]
            identities = dict(zip(capable, trials.pool.map(lambda build: build.identity, capable), strict=True))
            wanted = release_of(failure.version) or release_of(split_release(reproducer.stages[0].tool)[1])
            ranks = {
                build: (identity.release != wanted, not identity.has_assertions, _distance(identity.release, wanted))
                for build, identity in identities.items()
                if identity
            }
            builds = sorted(ranks, key=ranks.__getitem__)
            return Verification(trials, builds, failure, reproducer).complete(case) if builds else reproducer


def _distance(release: int | None, wanted: int | None) -> int:
    """Where the report names no release, the newest is the nearest."""
    return abs((release or 0) - wanted) if wanted else -(release or 0)


def open_verifier(extra: Sequence[Path] = (), *, sandboxed: bool = True) -> Verifier:
    """With the installed toolchains and those in `extra`. Raises a UserError if nothing could be run."""
    toolchains = find_toolchains(extra)
    if not toolchains:
        raise UserError(
            "No compiler is installed to run reproducers. Install one, for example with "
            "`apt-get install mlir-19-tools llvm-19 clang-19`, or name the folder of your own build."
        )
    if not sandboxed:
        return Verifier(Unconfined(), toolchains)
    sandbox = Sandbox()
    sandbox.self_test()
    for toolchain in toolchains[: len(extra)]:
        sandbox.check_mounts(toolchain.mounts)
    return Verifier(sandbox, toolchains)
