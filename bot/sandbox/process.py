"""One supervised process: what it is given, its limits, and what it left."""

import os
import re
import signal
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Protocol

from bot.core.errors import UserError
from bot.core.runs.results import ECHOED, SIGNAL_BASE

MIB = 1024 * 1024
STOP_POLL_SECONDS = 0.05
SEARCH_PATH = "/usr/bin:/bin"
LIMIT_SIGNALS = (signal.SIGKILL, signal.SIGXCPU, signal.SIGXFSZ)
# What a program prints when it is refused memory, a thread, a file, room or a system call, or its child is killed.
LIMIT_SIGNS = re.compile(
    r"out of memory|[Aa]llocation failed|bad_alloc|[Cc]annot allocate|failed to (?:map segment|allocate)"
    r"|Resource temporarily unavailable|pthread_create(?:\(\))? failed|Too many open files|No space left on device"
    r"|File too large|(?:File size|CPU time) limit exceeded|execute command: Killed|Function not implemented"
)

# Given a new process's id, watches it meanwhile, and gives a test of whether it must end.
Watch = Callable[[int], AbstractContextManager[Callable[[], bool]]]


class SandboxError(UserError):
    """The sandbox does not work on this machine."""


@dataclass(frozen=True, slots=True)
class ResourceLimits:
    seconds: float = 10.0
    memory: int = 4096 * MIB  # Address space, for each child.
    processes: int = 64  # Threads count too.
    output: int = 16 * MIB  # For each stream and each file.
    disk: int = 128 * MIB


@dataclass(frozen=True, slots=True)
class Process:
    arguments: Sequence[str]
    files: Mapping[str, str | bytes] = field(default_factory=dict)  # Put in the working folder.
    scripts: Mapping[str, str] = field(default_factory=dict)  # Likewise, but executable.
    stdin: bytes | socket.socket = b""  # Through a socket, it can be asked one thing after another.
    environment: Mapping[str, str] = field(default_factory=dict)
    mounts: Sequence[Path] = ()  # Visible, read-only, beside the system's programs and libraries.
    limits: ResourceLimits = ResourceLimits()

    def __post_init__(self) -> None:
        for name in (*self.files, *self.scripts):
            if Path(name).name != name or name in ("", ".."):
                raise ValueError(f"{name!r} is not a plain file name")


@dataclass(frozen=True, slots=True)
class ProcessResult:
    code: int
    stdout: bytes
    stderr: str
    cut_short: bool  # By the limit on time, output or all runs' memory, or a request to stop.
    seconds: float = 0.0

    @property
    def succeeded(self) -> bool:
        return self.code == 0 and not self.cut_short

    @property
    def hit_limit(self) -> bool:
        """Then how it ended says nothing about the compiler."""
        is_refused = self.code != 0 and LIMIT_SIGNS.search(ECHOED.sub("", self.stderr)) is not None
        return self.cut_short or is_refused or self.code - SIGNAL_BASE in LIMIT_SIGNALS

    @property
    def output(self) -> str:
        """As a terminal would show it, with the shell's word for a signal."""
        number = self.code - SIGNAL_BASE
        return self.stderr + (f"{signal.strsignal(number)}\n" if 0 < number < signal.SIGRTMIN else "")


KILLED = ProcessResult(SIGNAL_BASE + signal.SIGKILL, b"", "", cut_short=True)


class Runner(Protocol):
    def run(self, process: Process, stop: threading.Event | None = None) -> ProcessResult: ...


def encoded(content: str | bytes) -> bytes:
    return content if isinstance(content, bytes) else content.encode(errors="replace")


def spool(content: bytes = b"") -> IO[bytes]:
    """A nameless file that holds `content`, ready to be read by a child."""
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the caller closes it
    file.write(content)
    file.seek(0)
    return file


def supervise(
    command: Sequence[str],
    process: Process,
    stop: threading.Event | None,
    *,
    environment: Mapping[str, str],
    folder: str,
    descriptors: Sequence[int] = (),
    watch: Watch = lambda _: nullcontext(lambda: False),
) -> ProcessResult:
    """Run `command` until it ends, its time is up, `stop` is set or `watch` ends it."""
    # Files, not pipes: the kernel's limit on file size then bounds the output.
    given = spool(process.stdin) if isinstance(process.stdin, bytes) else nullcontext(process.stdin)
    with given as stdin, spool() as stdout, spool() as stderr:
        child = subprocess.Popen(
            command,
            stdin=stdin.fileno(),
            stdout=stdout,
            stderr=stderr,
            env=environment,
            cwd=folder,
            pass_fds=descriptors,
            start_new_session=True,
        )
        start = time.monotonic()
        with watch(child.pid) as must_end:
            killed = _wait(child, start + process.limits.seconds, stop or threading.Event(), must_end)
        output, errors = (os.pread(file.fileno(), _size(file, process.limits), 0) for file in (stdout, stderr))
    code = child.returncode if child.returncode >= 0 else SIGNAL_BASE - child.returncode
    overflowed = max(len(output), len(errors)) >= process.limits.output
    return ProcessResult(code, output, errors.decode(errors="replace"), killed or overflowed, time.monotonic() - start)


def _size(file: IO[bytes], limits: ResourceLimits) -> int:
    return min(os.fstat(file.fileno()).st_size, limits.output)


def _wait(child: subprocess.Popen[bytes], deadline: float, stop: threading.Event, must_end: Callable[[], bool]) -> bool:
    """Return whether the process had to be killed."""
    # `Popen.wait(timeout)` sleeps between polls, which would add a third to a compiler's short run.
    waiter = threading.Thread(target=child.wait)
    waiter.start()
    try:
        while waiter.is_alive() and not stop.is_set() and time.monotonic() < deadline:
            waiter.join(STOP_POLL_SECONDS)
            if waiter.is_alive() and must_end():
                break
    finally:
        killed = child.returncode is None
        if killed:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
        waiter.join()
    return killed
