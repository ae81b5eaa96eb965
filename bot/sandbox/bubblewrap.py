"""The sandbox: no privileges, no network, no environment, few system calls, and no files but the compilers'."""

import math
import os
import shutil
import stat
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from bot.sandbox.memory import Inside, MemoryBudget, shared_budget
from bot.sandbox.process import (
    MIB,
    SEARCH_PATH,
    Process,
    ProcessResult,
    ResourceLimits,
    SandboxError,
    encoded,
    spool,
    supervise,
)
from bot.sandbox.seccomp import compiled_filter

NOBODY = 65534
WORKING_FOLDER = "/tmp"
SHARED_MEMORY = "/dev/shm"
OPEN_FILES = 256
# Not all of /usr: container images keep their application in /usr/local or /usr/src.
SYSTEM_PATHS = (
    *("/bin", "/lib", "/lib64", "/etc/ld.so.cache"),
    *("/usr/bin", "/usr/include", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share/cvise"),
)
# Fewer than `--dev` gives, since each mount slows every start. /dev/full reads as zeros too, but cannot be mapped,
# which would give memory that counts as no process's.
DEVICES = {"null": "null", "urandom": "urandom", "zero": "full"}
DEVICE_LINKS = {"random": "urandom", "fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2"}
ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
    *("--die-with-parent", "--new-session", "--clearenv", "--hostname", "sandbox"),
)
PACKAGES = {"bwrap": "bubblewrap", "choom": "util-linux", "prlimit": "util-linux", "setpriv": "util-linux"}
# What bubblewrap says when it cannot start, and the cure.
REMEDIES = {
    "Unknown option": "Install bubblewrap 0.8 or later.",
    "mount proc": "In a container, /proc must not be masked: with Docker, add `--security-opt systempaths=unconfined`.",
}
NAMESPACE_REMEDY = (
    "It needs unprivileged user namespaces. On Ubuntu, set `sysctl kernel.apparmor_restrict_unprivileged_userns=0`; "
    "with Docker, add `--security-opt seccomp=unconfined --security-opt apparmor=unconfined`."
)


class Sandbox:
    def __init__(self, memory: MemoryBudget | None = None) -> None:
        self.memory = memory or shared_budget()

    def run(self, process: Process, stop: threading.Event | None = None) -> ProcessResult:
        with ExitStack() as stack:
            copies: list[str] = []
            descriptors = [stack.enter_context(spool(compiled_filter())).fileno()]
            for mode, files in (("0644", process.files), ("0755", process.scripts)):
                for name, content in files.items():
                    descriptor = stack.enter_context(spool(encoded(content))).fileno()
                    descriptors.append(descriptor)
                    copies += ["--perms", mode, "--file", str(descriptor), f"{WORKING_FOLDER}/{name}"]
            remounting, sources = _within_reach(process.mounts)
            command = [
                *(_locate("choom"), "-n", "1000", "--"),  # If the machine runs out of memory, this is killed first.
                *(*remounting, *_without_root()),
                *(_locate("bwrap"), *ISOLATION, *_variables(process), *_file_system(process, sources), *copies),
                *("--remount-ro", "/", "--chdir", WORKING_FOLDER, "--seccomp", str(descriptors[0])),
                *(_locate("prlimit"), *_resource_limits(process.limits), "--", *process.arguments),
            ]
            watch = partial(self.memory.counting, sandbox=Inside((WORKING_FOLDER, SHARED_MEMORY), _without_root()))
            # Empty even for bubblewrap itself, whose environment shows inside as /proc/1/environ.
            return supervise(command, process, stop, environment={}, folder="/", descriptors=descriptors, watch=watch)

    def self_test(self) -> None:
        """Raise a SandboxError, with the cause and its cure, unless the sandbox starts and isolates."""
        network = Path("/proc/self/ns/net")
        with tempfile.NamedTemporaryFile() as outside:
            started = self.run(Process(["sh", "-c", f'test -e "$0" || exec readlink {network}', outside.name]))
        if started.code != 0:
            said = started.stderr.strip() or f"exit code {started.code}"
            remedy = next((cure for sign, cure in REMEDIES.items() if sign in said), NAMESPACE_REMEDY)
            raise SandboxError(f"The sandbox does not start ({said}). {remedy}")
        if started.stdout.decode().strip() in ("", str(network.readlink())):
            raise SandboxError(f"{_locate('bwrap')} does not hide this machine's files and network. Reinstall it.")

    def check_mounts(self, mounts: Sequence[Path]) -> None:
        """Raise a SandboxError unless the sandbox can show these."""
        if mounts and (result := self.run(Process(["true"], mounts=mounts))).code != 0:
            raise SandboxError(
                f"The sandbox cannot see a toolchain ({result.stderr.strip()}). "
                "Let every user read it and enter the folders above it."
            )


