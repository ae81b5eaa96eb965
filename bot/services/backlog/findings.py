"""The findings that await an answer. Each issue has one at most."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from bot.core.duplicates.running import RunIssue, original_of
from bot.core.runs.findings import Finding, finding_of
from bot.core.verdict import Match
from bot.store import footprints, issues


@dataclass(frozen=True, slots=True)
class Found:
    issue: RunIssue
    finding: Finding
    original: Match | None = None


def unanswered(connection: Connection, repository_id: int) -> dict[int, Found]:
    """By number, oldest first."""
    crashed = footprints.of_backlog(connection, repository_id)
    by_place = grouped_by_place(issue for issue in crashed if issue.is_open)
    standings, found = issues.with_footprints(connection, repository_id), {}
    for issue in crashed:
        entry = _found(issue, by_place.get(issue.footprint.key, []))
        standing = standings.get(issue.number)
        if entry and not (standing and standing.settles(entry.finding)):
            found[issue.number] = entry
    return found


def grouped_by_place(crashed: Iterable[RunIssue]) -> dict[str | None, list[RunIssue]]:
    """Without those whose crash does not say where it is."""
    by_place: dict[str | None, list[RunIssue]] = defaultdict(list)
    for issue in crashed:
        if issue.footprint.key:
            by_place[issue.footprint.key].append(issue)
    return by_place


def _found(issue: RunIssue, alike: Sequence[RunIssue]) -> Found | None:
    if issue.duplicate_of:
        return None
    dates = {"created_at": issue.created_at, "closed_at": issue.closed_at}
    finding = finding_of(issue.footprint.standing, is_open=issue.is_open, **dates)
    if issue.is_open and finding is not Finding.GONE and (original := original_of(issue, alike)):
        return Found(issue, Finding.SAME, original)
    return Found(issue, finding) if finding and (issue.is_open or finding is Finding.BACK) else None
