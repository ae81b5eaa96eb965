"""One supervised process: what it is given, its limits, and what it left."""

import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Protocol

MIB = 1024 * 1024
SIGNAL_BASE = 128  # As in a shell, death by signal N is the exit code 128 + N.
STOP_POLL_SECONDS = 0.05
SEARCH_PATH = "/usr/bin:/bin"


@dataclass(frozen=True, slots=True)
class ResourceLimits:
    seconds: float = 10.0
    memory: int = 4096 * MIB  # Address space, for each process.
    processes: int = 64  # Threads count too.
    output: int = 16 * MIB  # For each stream and each file.
    disk: int = 128 * MIB


@dataclass(frozen=True, slots=True)
class Process:
    arguments: Sequence[str]
    files: Mapping[str, str] = field(default_factory=dict)  # Put in the working folder.
    scripts: Mapping[str, str] = field(default_factory=dict)  # Likewise, but executable.
    stdin: bytes = b""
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
    cut_short: bool  # By the time limit, the output limit or a request to stop.


class Runner(Protocol):
    def run(self, job: Process, stop: threading.Event | None = None) -> ProcessResult: ...


def spool(content: bytes = b"") -> IO[bytes]:
    """A nameless file that holds `content`, ready to be read by a child."""
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the caller closes it
    file.write(content)
    file.seek(0)
    return file


def supervise(
    command: Sequence[str],
    job: Process,
    stop: threading.Event | None,
    *,
    environment: Mapping[str, str],
    folder: str,
    descriptors: Sequence[int] = (),
) -> ProcessResult:
    """Run `command` until it ends, its time is up or `stop` is set."""
    # Files, not pipes: the kernel's limit on file size then bounds the output.
    with spool(job.stdin) as stdin, spool() as stdout, spool() as stderr:
        process = subprocess.Popen(
            command,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            env=environment,
            cwd=folder,
            pass_fds=descriptors,
            start_new_session=True,
        )
        killed = _wait(process, time.monotonic() + job.limits.seconds, stop or threading.Event())
        output, errors = (os.pread(file.fileno(), _size(file, job.limits), 0) for file in (stdout, stderr))
    code = process.returncode if process.returncode >= 0 else SIGNAL_BASE - process.returncode
    overflowed = max(len(output), len(errors)) >= job.limits.output
    return ProcessResult(code, output, errors.decode(errors="replace"), cut_short=killed or overflowed)


def _size(file: IO[bytes], limits: ResourceLimits) -> int:
    return min(os.fstat(file.fileno()).st_size, limits.output)


def _wait(process: subprocess.Popen[bytes], deadline: float, stop: threading.Event) -> bool:
    """Return whether the process had to be killed."""
    # `Popen.wait(timeout)` sleeps between polls, which would add a third to a compiler's short run.
    waiter = threading.Thread(target=process.wait)
    waiter.start()
    try:
        while waiter.is_alive() and not stop.is_set() and time.monotonic() < deadline:
            waiter.join(STOP_POLL_SECONDS)
    finally:
        killed = process.returncode is None
        if killed:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        waiter.join()
    return killed
