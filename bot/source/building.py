"""Building one commit with the operator's command, unless the cache has it."""

import os
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bot.core.bisection import short
from bot.core.errors import UserError
from bot.sandbox.toolchains import COMMIT_FILE
from bot.source.cache import BuildCache, CacheSlot, delete
from bot.source.environment import without_secrets
from bot.source.git import Checkout
from bot.source.processes import run_tied

LONGEST_BUILD_HOURS = 12
FAILURE_SECONDS = 86_400  # A failure may be the machine's, so after this the commit gets another try.
LEAST_FREE_BYTES = 10 * 10**6
LOG_TAIL_BYTES = 2000
OUTPUT, LOG, FAILURE = "output", "build.log", "failure"


@dataclass(frozen=True, slots=True)
class Built:
    output: Path
    log: Path
    failure: str | None  # Completes "it ...".

    @property
    def log_tail(self) -> str:
        with self.log.open("rb") as file:
            file.seek(max(self.log.stat().st_size - LOG_TAIL_BYTES, 0))
            return file.read().decode(errors="replace").strip()


class Builder:
    """Its calls block, and raise a StoppedError soon after `stop` is set."""

    def __init__(
        self, checkout: Checkout, command: str, cache: BuildCache, stop: threading.Event, say: Callable[[str], None]
    ) -> None:
        self.checkout = checkout
        self.command = command
        self.cache = cache
        self.stop = stop
        self.say = say
        self.builds = 0  # Times that the command was run.

    @contextmanager
    def built(self, commit: str, *, retry: bool = False) -> Iterator[Built]:
        """The build stays in the cache during the block. With `retry`, an earlier failure is not believed."""
        source = str(self.checkout.store)
        with self.cache.entry("build", source, self.command, commit, stop=self.stop) as entry:
            if not _is_usable(entry, retry):
                waiting = f"Waiting for another build of {self.checkout.folder}."
                with self.cache.entry("checkout", source, stop=self.stop, on_wait=lambda: self.say(waiting)) as scratch:
                    if not _is_usable(entry, retry):  # That other build may have been this one.
                        self._build(commit, scratch, entry)
                        self.cache.trim()
            failure = entry.folder / FAILURE
            reason = failure.read_text(encoding="utf-8") if failure.exists() else None
            yield Built(entry.folder / OUTPUT, entry.folder / LOG, reason)

    def _build(self, commit: str, scratch: CacheSlot, entry: CacheSlot) -> None:
        tree, output, locks = scratch.folder / "source", entry.folder / OUTPUT, (scratch.lock, entry.lock)
        self.say(f"Building {short(commit)}. Its log is {entry.folder / LOG}")
        if not scratch.is_sealed:  # A kill may have left anything there, such as git's own locks.
            scratch.empty()
        scratch.unseal()
        entry.empty()
        self.checkout.copy_to(tree, commit, self.stop, locks)
        (output / "bin").mkdir(parents=True)
        variables = without_secrets() | {"OUTPUT": str(output), "COMMIT": commit, "PWD": str(tree)}
        self.builds += 1
        with (entry.folder / LOG).open("wb") as log:
            command = [
                "nice",
                "sh",
                "-c",
                self.command,
            ]  # Confirming runs have a time limit, and builds none to speak of.
            seconds = LONGEST_BUILD_HOURS * 3600
            code = run_tied(command, tree, variables, log, seconds=seconds, stop=self.stop, locks=locks)
        if code != 0 and shutil.disk_usage(tree.parent).free < LEAST_FREE_BYTES:
            raise UserError(f"The disk of {self.cache.folder} is full, so {short(commit)} was not built.")
        if failure := _failure(code, output):
            delete(output)
            (entry.folder / FAILURE).write_text(failure, encoding="utf-8")
        else:
            (output / COMMIT_FILE).write_text(f"{commit}\n", encoding="utf-8")
            _flush(output)
        entry.seal()
        scratch.seal()


def _is_usable(entry: CacheSlot, retry: bool) -> bool:
    try:
        failed_at = (entry.folder / FAILURE).stat().st_mtime
    except FileNotFoundError:
        return entry.is_sealed and (entry.folder / OUTPUT).exists()
    return entry.is_sealed and not retry and failed_at > time.time() - FAILURE_SECONDS


def _failure(code: int | None, output: Path) -> str | None:
    if code is None:
        return f"does not build in {LONGEST_BUILD_HOURS} hours"
    if code:
        return "does not build"
    programs = [path.resolve() for path in (output / "bin").glob("*")]
    # The next build would change what such a link leads to.
    if any(
        path.is_relative_to(output.parents[1].resolve()) and not path.is_relative_to(output.resolve())
        for path in programs
    ):
        return "leaves links into the scratch checkout in $OUTPUT/bin, where copies are needed"
    return None if programs else "leaves no program in $OUTPUT/bin"


def _flush(output: Path) -> None:
    """Or a power cut could leave a sealed build of empty programs."""
    for path in output.rglob("*"):
        if path.is_file() and not path.is_symlink() and os.access(path, os.R_OK):
            with path.open("rb") as file:
                os.fsync(file)
