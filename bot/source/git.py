"""Reading an operator's repository. Only `fetch` changes it, and then only its tags and one remote-tracking branch."""

import shutil
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path

from bot.core.errors import UserError
from bot.source.environment import without_secrets
from bot.source.processes import run_tied

REMOTE = "origin"
LONGEST_SECONDS = 3600  # Of a fetch or a checkout.


class GitError(UserError):
    """With what git said."""


class Checkout:
    def __init__(self, folder: Path) -> None:
        if not shutil.which("git"):
            raise GitError("Building a commit needs `git`. Install the package git.")
        self.folder = folder.absolute()
        try:
            self.store = (self.folder / self._git("rev-parse", "--git-common-dir")).resolve()
        except GitError as error:
            raise GitError(f"{folder} is not a git checkout that can be read. {error}") from error

    def find(self, revision: str) -> str | None:
        return self._ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def commit(self, revision: str) -> str:
        if found := self.find(revision):
            return found
        raise GitError(f"{self.folder} has no commit {revision!r}. Check the name, or fetch it.")

    def merge_base(self, one: str, other: str) -> str | None:
        return self._ask("merge-base", one, other)

    def line(self, good: str, bad: str) -> list[str]:
        """`bad` and its first parents, as far as `good` lacks them. Oldest first."""
        return self._git("rev-list", "--first-parent", "--reverse", bad, f"^{good}", "--").split()

    def parents(self, commit: str) -> list[str]:
        return self._git("rev-parse", f"{commit}^@").split()

    def subject(self, commit: str) -> str:
        return self._git("log", "-1", "--no-show-signature", "--format=%s", commit, "--")

    def tags(self) -> list[str]:
        return self._git("for-each-ref", "--format=%(refname:strip=2)", "refs/tags").split()

    def head_of(self, branch: str) -> str:
        """As last fetched; or the checkout's own, if it has no remote."""
        return self.commit(f"refs/remotes/{REMOTE}/{branch}" if self._has_remote else f"refs/heads/{branch}")

    def place_on(self, head: str, commit: str) -> str | None:
        """The newest of `head` and its first parents that `commit` contains. For a release, where it branched off."""
        later = self.line(commit, head)
        return next(iter(self.parents(later[0])), None) if later else head

    def fetch(self, branch: str, stop: threading.Event) -> None:
        if self._has_remote:
            wanted = f"+refs/heads/{branch}:refs/remotes/{REMOTE}/{branch}"
            _run_long(self.folder, ("fetch", "--quiet", "--tags", "--no-write-fetch-head", REMOTE, wanted), stop)

    def copy_to(self, scratch: Path, commit: str, stop: threading.Event, locks: Sequence[int]) -> None:
        """Make `scratch` hold that commit and nothing else. It borrows the objects, and leaves no trace here."""
        own = scratch / ".git"
        if not own.exists():
            scratch.mkdir(parents=True, exist_ok=True)
            hashes = self._git("rev-parse", "--show-object-format")
            _run_long(scratch, ("init", "--quiet", "--template=", f"--object-format={hashes}"), stop, locks)
        (own / "objects/info/alternates").write_text(f"{self.store / 'objects'}\n", encoding="utf-8")
        tags = self._git("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")  # For `git describe`.
        (own / "packed-refs").write_text(tags and f"{tags}\n", encoding="utf-8")
        (own / "shallow").unlink(missing_ok=True)
        if (self.store / "shallow").exists():
            shutil.copyfile(self.store / "shallow", own / "shallow")
        _run_long(scratch, ("checkout", "--quiet", "--force", "--detach", commit), stop, locks)
        _run_long(scratch, ("clean", "--quiet", "-ffdx"), stop, locks)
        # A checkout can succeed without the files whose contents it lacks.
        if _git(scratch, "ls-files", "--deleted"):
            raise GitError(f"{self.folder} lacks files of {commit}. Clone it without --filter.")

    @property
    def _has_remote(self) -> bool:
        return REMOTE in self._git("remote").split()

    def _git(self, *arguments: str) -> str:
        return _git(self.folder, *arguments)

    def _ask(self, *arguments: str) -> str | None:
        try:
            return self._git(*arguments)
        except GitError:
            return None


def _git(folder: Path, *arguments: str) -> str:
    command = ["git", "-C", str(folder), *arguments]
    ended = subprocess.run(command, env=without_secrets(), stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if ended.returncode:
        raise _error(arguments, ended.stderr)
    return ended.stdout.decode(errors="replace").strip()


def _run_long(folder: Path, arguments: Sequence[str], stop: threading.Event, locks: Sequence[int] = ()) -> None:
    with tempfile.TemporaryFile() as said:
        command = ["git", *arguments]
        code = run_tied(command, folder, without_secrets(), said, seconds=LONGEST_SECONDS, stop=stop, locks=locks)
        if code != 0:
            said.seek(0)
            raise _error(arguments, b"it took over an hour" if code is None else said.read())


def _error(arguments: Sequence[str], said: bytes) -> GitError:
    return GitError(f"`git {arguments[0]}` failed: {said.decode(errors='replace').strip()[-1000:]}")
