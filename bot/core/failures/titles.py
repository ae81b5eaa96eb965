"""Whether a report's title already tells what its trace does."""

from bot.core.failures.failure import Failure, Kind
from bot.core.failures.signature import short_name

QUOTED_CHARACTERS = 30  # A title often cuts a message short.


def is_told_by(title: str, failure: Failure) -> bool:
    """It names the culprit, and quotes the message if there is one."""
    title = "".join(title.lower().split())
    culprit = next((frame.function for frame in failure.frames if frame.function), None)
    if culprit is None or short_name(culprit).rpartition("::")[2].lower() not in title:
        return False
    message = "" if failure.kind is Kind.SIGNAL else "".join((failure.message or "").lower().split())
    return any(part.strip('"')[:QUOTED_CHARACTERS] in title for part in message.split("&&"))
