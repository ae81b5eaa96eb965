"""An index's place on disk, which one process holds at a time."""

import fcntl
import shutil
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from bot.core.errors import UserError

_SPARE = "spare-"


class IndexBusy(UserError):  # noqa: N818
    """Another process has the folder. Clearing it would damage that one's index."""


class IndexFolder:
    """Locked until it is closed, or this process ends."""

    def __init__(self, path: Path) -> None:
        self.segments = path / "segments"
        self._edition_file = self.segments / "edition"
        path.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            try:
                fcntl.flock(stack.enter_context((path / "lock").open("w")), fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise IndexBusy(f"Another process is using the search index in {path}. Give each its own.") from None
            self._lock = stack.pop_all()
        delete_spares(path)  # Left by a kill.

    @property
    def edition(self) -> int | None:
        """What `clear` was last given. The files may hold any word that was indexed since then."""
        with suppress(OSError, ValueError):
            return int(self._edition_file.read_bytes())
        return None

    def clear(self, edition: int | None = None) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self.segments)
        if edition is not None:
            self.segments.mkdir(parents=True)
            self._edition_file.write_bytes(b"%d" % edition)

    def swap_with(self, spare: Path) -> None:
        self.segments.rename(spare / "replaced")
        (spare / self.segments.name).rename(self.segments)

    def close(self) -> None:
        self._lock.close()


def make_spare(path: Path) -> Path:
    """A place inside an index's folder, in which to build its successor."""
    return Path(tempfile.mkdtemp(prefix=_SPARE, dir=path))


def delete_spares(path: Path) -> None:
    for spare in path.glob(f"{_SPARE}*"):
        shutil.rmtree(spare, ignore_errors=True)
