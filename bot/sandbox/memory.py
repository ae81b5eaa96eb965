"""The bound on the memory of all runs together. It reads /proc, and so needs neither root nor a cgroup."""

import mmap
import os
import re
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from bot.sandbox.process import SEARCH_PATH

PROC = Path("/proc")
CGROUPS = Path("/sys/fs/cgroup")
SHARE_OF_MACHINE = 0.5
FRESH_SECONDS = 0.02
# Not the pages of programs and libraries, which are shared and which the kernel can drop.
HELD = re.compile(rb"^(?:RssAnon|VmPTE|VmSwap):\s+(\d+) kB", re.MULTILINE)
PARENT = re.compile(rb"^PPid:\s+(\d+)", re.MULTILINE)
FILTERS = re.compile(rb"^Seccomp(?:_filters)?:\s+(\d+)", re.MULTILINE)
SOCKETS = re.compile(rb"^UNIX\S* +\d+ +(\d+)", re.MULTILINE)
# What the kernel holds for a file, and at most for a socket's buffer.
BYTES_A_FILE = 1024
BYTES_A_SOCKET = 512 * 1024


@dataclass(frozen=True, slots=True)
class Inside:
    """How to look into a run's sandbox."""

    folders: Sequence[str]  # Those that are in memory.
    as_its_user: Sequence[str]  # Put before a command.


class MemoryBudget:
    """When the runs hold more than `limit` bytes, the largest must end. A run is known by its first process."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._runs: dict[int, Inside] = {}
        self._condemned: set[int] = set()
        self._run_of: dict[int, int | None] = {}  # For each process on the machine. It never changes.
        self._measured = 0.0
        self._measuring = threading.Lock()

    @contextmanager
    def counting(self, run: int, sandbox: Inside) -> Iterator[Callable[[], bool]]:
        """Gives a test of whether the run must end."""
        self._runs[run] = sandbox
        try:
            yield lambda: self._must_end(run)
        finally:
            del self._runs[run]
            self._condemned.discard(run)

    def _must_end(self, run: int) -> bool:
        """Each run's supervisor asks often, and whichever comes first measures for all."""
        if time.monotonic() - self._measured > FRESH_SECONDS and self._measuring.acquire(blocking=False):
            try:
                self._condemn()
            finally:
                self._measured = time.monotonic()
                self._measuring.release()
        return run in self._condemned

    def _condemn(self) -> None:
        runs = self._runs.copy()
        members = self._members(runs)
        held = {run: _held(members[run], runs[run]) for run in runs if run not in self._condemned}
        while sum(held.values()) > self.limit:
            largest = max(held, key=held.__getitem__)
            self._condemned.add(largest)
            del held[largest]
        self._condemned.intersection_update(self._runs.copy())

    def _members(self, runs: dict[int, Inside]) -> dict[int, list[int]]:
        """Each run's processes. An orphan stays a descendant, of the sandbox's own init."""
        living = {int(name) for name in os.listdir(PROC) if name.isdigit()}  # noqa: PTH208 - much quicker
        # A run that has only just begun may have been taken for an outsider.
        known = self._run_of if all(self._run_of.get(run, run) == run for run in runs) else {}
        self._run_of = (
            {0: None} | {pid: run for pid, run in known.items() if pid in living} | {run: run for run in runs}
        )
        members: dict[int, list[int]] = {run: [] for run in runs}
        for pid in living:
            with suppress(OSError):  # It or its parent has just ended.
                self._trace(pid)
        for pid, run in self._run_of.items():
            if run in members:
                members[run].append(pid)
        return members

    def _trace(self, pid: int) -> int | None:
        if pid not in self._run_of:
            parent = PARENT.search((PROC / f"{pid}/status").read_bytes())
            self._run_of[pid] = self._trace(int(parent[1])) if parent else None
        return self._run_of[pid]


@cache
def shared_budget() -> MemoryBudget:
    return MemoryBudget(int(machine_memory() * SHARE_OF_MACHINE))


def machine_memory() -> int:
    """Or less, if a container or service has a limit."""
    limits = [os.sysconf("SC_PHYS_PAGES") * mmap.PAGESIZE]
    for line in _read(PROC / "self/cgroup").decode(errors="replace").splitlines():
        _, controllers, group = line.split(":", 2)
        if controllers in ("", "memory"):
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            groups = (Path(group.lstrip("/")), *Path(group.lstrip("/")).parents)
            texts = (_read(CGROUPS / controllers / each / name).strip() for each in groups)
            limits += (int(text) for text in texts if text.isdigit())
    return min(limits)


def _held(pids: list[int], sandbox: Inside) -> int:
    # Until its filter is on, a process may still see the machine's own folders and sockets.
    filters = _filters("self")
    for pid in pids:
        if _filters(pid) > filters:
            with suppress(OSError):
                return sum(map(_held_by_process, pids)) + _held_by_kernel(pid, sandbox)
    return sum(map(_held_by_process, pids))


def _filters(pid: int | str) -> list[int]:
    return list(map(int, FILTERS.findall(_read(PROC / f"{pid}/status"))))


def _held_by_process(pid: int) -> int:
    """Pages that it shares with its parent count twice."""
    sizes = HELD.findall(_read(PROC / f"{pid}/status"))
    if not sizes:  # Its first thread has ended, but others may go on.
        with suppress(OSError):
            threads = (HELD.findall(_read(thread / "status")) for thread in (PROC / f"{pid}/task").iterdir())
            sizes = next(filter(None, threads), [])
    return sum(map(int, sizes)) * 1024


def _held_by_kernel(pid: int, sandbox: Inside) -> int:
    """For the sandbox that this process is in."""
    sockets = sum(map(int, SOCKETS.findall(_read(PROC / f"{pid}/net/protocols"))))
    usage = _usage([f"{PROC}/{pid}/root{folder}" for folder in sandbox.folders], sandbox.as_its_user)
    return sockets * BYTES_A_SOCKET + sum(
        (blocks - free_blocks) * block_size + (files - free_files) * BYTES_A_FILE
        for block_size, blocks, free_blocks, files, free_files in usage
    )


def _usage(folders: Sequence[str], as_their_user: Sequence[str]) -> list[Sequence[int]]:
    try:
        return [(it.f_frsize, it.f_blocks, it.f_bfree, it.f_files, it.f_ffree) for it in map(os.statvfs, folders)]
    except PermissionError:  # Root in a container may not look into another user's processes.
        command = [*as_their_user, "stat", "--file-system", "--format=%S %b %f %c %d", *folders]
        lines = subprocess.run(command, capture_output=True, env={"PATH": SEARCH_PATH}).stdout.splitlines()
        return [list(map(int, line.split())) for line in lines]


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""