def _locate(program: str) -> str:
    if path := shutil.which(program, path=SEARCH_PATH):
        return path
    raise SandboxError(f"The sandbox needs Linux and `{program}`. Install the package {PACKAGES[program]}.")


def _without_root() -> list[str]:
    """The kernel does not hold root to a limit on processes."""
    if os.geteuid() != 0:
        return []
    return [_locate("setpriv"), f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]


def _within_reach(mounts: Sequence[Path]) -> tuple[list[str], Sequence[Path]]:
    """What to run before giving up root, so that the mounts can still be reached; and where they then are."""
    if os.geteuid() != 0 or all(map(_anyone_can_reach, mounts)):
        return [], mounts
    # Root first mounts them where `nobody` can reach them, in a namespace that only this run sees.
    sources = [Path(SHARED_MEMORY, str(number)) for number in range(len(mounts))]
    binds = [word for pair in zip(mounts, sources, strict=True) for word in ("--ro-bind", *map(str, pair))]
    outer = [_locate("bwrap"), "--die-with-parent", "--dev-bind", "/", "/", "--tmpfs", SHARED_MEMORY, *binds]
    return outer, sources


def _anyone_can_reach(path: Path) -> bool:
    return all(
        not above.exists() or above.stat().st_mode & stat.S_IXOTH for above in {*path.parents, *path.resolve().parents}
    )


def _variables(process: Process) -> Iterator[str]:
    # Each of malloc's arenas reserves address space, and a large machine would get hundreds.
    for name, value in {"PATH": SEARCH_PATH, "MALLOC_ARENA_MAX": "8", **process.environment}.items():
        yield from ("--setenv", name, value)


def _file_system(process: Process, sources: Sequence[Path]) -> Iterator[str]:
    for path in map(Path, SYSTEM_PATHS):
        if path.is_symlink():
            yield from ("--symlink", str(path.readlink()), str(path))
        else:
            yield from ("--ro-bind-try", str(path), str(path))
    yield from ("--proc", "/proc", "--remount-ro", "/proc")
    for name, device in DEVICES.items():
        yield from ("--dev-bind", f"/dev/{device}", f"/dev/{name}")
    for name, target in DEVICE_LINKS.items():
        yield from ("--symlink", target, f"/dev/{name}")
    yield from ("--size", str(MIB), "--tmpfs", SHARED_MEMORY)  # For C-Vise's semaphores.
    yield from ("--size", str(process.limits.disk), "--tmpfs", WORKING_FOLDER)
    for source, path in zip(sources, process.mounts, strict=True):
        yield from ("--ro-bind", str(source), str(path))


def _resource_limits(limits: ResourceLimits) -> list[str]:
    cores = os.cpu_count() or 1  # MLIR starts a thread for each.
    return [
        f"--as={limits.memory}",
        f"--cpu={math.ceil(limits.seconds + 1) * cores}",
        f"--nproc={limits.processes + cores}",
        f"--fsize={limits.output}",
        f"--nofile={OPEN_FILES}",
        "--core=0",
    ]
