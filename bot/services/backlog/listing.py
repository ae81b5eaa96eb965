"""The Backlog page's rows."""

from collections import Counter
from dataclasses import dataclass

from bot.core.comment.runs import finding_line
from bot.core.runs.findings import Finding
from bot.core.runs.footprint import Footprint
from bot.core.verdict import Match
from bot.services.backlog.findings import Found, unanswered
from bot.store import footprints
from bot.store.dashboard import rows
from bot.store.dashboard.rows import IssueRow
from bot.store.dashboard.scope import Filter, Page, Scope, summary
from bot.store.dashboard.summaries import NUMBERS


@dataclass(frozen=True, slots=True)
class BacklogItem:
    issue: IssueRow
    finding: Finding
    footprint: Footprint
    claim: str  # As the comment would put it.
    match: Match | None = None
    original: IssueRow | None = None


@dataclass(frozen=True, slots=True)
class Backlog:
    page: Page[BacklogItem]
    counts: Counter[Finding]
    rechecked: int  # Open issues with a reproducer.


def backlog_page(scope: Scope, chosen: Filter) -> Backlog:
    waiting = list(unanswered(scope.connection, scope.repository.id).values())
    if chosen.is_narrowed:
        matching = scope.connection.scalars(scope.select(summary.date_order).where(*scope.matching(chosen)))
        numbers = {order % NUMBERS for order in matching}
        waiting = [found for found in waiting if found.issue.number in numbers]
    counts = Counter(found.finding for found in waiting)
    page = Page.cut([found for found in waiting if found.finding is chosen.finding], chosen)
    listed = rows.numbered(
        scope, [n for f in page.items for n in (f.issue.number, f.original and f.original.number) if n]
    )
    items = [_item(found, listed) for found in page.items]
    rechecked = sum(is_open for _, is_open in footprints.runnable(scope.connection, scope.repository.id))
    return Backlog(Page(items, page.total), counts, rechecked)


def _item(found: Found, listed: dict[int, IssueRow]) -> BacklogItem:
    footprint, match = found.issue.footprint, found.original
    claim = ", ".join(match.reasons) if match else finding_line(found.finding, footprint.standing).replace("**", "")
    return BacklogItem(
        listed[found.issue.number], found.finding, footprint, claim, match, listed[match.number] if match else None
    )
