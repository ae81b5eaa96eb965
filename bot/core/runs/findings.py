"""What an old issue's runs give a maintainer to act on, and how they may answer."""

from datetime import datetime
from enum import StrEnum

from bot.core.runs.standing import Standing, State, holds_changes_up_to


class Finding(StrEnum):
    """The values are stored."""

    GONE = "gone"
    SAME = "same"  # As an earlier open issue.
    BACK = "back"  # It was closed, and fails on a build from after that.
    STILL = "still"


class Answer(StrEnum):
    """The values are stored."""

    COMMENT = "comment"
    CLOSE = "close"
    DISMISS = "dismiss"
    UNDONE = "undone"

    @property
    def comments(self) -> bool:
        return self in (Answer.COMMENT, Answer.CLOSE)


def finding_of(
    standing: Standing | None, *, is_open: bool, created_at: datetime | None, closed_at: datetime | None
) -> Finding | None:
    """Of one issue by itself, so never SAME."""
    if standing is None or standing.state is State.UNSETTLED:
        return None
    cut_off = holds_changes_up_to(standing.build)
    if standing.state is State.GONE:
        # A report that names no version may be of a later build than any here.
        return Finding.GONE if standing.is_after_report or (cut_off and created_at and created_at < cut_off) else None
    if is_open:
        return Finding.STILL
    is_after_closing = bool(cut_off and closed_at and closed_at < cut_off)
    # A release that branched before the closing may only lack the fix that closed it.
    is_undated = cut_off is None or standing.build.revision is not None
    has_returned = is_undated and standing.state is State.RETURNED and standing.is_after_report
    return Finding.BACK if is_after_closing or has_returned else None
