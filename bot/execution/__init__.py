"""Running reproducers on the installed builds, and minimising them. No database, and no GitHub."""

from bot.execution.session import Progress, Session
from bot.execution.verifier import Verifier, open_verifier

__all__ = ["Progress", "Session", "Verifier", "open_verifier"]
