"""Why an issue was closed, as far as its tracker says."""

import re
from collections.abc import Iterable
from enum import StrEnum

_GROUP = r"(?:.*[:/] ?|[a-z]-)?"  # `resolution: `, `status/`, `R-`.
_DUPLICATE = re.compile(rf"{_GROUP}duplicate", re.IGNORECASE)
_DISMISSED = re.compile(
    rf"{_GROUP}(?:invalid|obsolete|incomplete|stale|stalled|won'?t.?fix|works.?for.?me|not.?planned|not.a.bug"
    r"|(?:cannot|can't|could.not).reproduce)",
    re.IGNORECASE,
)


class Resolution(StrEnum):
    FIXED = "fixed"  # Or so it seems: nothing says otherwise.
    DUPLICATE = "duplicate"
    DISMISSED = "dismissed"


def find_resolution(labels: Iterable[str], state_reason: str | None = None) -> Resolution:
    """`state_reason` is GitHub's, such as `not_planned`."""
    marks = [*labels, state_reason or ""]
    if any(map(_DUPLICATE.fullmatch, marks)):
        return Resolution.DUPLICATE
    return Resolution.DISMISSED if any(map(_DISMISSED.fullmatch, marks)) else Resolution.FIXED
