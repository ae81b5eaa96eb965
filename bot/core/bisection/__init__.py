"""Searching a line of commits for the first that fails."""

import re
from dataclasses import dataclass

from bot.core.runs.results import Outcome

DEFAULT_GIGABYTES = 50  # Of builds that are kept.


@dataclass(frozen=True, slots=True)
class Probe:
    """What one commit showed. One whose outcome is unknown is skipped."""

    commit: str
    outcome: Outcome
    reason: str = ""  # Completes "it ...". Never text from a report.


@dataclass(frozen=True, slots=True)
class Bisection:
    last_good: str  # The first parent of the first suspect. It was run, and does not fail.
    suspects: tuple[str, ...]  # Oldest first. The last one fails, and none before it could be tested.
    probes: tuple[Probe, ...]
    is_confirmed: bool = True  # Otherwise nothing says whether the crash that was followed is the reported one.

    @property
    def first_bad(self) -> str | None:
        return self.suspects[0] if len(self.suspects) == 1 else None


def short(commit: str) -> str:
    return commit[:12]


_PULL_REQUEST = re.compile(r"^Merge pull request #([1-9]\d{0,8})\b|\(#([1-9]\d{0,8})\)$", re.ASCII)


@dataclass(frozen=True, slots=True)
class Blame:
    """What `/triage bisect` came to. With neither suspects nor an obstacle, it is still under way."""

    repository: str | None = None  # Its name on github.com, for links. None on another host.
    last_good: str = ""
    last_suspect: str = ""
    suspects: int = 0
    subject: str = ""  # Of the last suspect.
    is_confirmed: bool = True
    parent_rejects: bool = False  # The input, so the commit may only have brought what the input uses.
    obstacle: str = ""  # Why there is no answer. Never text from a report, a log or the server's settings.

    @property
    def pull_request(self) -> int | None:
        """As GitHub's own merges name it. A revert quotes the reverted one's number, which is not its own."""
        found = _PULL_REQUEST.search(self.subject)
        return int(found[1] or found[2]) if found else None
