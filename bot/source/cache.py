"""A bounded folder of builds, scratch checkouts and searches' notes, which several processes may use at once.

Each entry is a folder, locked while it is in use. It is whole only while it has its seal, which is written last and
deleted first, so a kill at any moment leaves nothing that looks finished.
"""

import fcntl
import hashlib
import os
import shutil
import stat
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from bot.core.errors import UserError
from bot.source.processes import POLL_SECONDS, StoppedError

GIGABYTE = 10**9
LONGEST_UNUSED_SECONDS = 30 * 86_400
SEAL = "size"
PINS = "latest"
SUFFIX = ".entry"  # Nothing else in the folder is ever deleted.


@dataclass(frozen=True, slots=True)
class CacheSlot:
    folder: Path
    lock: int

    @property
    def is_sealed(self) -> bool:
        return (self.folder / SEAL).exists()

    def seal(self) -> None:
        files = (Path(parent, name) for parent, _, names in os.walk(self.folder) for name in names)
        write_whole(self.folder / SEAL, str(sum(file.lstat().st_size for file in files)))

    def unseal(self) -> None:
        (self.folder / SEAL).unlink(missing_ok=True)

    def empty(self) -> None:
        self.unseal()
        for path in self.folder.iterdir():
            delete(path)


class BuildCache:
    def __init__(self, folder: Path, gigabytes: float) -> None:
        self.folder = folder.expanduser().absolute()
        self._limit = gigabytes * GIGABYTE

    @contextmanager
    def entry(
        self, kind: str, *key: str, stop: threading.Event, on_wait: Callable[[], None] | None = None
    ) -> Iterator[CacheSlot]:
        """Shared with other users. With `on_wait` it is this one's alone, and that is called if it must wait."""
        digest = hashlib.sha256("\0".join(key).encode(errors="replace")).hexdigest()[:24]
        folder, mode = self.folder / f"{kind}-{digest}{SUFFIX}", fcntl.LOCK_EX if on_wait else fcntl.LOCK_SH
        try:
            while True:
                folder.mkdir(parents=True, exist_ok=True)
                with _locked(folder, mode) as lock:
                    if lock is not None:
                        os.utime(folder)
                        yield CacheSlot(folder, lock)
                        return
                if on_wait:
                    on_wait()
                    on_wait = None
                if stop.wait(POLL_SECONDS):
                    raise StoppedError
        except OSError as error:
            raise UserError(f"Cannot keep builds in {self.folder}: {error.strerror or error}.") from error

    def pin_path(self, name: str) -> Path:
        return self.folder / PINS / name

    def pin(self, name: str, inside: Path) -> None:
        """Point the link of that name into an entry, which stays until the link is pointed elsewhere."""
        link = self.pin_path(name)
        link.parent.mkdir(exist_ok=True)
        draft = inside.with_name(f"link-{os.getpid()}")
        draft.unlink(missing_ok=True)
        draft.symlink_to(os.path.relpath(inside, link.parent))
        draft.replace(link)

    def trim(self) -> None:
        """Delete what was used longest ago, until the rest fits. What is in use or pinned stays."""
        entries = []
        for folder in self.folder.glob(f"*{SUFFIX}"):
            with suppress(FileNotFoundError):
                entries.append((folder.stat().st_mtime, folder, _size(folder)))
        total = sum(size or 0 for _, _, size in entries)
        for used_at, folder, size in sorted(entries):
            # One of no size frees nothing, and is what keeps a search from building a commit again.
            is_due = size is None or (size and total > self._limit) or used_at < time.time() - LONGEST_UNUSED_SECONDS
            if is_due:
                with _locked(folder, fcntl.LOCK_EX) as lock:
                    if lock is not None and _size(folder) == size and not self._is_pinned(folder):
                        CacheSlot(folder, lock).empty()
                        folder.rmdir()
                        total -= size or 0

    def _is_pinned(self, folder: Path) -> bool:
        return any(folder.name in link.readlink().parts for link in self.folder.glob(f"{PINS}/*") if link.is_symlink())


def write_whole(path: Path, text: str) -> None:
    draft = path.with_name(f"{path.name}.draft")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


def delete(path: Path) -> None:
    """Even where a build has left folders read-only, as Bazel does."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    for parent, _, _ in os.walk(path):
        Path(parent).chmod(stat.S_IRWXU)
    shutil.rmtree(path)


def _size(folder: Path) -> int | None:
    with suppress(FileNotFoundError, ValueError):
        return int((folder / SEAL).read_bytes())
    return None


@contextmanager
def _locked(folder: Path, mode: int) -> Iterator[int | None]:
    """None if another has it, or has just deleted it."""
    try:
        lock = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    except FileNotFoundError:
        yield None
        return
    try:
        is_held = False
        with suppress(BlockingIOError, FileNotFoundError):
            fcntl.flock(lock, mode | fcntl.LOCK_NB)
            is_held = os.path.samestat(os.fstat(lock), folder.stat())
        yield lock if is_held else None
    finally:
        os.close(lock)
