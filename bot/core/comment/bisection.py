"""The line that names the commit which brought the failure. It notifies nobody."""

from bot.core.bisection import Blame, short
from bot.core.bisection.judging import REJECTS
from bot.core.comment.markup import code, prose
from bot.core.comment.matches import quiet_link


def blame_line(blame: Blame) -> str | None:
    if blame.obstacle:
        return f"**Not bisected:** {prose(blame.obstacle)}"
    if not blame.suspects:
        return None
    doubt = "" if blame.is_confirmed else " Nothing shows that the crash of those builds is this bug."
    if blame.suspects > 1:
        span = code(f"{short(blame.last_good)}..{short(blame.last_suspect)}")
        return f"**Bisected** to one of {blame.suspects:,} commits, {span}: skipped ones hide which.{doubt}"
    number = blame.pull_request
    # A plain `#12` would put a reference on the pull request. A commit's hash is linked, and leaves none.
    pull = f" ({quiet_link(f'#{number}', blame.repository, number)})" if number else ""
    subject = code(blame.subject.removesuffix(f" (#{number})"))
    parent = REJECTS if blame.parent_rejects else "does not fail"
    return f"**Bisected** to {blame.last_suspect}{pull}: {subject}. Its parent {parent}.{doubt}"
