"""The runs made for one reproducer, which share a budget, a count and a way to stop."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace

from bot.core.invocation.case import Case
from bot.execution.builds import InstalledBuild, RunMode
from bot.sandbox import Process, ProcessResult, ResourceLimits
from bot.sandbox.process import SIGNAL_BASE

WORKERS = min(os.cpu_count() or 1, 4)
LONGEST_RUN_SECONDS = 20.0


@dataclass(frozen=True, slots=True)
class Progress:
    step: str
    calls: int  # Runs in the sandbox so far.
    size: int  # Of the smallest failing input so far, in characters.


@dataclass(frozen=True, slots=True)
class Trial:
    """How a pipe ended."""

    execution: ProcessResult
    stage: int
    seconds: float

    @property
    def succeeded(self) -> bool:
        return self.execution.code == 0 and not self.execution.cut_short

    @property
    def ending(self) -> int:
        """The exit code, but one for both signals that a wild pointer raises by chance."""
        code = self.execution.code
        return SIGNAL_BASE + signal.SIGSEGV if code == SIGNAL_BASE + signal.SIGBUS else code

    @property
    def output(self) -> str:
        """As a terminal would show it, with the shell's word for a signal."""
        number = self.execution.code - SIGNAL_BASE
        return self.execution.stderr + (f"{signal.strsignal(number)}\n" if 0 < number < signal.SIGRTMIN else "")


class Trials:
    def __init__(self, budget: float, progress: Callable[[Progress], None] | None, stop: threading.Event) -> None:
        self.pool = ThreadPoolExecutor(WORKERS, "verify")
        self.stop = stop
        self._deadline = time.monotonic() + budget
        self._progress = progress
        self._state = Progress("", 0, 0)
        self._lock = threading.Lock()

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

    def report(self, step: str | None = None, size: int | None = None, calls: int = 0) -> None:
        with self._lock:
            state = self._state
            self._state = Progress(step or state.step, state.calls + calls, state.size if size is None else size)
            if self._progress:
                self._progress(self._state)

    def run_job(self, build: InstalledBuild, job: Process) -> ProcessResult:
        if not self.seconds_left:
            return ProcessResult(SIGNAL_BASE + signal.SIGKILL, b"", "", cut_short=True)
        self.report(calls=1)
        limits = replace(job.limits, seconds=min(job.limits.seconds, self.seconds_left))
        return build.runner.run(replace(job, limits=limits), self.stop)

    def run(
        self, build: InstalledBuild, case: Case, *, seconds: float = LONGEST_RUN_SECONDS, mode: RunMode = RunMode.QUICK
    ) -> Trial:
        """Run each stage on the output of the one before, up to the first that fails."""
        start, stdin = time.monotonic(), b""
        for stage, arguments in enumerate(build.command_lines(case, mode)):
            job = replace(build.job(arguments, mode), files=case.files, stdin=stdin)
            execution = self.run_job(build, replace(job, limits=ResourceLimits(seconds)))
            trial, stdin = Trial(execution, stage, time.monotonic() - start), execution.stdout
            if not trial.succeeded:
                break
        return trial

    def output_of(self, build: InstalledBuild, case: Case) -> str | None:
        """What the case prints, if it succeeds and prints text."""
        trial = self.run(build, case)
        text = trial.execution.stdout.decode(errors="replace")
        return text if trial.succeeded and text.strip() and "\0" not in text else None
