"""The processes started for one job, which share a time budget, a count and a way to stop."""

import base64
import os
import shlex
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace

from bot.core.errors import UserError
from bot.core.invocation.case import Case
from bot.execution.builds import InstalledBuild, RunMode
from bot.execution.forks import Forks
from bot.sandbox import Process, ProcessResult
from bot.sandbox.process import KILLED

WORKERS = min(os.cpu_count() or 1, 4)
LONGEST_RUN_SECONDS = 20.0


@dataclass(frozen=True, slots=True)
class Progress:
    step: str
    calls: int  # Processes in the sandbox so far.
    size: int  # Of the smallest failing input so far, in characters.


class Session:
    """`progress` is called from several threads, one at a time."""

    def __init__(self, budget: float, progress: Callable[[Progress], None] | None = None) -> None:
        self.pool = ThreadPoolExecutor(WORKERS, "verify")
        self.stop = threading.Event()
        self.workers = WORKERS
        self._forks: Forks | None = Forks(self)
        self._deadline = time.monotonic() + budget
        self._progress = progress
        self._state = Progress("", 0, 0)
        self._lock = threading.Lock()

    def close(self) -> None:
        """Kills whatever still runs."""
        self.stop.set()
        self.pool.shutdown(wait=False)
        if self._forks:
            self._forks.close()

    def stop_forking(self) -> None:
        """From now on each script starts cold, as one must that fails only then."""
        forks, self._forks = self._forks, None
        if forks:
            forks.close()

    @property
    def seconds_left(self) -> float:
        return 0.0 if self.stop.is_set() else max(self._deadline - time.monotonic(), 0.0)

    @contextmanager
    def reserving(self, seconds: float) -> Iterator[None]:
        """Within this, the budget ends earlier, so that there is time for what follows."""
        self._deadline -= seconds
        try:
            yield
        finally:
            self._deadline += seconds

    @contextmanager
    def overtime(self) -> Iterator[None]:
        """Within this there is time for one more run, even after the budget's end or a request to stop."""
        deadline, stop = self._deadline, self.stop
        self._deadline, self.stop = max(deadline, time.monotonic() + LONGEST_RUN_SECONDS), threading.Event()
        try:
            yield
        finally:
            self._deadline, self.stop = deadline, stop

    def report(self, step: str | None = None, size: int | None = None, calls: int = 0) -> None:
        with self._lock:
            state = self._state
            self._state = Progress(step or state.step, state.calls + calls, state.size if size is None else size)
            if self._progress:
                self._progress(self._state)

    def start(self, build: InstalledBuild, process: Process) -> ProcessResult:
        if not self.seconds_left:
            return KILLED
        self.report(calls=1)
        limits = replace(process.limits, seconds=min(process.limits.seconds, self.seconds_left))
        result = build.runner.run(replace(process, limits=limits), self.stop)
        if result.stderr.startswith("bwrap: "):  # No compiler ran, so there is nothing to record.
            raise UserError(f"The sandbox does not start ({result.stderr.strip()}).")
        return result

    def run_stages(
        self, build: InstalledBuild, case: Case, mode: RunMode, seconds: float = LONGEST_RUN_SECONDS
    ) -> list[ProcessResult]:
        """Run each stage on the output of the one before, up to the first that fails."""
        reproducer, results = case.reproducer, list[ProcessResult]()
        binaries = {name: base64.b64decode(text) for name, text in reproducer.binaries.items()}
        for stage in reproducer.stages:
            arguments = build.command_line(stage, mode)
            if reproducer.steps and not results:  # Each process has a folder of its own, and these must share one.
                lines = (*(build.command_line(step, mode) for step in reproducer.steps), ["exec", *arguments])
                arguments = ["sh", "-c", " && ".join(map(shlex.join, lines))]
            process = build.process(arguments, mode)
            process = replace(
                process,
                files={**reproducer.files, **binaries},
                stdin=results[-1].stdout if results else b"",
                environment={**dict(stage.environment), **process.environment},
                limits=replace(process.limits, seconds=seconds),
            )
            results.append(self.start(build, process))
            if not results[-1].succeeded:
                break
        return results

    def run(
        self, build: InstalledBuild, case: Case, mode: RunMode = RunMode.QUICK, seconds: float = LONGEST_RUN_SECONDS
    ) -> ProcessResult:
        if case.is_script and mode is RunMode.QUICK and self._forks:
            return self._forks.run(build, case, seconds)
        results = self.run_stages(build, case, mode, seconds)
        return replace(results[-1], seconds=sum(result.seconds for result in results))

    def output_of(self, build: InstalledBuild, case: Case) -> str | None:
        """What the case prints, if it succeeds and prints text."""
        result = self.run(build, case)
        text = result.stdout.decode(errors="replace")
        return text if result.succeeded and text.strip() and "\0" not in text else None
