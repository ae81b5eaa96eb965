"""Changing the toolchains folder. A toolchain comes and goes by one rename, so a worker never sees half of one."""

import fcntl
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bot.core.errors import UserError
from bot.sandbox.toolchains import RECORD, Record, toolchains_folder

MEGABYTE = 10**6
CLEARING_ATTEMPTS = 50
SETTLING_SECONDS = 0.2


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.scratch = path / ".partial"  # Whatever is here belongs to no toolchain.

    @property
    def free_megabytes(self) -> int:
        return shutil.disk_usage(self.path).free // MEGABYTE

    def draft(self, name: str) -> Path:
        """An empty folder, in which to put together the toolchain of that name."""
        home = self.path / name
        if home.exists() and not (home / RECORD).exists():
            raise UserError(f"{home} is in the way, and is no toolchain. Move it, or set TOOLCHAINS_DIR.")
        draft = self.scratch / "new" / name
        draft.mkdir(parents=True)
        return draft

    def publish(self, draft: Path, record: Record) -> None:
        record.write(draft)
        os.sync()  # Or a power cut could leave a record of empty programs.
        if (self.path / draft.name).exists():
            self.remove(draft.name)
        draft.rename(self.path / draft.name)

    def remove(self, name: str) -> None:
        (self.path / name).rename(self.scratch / name)

    def clear_scratch(self) -> None:
        """After an interruption, threads go on unpacking into it for a moment."""
        for _ in range(CLEARING_ATTEMPTS):
            if not self.scratch.exists():
                return
            shutil.rmtree(self.scratch, ignore_errors=True)
            time.sleep(SETTLING_SECONDS)


@contextmanager
def changing(say: Callable[[str], None]) -> Iterator[Folder]:
    """One command at a time. What is left in the scratch folder is deleted, as is what a killed command left."""
    folder = Folder(toolchains_folder())
    umask = os.umask(0o022)  # The sandbox may run as another user.
    try:
        folder.path.mkdir(parents=True, exist_ok=True)
        with (folder.path / ".lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                say(f"Waiting for another command that is changing {folder.path}.")
                fcntl.flock(lock, fcntl.LOCK_EX)
            folder.clear_scratch()
            try:
                folder.scratch.mkdir()
                yield folder
            finally:
                folder.clear_scratch()
    except OSError as error:
        raise UserError(f"Cannot write in {folder.path}: {error.strerror}. TOOLCHAINS_DIR chooses another.") from error
    finally:
        os.umask(umask)


def megabytes_in(home: Path) -> int:
    return sum(path.lstat().st_size for path in home.rglob("*")) // MEGABYTE
