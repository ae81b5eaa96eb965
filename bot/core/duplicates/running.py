"""What the runs of two issues say of a match. They outrank the text."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from bot.core.runs.footprint import Footprint, refutation, same_place_on
from bot.core.verdict import Match, Relation


@dataclass(frozen=True, slots=True)
class RunIssue:
    """An issue whose input has crashed a build."""

    number: int
    is_open: bool
    created_at: datetime | None
    closed_at: datetime | None
    duplicate_of: int | None
    rejected_matches: Collection[int]
    footprint: Footprint


def same_crashes(issue: RunIssue, others: Sequence[RunIssue]) -> list[RunIssue]:
    """Those that runs show to be the same bug, unless a person said otherwise. The open come first, then the oldest."""
    same = (
        other
        for other in others
        if other.number != issue.number
        and other.number not in issue.rejected_matches
        and issue.number not in other.rejected_matches
        and same_place_on(issue.footprint, other.footprint)
    )
    return sorted(same, key=lambda other: (not other.is_open, other.number))


def original_of(issue: RunIssue, others: Sequence[RunIssue]) -> Match | None:
    earlier = [other for other in others if other.number < issue.number and not other.duplicate_of]
    for other in same_crashes(issue, earlier):
        was_closed = bool(other.closed_at and issue.created_at and other.closed_at < issue.created_at)
        # If the newest release passes, the fix has held, and this is one more report from before it.
        is_back = was_closed and not other.is_open and all(list(issue.footprint.failing.values())[-1:])
        relation = Relation.RECURRENCE if is_back else Relation.LIKELY
        reasons = [f"both inputs crash {same_place_on(issue.footprint, other.footprint)} in the same place"]
        if len(issue.footprint.failing.keys() & other.footprint.failing.keys()) > 1:
            reasons.append("and fail on the same releases")
        return Match(other.number, 1.0, relation, tuple(reasons), other.is_open, is_proved=True)
    return None


def judged_by_runs(matches: Sequence[Match], issue: RunIssue, others: Mapping[int, RunIssue]) -> tuple[Match, ...]:
    """A proved original comes first, and stands for all like it. A refuted match is shown only on request, with why."""
    proved = original_of(issue, list(others.values()))
    judged = [proved] if proved else []
    for match in matches:
        other = None if match.repository else others.get(match.number)
        if other and (reason := refutation(issue.footprint, other.footprint)):
            judged.append(replace(match, relation=Relation.WEAK, reasons=(*match.reasons[:2], f"but {reason}")))
        elif not (other and proved and same_place_on(issue.footprint, other.footprint)):
            judged.append(match)
    return tuple(judged)
