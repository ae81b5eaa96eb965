"""Searching a line of commits for the first that fails."""

from dataclasses import dataclass

from bot.core.runs.results import Outcome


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
